"""Tests `ctxls setup`, through the real command."""

import json
import os
import tomllib
from pathlib import Path

import pytest

from ctxls.base.errors import CtxlsError
from ctxls.base.launcher import launcher_file
from ctxls.hosts import hosts_with
from ctxls.hosts.codex import setup as codex
from ctxls.hosts.setup_changes import JsonItem, OwnFile, TomlTable
from ctxls.setup.configs.atomic_writes import Write, write_all
from ctxls.setup.service import set_up

HOOKS = """\
{
\t// Mine.
\t"hooks": {
\t\t"SessionStart": [
\t\t\t{"hooks": [{"type": "command", "command": "echo héllo"}]}, // greets
\t\t],
\t\t"PostToolUse": [ ],
\t},
}"""
CONFIG = '# Mine.\nmodel = "x"  # for now\n\n[mcp_servers.docs]\ncommand = "docs"\n\n# Looks\n[tui]\ntheme = "dark"\n'
NOTES = "# Notes\n\nBe kind."
CODEX = {".codex/hooks.json": HOOKS, ".codex/config.toml": CONFIG, "AGENTS.md": NOTES}


@pytest.fixture(autouse=True)
def state(tmp_path, home, monkeypatch):
    monkeypatch.setenv("CTXLS_HOME", str(tmp_path / "ctxls's state"))


@pytest.fixture
def configured(project):
    for path, text in CODEX.items():
        project.write(path, text)
    return project


def snapshot(*folders):
    return {path: path.is_file() and path.read_bytes() for folder in folders for path in folder.rglob("*")}


def states(project, host):
    (status,) = (each for each in project.json("setup") if each["host"] == host)
    return status["project"]["state"], status["user"]["state"]


@pytest.mark.parametrize("scope", ["--project", "--user"])
@pytest.mark.parametrize("host", hosts_with("setup"))
def test_each_host_is_set_up_once_and_leaves_no_trace(project, home, host, scope):
    assert {each["action"] for each in project.json("setup", host, scope)["files"]} == {"create"}
    assert project.json("setup", host, scope)["files"] == []
    project.out("setup", host, scope, "--remove")
    assert snapshot(project.root, home) == {}


def test_a_dry_run_shows_what_a_real_one_does_and_writes_nothing(configured, tmp_path):
    before = snapshot(tmp_path)
    shown = configured.out("setup", "codex", "--dry-run")
    assert snapshot(tmp_path) == before
    assert "--- .codex/config.toml\n+++ .codex/config.toml\n@@" in shown
    assert "\n+[mcp_servers.ctxls]\n" in shown
    assert configured.out("setup", "codex") == shown


def test_a_file_that_is_wholly_ours_gets_one_line_unless_the_diff_is_asked_for(project):
    mod = ".claude/skills/ctxls/hooks/register.js"
    project.write(".claude/settings.local.json", "{}\n")
    assert f"+++ {mod}\n" in project.out("setup", "claude", "--dry-run")
    done = project.run("setup", "claude")
    assert [line for line in done.stdout.splitlines() if mod in line] == [f"Created {mod}"]
    assert "+++ .claude/settings.local.json\n" in done.stdout
    assert done.stderr.index("`claude`") < done.stderr.index("trust the folder") < done.stderr.index("`ctxls doctor`")
    project.write(mod, "older\n")
    assert "\n-older\n" in project.json("setup", "claude")["files"][0]["diff"]
    project.write(mod, "older\n")
    assert project.out("setup", "claude") == f"Changed {mod}\n"
    assert f"Deleted {mod}\n" in project.out("setup", "claude", "--remove")


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_the_users_formatting_stays_and_the_original_bytes_come_back(project, mark, newline):
    for path, text in CODEX.items():
        project.write(path, mark + text.replace("\n", newline))
    (project.root / ".codex/config.toml").chmod(0o640)
    before = snapshot(project.root)
    project.out("setup", "codex")
    for path, text in CODEX.items():
        made = (project.root / path).read_bytes().decode()
        assert made.startswith(mark + text[0])
        assert made.count("\n") == made.count(newline)
        assert made.endswith("\n") == text.endswith("\n")
        lines = iter(made.removeprefix(mark).split(newline))
        assert all(line in lines for line in text.split("\n") if "PostToolUse" not in line)
    assert '// greets\n\t\t\t{\n\t\t\t\t"hooks": [' in project.read(".codex/hooks.json")
    assert (project.root / ".codex/config.toml").stat().st_mode & 0o777 == 0o640
    project.out("setup", "codex", "--remove")
    assert snapshot(project.root) == before


