"""Declares the set-up for Gemini CLI. The user must still tell Gemini CLI to trust the folder."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from ctxls.base.formats.jsonc import read_json_config
from ctxls.hosts.gemini.user_settings import user_folder
from ctxls.hosts.json_fields import Json, get_dict
from ctxls.hosts.setup_changes import HOOK_SECONDS, Change, Finding, JsonValue, SetupTarget, TextBlock

NEXT = "Start Gemini CLI again. It runs hooks and MCP servers only in a folder that you have trusted."

_MATCHERS = {"BeforeAgent": "", "BeforeTool": "^mcp_ctxls_", "AfterTool": "", "PreCompress": "manual"}


def _settings_file(target: SetupTarget) -> Path:
    return (user_folder(target.home) if target.scope == "user" else target.root / ".gemini") / "settings.json"


def _setting(target: SetupTarget, section: str) -> Json:
    """Return one section of the settings, in which the project's values override the user's."""
    users = read_json_config(_settings_file(target._replace(scope="user")))
    return get_dict(users, section) | get_dict(read_json_config(_settings_file(target)), section)


def is_present(target: SetupTarget) -> bool:
    return user_folder(target.home).is_dir() or shutil.which("gemini") is not None


def instruction_files(target: SetupTarget) -> list[Path]:
    named = _setting(target, "context").get("fileName")
    names = [each for each in (named if isinstance(named, list) else [named]) if isinstance(each, str)]
    folder = user_folder(target.home) if target.scope == "user" else target.root
    return [folder / each for each in dict.fromkeys([*names, "GEMINI.md"]) if each == Path(each).name]


def changes(target: SetupTarget) -> list[Change]:
    file = _settings_file(target)
    folder = file.parent if target.scope == "user" else target.root
    return [
        JsonValue(file, ("mcpServers", "ctxls"), {"command": str(target.launcher), "args": ["mcp"]}),
        *target.hooks("gemini", file, _MATCHERS, HOOK_SECONDS * 1_000),  # in milliseconds
        TextBlock(folder / "GEMINI.md", target.instructions(trims=False)),
    ]


def _is_trusted(target: SetupTarget) -> bool:
    if (override := os.environ.get("GEMINI_CLI_TRUST_WORKSPACE")) in ("true", "false"):
        return override == "true"
    if get_dict(_setting(target._replace(scope="user"), "security"), "folderTrust").get("enabled") is False:
        return True
    file = os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or user_folder(target.home) / "trustedFolders.json"
    rules = {
        path: level
        for path, level in read_json_config(Path(file)).items()
        if target.root.is_relative_to((Path(path).parent if level == "TRUST_PARENT" else Path(path)).resolve())
    }
    return bool(rules) and rules[max(rules, key=len)] in ("TRUST_FOLDER", "TRUST_PARENT")


def findings(target: SetupTarget) -> Iterator[Finding]:
    hooks = _setting(target, "hooksConfig")
    if not _is_trusted(target):
        problem = f"Gemini CLI does not trust {target.root}, so it runs no hook or MCP server there."
        yield Finding(problem, "Start Gemini CLI there, and trust the folder with /permissions.")
    if hooks.get("enabled") is False:
        yield Finding("Hooks are turned off in Gemini CLI.", "Set hooksConfig.enabled in its settings.json.")
    if isinstance(disabled := hooks.get("disabled"), list) and target.hook_command("gemini") in disabled:
        yield Finding("ctxls's hooks are disabled in Gemini CLI.", "Take them out of hooksConfig.disabled.")
