"""Tests the limits on stored data, showing, exporting and erasing it, and opening its older formats."""

import json
import os
import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from ctxls import ChatMemory
from ctxls.activity.sessions import Session
from ctxls.base.agent_key import AgentKey
from ctxls.budget.timeline import TRIM, TimelineEvent
from ctxls.task.task_text import UNCONFIRMED
from tests.support.hooked import Hooked

DAY = 86_400


def store_output(workspace, text, days_ago, conversation=""):
    ref, then = workspace.outputs.put(text), time.time() - days_ago * DAY
    os.utime(workspace.folder / "outputs" / ref[4:], (then, then))
    workspace.timeline.record_all(
        AgentKey("chat" if conversation else "", conversation), [TimelineEvent(then, TRIM, text[:9], 1, {})]
    )
    return ref


def labels(project):
    return {each["label"] for each in project.json("timeline")}


def test_old_output_goes_but_not_what_a_note_or_a_live_conversation_refers_to(project):
    workspace = project.workspace
    old, with_note = store_output(workspace, "old", 90, "over"), store_output(workspace, "noted", 80)
    early, _ = store_output(workspace, "early", 60, "live"), store_output(workspace, "late", 0, "live")
    project.out("notes", "add", "It was the cache.", "--about", with_note)
    project.out("task", "constrain", "Keep cents.", "--conversation", "chat:over")
    project.out("state", "prune")
    assert "has expired" in project.refusal("ref", old)
    assert labels(project) == {"early", "late"}
    assert [workspace.outputs.get(each) for each in (with_note, early)] == [b"noted", b"early"]
    assert project.json("task", "show", "--conversation", "chat:over")["constraints"] == ["Keep cents."]


def test_past_the_size_limit_the_oldest_goes_first_once_a_day(project):
    project.write(".ctxls.toml", "keep_megabytes = 1")
    refs = [
        store_output(project.workspace, letter * 400_000, days)
        for letter, days in zip("abcd", (4, 3, 2, 0), strict=True)
    ]
    stamp = project.workspace.folder / "pruned"
    stamp.touch()
    os.utime(stamp, (0, 0))
    ChatMemory(8_000, root=project.root).close()
    assert [project.run("ref", each, "--all").returncode == 0 for each in refs] == [False, False, True, True]


def test_a_clock_that_jumps_ahead_expires_nothing(project, monkeypatch):
    ref, later = store_output(project.workspace, "kept", 1, "live"), time.time() + 1_000 * DAY
    monkeypatch.setattr(time, "time", lambda: later)
    project.workspace.upkeep.prune()
    assert project.workspace.outputs.get(ref) == b"kept"


def test_erasing_a_conversation_leaves_no_byte_of_it_and_spares_the_others(shop, home):
    def files_containing(word):
        return [file.name for file in home.rglob("*") if file.is_file() and word in file.read_bytes()]

    for agent, word in ((Hooked(shop), "zebra"), (Hooked(shop, "two"), "okapi")):
        agent.prompt(f"Never mention the {word}.")
        agent.compact()
        Hooked(shop, agent.name, "a1").shell(f"echo {word}", f"{word} line\n" * 900)
    with ChatMemory(8_000, root=shop.root, conversation="own") as memory:
        memory.append({"role": "user", "content": "Never mention the tapir. " + "The tapir is long. " * 900})
        memory.build()
    assert min(len(files_containing(word)) for word in (b"zebra", b"tapir")) >= 2
    assert shop.run("state", "erase", "--conversation", "one", input="n\n").returncode == 1
    for conversation in ("one", "chat:own"):
        shop.out("state", "erase", "--conversation", conversation, "--yes")
    assert files_containing(b"zebra") == files_containing(b"tapir") == []
    assert shop.json("task", "show", "--conversation", "two")["constraints"] == ["Never mention the okapi."]
    assert "Nothing is known" in shop.refusal("state", "erase", "--conversation", "claude:one", "--yes")
    assert "Say what to erase" in shop.refusal("state", "erase", "--yes")


async def test_a_workspace_can_be_measured_exported_and_erased_under_a_running_server(shop, new_project, open_window):
    shop.out("task", "constrain", "Keep cents.")
    shop.out("notes", "add", "Tax is rounded once.")
    exported = json.loads(shop.out("state", "export"))
    assert (exported["constraints"], exported["notes"][0]["text"]) == (["Keep cents."], "Tax is rounded once.")
    window = await (await open_window(shop)).ready()
    await window.text("Cart.total")
    moved = new_project("moved")
    moved.out("task", "goal", "Anything")
    shutil.rmtree(moved.root)
    uses = {each["subject"]: each for each in shop.json("state")}
    assert (uses[str(shop.root)]["bytes"]["index"] > 0, uses[str(moved.root)]["gone"]) == (True, True)
    shop.out("state", "erase", "--gone", "--yes")
    assert "moved" not in shop.out("state")
    shop.out("state", "erase", "--workspace", "--yes")
    task = await window.pushed("Task", lambda task: task["constraints"] == [])
    assert (len(task["notes"]), "def total" in await window.text("Cart.total")) == (1, True)
    await window.ask("editTask", action="constrain", text="Anew.")
    assert shop.json("task", "show")["constraints"] == ["Anew."]


