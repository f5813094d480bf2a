"""These functions read and write the hook payloads that Claude Code introduced and other hosts took over."""

from typing import Any

from ctxls.hosts import module_of
from ctxls.hosts.events import HookEvent, Kind, Reply, TodoItem, TodoList, ToolUse, own_name
from ctxls.hosts.fields import Json, count, mapping, string

_TODO_STATUSES: dict[str, Any] = {
    "in_progress": "active",
    "in-progress": "active",
    "completed": "done",
    "deleted": "dropped",
    "cancelled": "dropped",
}


def build_event(payload: Json, kind: Kind, **fields: Any) -> HookEvent:
    """Return an event with the fields that every payload has. `fields` add to those, or replace them."""
    common: Json = {
        "conversation": string(payload, "session_id"),
        "agent": string(payload, "agent_id"),
        "folder": string(payload, "cwd"),
        "transcript": string(payload, "transcript_path"),
        "title": string(payload, "agent_type") if string(payload, "agent_id") else "",
        "model": string(payload, "model"),
    }
    return HookEvent(kind, **common | fields)


def with_past_prompts(event: HookEvent, host: str, payload: Json) -> HookEvent:
    """Let the event list its prompts by `list_prompts` in the host's `past_prompts`, which is imported only then."""
    return event._replace(past_prompts=lambda: module_of(host, "past_prompts").list_prompts(event, payload))


def window_size(payload: Json) -> int | None:
    """Return the size of the model's window, from a hook's or a status line's payload."""
    return count(mapping(payload, "context_window"), "context_window_size") or None


def classify_tool(name: str, arguments: Json, *shell_tools: str) -> ToolUse:
    """Return a call, marked as a shell's, as ctxls's own, as another MCP server's or as any other."""
    if name in shell_tools:
        return ToolUse(name, arguments, "shell", command=string(arguments, "command"))
    if own := own_name(name):
        return ToolUse(own, arguments, "own")
    return ToolUse(name, arguments, "mcp" if name.startswith("mcp__") else "other")


def todo_list(items: object, text_key: str, *, id_key: str = "", whole: bool = True) -> TodoList | None:
    """Return the to-do list for a list of objects that each have a `status`, a text and perhaps an id."""
    if not isinstance(items, list):
        return None
    steps = []
    for each in items:
        status = _TODO_STATUSES.get(string(each, "status"), "pending")
        steps.append(TodoItem(string(each, text_key), status, string(each, id_key)))
    return TodoList(tuple(steps), whole)


def reply_json(payload: Json, reply: Reply, **fields: Any) -> Json | None:
    """Return the reply's context and warning with any `fields` of the host's own, or None if there are none."""
    answer: Json = {}
    if specific := {"additionalContext": reply.context, **fields} if reply.context else fields:
        answer["hookSpecificOutput"] = {"hookEventName": payload["hook_event_name"], **specific}
    if reply.warning:
        answer["systemMessage"] = reply.warning
    return answer or None
