"""These tests run ctxls in the real OpenCode. Each assertion is on what the model received."""

import itertools
import re
import sys
from concurrent.futures import ThreadPoolExecutor

from ctxls.base.launcher import launcher_file
from tests.agents import recap_scenario
from tests.agents.drivers.messages_api import call, results, say, text_since_reply
from tests.agents.drivers.opencode import SUMMARY, WINDOW, opencode
from tests.support.chat import REF, check_valid, prose, without_marks

RULE = 'Never rename the "Cart" class.'
FULL = WINDOW - 10_000
NO_TAIL = {"tail_turns": 0}  # a short conversation would be kept whole beside its summary
BODY = "amount = self.subtotal()"
FAILURE = "AssertionError: the rate of Japan is wrong"
KEPT = "~/.local/share/opencode/tool-output/*"
FAILING_RUN = f"""
    --- run_tests.py
    import glob, os, sys, time
    for case in range(3_500):
        print(f"tests/test_rates.py::test_rate[case-{{case}}] PASSED          [ 50%]")
        if case == 1_200:
            print("FAILED tests/test_rates.py::test_japan - {FAILURE}")
    print(end := f"End of run {{os.getpid()}}.", flush=True)
    # OpenCode drops what it has not yet read when a command ends.
    while not any(end in open(each).read() for each in glob.glob(os.path.expanduser("{KEPT}"))):
        time.sleep(0.05)
    sys.exit(1)
"""


def _pack():
    return call("ctxls_get_project_context", {"mode": "scoped", "scope_name": "Cart.total"})


def _shell(command, tokens=None):
    return call("bash", {"command": command}, tokens)


def _grows(before, after):
    old, new = (without_marks(each["messages"]) for each in (before, after))
    return new[: len(old)] == old and before["system"] == after["system"]


def _task(project, conversation):
    return project.json("task", "show", "--conversation", conversation.name)


def _total(project, name):
    return project.json("budget", "--conversation", name)["total"]


def test_a_compaction_is_followed_by_what_the_user_said_and_opencode_did_not_keep(programs, shop):
    shop.out("setup", "opencode")
    config = {"compaction": {"tail_turns": 1}, "permission": {"bash": {"mkdir *": "ask"}}}
    commands = {"review": {"template": "You must never use floats. $ARGUMENTS"}}
    question = {"question": recap_scenario.QUESTION, "header": "Tax", "options": [{"label": "Up", "description": "Up"}]}
    with opencode(programs, command=commands, **config) as host:
        with host.serving(shop.root):
            one = host.conversation()
            one.ask(recap_scenario.RULE)
            one.command("review", "only the cart")
            one.undo()
            one.redo()
            for prompt in (recap_scenario.UNDONE, recap_scenario.UNDONE, "rule: Never use integers."):
                one.ask(prompt)
                one.undo()
        with host.serving(shop.root), ThreadPoolExecutor() as pool:
            host.conversation().ask("Another conversation.")  # the plugin has then seen what is marked as undone
            turn = pool.submit(
                one.ask, recap_scenario.LIFTING, _shell("mkdir build"), call("question", {"questions": [question]})
            )
            host.reply("permission", reply="reject", message=recap_scenario.REFUSAL)
            host.reply("question", answers=[[recap_scenario.ANSWER]])
            assert "Never use integers." not in turn.result()[-1].text
            fork = one.fork(messageID=one.prompts[-1])
            *_, after = one.ask(recap_scenario.NEWEST, _shell("true", FULL))
            (forked,) = fork.ask("Try another way.")
            fork.ask("Go on.")
            fork.compact()
            (compacted,) = fork.ask("And now?")
    replies = (
        f"refusing bash: mkdir build] {recap_scenario.REFUSAL}",
        f"“{recap_scenario.QUESTION}”] {recap_scenario.ANSWER}",
    )
    recap_scenario.check_recap(
        after.text,
        recap_scenario.RULE,
        "/review only the cart",
        recap_scenario.LIFTING,
        *replies,
        recap_scenario.NEWEST,
    )
    assert "never use floats" not in after.text
    assert forked.text.count(recap_scenario.RULE) == 1
    recap_scenario.check_recap(compacted.text, recap_scenario.RULE, "/review only the cart", "Try another way.")
    assert recap_scenario.LIFTING not in compacted.text


