"""These tests run ctxls in the real Claude Code. Each assertion is on what the model received."""

import json
import os
import re
import shlex
import sys
from pathlib import Path

import pytest

from ctxls.hosts.hooking.failure_log import recent_failures
from tests.agents import recap_scenario
from tests.agents.drivers.claude import FULL, SUMMARY, claude, trust
from tests.agents.drivers.messages_api import Answer, blocks, call, results, say, text_since_reply

RULE = "Never rename the `Cart` class."
BODY = "amount = self.subtotal()"
FAILURE = "AssertionError: the rate of Japan is wrong"
PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {shlex.quote(sys.executable)} -m pytest -v"
RATES = """
    --- tests/test_rates.py
    import pytest

    @pytest.mark.parametrize("case", range(400), ids=lambda case: f"{case}-{'region' * 85}")
    def test_rate(case):
        assert case != 210, "the rate of Japan is wrong"
"""
REFUSED = (  # as the editor extension words it
    "The user doesn't want to proceed with this tool use. The tool use was rejected. "
    "The user provided the following reason for the rejection: "
)
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGNgYGAAAAAEAAH2FzhVAAAAAElFTkSuQmCC"
OTHER_SERVER = """
import json, sys

TEXT = "\\n".join(["INFO all is well"] * 2_200 + ["ERROR the disk is full"] + ["INFO all is well"] * 500)
ABOUT = {"name": "big", "version": "1"}
ANSWERS = {
    "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": ABOUT},
    "tools/list": {"tools": [{"name": "log", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": TEXT}]},
}
for request in map(json.loads, sys.stdin):
    if "id" in request:
        known = ANSWERS.get(request["method"])
        answer = {"result": known} if known else {"error": {"code": -32601, "message": "unknown"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | answer), flush=True)
"""
NAG = {
    ".claude-plugin/plugin.json": '{"name": "nag"}',
    "hooks/hooks.json": '{"modules": ["./register.js"]}',
    "hooks/register.js": """
        let sent = false;
        export function register(on) {
          on("turn.complete", ($, e, next) => {
            if (!sent) $.clock.after(1, () => $.prompt.submit({ text: "You must never sleep.", asUser: true }));
            sent = true;
            return next(e);
          });
        }""",
}


def _shell(command, tokens=None):
    return call("Bash", {"command": command}, tokens)


def _pack():
    return call("mcp__ctxls__get_project_context", {"scope_name": "Cart.total"})


def _delegate(prompt):
    given = {"description": "Look", "prompt": prompt, "subagent_type": "general-purpose", "run_in_background": False}
    return call("Agent", given)


def _together(*answers):
    return Answer([block for each in answers for block in each.blocks])


def _after_compaction(host, prompt="Go on."):
    """Return the first request after a compaction in mid-turn."""
    *_, after = host.ask(prompt, _shell("true"), _shell("true", FULL))
    assert SUMMARY in after.text
    return after


def _task(project, conversation):
    return project.json("task", "show", "--conversation", f"claude:{conversation}")


def _budget(project, conversation):
    return project.json("budget", "--conversation", f"claude:{conversation}")


def test_without_ctxls_a_compaction_loses_the_rule_and_a_long_run_its_failure(programs, shop):
    shop.add(RATES)
    with claude(programs, shop.root) as host:
        first, ran = host.ask(f"Tidy the shop. {RULE}", _shell(f"{PYTEST} tests/test_rates.py"))
        assert RULE in first.text
        assert "test_rate[0-" in ran.text
        assert FAILURE not in ran.text
        assert RULE not in _after_compaction(host).text


