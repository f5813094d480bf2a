"""State belongs to a project, not to its path."""

import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from ctxls.base.agent_key import DRAFT
from ctxls.base.storage import folder_identity
from ctxls.task.notes import Anchor
from tests.support.hooked import Hooked

ALL, NOTHING = (["Keep cents."], ["Tax is rounded once."]), ([], [])


def remember(project):
    project.workspace.task_editor.edit("constrain", "Keep cents.", "", "cli")
    project.workspace.notes.add("Tax is rounded once.", "", Anchor(), "cli")
    project.close()
    return project


def known(project):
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
    moved = move(remember(start("shop")), "archive/store")
    pairs = [(moved, ALL), (start("shop"), NOTHING)]
    for project, expected in (pairs[first], pairs[1 - first]):
        assert known(project) == expected
    assert known(move(moved, "again")) == ALL


def test_what_replaces_a_deleted_project_starts_empty(start):
    shutil.rmtree(remember(start("shop")).root)
    assert known(start("shop")) == known(start("other")) == NOTHING


def test_a_copy_starts_empty_and_takes_nothing_from_the_original(start, copy, move):
    original = remember(start("shop"))
    assert known(copy(original, "copy")) == NOTHING
    backup, renamed = copy(original, "backup"), move(original, "renamed")
    assert (known(backup), known(renamed)) == (NOTHING, ALL)


@pytest.mark.parametrize("name", ["shop", "disk/shop"])
def test_a_repository_that_is_restored_or_moved_to_another_disk_keeps_its_state(shop, copy, move, name):
    copied = copy(remember(shop), "on the way")
    shutil.rmtree(shop.root)
    assert known(move(copied, name)) == ALL


def test_a_repository_is_followed_where_no_creation_time_is_kept(shop, move, new_project, monkeypatch):
    monkeypatch.setattr(folder_identity, "creation_time", lambda path: 0)
    moved, new = move(remember(shop), "renamed"), new_project("shop")
    new.git("init", "-q")
    assert (known(new), known(moved)) == (NOTHING, ALL)


def test_ordinary_work_and_a_first_git_init_lose_nothing_but_a_second_repository_starts_empty(project):
    remember(project).write("a.py", "x = 1\n")
    assert known(project) == ALL
    project.commit().git("gc", "-q")
    project.write(".git/description", "The shop.\n")
    assert known(project) == ALL
    shutil.rmtree(project.root / ".git")
    assert known(project) == ALL
    assert known(project.commit()) == NOTHING


def test_a_moved_worktree_keeps_its_task_and_shares_the_notes_of_a_moved_repository(shop, new_project, move):
    side = new_project("side")
    shop.git("worktree", "add", "-q", str(side.root))
    side, shop = move(remember(side), "beside"), move(shop, "store")
    shop.git("worktree", "repair", str(side.root))
    assert (known(side), known(shop)) == (ALL, ([], ALL[1]))


def test_a_new_clone_starts_empty_and_can_adopt_what_is_gone(shop, new_project, tmp_path):
    remember(shop).git("clone", "-q", "--bare", ".", str(tmp_path / "origin"))
    assert "no state that is gone" in new_project("other").refusal("state", "adopt", str(shop.root))
    shutil.rmtree(shop.root)
    subprocess.run(["git", "clone", "-q", "origin", "shop"], cwd=tmp_path, check=True)
    assert known(shop) == NOTHING
    assert sorted(each["gone"] for each in shop.json("state") if each["subject"] == str(shop.root)) == [False, True]
    shop.out("state", "adopt", ".")
    assert known(shop) == ALL


def test_state_from_before_fingerprints_opens_whole_less_its_unmasked_index(shop, home, move):
    folder = remember(shop).workspace.folder
    (folder / "index-5-py311.db").touch()
    for file in home.rglob("fingerprint"):
        file.unlink()
    assert (known(shop), list(folder.glob("index-5-*"))) == (ALL, [])
    assert known(move(shop, "renamed")) == ALL


def test_hooks_that_meet_a_move_at_once_all_find_the_conversation(shop, move):
    Hooked(shop).prompt("rule: Keep the API.")
    agent = Hooked(move(shop, "renamed"))
    with ThreadPoolExecutor(4) as pool:
        assert all("Keep the API." in told for told in pool.map(lambda _: agent.compact(), range(4)))


def test_a_process_that_stays_notices_another_repository_in_its_place(shop):
    workspace = remember(shop).open()
    assert workspace.tasks.read(DRAFT).constraints
    shutil.rmtree(shop.root / ".git")
    shop.commit()
    workspace.follow_project()
    assert (list(workspace.tasks.read(DRAFT).constraints), workspace.notes.all()) == NOTHING
