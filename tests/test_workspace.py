"""Tests how the workspace's stores and services behave in unusual cases, whichever entry point uses them."""

import os
import sqlite3
import time
from contextlib import closing

import pytest

from ctxls import ChatMemory
from ctxls.attach.history_views import HistoryCache
from ctxls.base.agent_key import AgentKey
from ctxls.workspace import Workspace
from tests.support.hooked import Hooked


def test_building_the_stores_and_the_services_on_them_creates_no_state(tmp_path, monkeypatch):
    monkeypatch.setenv("CTXLS_HOME", str(tmp_path / "state"))
    with closing(Workspace(tmp_path)) as workspace:
        for name in ("budgets", "conversations", "doctor", "managed_history", "repeats", "task_editor", "upkeep"):
            getattr(workspace, name)
    assert not (tmp_path / "state").exists()


@pytest.mark.hook_fails
def test_a_rule_that_can_be_neither_recorded_nor_spooled_is_warned_of_and_tried_again(project):
    agent, folder, rule = Hooked(project), project.workspace.folder, "Never use floats."
    agent.prompt()
    (folder / "unpinned").rmdir()
    (folder / "unpinned").touch()
    with closing(sqlite3.connect(folder / "tasks.db", isolation_level=None)) as locker:
        locker.execute("BEGIN IMMEDIATE")
        assert rule in agent.answer("UserPromptSubmit", prompt=rule)["systemMessage"]
    assert agent.answer("UserPromptSubmit", prompt="Always use tabs.") == {}
    assert set(project.workspace.tasks.read(AgentKey("claude", "one")).constraints) == {rule, "Always use tabs."}


def test_a_conversation_may_begin_while_old_state_is_pruned(project, monkeypatch):
    workspace = project.workspace
    monkeypatch.setattr(workspace.timeline, "thin", lambda *_: Hooked(project).prompt())
    workspace.upkeep.prune()
    assert workspace.sessions.find(AgentKey("claude", "one"))


def test_a_managed_history_is_kept_for_keep_days(project):
    project.write(".ctxls.toml", "keep_days = 2")
    files = []
    for days in (1, 3):
        cache, then = (
            HistoryCache(project.workspace.folder, AgentKey("opencode", str(days))),
            time.time() - days * 86_400,
        )
        cache.save_view(cache.load_view())
        cache.window_file.touch()
        os.utime(cache.window_file, (then, then))
        files.append(cache.window_file)
    project.workspace.upkeep.prune()
    assert [each.exists() for each in files] == [True, False]


def test_a_models_arguments_that_python_cannot_read_are_answered(project):
    with ChatMemory(8_000, root=project.root) as memory:
        for arguments in ("[" * 100_000, '{"offset": ' + "9" * 5_000 + "}"):
            assert "not JSON" in memory.call_tool("read_file", arguments)
