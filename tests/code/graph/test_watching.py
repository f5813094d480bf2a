"""The watcher alone keeps the index current: these read it without asking for a rescan."""

import errno
import os

import pytest
from watchdog.observers import Observer

from ctxls.code.service.callers import find_calls
from tests.support.project import eventually


def names(workspace):
    return set(workspace.code.answer(lambda snapshot: snapshot.graph.index.names(), wait=False))


@pytest.fixture
def watched(shop):
    shop.write(".ctxls.toml", "reconcile_seconds = 86400")
    shop.workspace.watch()
    eventually(lambda: "Cart" in names(shop.workspace))
    return shop


def test_a_save_by_rename(watched):
    watched.write("shop/.tax.py.tmp", "def renamed(): pass\n")
    os.replace(watched.root / "shop/.tax.py.tmp", watched.root / "shop/tax.py")
    eventually(lambda: names(watched.workspace) & {"renamed", "add_tax"} == {"renamed"})


def test_a_folder_that_comes_and_goes(watched, new_project):
    new_project("elsewhere").add("--- deep/a.py\ndef moved(): pass\n").root.rename(watched.root / "came")
    eventually(lambda: "moved" in names(watched.workspace))
    watched.write("came/deep/b.py", "def later(): pass\n")
    eventually(lambda: "later" in names(watched.workspace))
    (watched.root / "came").rename(watched.root.parent / "gone")
    eventually(lambda: names(watched.workspace).isdisjoint({"moved", "later"}))


def test_a_new_ignore_rule(watched):
    watched.write("made.py", "def made(): pass\n")
    eventually(lambda: "made" in names(watched.workspace))
    watched.write(".gitignore", "made.py\n")
    eventually(lambda: "made" not in names(watched.workspace))


def test_a_branch_switch_of_thousands_of_files(watched):
    before = names(watched.workspace)
    watched.git("checkout", "-qb", "big")
    for number in range(2000):
        watched.write(f"big/{number % 40}/m{number}.py", f"from shop.tax import add_tax\ndef f{number}(): add_tax()\n")
    watched.commit("Big")
    watched.git("checkout", "-q", "main")
    eventually(lambda: names(watched.workspace) == before)
    watched.git("checkout", "-q", "big")
    eventually(lambda: len(find_calls(watched.workspace.code, "add_tax")) == 2001)


def test_with_no_watches_left_it_scans(shop, monkeypatch):
    def exhausted(self):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    monkeypatch.setattr(Observer, "start", exhausted)  # the real limit is the whole machine's
    shop.workspace.watch()
    eventually(lambda: "Cart" in names(shop.workspace))
    shop.write("later.py", "def later(): pass\n")
    eventually(lambda: "later" in names(shop.workspace))
