"""Tests writers that are killed or run at the same time, and database files that are damaged."""

import signal
import subprocess
import sys

import pytest

from ctxls.base.agent_key import DRAFT
from tests.support.hooked import Hooked

# This adds rules and prints each. It promotes every other one, which writes two files. It dies at its Nth statement.
WRITER = """
import os, signal, sqlite3, sys
from pathlib import Path
from ctxls.base.agent_key import DRAFT
from ctxls.task.edits import edit_named
from ctxls.workspace import Workspace

name, rules, left = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])

def step(statement):
    global left
    if (left := left - 1) == 0:
        os.kill(os.getpid(), signal.SIGKILL)

def traced(*arguments, connect=sqlite3.connect, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(step)
    return connection

sqlite3.connect = traced
workspace = Workspace(Path.cwd())
for number in range(rules):
    rule = f"Rule {name}-{number}"
    workspace.tasks.change(DRAFT, edit_named("constrain", rule, ""), "cli")
    print(rule, flush=True)
    if number % 2 == 0:
        workspace.tasks.change(DRAFT, edit_named("promote", rule, ""), "cli")
"""


def start_writer(project, name, rules, dies_at=0):
    command = [sys.executable, "-c", WRITER, str(name), str(rules), str(dies_at)]
    return subprocess.Popen(command, cwd=project.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_a_writer_killed_at_each_step_loses_nothing_that_it_acknowledged(new_project):
    for step in range(1, 200):
        project = new_project(f"step{step}")
        process = start_writer(project, "a", 1, step)
        acknowledged, errors = process.communicate()
        assert (errors, set(acknowledged.splitlines()) - set(project.workspace.tasks.read(DRAFT).constraints)) == (
            "",
            set(),
        )
        if process.returncode != -signal.SIGKILL:
            break
    assert (process.returncode, step > 30) == (0, True)


def test_eight_writers_at_once_lose_nothing_and_never_see_a_lock(project):
    results = [process.communicate() for process in [start_writer(project, name, 12) for name in range(8)]]
    assert [errors for _, errors in results] == [""] * 8
    acknowledged = [rule for output, _ in results for rule in output.splitlines()]
    assert (len(acknowledged), sorted(project.workspace.tasks.read(DRAFT).constraints)) == (96, sorted(acknowledged))


def damage(file, intact_bytes):
    size = file.stat().st_size
    with file.open("r+b") as stream:
        stream.seek(intact_bytes)
        stream.write(b"\xa5" * (size - intact_bytes))
    return file.read_bytes()


@pytest.mark.parametrize("intact_bytes", [0, 8_192])
async def test_a_corrupt_index_is_rebuilt_by_a_command_or_a_server(shop, home, open_window, intact_bytes):
    shop.out("index")
    [index] = home.rglob("index-*.db")
    damage(index, intact_bytes)
    assert "def total" in shop.out("context", "scoped", "Cart.total")
    damage(index, intact_bytes)
    assert "def total" in await (await (await open_window(shop)).ready()).text("Cart.total")


@pytest.mark.parametrize("intact_bytes", [0, 4_096])
def test_a_corrupt_task_file_is_set_aside_and_a_live_agent_keeps_its_rules(shop, home, intact_bytes):
    agent = Hooked(shop)
    agent.prompt("rule: Never use floats.\nAlways use tabs.")
    [tasks] = home.rglob("tasks.db")
    damaged = damage(tasks, intact_bytes)
    assert "tasks.db was damaged" in shop.refusal("task", "show")
    [aside] = home.rglob("tasks.db.corrupt-*")
    assert aside.read_bytes() == damaged
    assert str(aside) in shop.out("state")
    assert agent.prompt() == ""
    recap = agent.compact()
    assert "- Never use floats." in recap
    assert "are not known] Always use tabs." in recap


@pytest.mark.parametrize(("name", "command"), [("notes", "notes"), ("project", "task show"), ("timeline", "timeline")])
def test_any_other_corrupt_durable_file_is_set_aside_too(project, home, name, command):
    workspace = project.workspace
    file = (workspace.folder if name == "timeline" else workspace.project_folder) / f"{name}.db"
    file.write_bytes(damaged := b"\xa5" * 8_192)
    assert f"{name}.db was damaged" in project.refusal(*command.split())
    assert [each.read_bytes() for each in home.rglob(f"{name}.db.corrupt-*")] == [damaged]