def test_what_the_user_edited_since_outlives_an_update_and_a_removal(configured):
    configured.out("setup", "codex")
    for path, old in ((".codex/hooks.json", "Mine"), (".codex/config.toml", "Mine"), ("AGENTS.md", "Notes")):
        configured.replace(path, old, "Ours")
    configured.replace(".codex/config.toml", "[mcp_servers.ctxls]\n", "[mcp_servers.ctxls]\nenabled = false\n")
    assert configured.json("setup", "codex")["files"] == []
    configured.out("setup", "codex", "--remove")
    assert configured.read(".codex/hooks.json") == HOOKS.replace("Mine", "Ours").replace("[ ]", "[]")
    assert configured.read(".codex/config.toml") == CONFIG.replace("Mine", "Ours")
    assert configured.read("AGENTS.md") == NOTES.replace("Notes", "Ours")


def test_a_file_that_setup_made_stays_once_the_user_has_written_in_it(project):
    project.out("setup", "codex")
    project.write("AGENTS.md", project.read("AGENTS.md") + "\nMine.\n")
    project.out("setup", "codex", "--remove")
    assert snapshot(project.root) == {project.root / "AGENTS.md": b"Mine.\n"}


def test_an_entry_written_by_hand_is_not_taken_for_a_setup_and_is_given_back(project):
    project.write(".codex/config.toml", own := '[mcp_servers.ctxls]\ncommand = "ctxls"\nargs = ["mcp"]\n')
    assert project.json("setup", "codex", "--remove")["files"] == []
    project.out("setup", "codex")
    assert tomllib.loads(project.read(".codex/config.toml"))["mcp_servers"]["ctxls"]["command"] == str(launcher_file())
    project.out("setup", "codex", "--remove")
    assert project.read(".codex/config.toml") == own


@pytest.mark.parametrize("host", hosts_with("setup"))
def test_a_moved_launcher_is_replaced_and_not_doubled(project, home, tmp_path, monkeypatch, host):
    monkeypatch.setenv("CTXLS_HOME", str(tmp_path / "first"))
    project.out("setup", host)
    first = snapshot(project.root, home)
    monkeypatch.setenv("CTXLS_HOME", str(tmp_path / "second"))
    project.out("setup", host)
    moved = {path: content and content.replace(b"/first/bin/", b"/second/bin/") for path, content in first.items()}
    assert snapshot(project.root, home) == moved
    project.out("setup", host, "--remove")
    assert not any(b"ctxls" in content for content in snapshot(project.root, home).values() if content)


def test_what_an_earlier_version_declared_is_taken_out(configured, monkeypatch):
    before, declared = snapshot(configured.root), codex.changes
    config = configured.root / ".codex/config.toml"

    def earlier(target):
        table = TomlTable(config, ("mcp_servers", "ctxls"), {"cwd": "retired"})
        hook = JsonItem(config.with_name("hooks.json"), ("hooks", "retired"), {"command": target.hook_command("codex")})
        return [*declared(target), table, hook, OwnFile(configured.root / "retired/ctxls.js", "retired")]

    monkeypatch.setattr(codex, "changes", earlier)
    set_up(configured.root, "codex")
    assert states(configured, "codex")[0] == "out of date"
    configured.out("setup", "codex")
    assert "retired" not in str(snapshot(configured.root))
    configured.out("setup", "codex", "--remove")
    assert snapshot(configured.root) == before


def test_a_markdown_file_that_two_hosts_read_keeps_its_block_for_either(project):
    project.write("AGENTS.md", NOTES)
    (project.root / "GEMINI.md").symlink_to("AGENTS.md")
    for host in ("codex", "gemini"):
        project.out("setup", host)
    assert project.read("AGENTS.md").count("get_project_context") == 1
    project.out("setup", "codex", "--remove")
    assert project.json("setup", "gemini")["files"] == []
    project.out("setup", "gemini", "--remove")
    assert project.read("AGENTS.md") == NOTES


