"""Tests that no process outlives its parent, and that another takes over from one that is killed."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.support.project import CTXLS, eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

# This starts a program on the same pipes, which the test keeps open, as another child of a host might.
PARENT = "import subprocess, sys; subprocess.run(sys.argv[1:])"
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


def children(pid):
    found = []
    for file in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            parent = int(file.read_text().rpartition(")")[2].split()[1])
            if parent == pid:
                found.append(int(file.parent.name))
    return found


def command_of(pid):
    """Return the process's command line, which is empty once it has ended."""
    with suppress(OSError):
        return Path(f"/proc/{pid}/cmdline").read_text()
    return ""


def have_ended(pids):
    try:
        return eventually(lambda: not any(map(command_of, pids)))
    finally:
        for pid in filter(command_of, pids):
            os.kill(pid, signal.SIGKILL)


@pytest.mark.parametrize("arguments", [["mcp"], ["budget", "--watch"]], ids=" ".join)
def test_a_long_lived_command_ends_with_a_killed_parent_though_its_pipes_stay_open(project, arguments):
    command = [sys.executable, "-c", PARENT, *CTXLS, *arguments]
    with subprocess.Popen(
        command, cwd=project.root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as parent:
        print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}), file=parent.stdin)
        parent.stdin.flush()
        assert parent.stdout.readline()
        [child] = children(parent.pid)
        parent.kill()
        parent.wait()
        assert have_ended([child])


def test_a_command_ends_when_ctxls_run_is_killed(project):
    with subprocess.Popen([*CTXLS, "run", "--", "sleep", "600"], cwd=project.root) as run:
        started = eventually(lambda: len(found := children(run.pid)) == 2 and found)  # with its guard
        run.kill()
    assert have_ended(started)


@pytest.fixture
def large_project(project):
    """Write enough files for worker processes, and turn off the routine scan that would hide a missing takeover."""
    project.write(".ctxls.toml", "reconcile_seconds = 3600")
    for number in range(60):
        project.write(f"m{number}.py", f"from m0 import f0\ndef f{number}():\n    return f0()\n")
    return project


@contextmanager
def blocking_readers(file):
    """Take a lease that blocks whoever opens the file, and yield a function that says whether someone is blocked."""
    import fcntl

    before = signal.signal(signal.SIGIO, signal.SIG_IGN)
    try:
        with file.open("r+") as leased:
            fcntl.fcntl(leased, fcntl.F_SETLEASE, fcntl.F_WRLCK)
            yield lambda: fcntl.fcntl(leased, fcntl.F_GETLEASE) != fcntl.F_WRLCK
    finally:
        signal.signal(signal.SIGIO, before)


async def test_a_server_finishes_the_index_of_a_killed_command_or_server(large_project, open_window):
    def kill_in_mid_index(start):
        with blocking_readers(large_project.root / "m59.py") as is_waited_for:
            pid = start()
            eventually(is_waited_for)
            workers = children(pid)
            assert workers and not state().ready
            os.kill(pid, signal.SIGKILL)
        assert have_ended(workers)
        eventually(lambda: state().ready)

    def change_a_setting_of_the_reader():
        large_project.write("new", "reconcile_seconds = 3600\nmax_file_bytes = 500_000")
        (large_project.root / "new").replace(large_project.root / ".ctxls.toml")
        return leader.process.pid

    state = large_project.workspace.code.freshness.state
    leader = await (await open_window(large_project)).ready()
    follower = await (await open_window(large_project)).ready()
    kill_in_mid_index(lambda: subprocess.Popen([*CTXLS, "index", "--rebuild"], cwd=large_project.root).pid)
    kill_in_mid_index(change_a_setting_of_the_reader)
    await leader.process.wait()
    assert "def f59" in await follower.text("f59")
