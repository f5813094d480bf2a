"""These tests set ctxls up for VS Code and check what `doctor` finds, without running VS Code."""

import json

from ctxls.hosts.setup_changes import SetupTarget
from ctxls.hosts.vscode import hooks, setup


def _install_extension(home):
    (home / ".vscode/extensions").mkdir(parents=True)
    (home / ".vscode/extensions/extensions.json").write_text('[{"identifier": {"id": "ctxls.ctxls"}}]')


def test_set_up_registers_all_three_and_the_extension_makes_them_needless(shop, home):
    shop.out("setup", "vscode")
    assert json.loads(shop.read(".vscode/mcp.json"))["servers"]["ctxls"]["args"][0] == "mcp"
    assert tuple(json.loads(shop.read(".github/hooks/ctxls.json"))["hooks"]) == hooks.EVENTS
    assert "run -- COMMAND" in shop.read(".github/instructions/ctxls.instructions.md")
    place = SetupTarget("project", shop.root, home, home / "ctxls")
    assert shop.root / ".github/instructions/ctxls.instructions.md" in setup.instruction_files(place)
    assert list(setup.findings(place)) == []

    _install_extension(home)
    assert "--remove" in next(setup.findings(place)).fix
    shop.out("setup", "vscode", "--remove")
    shop.out("setup", "vscode")
    assert shop.git("status", "--porcelain") == ""


def test_hooks_that_are_turned_off_are_found(shop, home):
    place = SetupTarget("project", shop.root, home, home / "ctxls")
    shop.write(".vscode/settings.json", '{\n  // "chat.useHooks": false\n  /* "chat.useHooks": false */\n}')
    assert list(setup.findings(place)) == []
    shop.write(".vscode/settings.json", '{"chat.useHooks": false}')
    assert "turned off" in next(setup.findings(place)).problem
