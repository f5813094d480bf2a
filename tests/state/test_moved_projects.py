"""Tests that state follows a project when it moves, and is not given to another project at the same path."""

import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from ctxls.base.agent_key import DRAFT
from ctxls.base.storage import folder_identity
from ctxls.task.notes import Anchor
from tests.support.hooked import Hooked

ALL, NOTHING = (["Keep cents."], ["Tax is rounded once."]), ([], [])


def add_rule_and_note(project):
    project.workspace.task_editor.edit("constrain", "Keep cents.", "", "cli")
    project.workspace.notes.add("Tax is rounded once.", "", Anchor(), "cli")
    project.close()
    return project


def stored_state(project):
    workspace = project.open()
    found = list(workspace.tasks.read(DRAFT).constraints), [note.text for note in workspace.notes.all()]
    project.close()
    return found


@pytest.fixture
def move(new_project):
    def moved(project, name):
        target = new_project(name)
        project.root.replace(target.root)
        return target

    return moved


@pytest.fixture
def copy(new_project):
    def copied(project, name):
        target = new_project(name)
        shutil.copytree(project.root, target.root, dirs_exist_ok=True)
        return target

    return copied


@pytest.fixture(params=["repository", "repository without templates", "plain folder"])
def start(request, new_project):
    def started(name):
        project = new_project(name)
        project.write("a.py", "x = 1\n")
        if request.param != "plain folder":
            project.git("init", "-q", *(["--template="] if "without" in request.param else []))
        return project

    return started


@pytest.mark.parametrize("first", [0, 1])
def test_state_follows_a_move_and_the_old_path_starts_empty_whichever_is_opened_first(start, move, first):
    moved = move(add_rule_and_note(start("shop")), "archive/store")
    pairs = [(moved, ALL), (start("shop"), NOTHING)]
    for project, expected in (pairs[first], pairs[1 - first]):
        assert stored_state(project) == expected
    assert stored_state(move(moved, "again")) == ALL


def test_what_replaces_a_deleted_project_starts_empty(start):
    shutil.rmtree(add_rule_and_note(start("shop")).root)
    assert stored_state(start("shop")) == stored_state(start("other")) == NOTHING


def test_a_copy_starts_empty_and_takes_nothing_from_the_original(start, copy, move):
    original = add_rule_and_note(start("shop"))
    assert stored_state(copy(original, "copy")) == NOTHING
    backup, renamed = copy(original, "backup"), move(original, "renamed")
    assert (stored_state(backup), stored_state(renamed)) == (NOTHING, ALL)


@pytest.mark.parametrize("name", ["shop", "disk/shop"])
def test_a_repository_that_is_restored_or_moved_to_another_disk_keeps_its_state(shop, copy, move, name):
    copied = copy(add_rule_and_note(shop), "on the way")
    shutil.rmtree(shop.root)
    assert stored_state(move(copied, name)) == ALL


def test_a_repository_is_followed_where_no_creation_time_is_kept(shop, move, new_project, monkeypatch):
    monkeypatch.setattr(folder_identity, "creation_time", lambda path: 0)
    moved, new = move(add_rule_and_note(shop), "renamed"), new_project("shop")
    new.git("init", "-q")
    assert (stored_state(new), stored_state(moved)) == (NOTHING, ALL)


def test_ordinary_work_and_a_first_git_init_lose_nothing_but_a_second_repository_starts_empty(project):
    add_rule_and_note(project).write("a.py", "x = 1\n")
    assert stored_state(project) == ALL
    project.commit().git("gc", "-q")
    project.write(".git/description", "The shop.\n")
    assert stored_state(project) == ALL
    shutil.rmtree(project.root / ".git")
    assert stored_state(project) == ALL
    assert stored_state(project.commit()) == NOTHING


def test_a_moved_worktree_keeps_its_task_and_shares_the_notes_of_a_moved_repository(shop, new_project, move):
    side = new_project("side")
    shop.git("worktree", "add", "-q", str(side.root))
    side, shop = move(add_rule_and_note(side), "beside"), move(shop, "store")
    shop.git("worktree", "repair", str(side.root))
    assert (stored_state(side), stored_state(shop)) == (ALL, ([], ALL[1]))


def test_a_new_clone_starts_empty_and_can_adopt_what_is_gone(shop, new_project, tmp_path):
    add_rule_and_note(shop).git("clone", "-q", "--bare", ".", str(tmp_path / "origin"))
    assert "no state that is gone" in new_project("other").refusal("state", "adopt", str(shop.root))
    shutil.rmtree(shop.root)
    subprocess.run(["git", "clone", "-q", "origin", "shop"], cwd=tmp_path, check=True)
    assert stored_state(shop) == NOTHING
    assert sorted(each["gone"] for each in shop.json("state") if each["subject"] == str(shop.root)) == [False, True]
    shop.out("state", "adopt", ".")
    assert stored_state(shop) == ALL


def test_state_from_before_fingerprints_opens_whole_without_its_unmasked_index(shop, home, move):
    folder = add_rule_and_note(shop).workspace.folder
    (folder / "index-5-py311.db").touch()
    for file in home.rglob("fingerprint"):
        file.unlink()
    assert (stored_state(shop), list(folder.glob("index-5-*"))) == (ALL, [])
    assert stored_state(move(shop, "renamed")) == ALL


def test_hooks_that_meet_a_move_at_once_all_find_the_conversation(shop, move):
    Hooked(shop).prompt("rule: Keep the API.")
    agent = Hooked(move(shop, "renamed"))
    with ThreadPoolExecutor(4) as pool:
        assert all("Keep the API." in recap for recap in pool.map(lambda _: agent.compact(), range(4)))


def test_a_long_lived_process_notices_another_repository_in_its_place(shop):
    workspace = add_rule_and_note(shop).open()
    assert workspace.tasks.read(DRAFT).constraints
    shutil.rmtree(shop.root / ".git")
    shop.commit()
    workspace.follow_project()
    assert (list(workspace.tasks.read(DRAFT).constraints), workspace.notes.all()) == NOTHING
