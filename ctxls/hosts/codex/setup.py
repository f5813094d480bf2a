"""Declares the set-up for Codex, and checks whether the user trusts the project and the hooks.

Codex records that trust in its `config.toml`. ctxls reads those records, and never writes them.
"""

import hashlib
import json
import os
import re
import shutil
import tomllib
from collections.abc import Iterator
from pathlib import Path

from ctxls.hosts.hooking.common_payloads import COMMON_EVENTS
from ctxls.hosts.json_fields import Json, get_dict, get_str
from ctxls.hosts.setup_changes import Change, Finding, SetupTarget, TextBlock, TomlTable

NEXT = "Start Codex, trust the project if it asks, then type /hooks and trust ctxls's. Until then Codex skips them."

_MATCHERS = dict.fromkeys((*COMMON_EVENTS, "PostCompact"), "") | {"PreToolUse": "^mcp__ctxls__"}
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
_TRUST_MESSAGES = {
    "untrusted": ("has not been told to trust", "trust them"),
    "changed": ("trusts only an earlier form of", "trust them again"),
    "disabled": ("has been told to disable", "enable them"),
}
_DEFAULT_HOOK_SECONDS = 600


def _codex_home(target: SetupTarget) -> Path:
    named = os.environ.get("CODEX_HOME")
    return Path(named).expanduser().resolve() if named else target.home / ".codex"


def _folder(target: SetupTarget) -> Path:
    return _codex_home(target) if target.scope == "user" else target.root / ".codex"


def _hooks_file(target: SetupTarget) -> Path:
    """Return the file of hooks. In a linked worktree, Codex reads the main checkout's."""
    return (_codex_home(target) if target.scope == "user" else target.main_checkout() / ".codex") / "hooks.json"


def is_present(target: SetupTarget) -> bool:
    return _codex_home(target).is_dir() or shutil.which("codex") is not None


def _agents_file(target: SetupTarget) -> Path:
    return (_codex_home(target) if target.scope == "user" else target.root) / "AGENTS.md"


def instruction_files(target: SetupTarget) -> list[Path]:
    override = _agents_file(target).with_name("AGENTS.override.md")
    return [override if override.is_file() and override.stat().st_size else _agents_file(target)]


def changes(target: SetupTarget) -> list[Change]:
    # With no `cwd`, the server starts in the conversation's folder.
    server = {"command": str(target.launcher), "args": ["mcp"], "env_vars": list(_VARIABLES)}
    return [
        TomlTable(_folder(target) / "config.toml", ("mcp_servers", "ctxls"), server | _STARTUP),
        *target.hooks("codex", _hooks_file(target), _MATCHERS),
        TextBlock(_agents_file(target), target.instructions(trims=False)),
    ]


def findings(target: SetupTarget) -> list[Finding]:
    try:
        return list(_check_config(target))
    except (OSError, ValueError, TypeError, AttributeError) as error:
        files = f"{_codex_home(target) / 'config.toml'} and {_hooks_file(target)}"
        return [Finding(f"Whether Codex trusts ctxls's hooks is unknown: {error}", f"Check {files}.")]


def _read_config(folder: Path) -> Json:
    file = folder / "config.toml"
    return tomllib.loads(file.read_text(encoding="utf-8-sig")) if file.exists() else {}


def _check_config(target: SetupTarget) -> Iterator[Finding]:
    config = _read_config(_codex_home(target))
    if target.scope == "project" and not _trusts_project(config, [target.root, target.main_checkout()]):
        yield Finding(
            f"Codex does not trust {target.root}, so it ignores the MCP server and the hooks in its .codex folder.",
            "Start Codex there and trust the project, or run `ctxls setup codex --user`.",
        )
    features = get_dict(config, "features") | get_dict(_read_config(_folder(target)), "features")
    if features.get("hooks", features.get("codex_hooks")) is False:
        yield Finding("Hooks are turned off in Codex.", "Run `codex features enable hooks`.")
    found = list(_distrusted_hooks(config, _hooks_file(target), target.hook_command("codex")))
    for level, (problem, fix) in _TRUST_MESSAGES.items():
        if events := ", ".join(event for event, each in found if each == level):
            skipped = f"Codex {problem} ctxls's hooks ({events}), so it skips them."
            yield Finding(skipped, f"In Codex, type /hooks and {fix}.")
    if (read := instruction_files(target)[0]) != _agents_file(target) and "ctxls" not in read.read_text("utf-8"):
        yield Finding(f"Codex reads {read} in place of AGENTS.md.", "Copy ctxls's lines from AGENTS.md into it.")


def _trusts_project(config: Json, folders: list[Path]) -> bool:
    """Return whether the first of `folders` that has a record is trusted. A parent folder's record does not count."""
    levels = (get_str(get_dict(config, "projects").get(str(each)), "trust_level") for each in folders)
    return next(filter(None, levels), "") == "trusted"


def _distrusted_hooks(config: Json, file: Path, command: str) -> Iterator[tuple[str, str]]:
    """Yield the event of each hook in `file` that runs `command` and is skipped, with a key of `_TRUST_MESSAGES`."""
    records = get_dict(get_dict(config, "hooks"), "state")
    hooks = get_dict(json.loads(file.read_bytes()), "hooks") if file.exists() else {}
    for event, groups in hooks.items():
        label = re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()
        for at, group in enumerate(groups):
            for index, hook in enumerate(group.get("hooks", ())):
                if get_str(hook, "command") != command:
                    continue
                record = get_dict(records, f"{file}:{label}:{at}:{index}")
                if record.get("enabled") is False:
                    yield event, "disabled"
                elif (trusted := get_str(record, "trusted_hash")) != _digest(label, get_str(group, "matcher"), hook):
                    yield event, "changed" if trusted else "untrusted"


def _digest(label: str, matcher: str, hook: Json) -> str:
    """Hash a hook as Codex does when the user trusts it."""
    identity: Json = {"event_name": label, "hooks": [{"async": False, "timeout": _DEFAULT_HOOK_SECONDS} | hook]}
    identity |= {"matcher": matcher} if matcher else {}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"