def test_the_rule_the_plan_and_what_is_held_follow_a_compaction(programs, shop):
    shop.out("setup", "opencode")
    todos = [("Read the cart", "completed"), ("Fix the tax", "in_progress"), ("Run the tests", "pending")]
    plan = call("todowrite", {"todos": [{"content": text, "status": at, "priority": "high"} for text, at in todos]})
    commands = {"review": {"template": "Review the code. You must use bullet points. $ARGUMENTS"}}
    with opencode(programs, compaction=NO_TAIL, command=commands) as host, host.serving(shop.root):
        one, other = host.conversation(), host.conversation()
        with ThreadPoolExecutor() as pool:
            apart = pool.submit(other.ask, "Look at the cart. Never use floats.")
            first, whole, again, last = one.ask(f"Tidy the shop. {RULE}", _pack(), _pack(), plan)
        assert "call ctxls's get_project_context" in first.text
        assert not (shop.root / ".opencode").exists()
        assert BODY in results(whole)[-1]
        assert "You already have" in results(again)[-1]
        assert "floats" not in last.text
        assert RULE not in apart.result()[0].text
        assert BODY in results(other.ask("Show it.", _pack())[-1])[-1]
        assert _task(shop, one).items() >= {"current_step": "Fix the tax", "constraints": [RULE]}.items()

        [unchanged] = one.ask("Go on.")
        assert "[ctxls]" not in text_since_reply(unchanged)
        assert _grows(last, unchanged)
        assert _total(shop, one.name) == unchanged.tokens

        shop.out("task", "constrain", "Keep the prices whole.", "--conversation", one.name)
        errand = {"description": "Look", "prompt": "Find the callers. Never open tests.", "subagent_type": "general"}
        changed, inside, packed, back = one.ask("Ask a helper.", call("task", errand), _pack())
        assert "- Keep the prices whole." in text_since_reply(changed)
        assert _grows(changed, back)
        assert RULE in inside.text
        assert BODY in results(packed)[-1]
        assert _total(shop, f"{one.name}/{inside.headers['x-session-affinity']}") == packed.tokens

        one.command("review", "Do not edit the README.")

        write = call("write", {"filePath": str(shop.root / "NOTES.txt"), "content": "tax"})
        *_, after, served = one.ask("Finish.", write, _shell("ls missing", FULL), _pack())
        for fact in (
            SUMMARY,
            RULE,
            "/review Do not edit the README.",
            recap_scenario.as_current("Finish."),
            "Fix the tax",
            "NOTES.txt",
            "ls missing → failed",
            "- Cart.total",
        ):
            assert fact in after.text
        assert BODY in results(served)[-1]
        assert _grows(after, served)
        assert _total(shop, one.name) == served.tokens

        other.undo()
        assert BODY in results(other.ask("Show it once more.", _pack())[-1])[-1]
        fork = other.fork()
        fork.ask("Try another way.")
        fork.compact()
        assert "Never use floats." in fork.ask("Go on.")[0].text


