"""A trajectory is one JSON document. Its messages are those of OpenAI's chat API, or items of its Responses API."""

import json
from collections.abc import Iterator
from pathlib import Path

from ctxls.base.agent_key import AgentKey
from ctxls.hosts.json_fields import Json, get_count, get_dict, get_str, parse_object, text_of
from ctxls.hosts.transcripts.entries import Entry, ModelRequest, TranscriptItem
from ctxls.hosts.transcripts.following import Cursor, follow_document, read_messages
from ctxls.hosts.transcripts.response_items import window_items

_ROLES: Json = {"system": "system", "developer": "system", "user": "user", "assistant": "assistant", "tool": "result"}


def recognises(head: str) -> bool:
    return head.lstrip().startswith("{") and ('"model_stats"' in head or '"trajectory_format"' in head)


def compacts_at(window: int) -> int | None:
    return None


def read_entries(file: Path, agent_key: AgentKey, cursor: Cursor) -> Iterator[Entry]:
    return follow_document(file, cursor, lambda whole: read_messages(file, cursor, whole["messages"], _read_message))


def _read_message(message: Json) -> Iterator[Entry]:
    if message.get("role") == "exit":
        return
    extra, is_response = get_dict(message, "extra"), message.get("object") == "response"
    time = float(extra.get("timestamp") or 0)
    response = message if is_response else get_dict(extra, "response")
    if usage := get_dict(response, "usage"):
        key = "prompt_tokens" if "prompt_tokens" in usage else "input_tokens"
        total = get_count(usage, key, -1)  # a request with a negative count is later marked as uncounted
        cached = get_dict(usage, f"{key}_details").get("cached_tokens")
        yield ModelRequest("", total, cached, get_str(response, "model"), time=time)
    if is_response:
        items = [item for each in message["output"] for item in window_items(each)]
    elif message.get("type") == "function_call_output":
        items = [TranscriptItem("result", text_of(message["output"]), id=message["call_id"])]
    elif message.get("type") == "message" and message["role"] == "user":
        items = [_user_role_item(text_of(message), extra)]
    else:
        items = list(_chat_items(message, extra))
    yield from (each._replace(time=time) for each in items)


def _chat_items(message: Json, extra: Json) -> Iterator[TranscriptItem]:
    role, text = _ROLES[message["role"]], text_of(message)
    if role == "result":
        yield TranscriptItem("result", text, id=message["tool_call_id"])
    elif text:
        yield _user_role_item(text, extra) if role == "user" else TranscriptItem(role, text)
    for call in message.get("tool_calls") or ():
        name, written = call["function"]["name"], call["function"]["arguments"]
        arguments = parse_object(written, {"input": written})  # models do write broken JSON
        yield TranscriptItem("call", json.dumps(arguments), name, call["id"], arguments)


def _user_role_item(text: str, extra: Json) -> TranscriptItem:
    """The agent's own errors come in the user's role, and so does the output for a model that calls no tools."""
    if "returncode" in extra or text.startswith("<returncode>") or extra.get("interrupt_type") == "FormatError":
        return TranscriptItem("notice", text)
    return TranscriptItem("user", text)
