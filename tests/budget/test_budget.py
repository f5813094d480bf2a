"""The budget and timeline of a host's conversation, from its transcript."""

import json
import sqlite3
import subprocess

import pytest

from tests.support.hooked import Hooked
from tests.support.project import CTXLS

CODE = "\n".join(f"{n}\tvalue_{n} = compute({n})" for n in range(1, 200))


@pytest.fixture
def agent(shop):
    agent = Hooked(shop)
    agent.prompt("Fix the cart. Never round twice.")
    agent.call(20_000, "Read", CODE, file_path=f"{shop.root}/shop/cart.py")
    agent.call(23_000, "Read", CODE, file_path=f"{shop.root}/shop/cart.py")
    agent.reply(26_000, cached=13_000)
    return agent


def test_the_total_is_the_providers_and_its_parts_add_up(agent):
    budget = agent.project.json("budget")
    assert (budget["conversation"], budget["total"], budget["source"]) == ("claude:one", 26_000, "reported")
    assert sum(budget["zones"].values()) == sum(budget["layers"].values()) == 26_000
    assert 19_900 < budget["zones"]["system"] < 20_000
    assert min(budget["zones"]["tools"], budget["zones"]["unattributed"]) > 0
    assert budget["turnsLeft"] == (budget["compactsAt"] - 26_000) // 3_000
    [repeated] = budget["repeated"]
    assert (repeated["path"], repeated["times"]) == ("shop/cart.py", 2)
    assert repeated["tokens"] == budget["largest"][0]["tokens"]
    assert budget["zones"] == agent.project.json("budget", str(agent.transcript))["zones"]
    assert "Read shop/cart.py (turn 1)" in agent.project.out("budget")
    status = json.dumps({"session_id": "one", "transcript_path": str(agent.transcript)})
    Hooked(agent.project, "later").prompt()
    assert agent.project.out("budget", "--line", "-", input=status).startswith("ctx 26k/~200k (~13%) · ~")
    assert agent.project.out("budget", "--line") == "ctx unknown\n"


def test_before_any_prompt_it_says_that_no_agent_has_been_heard(shop):
    report = shop.out("budget")
    assert report.startswith("No agent has been heard")
    assert "send it a prompt" in report
    assert "Window" not in report
    shop.out("context", "scoped", "Cart")
    assert "Sent by ctxls" in shop.out("budget")


def test_a_status_line_is_unknown_before_the_host_has_written_its_transcript(project):
    status = json.dumps({"session_id": "new", "transcript_path": str(project.root / "new.jsonl")})
    assert project.out("budget", "--line", "-", input=status) == "ctx unknown\n"
    assert "must be a JSON object" in project.refusal("budget", "--line", "-", input="[]")


def test_it_equals_the_provider_on_every_trajectory(project, shared):
    files = sorted((shared / "data/conversations/mini-swe-agent").iterdir())
    assert files
    for file in files:
        replies = [each for each in json.loads(file.read_text())["messages"] if each["role"] == "assistant"]
        reported = [each["extra"]["response"]["usage"]["prompt_tokens"] for each in replies]
        budget = project.json("budget", str(file))
        assert (budget["total"], budget["turns"]) == (reported[-1], reported)


def test_a_transcript_may_be_half_written_strange_rewritten_or_gone(agent):
    def budget():
        return agent.project.json("budget")

    whole = budget()
    agent.record(type="something-new", message=7)
    agent.record(type="user", message={"content": 3})
    agent.reply(30_000)
    text = agent.transcript.read_text()
    agent.transcript.write_text(text[:-40])
    assert budget()["total"] == whole["total"]
    agent.transcript.write_text(text)
    assert budget()["turns"] == [*whole["turns"], 30_000]
    agent.transcript.write_text(text.replace("Fix the cart", "Fix the carts").replace("30000", "31000"))
    assert budget()["turns"] == [*whole["turns"], 31_000]
    agent.record(type="assistant", message={"id": "new", "model": "claude", "content": [], "counts": {"in": 5}})
    assert budget().items() >= {"total": None, "cached": None, "turnsLeft": None}.items()
    agent.reply(10**400)
    assert budget()["total"] is None
    agent.transcript.write_text("")
    assert (budget()["total"], budget()["source"]) == (None, None)
    assert "is not a transcript" in agent.project.refusal("budget", "README.md")
    assert "No such file" in agent.project.refusal("budget", "missing.jsonl")


