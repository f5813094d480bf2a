"""This test runs the real Copilot CLI, which runs the hooks set up for VS Code. ctxls does not attach to it."""

import json
import os
import subprocess

from tests.agents.drivers.processes import HANG_SECONDS
from tests.support.endpoint import completion, endpoint

RULE = "Keep the tests green."
ERRAND = {"agent_type": "explore", "prompt": "Read the cart.", "description": "Read", "name": "read", "mode": "sync"}


def _ask(programs, folder, *arguments, calls=()):
    """Return the requests of one run, in which the model makes `calls` and then ends its turn."""
    waiting = list(calls)

    def respond(request):
        answer = completion(calls=[waiting.pop(0)]) if waiting else completion("Done.")
        if not request.get("stream"):
            return answer
        (choice,) = answer["choices"]
        choice["delta"] = choice.pop("message")
        for index, call in enumerate(choice["delta"]["tool_calls"] or ()):
            call["index"], choice["finish_reason"] = index, "tool_calls"
        return [answer | {"object": "chat.completion.chunk"}]

    with endpoint(respond) as (url, requests):
        variables = {"COPILOT_OFFLINE": "true", "COPILOT_PROVIDER_BASE_URL": f"{url}/v1", "COPILOT_MODEL": "gpt-4.1"}
        done = subprocess.run(
            [programs / "copilot", *arguments, "--allow-all-tools"],
            cwd=folder,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=HANG_SECONDS,
        )
    assert done.returncode == 0, done.stderr
    return requests


def test_it_leaves_the_draft_to_an_agent_that_will_be_told_it_and_doctor_says_so(programs, shop, home):
    shop.out("setup", "vscode", "--user")
    shop.out("task", "constrain", RULE)
    heard = home / "heard.jsonl"
    hooks = json.loads((home / ".copilot/hooks/ctxls.json").read_text())["hooks"]
    witness = [{"type": "command", "command": f"(cat; echo) >>{heard}"}]
    (home / ".copilot/hooks/witness.json").write_text(json.dumps({"hooks": dict.fromkeys(hooks, witness)}))

    calls = [("a", "bash", {"command": "echo hello", "description": "Greet"}), ("b", "task", ERRAND)]
    requests = _ask(programs, shop.root, "-p", "Tidy the shop.", calls=calls)
    requests += _ask(programs, shop.root, "--continue", "-p", "/compact")

    events = {json.loads(line).get("hook_event_name") for line in heard.read_text().splitlines()}
    assert events >= {"UserPromptSubmit", "PreToolUse", "PostToolUse", "PreCompact", "SubagentStop"}
    assert "In Copilot CLI, which lacks these tools" in requests[0].text
    assert not any(RULE in each.text for each in requests)
    assert shop.json("task", "show")["constraints"] == [RULE]
    report = shop.out("doctor")
    assert "ctxls does not attach to it" in report
    assert "None of its hooks has been heard" in report
