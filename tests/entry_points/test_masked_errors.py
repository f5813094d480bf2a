"""An error that quotes what it was given does not repeat a token."""

import subprocess
import sys

import pytest

from tests.support.made_up_secrets import TOKEN


def error_of(folder, *arguments):
    done = subprocess.run([sys.executable, "-m", "ctxls", *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode != 0
    return done.stderr


@pytest.mark.parametrize("command", ["ref", "run --", "budget", "context", "trim --exit-status"])
def test_a_wrong_argument_is_quoted_with_a_mask(command, home, tmp_path):
    error = error_of(tmp_path, *command.split(), TOKEN)
    assert "masked-by-ctxls" in error
    assert TOKEN[-8:] not in error


def test_no_part_of_a_long_wrong_setting_is_quoted(home, tmp_path):
    project = tmp_path / "shop"
    project.mkdir()
    (project / ".ctxls.toml").write_text(f'result_characters = "{TOKEN}"')
    error = error_of(project, "context", "brief")
    assert "result_characters must be" in error
    assert TOKEN[-8:] not in error


def test_a_shell_line_that_is_no_program_is_quoted_without_its_password(home, tmp_path):
    error = error_of(tmp_path, "run", "--", "mysql -uroot -pswordfish shop")
    assert "mysql -uroot -p[masked-by-ctxls] shop: command not found" in error
