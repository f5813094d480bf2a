"""Setting Codex up. Trusting the project and the hooks is left to the user."""

import json
import os
import shutil
import tomllib
from collections.abc import Iterator
from pathlib import Path

from ctxls.hosts.codex.trust import standings, trusts_project
from ctxls.hosts.fields import Json, mapping
from ctxls.hosts.hook_shape import registration
from ctxls.hosts.setup_changes import HOOK_SECONDS, Change, Finding, JsonItem, SetupTarget, TextBlock, TomlTable

NEXT = "Start Codex, trust the project if it asks, then type /hooks and trust ctxls's. Until then Codex skips them."

_MATCHERS = {
    "SessionStart": "",
    "SubagentStart": "",
    "UserPromptSubmit": "",
    "PreToolUse": "^mcp__ctxls__",
    "PostToolUse": "",
    "PostCompact": "",
}
# Codex passes a server only the variables that it names. With other values it would not find the hooks' state.
_VARIABLES = (
    "CTXLS_HOME",
    "CTXLS_OFFLINE",
    "PROJECT_ROOT",
    "TIKTOKEN_CACHE_DIR",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
)
_STARTUP = {"startup_timeout_sec": 60}  # by default Codex gives up on a server that a busy machine starts slowly
_REMEDIES = {
    "untrusted": ("has not been told to trust", "trust them"),
    "changed": ("trusts only an earlier form of", "trust them again"),
    "disabled": ("has been told to disable", "enable them"),
}


def _home(place: SetupTarget) -> Path:
    named = os.environ.get("CODEX_HOME")
    return Path(named).expanduser().resolve() if named else place.home / ".codex"


def _folder(place: SetupTarget) -> Path:
    return _home(place) if place.scope == "user" else place.root / ".codex"


def _hooks_file(place: SetupTarget) -> Path:
    """In a linked worktree, Codex reads the main checkout's."""
    return (_home(place) if place.scope == "user" else place.main_checkout() / ".codex") / "hooks.json"


def is_present(place: SetupTarget) -> bool:
    return _home(place).is_dir() or shutil.which("codex") is not None


def _instructions(place: SetupTarget) -> Path:
    return (_home(place) if place.scope == "user" else place.root) / "AGENTS.md"


def instruction_files(place: SetupTarget) -> list[Path]:
    override = _instructions(place).with_name("AGENTS.override.md")
    return [override if override.is_file() and override.stat().st_size else _instructions(place)]


def changes(place: SetupTarget) -> list[Change]:
    # With no `cwd`, the server starts in the conversation's folder.
    server = {"command": str(place.launcher), "args": ["mcp"], "env_vars": list(_VARIABLES)}
    command = place.hook_command("codex")
    return [
        TomlTable(_folder(place) / "config.toml", ("mcp_servers", "ctxls"), server | _STARTUP),
        *(
            JsonItem(_hooks_file(place), ("hooks", event), registration(command, HOOK_SECONDS, matcher))
            for event, matcher in _MATCHERS.items()
        ),
        TextBlock(_instructions(place), place.instructions(trims=False)),
    ]


def findings(place: SetupTarget) -> list[Finding]:
    try:
        return list(_findings(place))
    except (OSError, ValueError, TypeError, AttributeError) as error:
        files = f"{_home(place) / 'config.toml'} and {_hooks_file(place)}"
        return [Finding(f"Whether Codex trusts ctxls's hooks is unknown: {error}", f"Check {files}.")]


def _config(folder: Path) -> Json:
    file = folder / "config.toml"
    return tomllib.loads(file.read_text(encoding="utf-8-sig")) if file.exists() else {}


def _findings(place: SetupTarget) -> Iterator[Finding]:
    config = _config(_home(place))
    if place.scope == "project" and not trusts_project(config, [place.root, place.main_checkout()]):
        yield Finding(
            f"Codex does not trust {place.root}, so it ignores the MCP server and the hooks in its .codex folder.",
            "Start Codex there and trust the project, or run `ctxls setup codex --user`.",
        )
    features = mapping(config, "features") | mapping(_config(_folder(place)), "features")
    if features.get("hooks", features.get("codex_hooks")) is False:
        yield Finding("Hooks are turned off in Codex.", "Run `codex features enable hooks`.")
    file = _hooks_file(place)
    hooks = mapping(json.loads(file.read_bytes()), "hooks") if file.exists() else {}
    found = list(standings(config, file, hooks, place.hook_command("codex")))
    for standing, (problem, fix) in _REMEDIES.items():
        if events := ", ".join(event for event, each in found if each == standing):
            yield Finding(
                f"Codex {problem} ctxls's hooks ({events}), so it skips them.", f"In Codex, type /hooks and {fix}."
            )
    if (read := instruction_files(place)[0]) != _instructions(place) and "ctxls" not in read.read_text("utf-8"):
        yield Finding(f"Codex reads {read} in place of AGENTS.md.", "Copy ctxls's lines from AGENTS.md into it.")