def test_a_compaction_is_followed_by_all_that_the_user_said_and_did_not_take_back(programs, shop):
    shop.write(".claude/commands/review.md", "You must never use floats. $ARGUMENTS")
    shop.out("setup", "claude", "--user")
    options = [{"label": each, "description": each} for each in ("Up", "Down")]
    asked = {
        "questions": [{"question": recap_scenario.QUESTION, "header": "Tax", "multiSelect": False, "options": options}]
    }
    queued = "The prices are in yen."
    with claude(programs, shop.root, "--permission-prompt-tool=stdio", allowed="Bash(true)") as host:

        def interrupted(request):
            host.interject(queued)
            return _shell("true")

        host.ask(recap_scenario.RULE)
        host.ask("/review only the cart", interrupted)
        host.ask(f"{recap_scenario.UNDONE}\nrule: Never use integers.")
        host.rewind()
        host.decisions = [
            {"behavior": "deny", "message": REFUSED + recap_scenario.REFUSAL},
            {
                "behavior": "allow",
                "updatedInput": asked | {"answers": {recap_scenario.QUESTION: recap_scenario.ANSWER}},
            },
        ]
        (*_, before) = host.ask(recap_scenario.LIFTING, _shell("mkdir build"), call("AskUserQuestion", asked))
        assert "[ctxls]" not in str(before["messages"][1:])
        after = _after_compaction(host, recap_scenario.NEWEST).text
        typed = (recap_scenario.RULE, "/review only the cart", queued, recap_scenario.LIFTING)
        replies = (
            f"refusing Bash: mkdir build] {recap_scenario.REFUSAL}",
            f"“{recap_scenario.QUESTION}”] {recap_scenario.ANSWER}",
        )
        recap_scenario.check_recap(after, *typed, *replies, recap_scenario.as_current(recap_scenario.NEWEST))
        assert "Never use integers." not in after

        host.ask("Add a test.")
        host.ask(recap_scenario.UNDONE)
        host.rewind()
        host.ask("/compact")
        recap_scenario.check_recap(
            host.ask("Go on.")[0].text, *typed, recap_scenario.NEWEST, recap_scenario.as_current("Add a test.")
        )


def test_a_conversation_keeps_its_rule_plan_and_packs_through_a_compaction(programs, shop, home):
    shop.write(".claude/commands/review.md", "You must never use floats.")
    shop.out("setup", "claude")
    trust(shop.root)
    with claude(programs, shop.root, CLAUDE_CODE_ENABLE_TODO_TOOLS="1") as host:
        steps = [call("TaskCreate", {"subject": each, "description": each}) for each in ("Read", "Round", "Test")]
        steps += [
            call("TaskUpdate", {"taskId": at, "status": to}) for at, to in [("1", "completed"), ("2", "in_progress")]
        ]
        first, *_, last = host.ask(f"Tidy the shop. {RULE}", *steps, _pack(), _pack())
        assert "mcp__ctxls__get_project_context" in [tool["name"] for tool in first["tools"]]
        assert "call ctxls's get_project_context" in first.text
        whole, again = results(last)[-2:]
        assert BODY in whole
        assert "You already have Cart.total" in again
        assert BODY not in again
        task = _task(shop, host.id)
        assert (task["completed"], task["current_step"], task["pending"]) == (["Read"], "Round", ["Test"])

        (unchanged,) = host.ask("/review")
        assert "You must never use floats." in text_since_reply(unchanged)
        assert "[ctxls]" not in text_since_reply(unchanged)

        look = _delegate("Look at the cart. You must not write anything.")
        _, begun, packed, shrunk, _ = host.ask("Get help.", look, _pack(), _shell("true", FULL), say("Fine."))
        assert RULE in begun.text
        assert BODY in results(packed)[-1]
        assert SUMMARY in shrunk.text
        assert RULE in shrunk.text

        shop.out("task", "constrain", "Keep the API.", "--conversation", f"claude:{host.id}")
        assert text_since_reply(host.ask("And now?")[0]).count("Keep the API.") == 1

        after = _after_compaction(host)
        recap = after.text[after.text.index("[ctxls] The history was compacted") :]
        assert re.search(rf"(?s)Keep the API\..*Round.*{re.escape(RULE)}.*no longer hold.*Cart\.total", recap)
        *_, last = host.ask("Again.", _pack())
        assert BODY in results(last)[-1]
    assert _task(shop, host.id)["constraints"] == ["Keep the API.", RULE]
    budget = _budget(shop, host.id)
    assert (budget["total"], budget["source"], budget["window"]) == (last.tokens, "reported", 1_000_000)
    (file,) = home.glob(".claude/projects/*/*/subagents/agent-*.jsonl")
    assert _budget(shop, f"{host.id}/{file.stem.removeprefix('agent-')}")["total"] == shrunk.tokens
    assert shop.json("budget", str(file))["total"] == shrunk.tokens