def test_a_new_kind_of_content_does_not_hide_the_usage_beside_it(agent):
    agent.reply(31_000, {"kind": "hologram"})
    assert agent.project.json("budget").items() >= {"total": 31_000, "skipped": 1}.items()


def test_a_request_larger_than_the_known_window_makes_it_unknown(agent):
    agent.reply(1_300_000)
    budget = agent.project.json("budget")
    assert (budget["total"], budget["window"], budget["turnsLeft"]) == (1_300_000, None, None)


def test_watching_prints_each_change(agent):
    command = [*CTXLS, "budget", "--watch", "--json"]
    with subprocess.Popen(command, cwd=agent.project.root, stdout=subprocess.PIPE) as watcher:
        try:
            assert json.loads(watcher.stdout.readline())["total"] == 26_000
            agent.reply(27_000)
            assert json.loads(watcher.stdout.readline())["total"] == 27_000
        finally:
            watcher.kill()


async def test_the_panels_follow_the_active_conversation_and_a_compaction_that_no_hook_reported(agent, open_window):
    window = await open_window(agent.project)
    await window.pushed("Budget", lambda budget: budget["total"] == 26_000)
    task = await window.pushed("Task", lambda task: task["constraints"] == ["Never round twice."])
    assert task["origins"]["Never round twice."].items() >= {"origin": "prompt", "turn": 1}.items()
    agent.write_compaction("The cart was read.")
    agent.reply(21_000)
    budget = await window.pushed("Budget", lambda budget: budget["total"] == 21_000)
    assert (budget["marks"], budget["repeated"]) == ([{"turn": 3, "kind": "compaction"}], [])
    assert budget["layers"]["archive"] > 0
    assert "Never round twice." in agent.prompt()

    Hooked(agent.project, "two").prompt("Something else")
    await window.pushed("Task", lambda task: (task["conversation"], task["constraints"]) == ("claude:two", []))
    listed = await window.ask("showConversation", conversation="claude:one")
    assert [each["title"] for each in listed["conversations"]] == ["Something else", "Fix the cart. Never round twice."]
    await window.ask("editTask", action="constrain", text="Keep cents.")
    assert "Keep cents." in agent.prompt()
    await window.ask("pause", paused=True)
    await window.pushed("Status", lambda status: status["paused"])


def test_the_timeline_says_when_a_phrase_or_a_file_came_and_went(agent):
    def timeline(*arguments):
        return [(each["kind"], each["label"]) for each in agent.project.json("timeline", *arguments)]

    agent.write_compaction("We must fix the cart.")
    agent.compact()
    agent.reply(21_000)
    assert [kind for kind, _ in timeline()] == ["request"] * 3 + ["compaction", "inject", "request"]
    came, went = timeline("--file", "shop/cart.py")
    assert (came[0], went) == ("enter", ("leave", "after turn 3, at a compaction"))
    assert came[1].startswith("turn 2, in the result of Read")
    agent.call(22_000, "Bash", CODE, command="cat shop/tax.py")
    assert timeline("--file", f"{agent.project.root}/shop/tax.py") == timeline("--file", "./shop//tax.py") != []
    assert timeline("--find", "fix  THE cart") == [("enter", "turn 1, in your message")]
    assert [kind for kind, _ in timeline("--find", "round twice")] == ["enter", "leave", "inject"]
    assert timeline("--find", "never said") == []
    assert "The kinds are" in agent.project.refusal("timeline", "--kind", "trims")


def test_a_phrase_in_the_instructions_outlasts_a_compaction_but_not_their_change(agent):
    def instruct(text):
        files = [{"path": "CLAUDE.md", "content": text}]
        agent.record(type="attachment", attachment={"type": "instructions", "files": files})
        agent.reply(21_000)

    instruct("Use tabs.")
    agent.write_compaction("The cart was read.")
    agent.reply(21_000)
    instruct("Use spaces.")
    labels = [each["label"] for each in agent.project.json("timeline", "--find", "use tabs")]
    assert labels == ["turn 4, in an instruction file", "after turn 5, at a change of CLAUDE.md"]


def test_a_status_line_says_unknown_while_the_state_is_locked(agent):
    locker = sqlite3.connect(agent.project.workspace.folder / "tasks.db", isolation_level=None)
    locker.execute("BEGIN EXCLUSIVE")
    assert agent.project.out("budget", "--line") == "ctx unknown\n"
    locker.close()
    assert agent.project.out("budget", "--line").startswith("ctx 26k")
