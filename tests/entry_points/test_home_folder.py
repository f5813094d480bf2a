"""A home or root folder is no project: none of its files is indexed or served, and all else works there."""

import pytest

from ctxls.base.git_root import find_root
from tests.support.hooked import Hooked
from tests.support.mcp_client import call, connect
from tests.support.project import Project


@pytest.fixture(params=["plain", "dotfiles"])
def at_home(request, home):
    project = Project(home)
    project.write(".profile", "login swordfish\n")
    project.write("work/shop/cart.py", "def total():\n    return 1\n")
    return project.commit() if request.param == "dotfiles" else project


def test_each_command_says_why_it_serves_nothing(at_home):
    for arguments in (["index"], ["search", "login"], ["context", "brief"], ["context", "scoped", ".profile"]):
        assert "is your home folder, not a project" in at_home.refusal(*arguments)
    assert "holds your home folder" in at_home.refusal("search", "login", "--root", str(at_home.root.parent))


async def test_servers_and_hooks_work_there_and_keep_no_file(at_home, open_window):
    agent = Hooked(at_home)
    agent.prompt("rule: Keep the API.")
    assert "Keep the API." in agent.compact()
    window = await open_window(at_home)
    await window.pushed("Status", lambda status: "not a project" in (status["message"] or ""))
    window.open(".profile")
    window.type_above(".profile", "login", "more swordfish\n")
    async with connect(at_home) as client:
        assert "not a project" in await call(client, "read_file", failing=True, path=".profile")
        assert "not a project" in await call(client, "search_code", failing=True, query="login")
        assert "Ship it" in await call(client, "update_task", task="Ship it")
    await window.pushed("Task", lambda task: "Keep the API." in str(task) or "Ship it" in str(task))
    state = [file for file in (at_home.root / ".local").rglob("*") if file.is_file()]
    assert state
    assert [file for file in state if b"swordfish" in file.read_bytes()] == []


def test_a_folder_below_it_is_a_project_of_its_own(at_home):
    assert find_root(None, str(at_home.root / "work/shop")) == at_home.root / "work/shop"
    assert "return 1" in at_home.out("context", "scoped", "total", cwd="work/shop")
    at_home.out("notes", "add", "Tax is rounded once.", cwd="work/shop")
    assert at_home.json("notes", cwd="work") == []
