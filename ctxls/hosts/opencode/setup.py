"""Setting OpenCode up: the MCP server, the plugin and a few lines of instructions.

The instructions get a file of their own, because a new AGENTS.md would hide the project's CLAUDE.md from OpenCode.
A project's files stay out of `.opencode`, because OpenCode installs a package from npm into every such folder.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from ctxls.base.formats.jsonc import read_json_config
from ctxls.hosts.setup_changes import (
    HOOK_SECONDS,
    Change,
    Finding,
    JsonDefault,
    JsonItem,
    JsonValue,
    OwnFile,
    SetupTarget,
)

NEXT = "Restart OpenCode."

_SCHEMA = "https://opencode.ai/config.json"  # OpenCode writes it into a config that has none
_VERSION_SECONDS = 10


def _folder(place: SetupTarget) -> Path:
    if place.scope == "project":
        return place.root
    return Path(os.environ.get("XDG_CONFIG_HOME") or place.home / ".config") / "opencode"


def _config(place: SetupTarget) -> Path:
    commented = _folder(place) / "opencode.jsonc"  # where there are both, it wins
    return commented if commented.exists() else commented.with_suffix(".json")


def _notes(place: SetupTarget) -> Path:
    return _folder(place) / (".ctxls/opencode.md" if place.scope == "project" else "ctxls.md")


def _lister(place: SetupTarget) -> Path:
    """Of the user's configs, one's list of instructions hides the next's. So ours joins the list that is in force."""
    for name in ("opencode.jsonc", "opencode.json", "config.json"):
        listed = read_json_config(file := _folder(place) / name).get("instructions")
        if listed and listed != [str(_notes(place))]:
            return file
    return _config(place)


def plugin_text(launcher: Path) -> str:
    text = Path(__file__).with_name("plugin.js").read_text(encoding="utf-8")
    return text.replace('"@SECONDS@"', str(HOOK_SECONDS)).replace('"@LAUNCHER@"', json.dumps(str(launcher)))


def is_present(place: SetupTarget) -> bool:
    return bool(shutil.which("opencode")) or _folder(place._replace(scope="user")).is_dir()


def changes(place: SetupTarget) -> list[Change]:
    config, notes = _config(place), _notes(place)
    found: list[Change] = [
        JsonDefault(config, ("$schema",), _SCHEMA),
        JsonValue(config, ("mcp", "ctxls"), {"type": "local", "command": [str(place.launcher), "mcp"]}),
        OwnFile(notes, place.instructions(trims=True) + "\n"),
    ]
    if place.scope == "user":
        plugin = OwnFile(_folder(place) / "plugins/ctxls.js", plugin_text(place.launcher))
        return [*found, plugin, JsonItem(_lister(place), ("instructions",), str(notes))]
    return [
        *found,
        OwnFile(notes.with_suffix(".js"), plugin_text(place.launcher)),
        JsonItem(config, ("plugin",), "./.ctxls/opencode.js"),
        JsonItem(config, ("instructions",), ".ctxls/opencode.md"),
    ]


def _is_set(name: str) -> bool:
    return os.environ.get(name, "").lower() in ("1", "true")


def _major_version(place: SetupTarget) -> int:
    """0 if it is unknown. A program in the workspace is never run."""
    program = shutil.which("opencode")
    if not program or Path(program).resolve().is_relative_to(place.root):
        return 0
    try:
        command = [program, "--version"]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_VERSION_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return 0
    return int(found[1]) if (found := re.search(rb"(\d{1,4})\.\d+\.\d", done.stdout)) else 0


def findings(place: SetupTarget) -> list[Finding]:
    switches = {"OPENCODE_PURE": "loads no plugin"}
    if place.scope == "project":
        switches["OPENCODE_DISABLE_PROJECT_CONFIG"] = "does not read the project's config"
    found = [
        Finding(f"{name} is set, so OpenCode {effect}.", f"Unset {name}.")
        for name, effect in switches.items()
        if _is_set(name)
    ]
    if (major := _major_version(place)) > 1:
        problem = f"OpenCode {major} cannot run ctxls's plugin, so no rule is pinned and no output is trimmed."
        found.append(Finding(problem, "Use OpenCode 1, the npm package opencode-ai."))
    return found


def instruction_files(place: SetupTarget) -> list[Path]:
    """Of its usual files it reads only the first that it finds."""
    if place.scope == "project":
        usual = [place.root / name for name in ("AGENTS.md", "CLAUDE.md", "CONTEXT.md")]
    else:
        folder = Path(os.environ.get("OPENCODE_CONFIG_DIR") or _folder(place))
        usual = [folder / "AGENTS.md", place.home / ".claude/CLAUDE.md"]
    if _is_set("OPENCODE_DISABLE_CLAUDE_CODE") or _is_set("OPENCODE_DISABLE_CLAUDE_CODE_PROMPT"):
        usual = [each for each in usual if each.name != "CLAUDE.md"]
    return [next(filter(Path.exists, usual), usual[0]), _notes(place)]
