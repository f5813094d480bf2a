"""These tests run ctxls in the real Codex. Each assertion is on what the model received."""

import re
import shlex
import sys
import threading
from pathlib import Path

import pytest

from tests.agents import recap_scenario
from tests.agents.drivers.codex import (
    DIRECT,
    FULL,
    SCRIPTING,
    SUMMARY,
    call,
    codex,
    configure,
    notes,
    result,
    say,
    with_input_tokens,
)
from tests.agents.drivers.codex import script as scripted
from tests.agents.drivers.processes import HANG_SECONDS

RULE = "Never rename the `Cart` class."
# Codex keeps the newest 20,000 tokens of the user's messages through a compaction.
PASTE = "Here is the log.\n```\n" + "".join(f"request {each} took 12 ms\n" for each in range(4_000)) + "```"
TOTAL = {"scope_name": "Cart.total"}
BODY = "amount = self.subtotal()"
PYTEST = f"env PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {shlex.quote(sys.executable)} -m pytest -v tests/test_many.py"
MANY_TESTS = """
    --- tests/test_many.py
    import pytest

    @pytest.mark.parametrize("case", range(700), ids=[f"{each}-{'region' * 45}" for each in range(700)])
    def test_rate(case):
        assert case != 325, "the rate of Japan is wrong"
"""
FAILURE = "AssertionError: the rate of Japan is wrong"


@pytest.fixture(autouse=True)
def user_settings(home):
    configure()


def _set_up(project, host, *options):
    project.out("setup", "codex", *options)
    host.trust_project()
    host.trust_hooks()


def _launcher(instructions):
    return re.search(r"`(\S+) run -- COMMAND`", instructions)[1]


def _after_compaction(host, thread):
    """Return the first request after a compaction in mid-turn."""
    *_, after = host.ask(thread, PASTE, with_input_tokens(FULL, scripted("exec_command", cmd="true")))
    assert SUMMARY in after.text
    return after


def _budget(project, conversation):
    return project.json("budget", "--conversation", f"codex:{conversation}")


def test_without_ctxls_a_compaction_loses_the_rule(programs, shop):
    with codex(programs, shop.root) as host:
        thread = host.open(SCRIPTING)
        assert RULE in host.ask(thread, f"Tidy the shop. {RULE}")[0].text
        assert RULE not in _after_compaction(host, thread).text


def test_a_compaction_is_followed_by_what_the_user_said_and_codex_did_not_keep(programs, shop):
    options = [{"label": each, "description": each} for each in ("Up", "Down")]
    question = {"id": "tax", "header": "Tax", "question": recap_scenario.QUESTION, "options": options}
    with codex(programs, shop.root) as host:
        _set_up(shop, host)
        thread = host.open(DIRECT)

        def compacted(prompt):
            *_, after = host.ask(thread, prompt, with_input_tokens(FULL, call("exec_command", cmd="true")))
            assert SUMMARY in after.text
            return after

        host.ask(thread, recap_scenario.RULE)
        assert compacted("Look around.").text.count(recap_scenario.RULE) == 1
        host.ask(thread, f"{recap_scenario.UNDONE}\nrule: Never use integers.")
        host.undo(thread)
        host.replies = [{"tax": {"answers": ["None of the above", f"user_note: {recap_scenario.ANSWER}"]}}]
        *_, before = host.ask(thread, recap_scenario.LIFTING, call("request_user_input", questions=[question]))
        assert "Never use integers." not in before.text
        host.ask(thread, PASTE)
        after = compacted(recap_scenario.NEWEST)
    recap_scenario.check_recap(
        after.text, recap_scenario.RULE, recap_scenario.LIFTING, f"“{recap_scenario.QUESTION}”] {recap_scenario.ANSWER}"
    )
    assert after.text.count(recap_scenario.NEWEST) == 1
    assert "later prompts stand in the conversation" in notes(after)[-1]