def test_two_projects_share_the_users_file(new_project, home):
    (home / ".claude.json").write_text(original := '{\n  "apiKey": "sk-not-to-be-shown"\n}')
    one, two = new_project("one"), new_project("two")
    assert (
        "not-to-be-shown" not in one.out("setup", "claude") + (launcher_file().parents[1] / "setups.json").read_text()
    )
    two.out("setup", "claude")
    one.out("setup", "claude", "--remove")
    assert list(json.loads((home / ".claude.json").read_text())["projects"]) == [str(two.root)]
    two.out("setup", "claude", "--remove")
    assert (home / ".claude.json").read_text() == original


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        (".codex/hooks.json", '{\n  "a": 1\n  "b": 2\n}', ":3: expected ',' or '}'"),
        (".codex/hooks.json", '{\n  "hooks": {\n    "PostToolUse": {}}}', ":3: hooks.PostToolUse must be a list"),
        (".codex/hooks.json", "[]", ":1: the whole must be an object"),
        (".codex/hooks.json", "[" * 500_000, ":1: it is nested too deeply"),
        (".codex/config.toml", "a = 1\nb = \n", ":2: invalid value"),
        (".codex/config.toml", "a = 1\nmcp_servers = 3\n", ":2: mcp_servers must be a table"),
        (".codex/config.toml", b"\n# caf\xe9\n", ":2: it is not UTF-8"),
        ("AGENTS.md", "a\n<!-- ctxls:begin codex -->\nmine\n", ":2: <!-- ctxls:begin --> and"),
        ("AGENTS.md", "# Notes".encode("utf-16"), ":1: it is not UTF-8"),
    ],
    ids=range(9),
)
def test_a_bad_config_is_refused_and_nothing_changes(configured, tmp_path, path, content, message):
    configured.write(path, content)
    before = snapshot(tmp_path)
    assert f"{path}{message}" in configured.refusal("setup", "codex")
    assert snapshot(tmp_path) == before


def test_a_read_only_file_stops_all_of_it(project):
    project.write("AGENTS.md", NOTES)
    (project.root / "AGENTS.md").chmod(0o444)
    assert "AGENTS.md: It is read-only" in project.refusal("setup", "codex")
    assert list(snapshot(project.root)) == [project.root / "AGENTS.md"]


def test_files_already_replaced_go_back_when_another_changes_meanwhile(project):
    project.add("--- a\nold\n--- b\nchanged\n")
    before = snapshot(project.root)
    writes = [("a", b"old\n", b"new"), ("sub/made", None, b"new"), ("b", b"as read", b"new")]
    with pytest.raises(CtxlsError, match="Another program changed"):
        write_all([Write(project.root / name, old, new) for name, old, new in writes])
    assert snapshot(project.root) == before


@pytest.mark.parametrize(("link", "target"), [("AGENTS.md", "../a.md"), (".codex", "../home"), ("AGENTS.md", ".git/x")])
def test_a_repositorys_link_leads_nowhere_else(project, tmp_path, link, target):
    (project.root / link).symlink_to(target)
    before = snapshot(tmp_path)
    assert "symbolic link" in project.refusal("setup", "codex")
    assert snapshot(tmp_path) == before


def test_the_users_own_links_and_those_within_the_workspace_are_followed(project, home, tmp_path):
    (dotfile := tmp_path / "codex.toml").write_text(CONFIG)
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").symlink_to(dotfile)
    project.write("CLAUDE.md", NOTES)
    (project.root / "AGENTS.md").symlink_to("CLAUDE.md")
    project.out("setup", "codex", "--user")
    project.out("setup", "codex")
    assert "[mcp_servers.ctxls]" in dotfile.read_text()
    assert "ctxls:begin" in project.read("CLAUDE.md")
    assert Path(os.readlink(home / ".codex/config.toml")) == dotfile
    assert (project.root / "AGENTS.md").is_symlink()


def test_the_list_says_what_is_found_and_how_far_it_is_set_up(project, home, monkeypatch, tmp_path):
    project.out("setup", "codex", "--user")
    assert "codex Codex yes not set up set up" in " ".join(project.out("setup").split())
    (home / ".codex/hooks.json").unlink()
    project.write(".codex/hooks.json", "{")
    assert states(project, "codex") == ("unreadable", "partly set up")
    monkeypatch.setenv("CTXLS_HOME", str(tmp_path / "elsewhere"))
    assert states(project, "codex")[1] == "out of date"


def test_what_the_extension_provides_is_skipped(project, home):
    project.out("setup", "vscode")
    (home / ".vscode/extensions").mkdir(parents=True)
    (home / ".vscode/extensions/extensions.json").write_text('[{"identifier": {"id": "ctxls.ctxls"}}]')
    assert "needs no set-up" in project.run("setup", "vscode").stderr
    assert snapshot(project.root) == {}
    assert states(project, "vscode") == ("provided", "provided")


def test_mistakes_in_the_command(project):
    assert "The hosts are: claude, codex" in project.refusal("setup", "emacs")
    assert "needs a HOST" in project.refusal("setup", "--remove")
