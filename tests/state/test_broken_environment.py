"""Tests a disk that is full or read-only, a workspace that disappears, and a missing git."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support.hooked import Hooked
from tests.support.mcp_client import call, connect
from tests.support.project import CTXLS, eventually

CHAT = """
from ctxls import ChatMemory
with ChatMemory(8_000) as memory:
    memory.append({"role": "user", "content": "Never use floats."})
    print(memory.constraints, len(memory.build()))
"""


class Disk:
    """A small file system over the home, in a mount namespace that only the programs under test enter."""

    def __init__(self, home, holder):
        self.home = home
        self.inside = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials", "--wd=."]

    def shell(self, line):
        subprocess.run([*self.inside, "sh", "-c", line, self.home], capture_output=True, check=True)

    def refuse_writes(self, fault):
        self.shell('! cat /dev/zero > "$0/filler"' if fault == "full" else 'mount -o remount,bind,ro "$0"')

    def free(self):
        self.shell('rm "$0/filler"')


@pytest.fixture
def disk(home, tmp_path, monkeypatch):
    if not (shutil.which("unshare") and shutil.which("nsenter")):
        pytest.skip("needs a mount namespace")
    hold = ["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs -o size=4m none "$0" && echo && cat']
    with subprocess.Popen([*hold, home], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("needs a mount namespace")
        disk, usual_command = Disk(home, holder), list(CTXLS)
        monkeypatch.setenv("TMPDIR", str(tmp_path))
        CTXLS[:0] = disk.inside
        yield disk
        CTXLS[:] = usual_command


@pytest.mark.parametrize(
    ("fault", "cause"), [("full", "No space left on device. Free some space"), ("read-only", "Read-only file system.")]
)
@pytest.mark.hook_fails
def test_commands_and_hooks_name_a_disk_that_takes_no_writes_and_keep_the_stored_rules(shop, disk, fault, cause):
    agent = Hooked(shop)
    agent.prompt("rule: Keep the API.")
    disk.refuse_writes(fault)
    assert cause in shop.refusal("context", "scoped", "Cart.total")
    assert cause in agent.answer("UserPromptSubmit", prompt="Never use floats.")["systemMessage"]
    assert "- Keep the API." in agent.compact()


async def test_on_a_full_disk_output_is_spooled_and_servers_stay_up_and_recover(shop, disk, open_window):
    cause = "No space left on device"
    disk.refuse_writes("full")
    ref = shop.out("run", "--", "seq", "9000").split()[-1].rstrip("]")
    chat = subprocess.run([*disk.inside, sys.executable, "-c", CHAT], cwd=shop.root, capture_output=True, text=True)
    assert (chat.stdout, cause in chat.stderr) == ("['Never use floats.'] 1\n", True)
    window = await open_window(shop)
    await window.pushed("Status", lambda status: cause in (status["message"] or ""))
    async with connect(shop) as client:
        assert cause in await call(client, "get_project_context", failing=True, scope_name="Cart.total")
        assert "\n4321\n" in f"\n{await call(client, 'read_ref', ref=ref, offset=4321, limit=2)}"
        disk.free()
        assert "def total" in await call(client, "get_project_context", scope_name="Cart.total")
    assert "def total" in await (await window.ready()).text("Cart.total")
    assert str(shop.root) in [each["subject"] for each in shop.json("state")]


async def test_servers_say_that_the_workspace_is_gone_and_watch_it_again_when_it_is_back(shop, home, open_window):
    def indexed():
        with closing(sqlite3.connect(next(home.rglob("index-*.db")))) as db:
            return {path for (path,) in db.execute("SELECT path FROM files")}

    shop.write(".ctxls.toml", "reconcile_seconds = 3600")  # so that only a watcher sees a new file
    window = await (await open_window(shop)).ready()
    moved = shop.root.with_name("moved")
    async with connect(shop) as client:
        for at, leave in enumerate((lambda: shop.root.rename(moved), lambda: shutil.rmtree(shop.root))):
            leave()
            await window.pushed("Status", lambda status: "does not exist" in (status["message"] or ""))
            assert "does not exist" in await call(client, "search_code", failing=True, query="total")
            assert "does not exist" in await call(client, "read_file", failing=True, path="shop/cart.py")
            shutil.copytree(moved, shop.root.with_name("copy")).rename(shop.root)
            assert "def total" in await call(client, "get_project_context", scope_name="Cart.total")
            await window.ready()
            for name in (f"first{at}.py", f"second{at}.py"):  # a last scan might find one
                shop.write(name, "x = 1\n")
                eventually(lambda name=name: name in indexed())


def test_without_git_there_are_packs_but_no_diffs(shop, tmp_path):
    shop.write(".gitignore", "built.py\n")
    shop.write("built.py", "from shop.tax import add_tax\nadd_tax(1, 2)\n")
    without_git = {"env": os.environ | {"PATH": str(tmp_path / "nothing")}}
    pack = shop.out("context", "scoped", "add_tax", **without_git)
    assert ("Cart.total" in pack, "built.py" in pack) == (True, False)
    assert "git is not on PATH" in shop.refusal("context", "scoped", "@changes", **without_git)
