"""This module lists what an item of OpenAI's Responses API puts into the model's window, with Codex's additions."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from ctxls.hosts.json_fields import Json, get_dict, get_str, parse_object, text_of
from ctxls.hosts.transcripts.entries import TranscriptItem

BASE_INSTRUCTIONS = "model.base_instructions"

_RESULT_BYTES = 48_000  # Codex records all of a longer result, but its model gets only its two ends
_OPENING_TAG = re.compile(r"\s*<([a-z_ ]{1,40})>")
_SCRIPT_CALLS = re.compile(r"\btools\.\w+\(")
_SCRIPT_COMMAND = re.compile(r"""\btools\.exec_command\(\s*\{\s*"?cmd"?\s*:\s*("(?:[^"\\\n]|\\.)*+")\s*[,}]""")


def window_items(item: Json) -> Iterator[TranscriptItem]:
    """Yield the item's texts. Reasoning yields none: it is encrypted, so its size is unknown."""
    kind, call = item["type"], get_str(item, "call_id")
    if kind == "message":
        labels = get_dict(item, "internal_chat_message_metadata_passthrough").get("content_item_kinds") or []
        for at, block in enumerate(item["content"]):
            if text := get_str(block, "text"):
                yield _message_item(item["role"], text, labels[at] if at < len(labels) else "")
    elif kind == "agent_message":
        yield TranscriptItem("notice", text_of(item), f"From {get_str(item, 'author') or 'an agent'}")
    elif kind == "additional_tools":
        yield from _definitions(item["tools"])
    elif kind in ("compaction", "compaction_summary"):
        yield TranscriptItem("summary", "", "An encrypted summary")
    elif kind.endswith("_call"):
        arguments = item.get("arguments") or item.get("input") or item.get("action") or ""
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        name = _qualified_name(get_str(item, "namespace"), get_str(item, "name") or kind.removesuffix("_call"))
        yield TranscriptItem("call", text, name, call, _parse_arguments(name, text))
    elif kind.endswith("_output"):
        output = json.dumps(item["tools"]) if "tools" in item else text_of(item["output"])
        yield TranscriptItem("result", _cut_as_sent(output), id=call)


def _message_item(role: str, text: str, label: str) -> TranscriptItem:
    """Classify a message's text by the `label` that Codex gave it. Older versions give none, so then by its look."""
    if role == "assistant":
        return TranscriptItem("assistant", text)
    if label.startswith("agents_md") or (not label and text.startswith("# AGENTS.md instructions")):
        return TranscriptItem("instructions", text, "AGENTS.md")
    if label == "compaction.summary" or (not label and text.startswith("Another language model started")):
        return TranscriptItem("summary", text)
    label = label or (tag[1] if (tag := _OPENING_TAG.match(text)) else "")
    if role == "user" and (not label or label.startswith("user.")):
        return TranscriptItem("user", text)
    is_system = role != "user" and label.endswith(("instructions", "namespaces"))
    return TranscriptItem("system" if is_system else "notice", text, label)


def _qualified_name(namespace: str, name: str) -> str:
    """Return a tool's name, which for an MCP tool begins with its server's."""
    return f"{namespace.rstrip('_')}__{name}" if namespace.startswith("mcp__") else name


def _definitions(tools: list[Json], namespace: str = "") -> Iterator[TranscriptItem]:
    for tool in tools:
        name = get_str(tool, "name") or tool["type"]
        if tool["type"] == "namespace":
            yield from _definitions(tool["tools"], name)
        else:
            yield TranscriptItem("definition", json.dumps(tool), _qualified_name(namespace, name))


def _parse_arguments(name: str, text: str) -> Json:
    """Return a call's arguments. A script that only runs one command is taken for that command."""
    with suppress(ValueError):
        if name == "exec" and len(_SCRIPT_CALLS.findall(text)) == 1 and (command := _SCRIPT_COMMAND.search(text)):
            return {"cmd": json.loads(command[1])}
    return parse_object(text, {"input": text})


def _cut_as_sent(output: str) -> str:
    data, half = output.encode(errors="replace"), _RESULT_BYTES // 2
    return output if len(data) <= _RESULT_BYTES else (data[:half] + data[-half:]).decode(errors="ignore")
