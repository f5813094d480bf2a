"""An item of the Responses API, as a rollout records it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from ctxls.hosts.entries import TranscriptItem
from ctxls.hosts.fields import Json, mapping, string, text_of

BASE_INSTRUCTIONS = "model.base_instructions"

_RESULT_BYTES = 48_000  # the rollout has all of a longer result, but the model gets only its two ends
_TAG = re.compile(r"\s*<([a-z_ ]{1,40})>")
_SCRIPT_CALLS = re.compile(r"\btools\.\w+\(")
_SCRIPT_COMMAND = re.compile(r"""\btools\.exec_command\(\s*\{\s*"?cmd"?\s*:\s*("(?:[^"\\\n]|\\.)*+")\s*[,}]""")


def items_of(item: Json) -> Iterator[TranscriptItem]:
    """Reasoning gives none: it is encrypted, so its size is unknown."""
    kind, call = item["type"], string(item, "call_id")
    if kind == "message":
        labels = mapping(item, "internal_chat_message_metadata_passthrough").get("content_item_kinds") or []
        for at, block in enumerate(item["content"]):
            if text := string(block, "text"):
                yield _said(item["role"], text, labels[at] if at < len(labels) else "")
    elif kind == "agent_message":
        yield TranscriptItem("notice", text_of(item), f"From {string(item, 'author') or 'an agent'}")
    elif kind == "additional_tools":
        yield from _definitions(item["tools"])
    elif kind in ("compaction", "compaction_summary"):
        yield TranscriptItem("summary", "", "An encrypted summary")
    elif kind.endswith("_call"):
        given = item.get("arguments") or item.get("input") or item.get("action") or ""
        text = given if isinstance(given, str) else json.dumps(given)
        name = _qualified(string(item, "namespace"), string(item, "name") or kind.removesuffix("_call"))
        yield TranscriptItem("call", text, name, call, _arguments(name, text))
    elif kind.endswith("_output"):
        output = json.dumps(item["tools"]) if "tools" in item else text_of(item["output"])
        yield TranscriptItem("result", _as_sent(output), id=call)


def _said(role: str, text: str, label: str) -> TranscriptItem:
    """`label` is Codex's own for that text, which older versions do not give."""
    if role == "assistant":
        return TranscriptItem("assistant", text)
    if label.startswith("agents_md") or (not label and text.startswith("# AGENTS.md instructions")):
        return TranscriptItem("instructions", text, "AGENTS.md")
    if label == "compaction.summary" or (not label and text.startswith("Another language model started")):
        return TranscriptItem("summary", text)
    label = label or (tag[1] if (tag := _TAG.match(text)) else "")
    if role == "user" and (not label or label.startswith("user.")):
        return TranscriptItem("user", text)
    standing = role != "user" and label.endswith(("instructions", "namespaces"))
    return TranscriptItem("system" if standing else "notice", text, label)


def _qualified(namespace: str, name: str) -> str:
    """An MCP tool keeps its server."""
    return f"{namespace.rstrip('_')}__{name}" if namespace.startswith("mcp__") else name


def _definitions(tools: list[Json], namespace: str = "") -> Iterator[TranscriptItem]:
    for tool in tools:
        name = string(tool, "name") or tool["type"]
        if tool["type"] == "namespace":
            yield from _definitions(tool["tools"], name)
        else:
            yield TranscriptItem("definition", json.dumps(tool), _qualified(namespace, name))


def _arguments(name: str, text: str) -> Json:
    """A script that only runs one command is taken for that command."""
    with suppress(ValueError):
        if name == "exec" and len(_SCRIPT_CALLS.findall(text)) == 1 and (command := _SCRIPT_COMMAND.search(text)):
            return {"cmd": json.loads(command[1])}
        if isinstance(arguments := json.loads(text), dict):
            return arguments
    return {"input": text}


def _as_sent(output: str) -> str:
    data, half = output.encode(errors="replace"), _RESULT_BYTES // 2
    return output if len(data) <= _RESULT_BYTES else (data[:half] + data[-half:]).decode(errors="ignore")