def test_a_fork_takes_over_its_originals_rules_and_then_goes_its_own_way(programs, shop):
    shop.out("setup", "claude")
    own, third = "Never touch the README.", "Never use floats."
    with claude(programs, shop.root) as original:
        original.ask(f"Tidy the shop. {RULE}")
    with claude(programs, shop.root, "--resume", original.id, "--fork-session") as fork:
        *_, forked = fork.ask(own, _shell("true"))
        assert forked.text.count(RULE) == 1
        recap_scenario.check_recap(_after_compaction(fork).text, RULE, own)
    with claude(programs, shop.root, "--resume", fork.id, "--fork-session") as second:
        second.ask(third)
        second.ask("Go on.")
        recap_scenario.check_recap(
            _after_compaction(second, recap_scenario.NEWEST).text,
            RULE,
            own,
            third,
            recap_scenario.as_current(recap_scenario.NEWEST),
        )
    pinned = [_task(shop, each.id)["constraints"] for each in (original, fork, second)]
    assert pinned == [[RULE], [RULE, own], [RULE, own, third]]


def test_long_output_is_trimmed_whether_it_passes_or_fails(programs, shop):
    shop.add(RATES).out("setup", "claude", "--user")
    shop.write("big.py", OTHER_SERVER)
    servers = json.dumps({"mcpServers": {"big": {"command": sys.executable, "args": ["big.py"]}}})
    with claude(programs, shop.root, f"--mcp-config={servers}", allowed="Bash,mcp__big") as host:

        def opens_the_reference(request):
            return _shell(re.search(r"The original: (.*)\]", results(request)[-1])[1] + " --all >original.txt")

        run = _shell(f"{PYTEST} tests/test_rates.py")
        passing = _shell(f"{PYTEST} tests/test_rates.py -k 'not 210-'")
        *_, last = host.ask("Run the tests.", run, opens_the_reference, passing, call("mcp__big__log", {}))
        failed, _, passed, logged = results(last)
        assert failed.startswith("Exit code 1\n")
        assert FAILURE in failed
        assert "tests/test_rates.py:5" in failed
        assert "399 passed" in passed
        assert "ERROR the disk is full" in logged
        assert all(len(each) < 5_200 and " ref:" in each for each in (failed, passed))
        assert len(logged) <= 30_000
        assert " ref:" in logged
        marks = [
            each.get("is_error") for message in last["messages"] for each in blocks(message) if "tool_use_id" in each
        ]
        assert list(map(bool, marks)) == [True, False, False, False]
        assert "[ctxls] That output was cut" not in last.text
        assert host.denied == []
        original = shop.read("original.txt")
        assert len(original) > 200_000
        assert original.count("PASSED") == 399

        # Claude Code shows 10,000 characters of a failing command's output, and 30,000 of a passing one's.
        rows = [f"row {each} has a price of {each * 7}" for each in range(2_000)]
        shop.write("some.txt", "\n".join(rows[:900]))
        shop.write("all.txt", "\n".join(rows))
        *_, last = host.ask("Show the rows.", _shell("cat some.txt none.txt"), _shell("cat all.txt"))
        some, most = results(last)[-2:]
        assert "\n".join(rows[:200]) in some
        assert "\n".join(rows[:700]) in most
        assert rows[-1] in most
        assert all(" ref:" in each and "characters truncated" not in each for each in (some, most))

        # Commands that only read run side by side, and these end at once. Each begins like the others.
        filler = "".join(f"step {each} is fine\n" for each in range(6_000))
        for name in "abc":
            shop.write(f"{name}.log", f"{filler}error: {name} is broken\n{filler}")
        host.ask("/clear")
        for _ in range(10):  # on a busy machine the mod may miss a file, but it never takes another's
            shows = _together(*(_shell(f"cat {name}.log none.log") for name in "abc"))
            *_, last = host.ask("Show them.", shows)
            shown = {each.get("tool_use_id"): str(each) for message in last["messages"] for each in blocks(message)}
            errors = [re.findall(r"error: (\w) is broken", shown[each["id"]]) for each in shows.blocks]
            assert all(found in ([], [name]) for found, name in zip(errors, "abc", strict=True))
            if all(errors):
                break
        assert all(errors)

        shop.out("pause")
        *_, paused = host.ask(f"Once more. {RULE}", _shell("cat a.log none.log"))
        assert "characters truncated" in results(paused)[-1]
        assert "ref:" not in text_since_reply(paused)
        assert "[ctxls]" not in text_since_reply(paused)
    assert _task(shop, host.id)["constraints"] == []


