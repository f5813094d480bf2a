"""Declares the set-up for OpenCode: the MCP server, the plugin and a few lines of instructions.

The instructions get a file of their own, because a new AGENTS.md would hide the project's CLAUDE.md from OpenCode.
A project's files stay out of `.opencode`, because OpenCode installs a package from npm into every such folder.
"""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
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


def _folder(target: SetupTarget) -> Path:
    if target.scope == "project":
        return target.root
    return Path(os.environ.get("XDG_CONFIG_HOME") or target.home / ".config") / "opencode"


def _config_file(target: SetupTarget) -> Path:
    commented = _folder(target) / "opencode.jsonc"  # where there are both, it wins
    return commented if commented.exists() else commented.with_suffix(".json")


def _instructions_file(target: SetupTarget) -> Path:
    return _folder(target) / (".ctxls/opencode.md" if target.scope == "project" else "ctxls.md")


def _config_listing_instructions(target: SetupTarget) -> Path:
    """Return the user's config whose list of instructions is in force. OpenCode does not merge these lists."""
    for name in ("opencode.jsonc", "opencode.json", "config.json"):
        listed = read_json_config(file := _folder(target) / name).get("instructions")
        if listed and listed != [str(_instructions_file(target))]:
            return file
    return _config_file(target)


def plugin_text(launcher: Path) -> str:
    text = Path(__file__).with_name("plugin.js").read_text(encoding="utf-8")
    return text.replace('"@SECONDS@"', str(HOOK_SECONDS)).replace('"@LAUNCHER@"', json.dumps(str(launcher)))


def is_present(target: SetupTarget) -> bool:
    return bool(shutil.which("opencode")) or _folder(target._replace(scope="user")).is_dir()


def changes(target: SetupTarget) -> list[Change]:
    config, instructions = _config_file(target), _instructions_file(target)
    found: list[Change] = [
        JsonDefault(config, ("$schema",), _SCHEMA),
        JsonValue(config, ("mcp", "ctxls"), {"type": "local", "command": [str(target.launcher), "mcp"]}),
        OwnFile(instructions, target.instructions(trims=True) + "\n"),
    ]
    if target.scope == "user":
        plugin = OwnFile(_folder(target) / "plugins/ctxls.js", plugin_text(target.launcher))
        return [*found, plugin, JsonItem(_config_listing_instructions(target), ("instructions",), str(instructions))]
    return [
        *found,
        OwnFile(instructions.with_suffix(".js"), plugin_text(target.launcher)),
        JsonItem(config, ("plugin",), "./.ctxls/opencode.js"),
        JsonItem(config, ("instructions",), ".ctxls/opencode.md"),
    ]


def _is_set(name: str) -> bool:
    return os.environ.get(name, "").lower() in ("1", "true")


def _major_version(target: SetupTarget) -> int:
    """Return OpenCode's major version, or 0 if it is unknown. A program inside the workspace is never run."""
    program = shutil.which("opencode")
    if not program or Path(program).resolve().is_relative_to(target.root):
        return 0
    try:
        command = [program, "--version"]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_VERSION_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return 0
    return int(found[1]) if (found := re.search(rb"(\d{1,4})\.\d+\.\d", done.stdout)) else 0


def findings(target: SetupTarget) -> Iterator[Finding]:
    if _is_set("OPENCODE_PURE"):
        yield Finding("OPENCODE_PURE is set, so OpenCode loads no plugin.", "Unset OPENCODE_PURE.")
    if target.scope == "project" and _is_set(name := "OPENCODE_DISABLE_PROJECT_CONFIG"):
        yield Finding(f"{name} is set, so OpenCode does not read the project's config.", f"Unset {name}.")
    if (major := _major_version(target)) > 1:
        problem = f"OpenCode {major} cannot run ctxls's plugin, so no rule is pinned and no output is trimmed."
        yield Finding(problem, "Use OpenCode 1, the npm package opencode-ai.")


def instruction_files(target: SetupTarget) -> list[Path]:
    """Return ctxls's file and the first of OpenCode's usual files that exists, as it ignores the others."""
    if target.scope == "project":
        usual = [target.root / name for name in ("AGENTS.md", "CLAUDE.md", "CONTEXT.md")]
    else:
        folder = Path(os.environ.get("OPENCODE_CONFIG_DIR") or _folder(target))
        usual = [folder / "AGENTS.md", target.home / ".claude/CLAUDE.md"]
    if _is_set("OPENCODE_DISABLE_CLAUDE_CODE") or _is_set("OPENCODE_DISABLE_CLAUDE_CODE_PROMPT"):
        usual = [each for each in usual if each.name != "CLAUDE.md"]
    return [next(filter(Path.exists, usual), usual[0]), _instructions_file(target)]
