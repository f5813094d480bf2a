"""Each page's examples run, in order, in a small project where an agent has been at work.

A new block is run unless it is listed here. In a `console` block, the output must begin with what the page shows.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ctxls import trim
from ctxls.base.settings import Settings
from tests.manual.pages import PAGES, blocks_of
from tests.support.hooked import Hooked

NOT_PROGRAMS = {"text", "ts", "json"}

NOT_RUN = {  # how a line begins, and why it is left out
    r"(uv|pipx?|\S*python3? -m (pip|venv)|\S*/pip) ": "It installs. tests/packaging does that",
    r"(cd client-vscode|npm|npx|code|CTXLS_IMAGES_URL=\S+ npm) ": "It builds, installs or publishes the extension",
    r"(claude|codex|gemini|opencode)\b": "It is the host itself. tests/agents runs those",
    r"(tests/|\.venv/bin/pytest )": "It runs the tests",
    r"ctxls state adopt ": "It needs a project that has moved. The tests of moves have one",
}

STAND_INS = {  # what a page says, and what is run in its place
    "YOUR_PROJECT": ".",
    "make 2>&1": "git log -p",  # the reader's project has no makefile
    " --watch": "",  # it never ends
    "state erase": "state erase --yes",
    "ref:d4bbbd664ff4": "$STORED",
}


def _programs(page):
    """A block that is one of ctxls's own source files belongs to test_recipes.py."""
    return [each for each in blocks_of(page) if each.language not in NOT_PROGRAMS and not each.source_file]


def _script(text):
    script = "\n".join(line for line in text.splitlines() if not any(re.match(each, line) for each in NOT_RUN))
    for written, run in STAND_INS.items():
        script = script.replace(written, run)
    return script


def _output(project, *command):
    done = subprocess.run(command, cwd=project.root, input="", capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, f"{command[-1]}\n{done.stdout}{done.stderr}"
    return done.stdout


def _run_sh(project, text):
    return _output(project, "bash", "-e", "-o", "pipefail", "-c", _script(text))


def _run_console(project, text):
    before, *exchanges = re.split(r"^\$ ", text, flags=re.MULTILINE)
    assert not before
    for command, _, shown in (each.partition("\n") for each in exchanges):
        assert _run_sh(project, command)[: len(shown)] == shown, command


def _run_python(project, text):
    _output(project, sys.executable, "-c", text)


def _run_toml(project, text):
    project.write(".ctxls.toml", text)
    assert project.open().settings() != Settings()


RUNNERS = {"sh": _run_sh, "console": _run_console, "python": _run_python, "toml": _run_toml}


@pytest.fixture
def reader(shop, home, monkeypatch):
    """The shop, as the examples suppose it: with `claude:ID`, its transcript and a stored output."""
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTHONPATH", str(shop.root))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.delenv("TIKTOKEN_CACHE_DIR")  # as on a first run, before the vocabulary has arrived
    monkeypatch.setenv("STORED", trim("KeyError: 'FR'\n" * 200, root=str(shop.root)).ref)
    (home / ".claude.json").write_text(json.dumps({"projects": {str(shop.root): {"hasTrustDialogAccepted": True}}}))
    agent = Hooked(shop, "ID")
    agent.prompt("Never touch the billing tables.")
    for turn in range(45):
        agent.call(1_000 + 100 * turn, "Read", shop.read("shop/cart.py"), file_path=f"{shop.root}/shop/cart.py")
    shutil.copy(agent.transcript, shop.root / "session.jsonl")
    shop.write(".git/info/exclude", "session.jsonl\n")
    shop.write("README.md", shop.read("README.md") + "\nDiscounts are coming.\n")
    return shop


@pytest.mark.parametrize("page", [page for page in PAGES if any(_script(each.text) for each in _programs(page))])
def test_the_examples_run(page, reader):
    for language, text in _programs(page):
        assert language in RUNNERS, f"Mark the block as one of {sorted({*RUNNERS, *NOT_PROGRAMS})}:\n{text}"
        RUNNERS[language](reader, text)


def test_every_exception_is_still_needed():
    lines = [line for page in PAGES for block in _programs(page) for line in block.text.splitlines()]
    assert [each for each in NOT_RUN if not any(re.match(each, line) for line in lines)] == []
    assert [each for each in STAND_INS if not any(each in line for line in lines)] == []