def test_the_rule_the_plan_and_what_is_held_follow_a_compaction(programs, shop):
    plan = [{"step": "Read the cart", "status": "completed"}, {"step": "Fix the tax", "status": "in_progress"}]
    patch = {"type": "custom_tool_call", "name": "exec", "call_id": "patch"}
    patch["input"] = r'await tools.apply_patch("*** Begin Patch\n*** Add File: NOTES.txt\n+tax\n*** End Patch")'

    def pack(**options):
        return scripted("mcp__ctxls__get_project_context", **TOTAL, **options)

    with codex(programs, shop.root) as host:
        _set_up(shop, host)
        thread = host.open(SCRIPTING)
        steps = [pack(prints=False), pack(), pack(), scripted("update_plan", plan=plan), patch]
        first, _, whole, again, *_ = host.ask(thread, f"Tidy the shop. {RULE}", *steps)
        assert "call ctxls's get_project_context" in first.text
        assert BODY in result(whole)
        assert "You already have" in result(again)

        *_, unchanged = host.ask(
            thread, "Go on.", with_input_tokens(FULL - 2_000, scripted("exec_command", cmd="ls missing"))
        )
        assert notes(unchanged) == []
        assert SUMMARY not in unchanged.text

        other = host.open(SCRIPTING, "shop")
        *_, apart = host.ask(other, "Look at the cart.", pack())
        assert BODY in result(apart)
        assert RULE not in apart.text

        (recap,) = notes(_after_compaction(host, thread))
        for fact in (RULE, "Fix the tax", "NOTES.txt", "ls missing → failed", "You no longer hold"):
            assert fact in recap

        shop.out("task", "constrain", "Keep the tests green.", "--conversation", f"codex:{thread}")
        *_, last = host.ask(thread, "Go on.", pack())
        assert BODY in result(last)
        assert [("Keep the tests green." in each, RULE in each) for each in notes(last)] == [
            (False, True),
            (True, False),
        ]

    task = shop.json("task", "show", "--conversation", f"codex:{thread}")
    assert (task["completed"], task["current_step"]) == (["Read the cart"], "Fix the tax")
    budget = _budget(shop, thread)
    assert (budget["total"], budget["source"], budget["window"]) == (last.tokens, "reported", 258_400)
    assert _budget(shop, other)["total"] == apart.tokens


def test_sub_agents_get_the_constraints_and_stand_apart(programs, shop):
    awaited = threading.Event()

    def waits(_):
        awaited.set()
        return call("wait_agent", "collaboration", timeout_ms=HANG_SECONDS * 1_000)

    def reports(_):
        """A report that came before its parent's request would leave nothing to wait for."""
        assert awaited.wait(HANG_SECONDS)
        return say("Read.")

    with codex(programs, shop.root) as host:
        _set_up(shop, host, "--user")
        thread = host.open(SCRIPTING)
        pack = scripted("mcp__ctxls__get_project_context", **TOTAL)
        host.delegated = [with_input_tokens(FULL, pack), scripted("exec_command", cmd="true"), reports]
        spawn = call("spawn_agent", "collaboration", task_name="read", message="Never edit.", fork_turns="none")
        *_, last = host.ask(thread, f"Tidy the shop. {RULE}", spawn, waits, pack)
        (agent,) = host.requests.keys() - {thread}
        begun, compacted, reminded = host.requests[agent]
        assert RULE in notes(begun)[0]
        assert SUMMARY in compacted.text
        assert RULE in notes(reminded)[0]
        assert BODY in result(last)

        review = {"type": "custom", "instructions": "Only look at the tax."}
        host.turn("review/start", thread, target=review)
        (reviewer,) = host.requests.keys() - {thread, agent}
        assert RULE in notes(host.requests[reviewer][0])[0]

        fork = host.send("thread/fork", threadId=thread)["thread"]["id"]
        (forked,) = host.ask(fork, "Never touch the README.")

    pinned = [shop.json("task", "show", "--conversation", f"codex:{each}")["constraints"] for each in (thread, fork)]
    assert pinned == [[RULE], [RULE, "Never touch the README."]]
    totals = [_budget(shop, each)["total"] for each in (thread, f"{thread}/{agent}", fork)]
    assert totals == [last.tokens, reminded.tokens, forked.tokens]


