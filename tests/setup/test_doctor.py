"""Tests `ctxls doctor`, `pause` and `resume`, through the real commands."""

import json
import re
import sqlite3

import pytest

from ctxls.base.launcher import launcher_file

PROMPT = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Never push to main."})


def doctor(project, level="problem"):
    """Run the command, and return the messages and fixes at that level, by subject."""
    done = project.run("doctor", "--json")
    assert done.stdout, done.stderr
    diagnosis = json.loads(done.stdout)
    checks = diagnosis["checks"]
    assert diagnosis["ok"] == (done.returncode == 0) == all(each["level"] != "problem" for each in checks)
    assert all(each["fix"] for each in checks if each["level"] != "ok")
    found = {}
    for each in (each for each in checks if each["level"] == level):
        found[each["subject"]] = f"{found.get(each['subject'], '')} {each['message']} {each['fix']}"
    return found


def test_a_working_setup_is_tried_for_real_and_leaves_nothing_behind(project):
    project.out("setup", "claude", "--user")
    report = project.out("doctor")
    for line in (
        "ok +sqlite",
        "ok +launcher",
        "ok +hook",
        "ok +mcp",
        "note +claude +None of its hooks",
        "No problems found",
    ):
        assert re.search(f"^{line}", report, re.MULTILINE)
    project.out("hook", "claude", input=PROMPT)
    assert "last heard" in doctor(project, "ok")["claude"]
    assert len(list(launcher_file().parents[1].glob("workspaces/*"))) == 1


def test_a_host_that_is_not_set_up_and_missing_optional_parts_are_only_notes(project, home, monkeypatch):
    (home / ".codex").mkdir()
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(home))
    monkeypatch.setenv("PATH", str(home))
    notes = doctor(project, "note")
    assert notes.keys() == {"codex", "vocabulary", "git"}
    assert "`ctxls setup codex`" in notes["codex"]


def test_a_user_of_copilot_cli_learns_that_the_hooks_of_vs_code_do_nothing_there(project, home):
    project.out("setup", "vscode")
    assert "Copilot CLI" not in doctor(project, "note")["vscode"]
    (home / ".copilot/session-state").mkdir(parents=True)
    assert "its model gets no task or constraints" in doctor(project, "note")["vscode"]


@pytest.mark.hook_fails
def test_each_problem_comes_with_its_fix(project, home):
    for arguments in (["claude"], ["claude", "--user"], ["codex", "--user"], ["opencode"]):
        project.out("setup", *arguments)
    (home / ".codex/AGENTS.md").unlink()
    project.write("opencode.json", "{\n,")
    project.write(".ctxls.toml", "brief_token = 3")
    project.out("hook", "claude", input="{half")
    project.out("pause")
    launcher_file().unlink()
    problems = doctor(project)
    for subject, pattern in (
        ("settings", "Did you mean brief_tokens"),
        ("pause", "`ctxls resume`"),
        ("launcher", "is missing.*`ctxls setup claude`"),
        ("claude", "set up twice.*`ctxls setup claude --remove`.*A hook of Claude Code .* failed"),
        ("codex", "partly set up.*AGENTS.md.*`ctxls setup codex --user`.*not been told to trust.*/hooks"),
        ("opencode", "opencode.json:2: expected a key"),
    ):
        assert re.search(pattern, problems[subject])


def test_a_launcher_that_starts_something_broken_fails_both_trials(project):
    project.out("setup", "claude", "--user")
    launcher = launcher_file()
    launcher.write_text(launcher.read_text().replace("\nif ", "\necho No module named x >&2; exit 1\nif ", 1))
    problems = doctor(project)
    assert problems.keys() == {"hook", "mcp"}
    assert all("No module named x" in each for each in problems.values())


def test_an_sqlite_that_falls_short_is_the_only_problem_named(project, monkeypatch):
    class Bare(sqlite3.Connection):
        def execute(self, statement):
            return super().execute(statement.replace("fts5", "absent").replace("json_each", "absent"))

    monkeypatch.setattr(sqlite3, "connect", Bare)
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 29, 0))
    diagnosis = project.workspace.doctor.diagnose()
    [check] = diagnosis["checks"]
    assert not diagnosis["ok"]
    assert "3.29.0, is too old and lacks FTS5 and lacks JSON1" in check["message"]
    assert "3.30 or later" in check["fix"]


def test_state_that_cannot_be_kept(project, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("CTXLS_HOME", str(tmp_path / "file/state"))
    assert "Cannot keep state" in doctor(project)["state"]
    assert "Set CTXLS_HOME" in project.refusal("setup", "codex")
    assert "Cannot write" in project.refusal("pause")
    assert not list(project.root.iterdir())


def test_a_hook_does_nothing_between_pause_and_resume(project):
    for command, constraints in (("pause", []), ("resume", ["Never push to main."])):
        project.out(command)
        project.out("hook", "claude", input=PROMPT)
        assert project.json("task", "show", "--conversation", "claude:s")["constraints"] == constraints
    assert "not paused" in project.out("resume")
