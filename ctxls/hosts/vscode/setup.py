"""Setting VS Code up for those who do not have the extension, which brings its own tools, hooks and instructions."""

import json
import os
import re
import sys
from pathlib import Path

from ctxls.base.formats.jsonc import read_json_config
from ctxls.hosts.setup_changes import HOOK_SECONDS, Change, Finding, JsonValue, OwnFile, SetupTarget
from ctxls.hosts.vscode.hooks import EVENTS

NEXT = "Reload VS Code's window, so that agent mode finds ctxls's tools and hooks."

_NOT_FOR_COPILOT_CLI = "- All this is for VS Code's chat. In Copilot CLI, which lacks these tools and notes, ignore it."
_EXTENSION = "ctxls.ctxls"
_EXTENSION_FOLDERS = (".vscode", ".vscode-insiders", ".vscode-server", ".local/share/code-server")


def _settings_folder(place: SetupTarget) -> Path:
    if place.scope == "project":
        return place.root / ".vscode"
    by_platform = {
        "darwin": place.home / "Library/Application Support",
        "win32": os.environ.get("APPDATA") or place.home / "AppData/Roaming",
    }
    return Path(
        by_platform.get(sys.platform) or os.environ.get("XDG_CONFIG_HOME") or place.home / ".config", "Code/User"
    )


def _agent_folder(place: SetupTarget) -> Path:
    return place.root / ".github" if place.scope == "project" else place.home / ".copilot"


def _text_of(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""


def provided_by(place: SetupTarget) -> str:
    """By the list of installed extensions: the folder of one that was removed may linger."""
    lists = (place.home / each / "extensions/extensions.json" for each in _EXTENSION_FOLDERS)
    return "the ctxls extension" if any(f'"{_EXTENSION}"' in _text_of(each) for each in lists) else ""


def is_present(place: SetupTarget) -> bool:
    return _settings_folder(place).is_dir() or any((place.home / each).is_dir() for each in _EXTENSION_FOLDERS)


def changes(place: SetupTarget) -> list[Change]:
    if provided_by(place):
        return []
    # Hooks run in the folder that VS Code has open, which need not be the repository's top level.
    server = {"type": "stdio", "command": str(place.launcher), "args": ["mcp", "--root", "${workspaceFolder}"]}
    hook = {"type": "command", "command": place.hook_command("vscode"), "timeout": HOOK_SECONDS}
    hooks = json.dumps({"hooks": {event: [hook] for event in EVENTS}}, indent=2)
    instructions = f'---\napplyTo: "**"\n---\n{place.instructions(trims=False)}\n{_NOT_FOR_COPILOT_CLI}'
    return [
        JsonValue(_settings_folder(place) / "mcp.json", ("servers", "ctxls"), server),
        OwnFile(_agent_folder(place) / "hooks/ctxls.json", f"{hooks}\n"),
        OwnFile(_agent_folder(place) / "instructions/ctxls.instructions.md", f"{instructions}\n"),
    ]


def findings(place: SetupTarget) -> list[Finding]:
    found = []
    if read_json_config(settings := _settings_folder(place) / "settings.json").get("chat.useHooks") is False:
        found.append(Finding("VS Code's hooks are turned off.", f"Remove chat.useHooks from {settings}."))
    if provided_by(place) and (_agent_folder(place) / "hooks/ctxls.json").exists():
        fix = "Run ctxls setup vscode --remove" + " --user" * (place.scope == "user")
        found.append(Finding("The extension and an earlier set-up both offer ctxls's tools and hooks.", f"{fix}."))
    return found


def notes(place: SetupTarget) -> list[Finding]:
    """Return what may be just as the user wants it, but would surprise one who does not know."""
    if not ((place.home / ".copilot/session-state").is_dir() and (_agent_folder(place) / "hooks/ctxls.json").exists()):
        return []
    return [
        Finding(
            "Copilot CLI runs these hooks too, but ctxls does not attach to it: its model gets no task or constraints.",
            "Put the rules that Copilot CLI must keep in .github/copilot-instructions.md.",
        )
    ]


def instruction_files(place: SetupTarget) -> list[Path]:
    """Of the files that name the paths they apply to, those that apply to all."""
    scoped = sorted((_agent_folder(place) / "instructions").glob("*.instructions.md"))
    always = [each for each in scoped if re.search(r"^applyTo: *['\"]?\*\*(?:/\*)?['\"]? *$", _text_of(each), re.M)]
    if place.scope == "user":
        return [place.home / ".claude/CLAUDE.md", *always]
    return [*(place.root / each for each in (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md")), *always]