def test_powershell_is_a_shell(programs, shop):
    shop.add(RATES).out("setup", "claude", "--user")
    variables = {"CLAUDE_CODE_USE_POWERSHELL_TOOL": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    variables["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"], str(programs)])
    run = "pytest -v tests/test_rates.py"
    with claude(programs, shop.root, allowed="Bash,PowerShell", **variables) as host:
        runs = (call("PowerShell", {"command": each}) for each in (run, f"{run} -k 'not 210-'"))
        failed, passed = results(host.ask("Run the tests.", *runs)[-1])
        assert failed.startswith("Exit code 1\n")
        assert FAILURE in failed
        assert "399 passed" in passed
        assert all(len(each) < 5_200 and " ref:" in each for each in (failed, passed))
        assert f"- {run} → failed, ref:" in _after_compaction(host).text


def test_two_conversations_share_nothing_and_need_no_mod(programs, shop):
    shop.add(RATES).out("setup", "claude")  # the folder is not trusted, so its mod does not load
    todos = [{"content": "Round", "status": "in_progress", "activeForm": "Rounding"}]
    older_tools = {"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1", "CLAUDE_CODE_ENABLE_TASKS": "0"}
    with claude(programs, shop.root, **older_tools) as one, claude(programs, shop.root / "shop") as other:
        assert BODY in results(one.ask(f"Tidy up. {RULE}", call("TodoWrite", {"todos": todos}), _pack())[-1])[-1]
        assert BODY in results(other.ask("Add tax. Don't touch the tests.", _pack())[-1])[-1]

        *_, cut = one.ask("Test it.", _shell(f"{PYTEST} tests/test_rates.py"))
        assert FAILURE not in cut.text
        launcher = re.search(r"`(\S+) run -- COMMAND` keeps them", text_since_reply(cut))[1]
        *_, rerun = one.ask("Again.", _shell(f"{launcher} run -- env {PYTEST} tests/test_rates.py"))
        assert FAILURE in results(rerun)[-1]

        mine, theirs = _after_compaction(one).text, _after_compaction(other).text
        assert (RULE in mine, "Round" in mine, "Don't touch the tests." in mine) == (True, True, False)
        assert (RULE in theirs, "Round" in theirs, "Don't touch the tests." in theirs) == (False, False, True)


def test_only_typed_words_are_pinned_and_nothing_is_granted(programs, shop):
    shop.out("setup", "claude", "--user")
    # Another mod stands in for a schedule, which would take a minute to come.
    mod = Path.home() / ".claude/skills/nag"
    for name, text in NAG.items():
        (mod / name).parent.mkdir(parents=True, exist_ok=True)
        (mod / name).write_text(text)
    with claude(programs, shop.root, allowed="Bash(sleep *),Bash(python3 *)") as host:
        waits = {"command": "sleep 0.3", "description": "You must never wait.", "run_in_background": True}
        host.ask(f"Wait. {RULE}", _shell("touch made.txt"), call("Bash", waits))
        assert host.denied == [{"command": "touch made.txt"}]
        heard = ""
        while "<task-notification>" not in heard or "You must never sleep." not in heard:
            heard = host.wait()[-1].text
    assert _task(shop, host.id)["constraints"] == [RULE]


