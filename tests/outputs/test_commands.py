import re
import signal
import subprocess
import sys

import pytest

from tests.outputs.samples import FAILING, capture, log, missing
from tests.support.project import CTXLS, PATIENCE, eventually


def _python(code):
    return "run", "--", sys.executable, "-c", code


def _reference(text):
    return re.search(r"ref:[0-9a-f]{12}", text)[0]


def _bytes(project, *arguments, **options):
    return subprocess.run([*CTXLS, *arguments], cwd=project.root, capture_output=True, check=True, **options).stdout


def test_trim_then_ref(project, new_project):
    text = project.out("trim", input=capture("jest-pass") * 9 + capture("jest-fail"))
    assert len(text) <= 5000
    assert not missing(FAILING["jest-fail"][1], text)
    ref = _reference(project.out("trim", input=log(900)))
    assert project.out("ref", ref, "--offset", "11", "--limit", "2").startswith(log(2, 10) + "[Lines 11-12 of")
    assert new_project("other").out("ref", ref, "--grep", "request 77 ") == "78:" + log(1, 77)


def test_trims_and_reads_are_recorded(project):
    ref = _reference(project.out("trim", input=log(2000)))
    project.out("ref", ref)
    fetch, trim = (event for _, event in project.workspace.timeline.newest_first(None, ()))
    assert (trim.detail["ref"], fetch.label) == (ref, ref)
    assert trim.tokens > fetch.tokens > 0


def test_invalid_bytes_come_back_exactly(project):
    assert _bytes(project, "trim", input=b"caf\xe9") == b"caf\xe9"
    data = b"caf\xe9 \x00\r\n" * 6000
    assert _bytes(project, "ref", _reference(_bytes(project, "trim", input=data).decode()), "--all") == data


def test_run_keeps_the_status_and_the_order_of_both_streams(project):
    done = project.run(*_python("import os; os.write(1, b'a\\n'); os.write(2, input().encode()); exit(3)"), input="b")
    assert (done.returncode, done.stdout, done.stderr) == (3, "a\nb\n[exit status 3]\n", "")


def test_run_streams_a_large_output_to_storage(project):
    half = "b'all is well\\n' * 400_000"
    text = project.out(*_python(f"import sys; sys.stdout.buffer.write({half} + b'fatal: lost\\n' + {half})"))
    assert "fatal: lost" in text
    assert project.out("ref", _reference(text), "--grep", "^fatal") == "400001:fatal: lost\n"


def test_a_program_that_cannot_run_exits_as_in_a_shell(project):
    project.write("notes.txt", "")
    absent, plain = project.run("run", "--", "no-such-program"), project.run("run", "./notes.txt")
    assert (absent.returncode, absent.stderr) == (127, "ctxls: no-such-program: command not found.\n")
    assert (plain.returncode, "Permission denied" in plain.stderr) == (126, True)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_reaches_the_command_and_its_output_still_arrives(project, number):
    code = (
        f"import signal, time; signal.signal({number}, signal.SIG_DFL); print('begun', flush=True);"
        f"open('ready', 'w'); time.sleep({PATIENCE})"
    )
    with subprocess.Popen(
        [*CTXLS, *_python(code)],
        cwd=project.root,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # the tests may run with it ignored
    ) as process:
        eventually((project.root / "ready").exists)
        process.send_signal(number)
        assert process.communicate()[0].decode() == f"begun\n[exit status {128 + number}]\n"
    assert process.returncode == 128 + number


def test_run_does_not_wait_for_what_the_command_leaves_running(project):
    lingering = "(while [ ! -e stop ]; do sleep 0.1; done) & echo started"
    try:
        assert project.out("run", "--", "sh", "-c", lingering) == "started\n"
    finally:
        project.write("stop", "")


def test_a_secret_file_passes_whole(project, home):
    project.write(".env", log(900))
    assert project.out("run", "--", "cat", ".env") == log(900)
    if sys.platform == "linux":
        with (project.root / ".env").open() as file:
            assert project.out("trim", stdin=file) == log(900)
    assert not list(home.rglob("outputs/*"))


def test_unwritable_state_still_gives_a_reference(project, monkeypatch):
    project.write("file", "")
    monkeypatch.setenv("CTXLS_HOME", str(project.root / "file/state"))
    assert project.out("ref", _reference(project.out("trim", input=log(900))), "--all") == log(900)


def test_mistakes_are_refused(project):
    assert "unknown" in project.refusal("ref", "ref:0123456789ab")
    assert "not a reference" in project.refusal("ref", "latest")
    assert "--all" in project.refusal("ref", "ref:0123456789ab", "--all", "--grep", "x")


def test_trimming_does_not_load_the_code_index(project, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imports = project.run("trim", input=log(900)).stderr
    assert "ctxls.outputs.trimming" in imports
    assert not re.findall(r"ctxls\.code\.(?:graph|languages|packs)|tree_sitter|tiktoken", imports)