def test_a_failing_run_is_trimmed_until_ctxls_is_paused_or_gone(programs, shop, home):
    (folder := home / ".config/opencode").mkdir(parents=True)
    (folder / "mine.md").write_text("Answer in Welsh.")
    (folder / "opencode.json").write_text('{"instructions": ["~/.config/opencode/mine.md"]}')
    (folder / "opencode.jsonc").write_text("{}")
    shop.add(FAILING_RUN).out("setup", "opencode", "--user")
    shop.out("setup", "opencode")
    shop.write("run_tests.sh", f"{sys.executable} run_tests.py")
    run = "sh run_tests.sh"

    def open_it(request):
        opener = re.search(rf"(\S+ ref {REF.pattern})", results(request)[-1])[1]
        return _shell(f"{opener} --all | grep -c PASSED")

    def change_the_task(request):
        shop.out("task", "constrain", "Keep the prices whole.", "--conversation", one.name)
        return call("ctxls_read_ref", {"ref": REF.search(results(request)[0])[0]})

    with opencode(programs, compaction={"auto": False}) as host, host.serving(shop.root):
        one = host.conversation()
        *_, last = one.ask(f"Run the tests. {RULE}", _shell(run), open_it, change_the_task)
        assert "Answer in Welsh." in last.text
        assert "/opencode/ctxls.md" in last.text
        trimmed, counted, page = results(last)
        assert FAILURE in trimmed
        assert len(trimmed) < 5_000
        assert counted.strip() == "3500"
        assert "case-0]" in page
        assert page.count("- Keep the prices whole.") == 1
        assert shop.out("timeline", "--conversation", one.name).count(" trim ") == 1
        assert shop.json("budget", "--conversation", one.name)["compactsAt"] is None

        shop.out("pause")
        *_, paused = one.ask("Again. Never use floats.", _shell(run))
        assert FAILURE not in results(paused)[-1]  # OpenCode's own cut keeps only the end
        assert "Never use floats." not in _task(shop, one)["constraints"]

        shop.out("resume")
        launcher_file().unlink()
        assert results(one.ask("Go on.", _shell("echo fine"))[-1])[-1] == "fine\n"


def test_without_ctxls_a_compaction_loses_the_rule(programs, shop):
    with opencode(programs, compaction=NO_TAIL) as host, host.serving(shop.root):
        first, after = host.conversation().ask(f"Tidy the shop. {RULE}", _shell("true", FULL))
    assert RULE in first.text
    assert SUMMARY in after.text
    assert RULE not in after.text


def test_a_managed_history_slides_instead_of_being_summarised(programs, shop):
    shop.write(".ctxls.toml", "manage_history = true")
    shop.out("setup", "opencode", "--user")
    for step in range(14):
        shop.write(f"part{step}.txt", prose(4_000, f"part{step}"))
    shop.write("huge.txt", prose(11_000, "huge"))
    reads = [call("read", {"filePath": str(shop.root / f"part{step}.txt")}) for step in range(14)]
    reads.insert(0, call("read", {"filePath": str(shop.root / "huge.txt")}))
    with opencode(programs) as host:
        session, requests = host.run(shop.root, f"Look at the parts. {RULE}")
        with host.serving(shop.root):
            one = host.conversation(session)
            requests += one.ask("Go on.", _pack(), *reads, _pack(), say("Read."))
            assert _total(shop, one.name) == requests[-1].tokens
            launcher_file().write_text("#!/bin/sh\necho broken; exit 1\n")
            fallback, summarised = one.ask("And now?")
    slid = [after for before, after in itertools.pairwise(requests) if not _grows(before, after)]
    assert 1 <= len(slid) == shop.out("timeline", "--conversation", one.name).count(" slide ") <= 4
    for request in requests:
        check_valid("anthropic", request["messages"])
        assert request.tokens < 0.7 * WINDOW
        assert SUMMARY not in request.text
    assert "Too long as it came" in results(requests[3])[-1]
    last = requests[-1]
    # The opening prompt stays in place, as `opencode run` quoted it, and so is not retold.
    assert last.text.count(RULE.replace('"', '\\"')) == 1
    assert BODY in results(last)[-1]
    assert "part0 399 holds" not in last.text
    assert "part0 399 holds" in shop.out("ref", REF.search(slid[0].text)[0], "--all")
    assert "part0 399 holds" in fallback.text
    assert SUMMARY in summarised.text
