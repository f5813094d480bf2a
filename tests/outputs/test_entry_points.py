"""Hooks, the commands and the library all keep data whole, and stay within what the host shows."""

import sys

import pytest

import ctxls
from tests.outputs.samples import log, passes
from tests.support.hooked import Hooked

TEST_LOG = passes(400) + "400 passed in 2.00s\n"


def _mcp(agent, output):
    reply = agent.use("mcp__ci__get_log", [{"type": "text", "text": output}], id="1")
    return reply["updatedToolOutput"][0]["text"] if "updatedToolOutput" in reply else output


def test_every_entry_point_cuts_a_log_and_leaves_the_same_text_whole_as_data(project):
    root = str(project.root)
    with ctxls.ChatMemory(root=root, window_tokens=100_000) as memory:
        for route in (
            lambda command: Hooked(project).shell(command, TEST_LOG),
            lambda command: project.out("trim", "--command", command, input=TEST_LOG),
            lambda command: ctxls.trim(TEST_LOG, command=command, root=root).text,
            lambda command: memory.trim(TEST_LOG, command=command),
        ):
            assert route("cat test.log") == TEST_LOG
            assert route("pytest -v").startswith("[… lines 1-400]\n400 passed")
    project.write("test.log", TEST_LOG)
    assert project.out("run", "--", "cat", "test.log") == TEST_LOG


def test_an_mcp_result_is_data(project):
    assert _mcp(Hooked(project), TEST_LOG) == TEST_LOG
    assert 29_000 < len(_mcp(Hooked(project), log(2000))) <= 30_000


def test_a_hook_stays_within_what_the_host_shows(project):
    project.write(".ctxls.toml", "data_characters = 200_000")
    text = _mcp(Hooked(project), log(2000))
    assert 40_000 < len(text.encode()) <= 44_000
    assert log(5, 1995) in text


def test_what_the_host_would_cut_and_ctxls_would_not_arrives_whole(project, tmp_path):
    saved = tmp_path / "saved.txt"
    saved.write_text("".join(f"\x1b[38;5;208m{line}\x1b[0m\n" for line in log(700).splitlines()))
    response = {"stdout": "the preview", "stderr": "", "interrupted": False, "persistedOutputPath": str(saved)}
    reply = Hooked(project).use("Bash", response, command="./report")
    assert reply["updatedToolOutput"]["stdout"].startswith(log(700) + "[The original: ")


def test_the_streamed_path_shows_a_key_and_stores_it_masked(project, home):
    key = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    project.write("rows.txt", f"token {key}\n" + "all is well\n" * 400_000)
    assert project.out("run", "--", "cat", "rows.txt").startswith(f"token {key}\nall is well\n")
    stored = [path.read_bytes() for path in home.rglob("outputs/*") if path.is_file() and path.stat().st_size]
    assert len(stored) == 2  # the original, and what was shown
    assert not any(key[10:].encode() in each for each in stored)


@pytest.mark.parametrize(("status", "most"), [(0, 30_000), (1, 10_000)])
def test_run_stays_within_what_the_host_around_it_shows(status, most, project, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    code = f"import sys; print(sys.stdin.read()); sys.exit({status})"
    done = project.run("run", "--", sys.executable, "-c", code, input=log(2000).replace("worker", "工人"))
    assert 0.9 * most < len(done.stdout.encode()) <= most
