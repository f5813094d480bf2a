"""These tests run ctxls in the real Gemini CLI. Each assertion is on what the model received."""

from pathlib import Path

import pytest

from tests.agents import recap_scenario
from tests.agents.drivers.gemini import FULL, SUMMARY, ask, call, chat, configure, say, text_since_reply, trust

RULE = "Never rename the `Cart` class."
PROMPT = f"Tidy the shop, as @NOTES.txt says. {RULE}"
NOISE = call("run_shell_command", command="seq 1 40000; exit 3")
FILLING = call("run_shell_command", FULL, command="echo full")


@pytest.fixture(autouse=True)
def user_settings(home, shop):
    configure()
    shop.write("NOTES.txt", "Never use tabs.\n")


def test_without_ctxls_a_compaction_loses_the_rule(programs, shop):
    trust(shop.root)
    assert RULE in ask(programs, shop.root, PROMPT, NOISE)[0].text
    *_, after = ask(programs, shop.root, "Go on.", FILLING, resume=True)
    assert SUMMARY in after.text
    assert RULE not in after.text


def test_a_compaction_is_followed_by_what_the_user_said_and_gemini_did_not_keep(programs, shop):
    shop.write(".gemini/commands/review.toml", 'prompt = "You must never use floats. {{args}}"')
    shop.out("setup", "gemini", "--user")
    trust(shop.root)
    shop.write("LONG.txt", "A line of the notes.\n" * 1_500)
    question = call("ask_user", questions=[{"question": recap_scenario.QUESTION, "header": "Tax", "type": "text"}])
    with chat(programs, shop.root) as host:
        host.ask(recap_scenario.RULE)
        host.ask("/review only the cart")
        host.ask(recap_scenario.UNDONE)
        host.rewind()
        host.ask(recap_scenario.LIFTING, question, reply=recap_scenario.ANSWER)
        host.ask("Read the notes.", call("read_file", file_path="LONG.txt"))  # so that no earlier turn is kept
        host.ask(recap_scenario.NEWEST, call("list_directory", FULL, dir_path="."))
    after = host.requests[-1].text
    assert SUMMARY in after
    recap_scenario.check_recap(
        after,
        recap_scenario.RULE,
        "/review only the cart",
        recap_scenario.LIFTING,
        f"“{recap_scenario.QUESTION}”] {recap_scenario.ANSWER}",
    )
    assert after.count(recap_scenario.NEWEST) == 1
    assert "never use floats" not in after


def test_tools_constraints_plan_and_budget(programs, shop):
    shop.out("setup", "gemini")
    assert "Gemini CLI does not trust" in shop.run("doctor").stdout
    trust(shop.root)
    todos = [
        {"description": "Read the cart", "status": "completed"},
        {"description": "Fix it", "status": "in_progress"},
    ]
    first, packed, _, _, delegated, _, returned = ask(
        programs,
        shop.root,
        PROMPT,
        call("mcp_ctxls_get_project_context", scope_name="Cart.total"),
        call("write_todos", todos=todos),
        call("invoke_agent", agent_name="generalist", prompt="Read the tax. Never edit it."),
        call("read_file", file_path="shop/tax.py"),
        call("complete_task", result={"response": "Read."}),
        NOISE,
    )
    assert "call ctxls's get_project_context" in first.text
    assert "amount = self.subtotal()" in text_since_reply(packed)
    assert RULE in text_since_reply(delegated).partition("<hook_context>")[2]
    assert "[ctxls] From" not in returned.text
    task = shop.json("task", "show", "--conversation", conversation := shop.json("budget")["conversation"])
    assert (task["constraints"], task["completed"], task["current_step"]) == ([RULE], ["Read the cart"], "Fix it")

    shop.out("task", "constrain", "Keep the tests green.", "--conversation", conversation)
    changed, after, last = ask(
        programs, shop.root, "Go on.", FILLING, call("list_directory", dir_path="."), say("Done."), resume=True
    )
    assert "Keep the tests green." in text_since_reply(changed)
    assert RULE not in text_since_reply(changed)
    assert SUMMARY in after.text
    for fact in (RULE, "Keep the tests green.", "Fix it", "exit 3 → failed", "Cart.total"):
        assert fact in text_since_reply(after)
    assert "[ctxls]" not in text_since_reply(last)

    (record,) = Path.home().glob(f".gemini/tmp/*/chats/{conversation.partition(':')[2]}/*.jsonl")
    assert shop.json("budget", "--conversation", conversation)["total"] == last.tokens
    assert shop.json("budget", "--conversation", f"{conversation}/{record.stem}")["total"] == delegated.tokens
