"""This module lists what one record of Claude Code's transcript puts into the model's window."""

import json
import re

from ctxls.hosts.claude.record import ClaudeRecord
from ctxls.hosts.json_fields import Json, get_dict, get_str, text_of
from ctxls.hosts.transcripts.entries import THINKING, TranscriptItem
from ctxls.task.notice_mark import is_notice

_OPENING_TAG = re.compile(r"\s*<(\w{1,50}[-_][\w-]{1,50})[ >]")
# Older versions do not record how they worded an attachment. This is the key of its text, by its type.
_TEXT_KEYS = {
    "hook_additional_context": "content",
    "skill_listing": "content",
    "queued_command": "prompt",
    "edited_text_file": "snippet",
    "nested_memory": "content",
    "file": "content",
}


def window_items(record: ClaudeRecord) -> list[TranscriptItem]:
    if record.kind == "attachment":
        items = _attachment_items(record)
    elif record.kind == "local_command":
        items = [TranscriptItem("notice", get_str(record.fields, "content"), "local_command")]
    else:
        items = [_block_item(record, block) for block in record.blocks]
    return [each._replace(time=record.time) for each in items if each.text or each.id]


def _block_item(record: ClaudeRecord, block: Json) -> TranscriptItem:
    if block["type"].endswith("tool_use"):
        arguments = get_dict(block, "input")
        text = json.dumps(arguments, ensure_ascii=False)
        return TranscriptItem("call", text, get_str(block, "name"), get_str(block, "id"), arguments)
    if block["type"].endswith("tool_result"):
        failed = bool(block.get("is_error"))
        return TranscriptItem("result", text_of(block), id=get_str(block, "tool_use_id"), failed=failed)
    if block["type"] == "thinking":
        return TranscriptItem("assistant", get_str(block, "thinking"), THINKING)
    text = get_str(block, "text")
    if record.kind == "assistant":
        return TranscriptItem("assistant", text)
    if record.is_summary or (record.is_from_mod and is_notice(text)):
        return TranscriptItem("summary", text)
    if tag := _OPENING_TAG.match(text):
        return TranscriptItem("notice", text, tag[1])
    if not record.is_from_user or text.startswith("[Request interrupted"):
        return TranscriptItem("notice", text, "meta")
    return TranscriptItem("user", text)


def _attachment_items(record: ClaudeRecord) -> list[TranscriptItem]:
    attachment = record.fields["attachment"]
    kind = get_str(attachment, "type")
    if kind == "instructions":
        files = attachment["files"]
        return [TranscriptItem("instructions", get_str(each, "content"), get_str(each, "path")) for each in files]
    if "rendered" in record.fields:
        text = "\n".join(map(text_of, record.fields["rendered"] or ()))
    else:
        content = attachment.get(_TEXT_KEYS.get(kind))
        text = text_of(get_dict(content, "file") or content)
    return [TranscriptItem("user", text) if record.is_from_user else TranscriptItem("notice", text, kind)]