def test_going_back_keeps_the_earlier_turns_in_the_budget(programs, shop):
    with codex(programs, shop.root) as host:
        _set_up(shop, host)
        thread = host.open(SCRIPTING)
        sent = host.ask(thread, "Look at the cart.", scripted("exec_command", cmd="cat shop/cart.py"))
        for prompt in ("Now the tax.", "No, the prices."):
            host.ask(thread, "Undo this one.")
            assert _budget(shop, thread)["turn"] == len(sent) + 1
            host.undo(thread)
            sent += host.ask(thread, prompt)
            assert "Undo this one." not in sent[-1].text
    assert _budget(shop, thread)["turns"] == [each.tokens for each in sent]
    assert [each["kind"] for each in shop.json("timeline", "--file", "shop/cart.py")] == ["enter"]
    assert shop.json("timeline", "--find", "Undo this one") == []


def test_a_failing_run_is_trimmed_and_its_reference_opens(programs, shop, monkeypatch, home):
    monkeypatch.setenv("CTXLS_HOME", str(home / "elsewhere"))
    shop.add(MANY_TESTS)

    def ref(request):
        return re.search(r"ref:[0-9a-f]+", result(request))[0]

    def opened(request):
        return re.search(r"The original: .*?(\S+ ref ref:[0-9a-f]+)", result(request))[1]

    with codex(programs, shop.root) as host:
        _set_up(shop, host)
        _, sandboxed, ran, by_tool, by_shell = host.ask(
            thread := host.open(SCRIPTING),
            "Run the tests.",
            scripted("exec_command", cmd="touch ~/file"),
            lambda request: scripted("exec_command", cmd=f"{_launcher(request.text)} run -- {PYTEST}"),
            lambda request: scripted("mcp__ctxls__read_ref", ref=ref(request), pattern="400-region"),
            lambda _: scripted("exec_command", cmd=f"{opened(host.requests[thread][2])} --all | wc -c"),
        )
        assert "Read-only file system" in result(sandboxed)
        assert FAILURE in result(ran)
        assert '"exit_code":1' in result(ran)
        assert len(result(ran)) < 6_000
        assert "PASSED" in result(by_tool)
        assert int(re.search(r'"output":"(\d+)', result(by_shell))[1]) > 200_000

        _, trimmed, original, whole, again = host.ask(
            host.open(DIRECT),
            "Run the tests.",
            call("exec_command", cmd=PYTEST),
            lambda request: call("exec_command", cmd=opened(request)),
            *(call("get_project_context", "mcp__ctxls", **TOTAL) for _ in range(2)),
        )
        assert FAILURE in result(trimmed)
        assert "exit status 1" in result(trimmed).lower()
        assert len(result(trimmed)) < 6_000
        assert "test_rate[3-region" in result(original)
        assert BODY in result(whole)
        assert "You already have" in result(again)


def test_hooks_work_once_trusted_and_until_paused_or_uninstalled(programs, shop):
    def told(host):
        thread = host.open(SCRIPTING)
        return notes(host.ask(thread, "Look around.")[0])

    def doctor():
        return shop.run("doctor").stdout

    shop.out("task", "constrain", RULE)
    shop.out("task", "promote", RULE)
    users = (Path.home() / ".codex/config.toml").read_text()
    shop.out("setup", "codex")
    assert (Path.home() / ".codex/config.toml").read_text() == users
    with codex(programs, shop.root) as host:
        assert "Codex does not trust" in doctor()
        host.trust_project()
        assert told(host) == []
        assert "type /hooks" in doctor()
        host.trust_hooks()
        assert RULE in told(host)[0]
        assert shop.run("doctor").returncode == 0

        shop.out("pause")
        assert told(host) == []
        shop.out("resume")
        Path(_launcher(shop.read("AGENTS.md"))).unlink()
        assert told(host) == []
