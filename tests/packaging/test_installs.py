"""Each form, installed by each installer, does the main job far from the checkout."""

import json
import os
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from ctxls.base.launcher import launcher_file
from ctxls.setup.launcher_script import target_of
from tests.support.installing import succeed
from tests.support.project import REPOSITORY
from tests.support.releases import next_release

RULE = "Never touch the schema."


def files_of(package):
    found = (file for file in package.rglob("*") if file.is_file() and "__pycache__" not in file.parts)
    return {file.relative_to(package) for file in found}


def fire(project, event, **fields):
    """Runs the command that set-up gave Claude Code."""
    [entry] = json.loads(project.read(".claude/settings.local.json"))["hooks"][event]
    given = json.dumps({"hook_event_name": event, "session_id": "s", "cwd": str(project.root), **fields})
    environment = {"PATH": os.defpath, "HOME": os.environ["HOME"], "CTXLS_OFFLINE": "1", "CTXLS_DEBUG": "1"}
    return succeed("sh", "-c", entry["hooks"][0]["command"], input=given, cwd=project.root, env=environment)


def serve(project):
    return Client(
        StdioServerParameters(command=str(launcher_file()), args=["mcp"], cwd=project.root, env=dict(os.environ))
    )


async def ask(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.content[0].text


@pytest.mark.parametrize("form", ["wheel", "sdist", "git"])
@pytest.mark.parametrize("installer", ["pip", "uv-tool"])
def test_it_installs_and_does_the_main_job(installers, forms, installer, form, shop, home):
    if installer == "pip":
        python = installers.venv(home / "my tools")
        if form != "wheel":  # pip takes long to unpack the libraries, and has shown with the wheel that it can
            installers.uv("pip", "install", "--python", python, "-r", REPOSITORY / "pyproject.toml")
        installers.pip(python, forms[form])
        program = python.with_name("ctxls")
    else:
        installers.uv("tool", "install", "--python", sys.executable, forms[form])
        program = home / ".local/bin/ctxls"

    pack = succeed(program, "context", "scoped", "Cart.total", cwd=shop.root)
    assert "def total" in pack and "charge_customer" in pack

    succeed(program, "setup", "claude", cwd=shop.root)
    fire(shop, "UserPromptSubmit", prompt=RULE)
    assert RULE in fire(shop, "SessionStart", source="compact")

    package = Path(target_of(launcher_file()).start).parent
    assert package.is_relative_to(home)
    assert files_of(package) == files_of(forms["wheel"].parent / "source/ctxls")
    assert (package / "py.typed").exists()
    assert shop.read(".claude/skills/ctxls/hooks/hold.sh") == (package / "hosts/claude/mod/hold.sh").read_text()


async def test_an_agent_works_on_through_the_extensions_upgrade(installers, forms, shop, home):
    """The extension gives each wheel an environment, and starts its `lsp`."""

    def start_extension(wheel):
        python = installers.venv(home / "environments" / wheel.stem)
        installers.uv("pip", "install", "--python", python, wheel)
        succeed(python, "-P", "-m", "ctxls", "lsp", input="", cwd=home)

    start_extension(forms["wheel"])
    succeed(launcher_file(), "setup", "claude", cwd=shop.root)
    fire(shop, "UserPromptSubmit", prompt=RULE)
    async with serve(shop) as running:
        start_extension(next_release(forms["wheel"], home))
        assert "99.0.0" in succeed(launcher_file(), "--version")
        assert RULE in fire(shop, "SessionStart", source="compact")
        assert "def total" in await ask(running, "get_project_context", scope_name="Cart.total")


async def test_an_agent_works_on_through_an_upgrade_in_place(installers, forms, shop, home):
    installers.uv("tool", "install", "--python", sys.executable, forms["wheel"])
    succeed(home / ".local/bin/ctxls", "setup", "claude", cwd=shop.root)
    fire(shop, "UserPromptSubmit", prompt=RULE)
    async with serve(shop) as running:
        installers.uv("tool", "install", "--python", sys.executable, "--force", next_release(forms["wheel"], home))
        assert "99.0.0" in succeed(launcher_file(), "--version")
        assert RULE in fire(shop, "SessionStart", source="compact")
        assert "def total" in await ask(running, "get_project_context", scope_name="Cart.total")
