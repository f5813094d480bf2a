"""Setting Gemini CLI up. Trusting the folder is left to the user."""

import os
import shutil
from pathlib import Path

from ctxls.base.formats.jsonc import read_json_config
from ctxls.hosts.fields import Json, mapping
from ctxls.hosts.gemini.user_settings import user_folder
from ctxls.hosts.hook_shape import registration
from ctxls.hosts.setup_changes import HOOK_SECONDS, Change, Finding, JsonItem, JsonValue, SetupTarget, TextBlock

NEXT = "Start Gemini CLI again. It runs hooks and MCP servers only in a folder that you have trusted."

_MATCHERS = {"BeforeAgent": "", "BeforeTool": "^mcp_ctxls_", "AfterTool": "", "PreCompress": "manual"}


def _settings_file(place: SetupTarget) -> Path:
    return (user_folder(place.home) if place.scope == "user" else place.root / ".gemini") / "settings.json"


def _setting(place: SetupTarget, section: str) -> Json:
    """The project's values win over the user's."""
    users = read_json_config(_settings_file(place._replace(scope="user")))
    return mapping(users, section) | mapping(read_json_config(_settings_file(place)), section)


def is_present(place: SetupTarget) -> bool:
    return user_folder(place.home).is_dir() or shutil.which("gemini") is not None


def instruction_files(place: SetupTarget) -> list[Path]:
    named = _setting(place, "context").get("fileName")
    names = [each for each in (named if isinstance(named, list) else [named]) if isinstance(each, str)]
    folder = user_folder(place.home) if place.scope == "user" else place.root
    return [folder / each for each in dict.fromkeys([*names, "GEMINI.md"]) if each == Path(each).name]


def changes(place: SetupTarget) -> list[Change]:
    file, command = _settings_file(place), place.hook_command("gemini")
    folder = file.parent if place.scope == "user" else place.root
    return [
        JsonValue(file, ("mcpServers", "ctxls"), {"command": str(place.launcher), "args": ["mcp"]}),
        *(
            JsonItem(file, ("hooks", event), registration(command, HOOK_SECONDS * 1_000, matcher))  # in milliseconds
            for event, matcher in _MATCHERS.items()
        ),
        TextBlock(folder / "GEMINI.md", place.instructions(trims=False)),
    ]


def _is_trusted(place: SetupTarget) -> bool:
    if (told := os.environ.get("GEMINI_CLI_TRUST_WORKSPACE")) in ("true", "false"):
        return told == "true"
    if mapping(_setting(place._replace(scope="user"), "security"), "folderTrust").get("enabled") is False:
        return True
    file = os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or user_folder(place.home) / "trustedFolders.json"
    rules = {
        path: level
        for path, level in read_json_config(Path(file)).items()
        if place.root.is_relative_to((Path(path).parent if level == "TRUST_PARENT" else Path(path)).resolve())
    }
    return bool(rules) and rules[max(rules, key=len)] in ("TRUST_FOLDER", "TRUST_PARENT")


def findings(place: SetupTarget) -> list[Finding]:
    found, hooks = [], _setting(place, "hooksConfig")
    if not _is_trusted(place):
        problem = f"Gemini CLI does not trust {place.root}, so it runs no hook or MCP server there."
        found.append(Finding(problem, "Start Gemini CLI there, and trust the folder with /permissions."))
    if hooks.get("enabled") is False:
        found.append(Finding("Hooks are turned off in Gemini CLI.", "Set hooksConfig.enabled in its settings.json."))
    if isinstance(disabled := hooks.get("disabled"), list) and place.hook_command("gemini") in disabled:
        found.append(Finding("ctxls's hooks are disabled in Gemini CLI.", "Take them out of hooksConfig.disabled."))
    return found
