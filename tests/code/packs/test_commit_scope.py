"""A single commit is a scope, unless a file or a symbol has its name."""

import pytest

from ctxls.base.errors import CtxlsError
from ctxls.code.packs.pack_parser import is_pack
from tests.support.project import Project


@pytest.fixture
def history(project):
    project.write("bell.py", "def ring():\n    return 1\n")
    project.commit("Add the bell")
    project.replace("bell.py", "return 1", "return 2")
    project.write("other.py", "def knock():\n    return 0\n")
    project.commit("Ring twice\n\nOnce was not heard.")
    project.replace("bell.py", "return 2", "return 3")
    return project.commit("Ring thrice")


def test_a_password_in_a_commits_message_is_masked(history):
    password = "hunter" + "77x"
    history.replace("bell.py", "return 3", "return 4")
    history.commit(f"Log in with mysql -p{password}\n\npassword: {password}\nThe password is {password}")
    for scope in ("HEAD", "ring"):
        assert "Log in with mysql" in history.pack(scope)
        assert password not in history.pack(scope)


def test_a_commit_gives_its_message_and_its_own_diff(history):
    for scope in ("HEAD~1", "main^", history.git("rev-parse", "--short", "HEAD~1").strip()):
        text = history.pack(scope)
        assert "Ring twice\n  Once was not heard." in text
        assert "+    return 2" in text
        assert "return 3" not in text
        assert is_pack(text)
    assert "knock" not in history.pack("HEAD~1 -- bell.py")
    assert "bell.py (new" in history.pack("HEAD~2")


def test_head_follows_a_new_commit_and_yields_to_a_symbol(history):
    assert "Ring thrice" in history.pack("HEAD")
    history.write("verbs.py", "def HEAD():\n    return 'verb'\n")
    history.commit("Add a verb")
    assert history.workspace.packs.pack("scoped", "HEAD").title == "HEAD"
    assert "Add a verb" in history.pack("HEAD~0")


@pytest.mark.parametrize(("scope", "words"), [("HEAD~9", "no commit 'HEAD~9'"), ("facade", "Nothing is named")])
def test_one_that_does_not_exist(history, scope, words):
    with pytest.raises(CtxlsError, match=words):
        history.pack(scope)


def test_the_edge_of_a_shallow_clone_is_not_shown_as_adding_everything(history, tmp_path):
    history.git("clone", "-q", "--depth=1", history.root.as_uri(), str(tmp_path / "shallow"))
    clone = Project(tmp_path / "shallow")
    with pytest.raises(CtxlsError, match="shallow"):
        clone.pack("HEAD")
    clone.close()
