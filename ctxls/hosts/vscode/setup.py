"""Declares the set-up for VS Code without ctxls's extension, which brings its own tools, hooks and instructions."""

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ctxls.base.formats.jsonc import read_json_config
from ctxls.hosts.setup_changes import HOOK_SECONDS, Change, Finding, JsonValue, OwnFile, SetupTarget
from ctxls.hosts.vscode.hooks import EVENTS

NEXT = "Reload VS Code's window, so that agent mode finds ctxls's tools and hooks."

_NOT_FOR_COPILOT_CLI = "- All this is for VS Code's chat. In Copilot CLI, which lacks these tools and notes, ignore it."
_EXTENSION = "ctxls.ctxls"
_EXTENSION_FOLDERS = (".vscode", ".vscode-insiders", ".vscode-server", ".local/share/code-server")


def _settings_folder(target: SetupTarget) -> Path:
    if target.scope == "project":
        return target.root / ".vscode"
    by_platform = {
        "darwin": target.home / "Library/Application Support",
        "win32": os.environ.get("APPDATA") or target.home / "AppData/Roaming",
    }
    folder = by_platform.get(sys.platform) or os.environ.get("XDG_CONFIG_HOME") or target.home / ".config"
    return Path(folder, "Code/User")


def _agent_folder(target: SetupTarget) -> Path:
    return target.root / ".github" if target.scope == "project" else target.home / ".copilot"


def _text_of(file: Path) -> str:
    with suppress(OSError):
        return file.read_text(encoding="utf-8", errors="replace")
    return ""


def provided_by(target: SetupTarget) -> str:
    """Name the extension if it is listed as installed. Its folder proves nothing, as it can outlast a removal."""
    lists = (target.home / each / "extensions/extensions.json" for each in _EXTENSION_FOLDERS)
    return "the ctxls extension" if any(f'"{_EXTENSION}"' in _text_of(each) for each in lists) else ""


def is_present(target: SetupTarget) -> bool:
    return _settings_folder(target).is_dir() or any((target.home / each).is_dir() for each in _EXTENSION_FOLDERS)


def changes(target: SetupTarget) -> list[Change]:
    if provided_by(target):
        return []
    # Hooks run in the folder that VS Code has open, which need not be the repository's top level.
    server = {"type": "stdio", "command": str(target.launcher), "args": ["mcp", "--root", "${workspaceFolder}"]}
    hook = {"type": "command", "command": target.hook_command("vscode"), "timeout": HOOK_SECONDS}
    hooks = json.dumps({"hooks": {event: [hook] for event in EVENTS}}, indent=2)
    instructions = f'---\napplyTo: "**"\n---\n{target.instructions(trims=False)}\n{_NOT_FOR_COPILOT_CLI}'
    return [
        JsonValue(_settings_folder(target) / "mcp.json", ("servers", "ctxls"), server),
        OwnFile(_agent_folder(target) / "hooks/ctxls.json", f"{hooks}\n"),
        OwnFile(_agent_folder(target) / "instructions/ctxls.instructions.md", f"{instructions}\n"),
    ]


def findings(target: SetupTarget) -> Iterator[Finding]:
    if read_json_config(settings := _settings_folder(target) / "settings.json").get("chat.useHooks") is False:
        yield Finding("VS Code's hooks are turned off.", f"Remove chat.useHooks from {settings}.")
    if provided_by(target) and (_agent_folder(target) / "hooks/ctxls.json").exists():
        fix = f"Run ctxls setup vscode --remove{' --user' if target.scope == 'user' else ''}."
        yield Finding("The extension and an earlier set-up both offer ctxls's tools and hooks.", fix)


def notes(target: SetupTarget) -> Iterator[Finding]:
    """Yield what may be just as the user wants it, but would surprise one who does not know."""
    note = "Copilot CLI runs these hooks too, but ctxls does not attach to it: its model gets no task or constraints."
    if (target.home / ".copilot/session-state").is_dir() and (_agent_folder(target) / "hooks/ctxls.json").exists():
        yield Finding(note, "Put the rules that Copilot CLI must keep in .github/copilot-instructions.md.")


def instruction_files(target: SetupTarget) -> list[Path]:
    """Return the general instruction files, and those of the path-specific ones that apply to every path."""
    scoped = sorted((_agent_folder(target) / "instructions").glob("*.instructions.md"))
    always = [each for each in scoped if re.search(r"^applyTo: *['\"]?\*\*(?:/\*)?['\"]? *$", _text_of(each), re.M)]
    if target.scope == "user":
        return [target.home / ".claude/CLAUDE.md", *always]
    return [*(target.root / each for each in (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md")), *always]
