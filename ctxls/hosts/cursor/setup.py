"""Setting Cursor up."""

from pathlib import Path

from ctxls.hosts.cursor.hooks import OWN_TOOLS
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

NEXT = "Open a new chat, and enable the ctxls server in Cursor's MCP settings if it is off. This set-up is untested."

_HOOKS: dict[str, dict[str, str]] = {
    "beforeSubmitPrompt": {},
    "preToolUse": {"matcher": f"MCP:({'|'.join(OWN_TOOLS)})"},
    "postToolUse": {},
    "postToolUseFailure": {},
    "preCompact": {},
}


def _folder(place: SetupTarget) -> Path:
    return (place.home if place.scope == "user" else place.root) / ".cursor"


def is_present(place: SetupTarget) -> bool:
    return (place.home / ".cursor").is_dir()


def changes(place: SetupTarget) -> list[Change]:
    folder, command = _folder(place), place.hook_command("cursor")
    # The folder that a server starts in is not documented.
    root = "${workspaceFolder}" if place.scope == "user" else str(place.root)
    server = {"type": "stdio", "command": str(place.launcher), "args": ["mcp"], "env": {"PROJECT_ROOT": root}}
    made: list[Change] = [
        JsonValue(folder / "mcp.json", ("mcpServers", "ctxls"), server),
        JsonDefault(folder / "hooks.json", ("version",), 1),
        *(
            JsonItem(folder / "hooks.json", ("hooks", event), {"command": command, "timeout": HOOK_SECONDS} | options)
            for event, options in _HOOKS.items()
        ),
    ]
    if place.scope == "project":  # the user's own rules are not in a file
        rule = f"---\nalwaysApply: true\n---\n\n{place.instructions(trims=False)}\n"
        made.append(OwnFile(folder / "rules/ctxls.mdc", rule))
    return made


def findings(place: SetupTarget) -> list[Finding]:
    return []


def instruction_files(place: SetupTarget) -> list[Path]:
    if place.scope == "user":
        return []
    rules = sorted(each for each in (_folder(place) / "rules").rglob("*.mdc") if each.is_file())
    always = (each for each in rules if b"alwaysApply: true" in each.read_bytes()[:2_000])
    return [place.root / "AGENTS.md", place.root / ".cursorrules", *always]
