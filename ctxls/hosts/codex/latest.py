"""What only the end of a rollout tells. Each question reads a bounded part of it, and none fails."""

import json
from pathlib import Path

from ctxls.hosts.fields import mapping, string, text_of
from ctxls.hosts.hooking.bounded_reads import last_records

_STATUS_BYTES = 256_000  # a command's record holds up to 64 KB of its output
_WINDOW_BYTES = 8_000_000


def exit_status(file: str, call: str) -> int | None:
    """Of a command. Hooks are not told it."""
    for record in last_records(file, _STATUS_BYTES, call) if call else ():
        item = mapping(mapping(record, "payload"), "item")
        if item.get("id") == call and type(status := item.get("exit_code")) is int:
            return status
    return None


def has_rolled_back(file: str) -> bool:
    """Whether an older version of Codex has gone back since the last turn ended."""
    for record in last_records(file, _STATUS_BYTES, "thread_rolled_back", "task_complete"):
        return string(record.get("payload"), "type") == "thread_rolled_back"
    return False


def has_shown(file: Path, text: str) -> bool:
    """Whether a script has printed all of `text`, as it is or as JSON, since the last compaction."""
    forms = (text, json.dumps(text, ensure_ascii=False)[1:-1])
    for record in last_records(file, _WINDOW_BYTES, "custom_tool_call_output", "compacted", "thread_rolled_back"):
        kind = string(mapping(record, "payload"), "type")
        if record.get("type") == "compacted" or kind == "thread_rolled_back":
            break
        if kind == "custom_tool_call_output":
            output = text_of(record["payload"].get("output"))
            if any(form in output for form in forms):
                return True
    return False
