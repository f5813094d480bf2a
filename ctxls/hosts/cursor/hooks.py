"""This module translates Cursor's hook events. After the start, only `postToolUse` adds context in every version."""

import re

from ctxls.hosts.hooking.common_payloads import build_event
from ctxls.hosts.hooking.events import EventKind, HookEvent, HookReply, ToolReport
from ctxls.hosts.json_fields import Json, get_count, get_dict, get_dicts, get_str, is_only_text, parse_object, text_of
from ctxls.protocol.tool_names import TOOL_NAMES

KINDS: dict[str, EventKind] = {
    "beforeSubmitPrompt": "prompt",
    "preToolUse": "before_tool",
    "postToolUse": "tool",
    "postToolUseFailure": "tool",
    "preCompact": "compacted",
}
_SLASH_BEFORE_DRIVE = re.compile(r"^/(?=[A-Za-z]:(?:/|$))")
_SIZE = re.compile(r"([1-9]\d{0,3})([km])")


def read(payload: Json) -> HookEvent | None:
    name = get_str(payload, "hook_event_name")
    root = _workspace_root(payload)
    if name not in KINDS or not root:  # with no folder open, a user's hook runs in ~/.cursor
        return None
    return build_event(
        payload,
        KINDS[name],
        conversation=get_str(payload, "conversation_id"),
        root=root,
        transcript="",  # its format is not documented
        model=get_str(payload, "model_id") or get_str(payload, "model"),
        window=_window_size(payload),
        can_inject=name == "postToolUse",
        prompt=get_str(payload, "prompt") if name == "beforeSubmitPrompt" else "",
        tool=_tool(payload) if "ToolUse" in name else None,
    )


def _workspace_root(payload: Json) -> str:
    """A root is the path of a URI, so on Windows it is like `/c:/work`."""
    roots = payload.get("workspace_roots")
    return _SLASH_BEFORE_DRIVE.sub("", text_of(roots[:1])) if isinstance(roots, list) else ""


def _window_size(payload: Json) -> int | None:
    """Return the window's size. A compaction gives it in tokens, and other events may name it as `200k` or `1m`."""
    if window := get_count(payload, "context_window_size"):
        return window
    for each in get_dicts(payload, "model_params"):
        if get_str(each, "id") == "context" and (size := _SIZE.fullmatch(get_str(each, "value").lower())):
            return int(size[1]) * (1_000 if size[2] == "k" else 1_000_000)
    return None


def _object_at(payload: Json, key: str) -> Json:
    """Cursor gives some objects as JSON in a string."""
    return parse_object(get_str(payload, key), get_dict(payload, key))


def _tool(payload: Json) -> ToolReport:
    name, arguments = get_str(payload, "tool_name"), _object_at(payload, "tool_input")
    result = _object_at(payload, "tool_output")
    failed = payload["hook_event_name"] == "postToolUseFailure" or bool(result.get("exitCode") or result.get("isError"))
    tool = ToolReport(name, arguments, failed=failed)
    if name == "Shell":
        return tool._replace(kind="shell", command=get_str(arguments, "command"))
    if not name.startswith("MCP:"):
        return tool
    if (own := name.removeprefix("MCP:")) in TOOL_NAMES:  # Cursor names an MCP tool without its server
        return tool._replace(name=own, kind="own")  # with no output: how much of it the model gets is not documented
    return tool._replace(kind="mcp", output=text_of(result), replaceable=is_only_text(result))


def write(payload: Json, reply: HookReply) -> Json | None:
    answer: Json = {"additional_context": reply.context} if reply.context else {}
    if reply.output is not None:
        content = [{"type": "text", "text": reply.output}]
        answer["updated_mcp_tool_output"] = _object_at(payload, "tool_output") | {"content": content}
    return answer or None
