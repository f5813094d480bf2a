"""These tests set ctxls up for Claude Code and check what `doctor` finds, without running Claude Code."""

import json

import pytest

from ctxls.hosts.claude import setup
from ctxls.hosts.setup_changes import JsonValue, SetupTarget


def test_a_worktrees_server_is_registered_under_its_main_checkout(shop, tmp_path, home, monkeypatch):
    shop.git("worktree", "add", "-q", str(tree := tmp_path / "tree"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "other"))
    (server,) = (
        each
        for each in setup.changes(SetupTarget("project", tree, home, home / "ctxls"))
        if isinstance(each, JsonValue)
    )
    assert (server.file, server.path[:2]) == (home / "other/.claude.json", ("projects", str(shop.root.resolve())))


@pytest.mark.parametrize("rules", ["*.log", "**/.claude/settings.local.json\n"])
def test_nothing_shows_in_git_and_removal_leaves_nothing(shop, home, rules):
    shop.write(".git/info/exclude", rules)
    shop.out("setup", "claude")
    assert shop.git("status", "--short", "-uall") == ""
    assert shop.json("setup", "claude")["files"] == []
    assert list(json.loads(shop.read(".claude/settings.local.json"))) == ["hooks"]
    shop.out("setup", "claude", "--remove")
    assert shop.git("status", "--short", "--ignored") == ""
    assert shop.read(".git/info/exclude") == rules


def test_worktrees_share_the_ignore_rule_until_the_last_is_removed(shop, home, new_project):
    tree = new_project("tree")
    shop.git("worktree", "add", "-q", str(tree.root))
    shop.write(".git/info/exclude", "")
    for each in (shop, tree):
        each.out("setup", "claude")
    shop.write(".git/info/exclude", shop.read(".git/info/exclude") + "*.log\n")
    shop.out("setup", "claude", "--remove")
    assert tree.git("status", "--short", "-uall") == ""
    tree.out("setup", "claude", "--remove")
    assert shop.read(".git/info/exclude") == "*.log\n"


def test_linked_ignore_rules_are_left_alone(shop, home):
    (rules := home / "rules").write_text("*.log\n")
    shop.write(".git/info/exclude", "")
    (shop.root / ".git/info/exclude").unlink()
    (shop.root / ".git/info/exclude").symlink_to(rules)
    shop.out("setup", "claude")
    assert rules.read_text() == "*.log\n"


def test_findings_name_what_keeps_the_hooks_server_or_mod_from_running(project, home):
    def fixes(scope="project"):
        return " ".join(each.fix for each in setup.findings(SetupTarget(scope, project.root, home, home / "ctxls")))

    assert ("trust the folder" in fixes(), fixes("user")) == (True, "")
    state = {"hasTrustDialogAccepted": True, "disabledMcpServers": ["ctxls"]}
    (home / ".claude.json").write_text(json.dumps({"projects": {str(project.root): state}}))
    assert fixes() == "Enable it there with /mcp."
    project.write(".claude/settings.json", '{"disableAllHooks": true, "enabledPlugins": {"ctxls@skills-dir": false}}')
    assert ("Remove disableAllHooks" in fixes(), "plugin enable" in fixes()) == (True, True)
    project.write(".claude/settings.local.json", '{"disableAllHooks": false}')
    assert "disableAllHooks" not in fixes()
