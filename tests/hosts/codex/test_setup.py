"""These tests set ctxls up for Codex and check what `doctor` finds, without running Codex."""

import json
import tomllib

from ctxls.hosts.codex import setup
from ctxls.hosts.setup_changes import SetupTarget


def _problems(project, home, config):
    (home / ".codex").mkdir(exist_ok=True)
    (home / ".codex/config.toml").write_text(config)
    place = SetupTarget("project", project.root.resolve(), home, home / "state/bin/ctxls")
    return " ".join(each.problem for each in setup.findings(place))


def test_doctor_reads_codexs_trust_record(shop, home, monkeypatch):
    monkeypatch.setenv("CTXLS_HOME", str(home / "state"))
    shop.write(".codex/hooks.json", json.dumps({"hooks": {"PostToolUse": [{"hooks": [{"command": "./mine"}]}]}}))
    shop.out("setup", "codex")
    assert not (home / ".codex").exists()
    root = shop.root.resolve()
    trusted = f'[projects."{root}"]\ntrust_level = "trusted"\n'
    hook = f'{trusted}[hooks.state."{root}/.codex/hooks.json:post_tool_use:1:0"]\n'
    assert "does not trust" in _problems(shop, home, trusted.replace(str(root), str(root.parent)))
    assert "does not trust" not in _problems(shop, home, trusted)
    assert "earlier form of ctxls's hooks (PostToolUse)" in _problems(shop, home, hook + 'trusted_hash = "sha256:0"')
    assert "disable ctxls's hooks (PostToolUse)" in _problems(shop, home, hook + "enabled = false")
    assert "turned off" in _problems(shop, home, "\ufefffeatures.hooks = false")
    assert "is unknown" in _problems(shop, home, "[broken")
    shop.write("AGENTS.override.md", "Be brief.\n")
    assert "in place of AGENTS.md" in _problems(shop, home, trusted)


def test_the_server_gets_more_time_to_start_than_a_busy_machine_needs(shop):
    shop.out("setup", "codex")
    assert tomllib.loads(shop.read(".codex/config.toml"))["mcp_servers"]["ctxls"]["startup_timeout_sec"] > 30


def test_a_worktrees_hooks_go_where_codex_reads_them(shop, new_project):
    tree = new_project("tree")
    shop.git("worktree", "add", "-q", str(tree.root))
    tree.out("setup", "codex")
    assert "hook codex" in shop.read(".codex/hooks.json")
    assert "[mcp_servers.ctxls]" in tree.read(".codex/config.toml")
