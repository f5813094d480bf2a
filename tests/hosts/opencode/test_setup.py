"""These tests set ctxls up for OpenCode and check what `doctor` finds, without running OpenCode."""

import json

import pytest

from ctxls.hosts.opencode import setup
from ctxls.hosts.setup_changes import SetupTarget
from ctxls.setup.service import set_up


@pytest.mark.parametrize("theirs", ["opencode.json", "config.json"])
@pytest.mark.parametrize("came_first", [True, False])
def test_the_users_own_instructions_are_not_hidden(project, home, monkeypatch, theirs, came_first):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home))
    (folder := home / "opencode").mkdir()
    (folder / "opencode.jsonc").write_text("{}")  # OpenCode makes it on its first run
    if not came_first:
        set_up(project.root, "opencode", "user")
    (folder / theirs).write_text(own := '{"instructions": ["mine.md"]}')
    set_up(project.root, "opencode", "user")
    assert "instructions" not in json.loads((folder / "opencode.jsonc").read_text())
    assert json.loads((folder / theirs).read_text())["instructions"] == ["mine.md", str(folder / "ctxls.md")]
    set_up(project.root, "opencode", "user", remove=True)
    assert {each.name: each.read_text() for each in folder.iterdir()} == {"opencode.jsonc": "{}", theirs: own}


def test_the_instruction_files_follow_opencodes_variables(project, home, monkeypatch):
    def first(scope):
        return setup.instruction_files(SetupTarget(scope, project.root, home, home))[0]

    for name in ("CLAUDE.md", "CONTEXT.md"):
        project.write(name, "Be brief.")
    assert first("project").name == "CLAUDE.md"
    monkeypatch.setenv("OPENCODE_DISABLE_CLAUDE_CODE", "1")
    monkeypatch.setenv("OPENCODE_CONFIG_DIR", str(home / "work"))
    assert (first("project").name, first("user")) == ("CONTEXT.md", home / "work/AGENTS.md")


@pytest.mark.parametrize(
    ("version", "in_workspace", "problems"), [("1.19.5", False, 0), ("opencode v2.0.18", False, 1), ("2.0.1", True, 0)]
)
def test_doctor_names_a_version_that_cannot_run_the_plugin(project, home, monkeypatch, version, in_workspace, problems):
    program = (project.root if in_workspace else home) / "opencode"
    program.write_text(f"#!/bin/sh\necho {version}\n")
    program.chmod(0o700)
    monkeypatch.setenv("PATH", str(program.parent))
    found = list(setup.findings(SetupTarget("user", project.root, home, home)))
    assert ["OpenCode 2 cannot run" in each.problem for each in found] == [True] * problems