@pytest.mark.hook_fails
def test_a_newer_format_is_refused_untouched_by_commands_hooks_and_pruning(project, home):
    agent = Hooked(project)
    agent.prompt("Never use floats.")
    [tasks] = home.rglob("tasks.db")
    with closing(sqlite3.connect(tasks)) as db:
        db.execute("PRAGMA user_version = 99")
    before = tasks.read_bytes()
    assert "Upgrade ctxls" in project.refusal("task", "constrain", "Keep cents.")
    agent.prompt("Always use tabs.")
    project.run("state", "prune")
    assert (tasks.read_bytes(), list(home.rglob("tasks.db?*"))) == (before, [])


def test_a_store_of_format_1_opens_whole(project, request):
    """Each folder of `formats` was written by the first version with that format. Never edit one: add another."""
    folder, workspace = request.path.with_name("formats") / "1", project.workspace
    for dump in folder.glob("*.sql"):
        state_folder = workspace.folder if dump.stem in ("tasks", "timeline") else workspace.project_folder
        sqlite3.connect(state_folder / f"{dump.stem}.db").executescript(dump.read_text())
    task = project.json("task", "show", "--conversation", "claude:one")
    assert task == task | {
        "task": "Add discounts",
        "current_step": "Write it",
        "completed": ["Read it"],
        "pending": ["Test it"],
        "constraints": ["Always use tabs.", "不要改接口。"],
        "project_constraints": ["Always use tabs."],
        "decisions": ["Round down"],
        "rejected": [{"approach": "Floats", "why": "They drift"}],
        "phase": "execute",
    }
    assert [(each["text"], each["pinned"]) for each in project.json("notes")] == [("Tax is rounded once.", True)]
    assert [(each["kind"], each["tokens"]) for each in project.json("timeline")] == [("trim", 900)]
    with ChatMemory.load(folder / "conversation.json", root=project.root) as memory:
        assert "Never use floats." in memory.task.suggested_constraints
        assert [each.text for each in memory.handoff().prompts] == ["Never use floats.", "Go on."]
        assert [each["content"] for each in memory.build()[:3]] == ["Never use floats.", "Understood.", "Go on."]


def test_rules_that_format_1_pinned_from_prompts_become_suggestions_and_excerpts(project, request):
    dump = request.path.with_name("formats") / "1/from-prompts/tasks.sql"
    sqlite3.connect(project.workspace.folder / "tasks.db").executescript(dump.read_text())
    agent, pinned = Hooked(project, "two"), ["Do not edit any files yet.", "Never use tabs.", 'Always write "docs".']
    task = agent.task()
    assert (task["constraints"], task["suggested_constraints"]) == (["Keep cents.", *pinned], pinned)
    told_as_binding = Session(AgentKey("claude", "two"))
    told_as_binding.mark_rules_sent(pinned)
    told_as_binding.compacted_at, told_as_binding.prompts = 1.0, 3
    project.workspace.sessions.save(told_as_binding)
    assert f"{UNCONFIRMED}\n- {pinned[0]}" in agent.prompt("Add tax.")
    assert agent.compact().split("\n")[-4:] == [
        *(
            f"[turn {turn}, an excerpt; the prompts after it are not known] {rule}"
            for turn, rule in zip((1, 3, 3), pinned, strict=True)
        ),
        "[turn 4, the current request, unless you have finished it] Add tax.",
    ]


def test_a_store_of_format_2_opens_whole(project, request):
    """Only the tasks and a saved conversation have a format 2."""
    folder = request.path.with_name("formats") / "2"
    sqlite3.connect(project.workspace.folder / "tasks.db").executescript((folder / "tasks.sql").read_text())
    agent = Hooked(project)
    task = agent.task()
    assert (task["task"], task["pending"]) == ("Add discounts", ["Test it"])
    assert (task["constraints"], task["suggested_constraints"][0]) == (
        ["Keep cents.", "Never round twice."],
        "Never round twice.",
    )
    assert "[turn 1] Add discounts. Never round twice." in agent.compact()
    with ChatMemory.load(folder / "conversation.json", root=project.root) as memory:
        assert [each["content"] for each in memory.build()] == ["Never use floats.", "Understood.", "Go on."]
        assert [each.text for each in memory.handoff().prompts] == ["Never use floats.", "Go on."]
