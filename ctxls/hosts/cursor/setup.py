"""Declares the set-up for Cursor."""

from pathlib import Path

from ctxls.hosts.cursor.hooks import KINDS
from ctxls.hosts.setup_changes import HOOK_SECONDS, Change, JsonDefault, JsonItem, JsonValue, OwnFile, SetupTarget
from ctxls.protocol.tool_names import TOOL_NAMES

NEXT = "Open a new chat, and enable the ctxls server in Cursor's MCP settings if it is off. This set-up is untested."

_MATCHERS = {"preToolUse": {"matcher": f"MCP:({'|'.join(TOOL_NAMES)})"}}


def _folder(target: SetupTarget) -> Path:
    return (target.home if target.scope == "user" else target.root) / ".cursor"


def is_present(target: SetupTarget) -> bool:
    return (target.home / ".cursor").is_dir()


def changes(target: SetupTarget) -> list[Change]:
    folder, hook = _folder(target), {"command": target.hook_command("cursor"), "timeout": HOOK_SECONDS}
    # Cursor does not document the folder that a server starts in, so the server is told its workspace.
    root = "${workspaceFolder}" if target.scope == "user" else str(target.root)
    server = {"type": "stdio", "command": str(target.launcher), "args": ["mcp"], "env": {"PROJECT_ROOT": root}}
    declared: list[Change] = [
        JsonValue(folder / "mcp.json", ("mcpServers", "ctxls"), server),
        JsonDefault(folder / "hooks.json", ("version",), 1),
        *(JsonItem(folder / "hooks.json", ("hooks", event), hook | _MATCHERS.get(event, {})) for event in KINDS),
    ]
    if target.scope == "project":  # the user's own rules are not in a file
        rule = f"---\nalwaysApply: true\n---\n\n{target.instructions(trims=False)}\n"
        declared.append(OwnFile(folder / "rules/ctxls.mdc", rule))
    return declared


def instruction_files(target: SetupTarget) -> list[Path]:
    if target.scope == "user":
        return []
    rules = sorted(each for each in (_folder(target) / "rules").rglob("*.mdc") if each.is_file())
    always = (each for each in rules if b"alwaysApply: true" in each.read_bytes()[:2_000])
    return [target.root / "AGENTS.md", target.root / ".cursorrules", *always]
