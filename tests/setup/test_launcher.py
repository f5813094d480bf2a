"""Tests the launcher, started as a host starts it: with hardly any environment."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path, PureWindowsPath

import pytest

import ctxls
from ctxls.base.launcher import launcher_file
from ctxls.hosts.setup_changes import SetupTarget
from ctxls.setup.launcher_script import launcher_text, refresh_launcher, target_of, this_installation
from tests.support.project import PATIENCE, REPOSITORY

RULE = "Never touch the schema."
PROMPT = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": RULE})


@pytest.fixture
def launcher(tmp_path, home, monkeypatch):
    monkeypatch.setenv("CTXLS_HOME", str(tmp_path / "ctxls's $state"))
    return launcher_file()


def start(project, *command, stdin="", **variables):
    environment = {"PATH": os.defpath, "HOME": os.environ["HOME"], "LANG": "C.UTF-8", "CTXLS_OFFLINE": "1", **variables}
    done = subprocess.run(
        command, cwd=project.root, env=environment, input=stdin, capture_output=True, text=True, timeout=PATIENCE
    )
    return done.returncode, done.stdout, done.stderr


def hook(project, launcher, **variables):
    command = SetupTarget("project", project.root, project.root, launcher).hook_command("claude")
    return start(project, "sh", "-c", command, stdin=PROMPT, **variables)


def install_copy(folder, version):
    """Make another installation, and have it set a host up, so that it writes the launcher."""
    shutil.copytree(REPOSITORY / "ctxls", folder / "ctxls")
    top = folder / "ctxls/__init__.py"
    top.write_text(top.read_text().replace(ctxls.__version__, version))
    subprocess.run([sys.executable, "-m", "ctxls", "setup", "codex"], cwd=folder, check=True, capture_output=True)


def test_a_hook_finds_its_state_and_imports_nothing_of_the_repository(project, launcher):
    project.out("setup", "claude")
    for name in ("ctxls/__init__.py", "json.py", "click.py", "sitecustomize.py"):
        project.write(name, "raise SystemExit('imported')")
    assert hook(project, launcher, PYTHONPATH=str(project.root), CTXLS_DEBUG="1") == (0, "", "")
    shown = start(project, launcher, "task", "show", "--conversation", "claude:s", PYTHONPATH=str(project.root))
    assert RULE in shown[1]
    assert list(launcher.parents[1].glob("workspaces/project-*"))


def test_a_command_under_run_gets_the_environment_that_it_would_have_had(project, launcher):
    refresh_launcher(create=True)
    direct = start(project, "sh", "-c", "exec env", PYTHONPATH="mine")[1]
    assert sorted(start(project, launcher, "run", "--", "env", PYTHONPATH="mine")[1].split()) == sorted(direct.split())


def test_after_an_uninstall_hooks_are_silent_and_commands_say_why(project, launcher, tmp_path):
    install_copy(tmp_path / "other", "9.0.0")
    assert "9.0.0" in start(project, launcher, "--version")[1]
    assert not refresh_launcher(create=True)
    shutil.rmtree(tmp_path / "other/ctxls/base/storage")
    assert hook(project, launcher) == (0, "", "")
    shutil.rmtree(tmp_path / "other/ctxls")
    assert hook(project, launcher) == (0, "", "")
    status, _, message = start(project, launcher, "mcp")
    assert status and "is gone. Install ctxls" in message
    assert refresh_launcher()
    assert ctxls.__version__ in start(project, launcher, "--version")[1]
    launcher.unlink()
    assert hook(project, launcher) == (0, "", "")
    assert not refresh_launcher()


def test_a_newer_installation_takes_the_launcher_over(launcher, tmp_path):
    install_copy(tmp_path / "other", "0.0.9")
    assert refresh_launcher()
    assert target_of(launcher) == this_installation()
    assert not refresh_launcher()


def test_the_server_is_still_reached_after_an_upgrade_has_moved_all_but_the_command(
    project, launcher, tmp_path, monkeypatch
):
    (program := tmp_path / "ctxls").write_text('#!/bin/sh\necho "$1 in $CTXLS_HOME"\n')
    program.chmod(0o700)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "argv", [str(program)])
        patch.setattr(sys, "executable", str(tmp_path / "cellar/python"))
        refresh_launcher(create=True)
    assert start(project, launcher, "mcp") == (0, f"mcp in {launcher.parents[1]}\n", "")


def test_the_forms_for_windows(tmp_path):
    batch = launcher_text(tmp_path / "100%/bin/ctxls.cmd").decode()
    assert f'"{sys.executable}" -I -S "{this_installation().start}" "{tmp_path}/100%%" ' in batch
    assert batch.count("\n") == batch.count("\r\n")
    for user, command in (("ann", "C:/ann/ctxls.cmd hook codex"), ("a n", '"C:/a n/ctxls.cmd" hook codex')):
        assert (
            SetupTarget("user", Path(), Path(), PureWindowsPath(rf"C:\{user}\ctxls.cmd")).hook_command("codex")
            == command
        )
