"""What one record of Claude Code's transcript puts into the window."""

import json
import re
from collections.abc import Iterator

from ctxls.hosts.entries import THINKING, TranscriptItem
from ctxls.hosts.fields import Json, mapping, string, text_of

_TAG = re.compile(r"\s*<(\w{1,50}[-_][\w-]{1,50})[ >]")
# For versions that do not record how they worded an attachment: where its text is.
_ATTACHED = {
    "hook_additional_context": "content",
    "skill_listing": "content",
    "queued_command": "prompt",
    "edited_text_file": "snippet",
    "nested_memory": "content",
    "file": "content",
}


def items(record: Json, time: float) -> Iterator[TranscriptItem]:
    if record["type"] == "attachment":
        found = _attached(record)
    elif record["type"] in ("user", "assistant") and not record.get("isApiErrorMessage"):
        found = _said(record)
    elif record.get("subtype") == "local_command":
        found = iter([TranscriptItem("notice", string(record, "content"), "local_command")])
    else:
        return
    yield from (each._replace(time=time) for each in found if each.text or each.id)


def _said(record: Json) -> Iterator[TranscriptItem]:
    content = record["message"]["content"]
    for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
        if block["type"].endswith("tool_use"):
            given = mapping(block, "input")
            yield TranscriptItem(
                "call", json.dumps(given, ensure_ascii=False), string(block, "name"), string(block, "id"), given
            )
        elif block["type"].endswith("tool_result"):
            yield TranscriptItem(
                "result", text_of(block), id=string(block, "tool_use_id"), failed=bool(block.get("is_error"))
            )
        elif block["type"] == "thinking":
            yield TranscriptItem("assistant", string(block, "thinking"), THINKING)
        elif record["type"] == "assistant":
            yield TranscriptItem("assistant", string(block, "text"))
        else:
            yield _in_users_role(record, string(block, "text"))


def _in_users_role(record: Json, text: str) -> TranscriptItem:
    if record.get("isCompactSummary") or (record.get("rowSource") == "hook" and text.startswith("[ctxls]")):
        return TranscriptItem("summary", text)
    if tag := _TAG.match(text):
        return TranscriptItem("notice", text, tag[1])
    if record.get("isMeta") or record.get("promptSource") == "system" or text.startswith("[Request interrupted"):
        return TranscriptItem("notice", text, "meta")
    return TranscriptItem("user", text)


def _attached(record: Json) -> Iterator[TranscriptItem]:
    attachment = record["attachment"]
    kind = string(attachment, "type")
    if kind == "instructions":
        yield from (
            TranscriptItem("instructions", string(each, "content"), string(each, "path"))
            for each in attachment["files"]
        )
        return
    if "rendered" in record:
        text = "\n".join(map(text_of, record["rendered"] or ()))
    else:
        held = attachment.get(_ATTACHED.get(kind))
        text = text_of(mapping(held, "file") or held)
    typed = kind == "queued_command" and attachment.get("commandMode") == "prompt"
    yield TranscriptItem("user", text) if typed else TranscriptItem("notice", text, kind)