def test_a_conversation_goes_on_unharmed_when_ctxls_is_uninstalled(programs, shop):
    shop.out("setup", "claude", "--user")
    with claude(programs, shop.root, allowed="Bash(python3 *)") as host:
        host.ask(f"Add tax. {RULE}")
        launcher = Path(json.loads((Path.home() / ".claude.json").read_text())["mcpServers"]["ctxls"]["command"])
        launcher.unlink()
        *_, last = host.ask("Go on.", _shell("python3 -c \"print('word ' * 1000); exit(3)\""))
        assert results(last)[-1].split() == ["Exit", "code", "3", *["word"] * 1_000]
        assert "hook" not in text_since_reply(last).lower()
    transcript = next(Path.home().glob(f".claude/projects/*/{host.id}.jsonl")).read_text()
    assert "hook_non_blocking_error" not in transcript


def test_chatmemory_compacts_if_asked_and_else_the_host_does(programs, shop):
    shop.out("setup", "claude", "--user")
    shop.write(".ctxls.toml", "manage_history = true\n")
    shop.write(".claude/commands/survey.md", "Begin with the oldest module.")
    for at in range(16):
        shop.write(
            f"m{at}.py", "".join(f"def rate_{at}_{each}(price):\n    return price * {each}\n" for each in range(100))
        )
    reads = [call("Read", {"file_path": str(shop.root / f"m{at}.py")}) for at in range(16)]
    thought = Answer([{"type": "thinking", "thinking": "Which next?", "signature": "signed"}])
    picture = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PIXEL}}
    with claude(programs, shop.root) as host:

        def interrupted(request):
            host.interject("The prices are in yen.")
            return _shell("true")

        host.ask("/survey", interrupted)
        host.ask(
            f"What is in these modules? {RULE}", *(_together(thought, *reads[at : at + 4]) for at in (0, 4, 8, 12))
        )
        before, after = host.ask(
            [{"type": "text", "text": "See this."}, picture],
            _together(thought, _shell("echo newest"))._replace(tokens=FULL),
        )
        assert host.summaries == []
        assert "signed" in before.text
        assert "signed" not in after.text
        assert len(json.dumps(after["messages"])) < 0.7 * len(json.dumps(before["messages"]))
        for kept in (RULE, "Begin with the oldest module.", "The prices are in yen.", "m0.py", PIXEL):
            assert kept in after.text
        assert results(after)[-1] == "newest"
        assert "def rate_0_50(" not in after.text
        turns = re.search(r"stored whole, by turns: [\d-]+ (ref:\w+)", after.text)[1]
        assert "def rate_0_50(" in shop.out("ref", turns, "--all")
    assert _budget(shop, host.id)["total"] == after.tokens
    with claude(programs, shop.root, "--resume", host.id, "--strict-mcp-config") as host:
        (resumed,) = host.ask("I am back.")
        assert all(each in resumed.text for each in (RULE, "m0.py", "newest"))
        assert "def rate_0_50(" not in resumed.text

        shop.write(".ctxls.toml", "manage_history = false")
        recap_scenario.check_recap(
            _after_compaction(host).text, "/survey", "The prices are in yen.", RULE, "See this.", "I am back."
        )
        assert len(host.summaries) == 1
    assert _task(shop, host.id)["constraints"] == [RULE]


@pytest.mark.hook_fails
def test_the_host_compacts_if_the_settings_cannot_be_read(programs, shop):
    shop.out("setup", "claude", "--user")
    shop.write(".ctxls.toml", "manage_history = [")
    with claude(programs, shop.root) as host:
        host.ask(f"Tidy the shop. {RULE}")
        assert RULE in _after_compaction(host).text
        assert len(host.summaries) == 1
    assert {each.event for each in recent_failures(shop.root.resolve())} == {"history"}
