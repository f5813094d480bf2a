"""Declares the set-up for Claude Code. The hooks and the server are registered apart from the mod, which may be off."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from ctxls.base.formats.jsonc import read_json_config
from ctxls.base.git_root import common_folder, top_level
from ctxls.hosts.hooking.bounded_reads import MOST_OUTPUT_BYTES
from ctxls.hosts.hooking.common_payloads import COMMON_EVENTS
from ctxls.hosts.json_fields import get_dict
from ctxls.hosts.setup_changes import HOOK_SECONDS, Change, Finding, IgnoreRule, JsonValue, OwnFile, SetupTarget

NEXT = "Start `claude`, or restart it, and trust the folder if it asks. Until then it loads no project's mod."

_MATCHERS = dict.fromkeys((*COMMON_EVENTS, "PostToolUseFailure", "Stop"), "") | {"PreToolUse": "mcp__ctxls__.*"}
_MOD = "ctxls@skills-dir"


def _user_folder(target: SetupTarget) -> Path:
    return Path(os.getenv("CLAUDE_CONFIG_DIR") or target.home / ".claude")


def _folder(target: SetupTarget) -> Path:
    return _user_folder(target) if target.scope == "user" else target.root / ".claude"


def _state_file(target: SetupTarget) -> Path:
    """Return the file in which `claude mcp add` puts a server, for the user or for the user in one project."""
    return Path(os.getenv("CLAUDE_CONFIG_DIR") or target.home) / ".claude.json"


def _project_key(target: SetupTarget) -> str:
    """Return the project's key in the state file: the main checkout's path, with forward slashes even on Windows."""
    return target.main_checkout().as_posix()


def is_present(target: SetupTarget) -> bool:
    return _user_folder(target).is_dir() or _state_file(target).is_file()


def changes(target: SetupTarget) -> list[Change]:
    folder, is_project = _folder(target), target.scope == "project"
    settings = folder / ("settings.local.json" if is_project else "settings.json")
    within = ("projects", _project_key(target)) if is_project else ()
    server = {"type": "stdio", "command": str(target.launcher), "args": ["mcp"]}
    rules, mod = folder / "rules/ctxls", folder / "skills/ctxls"
    return [
        JsonValue(_state_file(target), (*within, "mcpServers", "ctxls"), server),
        *target.hooks("claude", settings, _MATCHERS),
        OwnFile(rules / "ctxls.md", target.instructions(trims=True) + "\n"),
        *_mod_files(target, mod),
        *(OwnFile(each / ".gitignore", "*\n") for each in (rules, mod) if is_project),
        *(_ignore_rules(target) if is_project else ()),
    ]


def _ignore_rules(target: SetupTarget) -> Iterator[Change]:
    """Keep the personal settings out of git, if possible. It uses `info/exclude`, as a .gitignore may be tracked."""
    top = top_level(target.root)
    if folder := top and common_folder(top):
        file = folder / "info/exclude"
        existing = next(each for each in (file, *file.parents) if os.path.lexists(each))
        if os.path.realpath(file) == str(file) and os.access(existing, os.W_OK):
            yield IgnoreRule(file, "**/.claude/settings.local.json")


def _mod_files(target: SetupTarget, folder: Path) -> Iterator[Change]:
    """Yield the files of the mod. A plugin in the folder of skills loads without being installed."""
    manifest = {"name": "ctxls", "description": "Trims the output of failing commands, and can compact the history."}
    yield OwnFile(folder / ".claude-plugin/plugin.json", json.dumps(manifest, indent=2) + "\n")
    yield OwnFile(folder / "hooks/hooks.json", json.dumps({"modules": ["./register.js"]}) + "\n")
    for name in ("register.js", "hold.sh"):
        yield OwnFile(folder / "hooks" / name, (Path(__file__).parent / "mod" / name).read_text(encoding="utf-8"))
    values = {"LAUNCHER": str(target.launcher), "MOST_BYTES": MOST_OUTPUT_BYTES, "SECONDS": HOOK_SECONDS}
    lines = (f"export const {name} = {json.dumps(value)};\n" for name, value in values.items())
    yield OwnFile(folder / "hooks/place.js", "".join(lines))


def findings(target: SetupTarget) -> Iterator[Finding]:
    own = target.root / ".claude"
    files = (_user_folder(target) / "settings.json", own / "settings.json", own / "settings.local.json")
    hooks_off = mod_off = None
    for file in files:  # a later file overrides an earlier one
        settings = read_json_config(file)
        if "disableAllHooks" in settings:
            hooks_off = file if settings["disableAllHooks"] else None
        if _MOD in (plugins := get_dict(settings, "enabledPlugins")):
            mod_off = None if plugins[_MOD] else file
    projects = get_dict(read_json_config(_state_file(target)), "projects")
    disabled = get_dict(projects, _project_key(target)).get("disabledMcpServers")
    trusted = any(
        get_dict(projects, each.as_posix()).get("hasTrustDialogAccepted")
        for each in (target.main_checkout(), target.root, *target.root.parents)
    )
    untrimmed = "so failing commands are not trimmed"
    if hooks_off:
        yield Finding("Claude Code runs no hooks.", f"Remove disableAllHooks from {hooks_off}.")
    if isinstance(disabled, list) and "ctxls" in disabled:
        yield Finding("Claude Code has ctxls's MCP server turned off here.", "Enable it there with /mcp.")
    if mod_off:
        yield Finding(f"ctxls's mod is turned off in {mod_off}, {untrimmed}.", f"Run `claude plugin enable {_MOD}`.")
    elif target.scope == "project" and not trusted:
        problem = f"Claude Code does not trust this folder yet and loads no mod from it, {untrimmed}."
        yield Finding(problem, "Start `claude` here and trust the folder, or run `ctxls setup claude --user`.")


def instruction_files(target: SetupTarget) -> list[Path]:
    folder = _folder(target)
    beside = [target.root / "CLAUDE.md", target.root / "CLAUDE.local.md"] if target.scope == "project" else []
    return [*beside, folder / "CLAUDE.md", *sorted(folder.glob("rules/**/*.md"))]
