"""The shape of hook that Claude Code introduced and other hosts took over: its events and replies."""

from typing import Any

from ctxls.hosts.events import HookEvent, Kind, Reply, TodoItem, TodoList
from ctxls.hosts.fields import Json, string

_STATUSES: dict[str, Any] = {
    "in_progress": "active",
    "in-progress": "active",
    "completed": "done",
    "deleted": "dropped",
    "cancelled": "dropped",
}


def event_of(payload: Json, kind: Kind, **fields: Any) -> HookEvent:
    """With what every event says of who and where. `fields` add to that, or replace it."""
    common: Json = {
        "conversation": string(payload, "session_id"),
        "agent": string(payload, "agent_id"),
        "folder": string(payload, "cwd"),
        "transcript": string(payload, "transcript_path"),
        "title": string(payload, "agent_type") if string(payload, "agent_id") else "",
        "model": string(payload, "model"),
    }
    return HookEvent(kind, **common | fields)


def step_of(text: str, status: str, id: str = "") -> TodoItem:
    return TodoItem(text, _STATUSES.get(status, "pending"), id)


def plan_of(steps: object, text_key: str) -> TodoList | None:
    """Of a whole to-do list, whose objects have a `status` and their text under `text_key`."""
    if not isinstance(steps, list):
        return None
    return TodoList(tuple(step_of(string(each, text_key), string(each, "status")) for each in steps))


def reply_of(payload: Json, reply: Reply, **fields: Any) -> Json | None:
    """The reply's context, and any `fields` of the host's own. None if there is nothing to say."""
    said = {"additionalContext": reply.context, **fields} if reply.context else fields
    answer: Json = {"hookSpecificOutput": {"hookEventName": payload["hook_event_name"], **said}} if said else {}
    return answer | {"systemMessage": reply.warning} if reply.warning else answer or None
