"""These functions read and write the hook payloads that Claude Code introduced and other hosts took over."""

from typing import Any

from ctxls.hosts import import_host_module
from ctxls.hosts.hooking.events import EventKind, HookEvent, HookReply, TodoItem, TodoList, ToolReport, own_tool_name
from ctxls.hosts.json_fields import Json, get_count, get_dict, get_str

COMMON_EVENTS = ("SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolUse")
_TODO_STATUSES: dict[str, Any] = {
    "in_progress": "active",
    "in-progress": "active",
    "completed": "done",
    "deleted": "dropped",
    "cancelled": "dropped",
}


def build_event(payload: Json, kind: EventKind, **fields: Any) -> HookEvent:
    """Return an event with the fields that every payload has. `fields` add to those, or replace them."""
    common: Json = {
        "conversation": get_str(payload, "session_id"),
        "agent": get_str(payload, "agent_id"),
        "folder": get_str(payload, "cwd"),
        "transcript": get_str(payload, "transcript_path"),
        "title": get_str(payload, "agent_type") if get_str(payload, "agent_id") else "",
        "model": get_str(payload, "model"),
    }
    return HookEvent(kind, **common | fields)


def with_past_prompts(event: HookEvent, host: str, payload: Json) -> HookEvent:
    """Let the event list its prompts by `list_prompts` in the host's `past_prompts`, which is imported only then."""
    return event._replace(past_prompts=lambda: import_host_module(host, "past_prompts").list_prompts(event, payload))


def window_size(payload: Json) -> int | None:
    """Return the size of the model's window, from a hook's or a status line's payload."""
    return get_count(get_dict(payload, "context_window"), "context_window_size") or None


def classify_tool(name: str, arguments: Json, *shell_tools: str) -> ToolReport:
    """Return a call, marked as a shell's, as ctxls's own, as another MCP server's or as any other."""
    if name in shell_tools:
        return ToolReport(name, arguments, "shell", command=get_str(arguments, "command"))
    if own := own_tool_name(name):
        return ToolReport(own, arguments, "own")
    return ToolReport(name, arguments, "mcp" if name.startswith("mcp__") else "other")


def todo_list(items: object, text_key: str, *, id_key: str = "", whole: bool = True) -> TodoList | None:
    """Return the to-do list for a list of objects that each have a `status`, a text and perhaps an id."""
    if not isinstance(items, list):
        return None
    steps = []
    for each in items:
        status = _TODO_STATUSES.get(get_str(each, "status"), "pending")
        steps.append(TodoItem(get_str(each, text_key), status, get_str(each, id_key)))
    return TodoList(tuple(steps), whole)


def reply_json(payload: Json, reply: HookReply, **fields: Any) -> Json | None:
    """Return the reply's context and warning with any `fields` of the host's own, or None if there are none."""
    answer: Json = {}
    if specific := {"additionalContext": reply.context, **fields} if reply.context else fields:
        answer["hookSpecificOutput"] = {"hookEventName": payload["hook_event_name"], **specific}
    if reply.warning:
        answer["systemMessage"] = reply.warning
    return answer or None
