"""This module reads one agent's requests, compactions and cleared results from Claude Code's transcript."""

import json
import re
from collections.abc import Iterator
from glob import escape
from pathlib import Path

from ctxls.base.agent_key import AgentKey
from ctxls.hosts.claude.record import COMPACTION, ClaudeRecord
from ctxls.hosts.claude.window_items import window_items
from ctxls.hosts.json_fields import Json, get_count, get_dict, get_str, text_of
from ctxls.hosts.transcripts.entries import Cleared, Compaction, Entry, ModelRequest, TranscriptItem, TranscriptMark
from ctxls.hosts.transcripts.file_encodings import open_lines
from ctxls.hosts.transcripts.following import MOST_LINE_BYTES, Cursor, follow_lines, remember_results

_TYPICAL_FIELDS = re.compile(
    r'"(?:parentUuid|leafUuid)": ?[n"]|"type": ?"(?:file-history-snapshot|queue-operation|api-request-route)"'
    r'|"type": ?"(?:user|assistant)",\s*"message": ?\{'
)
_UUID = re.compile(rb'"uuid": ?"([\w-]{1,64})"')
_USUAL_WINDOW, _LONG_WINDOW = 200_000, 1_000_000
_LONG_ON_REQUEST = re.compile(r"claude-(?:opus|sonnet)-4-6")  # these get their long window only if it is asked for
_LONGEST_UNCOMPACTED, _RESERVED_TOKENS = 400_000, 33_000
_CLEARED_TEXT = "[Old tool result content cleared]"
_MOST_IDS = 1_000  # of the records since the last reply
_INPUT_KEYS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_NOT_INPUT = re.compile(r"output|total|cost|server_tool_use|iterations")


def recognises(head: str) -> bool:
    return bool(_TYPICAL_FIELDS.search(head))


def compacts_at(window: int) -> int | None:
    return min(window, _LONGEST_UNCOMPACTED) - _RESERVED_TOKENS if window > _RESERVED_TOKENS else None


def read_entries(file: Path, agent_key: AgentKey, cursor: Cursor) -> Iterator[Entry]:
    file = _file_of_agent(file, agent_key.agent)
    return follow_lines(file, cursor, lambda fields: _read_record(ClaudeRecord(fields), file, agent_key.agent, cursor))


def _file_of_agent(file: Path, agent: str) -> Path:
    """Hooks name the conversation's file. Older versions put a sub-agent's file beside that, or its records in it."""
    name, folder = f"agent-{agent}.jsonl", file.with_suffix("") / "subagents"
    if not agent or file.name == name:
        return file
    usual = next((each for each in (folder / name, file.parent / name) if each.is_file()), None)
    return usual or next(folder.glob(f"*/*/{escape(name)}"), file)


def _read_record(record: ClaudeRecord, file: Path, agent: str, cursor: Cursor) -> Iterator[Entry]:
    if "parentUuid" in record.fields:
        if agent and record.fields.get("agentId") != agent:
            return
        if "sidechain" not in cursor:
            cursor["sidechain"] = record.is_sub_agents  # the user may have named a sub-agent's own file
            if record.has_no_parent and record.kind != COMPACTION:
                yield TranscriptMark.OPENING
        if record.is_sub_agents != cursor["sidechain"]:
            return
    elif agent and file.name != f"agent-{agent}.jsonl":
        return
    if "type" not in record.fields:
        raise ValueError("The record has no type.")
    if record.kind == "assistant":
        yield from _read_usage(record, cursor)
    elif record.kind == "api-request-shape":
        yield from _system_prompt_and_tools(record.fields["shape"], cursor, record.time)
    elif record.kind == "api-request":
        cursor["long"] = any(each.startswith("context-1m") for each in record.fields["params"].get("betas") or ())
    elif record.kind == COMPACTION:
        cursor["results"], cursor["server_cleared"] = [], 0
        if record.compaction_details.get("trigger") == "auto":
            tokens = get_count(record.compaction_details, "preTokens")
            cursor["short"] = _USUAL_WINDOW - 2 * _RESERVED_TOKENS < tokens <= _USUAL_WINDOW
        yield Compaction(record.time)
        _find_preserved_records(file, record, cursor)
    yield from _read_content(record, file, cursor)


def _read_content(record: ClaudeRecord, file: Path, cursor: Cursor) -> Iterator[Entry]:
    items = window_items(record)
    went_back = _track_rewind(record, items, cursor)
    if record.uuid and record.uuid == cursor.get("anchor"):
        del cursor["anchor"]
        items += _preserved_items(file, cursor["kept"])
    if went_back and cursor.get("results"):
        yield Cleared(tuple(cursor.pop("results")), record.time)
    if results := [each.id for each in items if each.kind == "result"]:
        remember_results(cursor, results)
    yield from items
    if calls := _cleared_calls(record):
        yield Cleared(calls, record.time)


def _track_rewind(record: ClaudeRecord, items: list[TranscriptItem], cursor: Cursor) -> bool:
    """Say whether this is a prompt that undid some turns: it follows neither the last reply nor any record since.

    `past_prompts` finds rewinds from the whole file. This sees each record once, and keeps only a few ids.
    """
    if record.kind in ("assistant", COMPACTION):
        cursor["ends"] = []
    since_reply, parent = cursor.get("ends"), record.parent_uuid
    is_prompt = any(each.kind == "user" for each in items)
    went_back = bool(is_prompt and since_reply and parent and parent not in since_reply)
    if since_reply is not None and record.uuid:
        cursor["ends"] = [record.uuid] if went_back else [*since_reply[-_MOST_IDS:], record.uuid]
    return went_back


def _read_usage(record: ClaudeRecord, cursor: Cursor) -> Iterator[Entry]:
    """Yield a reply's request once, although each block repeats its usage. Errors and the host's own text have none."""
    message = record.fields["message"]
    usage, model = get_dict(message, "usage"), get_str(message, "model")
    # Where the provider ran tools itself, the usage is the sum over several requests.
    usage = next((each for each in reversed(usage.get("iterations") or ()) if each["type"] == "message"), usage)
    if model == "<synthetic>" or record.fields.get("isApiErrorMessage"):
        return
    if (total := _input_tokens(usage)) is None:
        yield TranscriptMark.UNCOUNTED
        return
    if not total or cursor.get("request") == [message["id"], total]:
        return
    cursor["request"] = [message["id"], total]
    edits = get_dict(message, "context_management").get("applied_edits") or ()
    cleared_before, cleared = cursor.get("server_cleared", 0), sum(each.get("cleared_tool_uses", 0) for each in edits)
    if cleared > cleared_before:
        cursor["server_cleared"] = cleared  # the provider clears the oldest results
        yield Cleared(tuple(cursor.get("results", ())[cleared_before:cleared]), record.time)
    window = _window_size(get_str(record.fields, "requestedModel"), model, total, cursor)
    yield ModelRequest(message["id"], total, usage.get("cache_read_input_tokens"), model, window, record.time)


def _window_size(requested_model: str, model: str, total: int, cursor: Cursor) -> int | None:
    """Return the window that Claude Code gave the model, if the transcript shows it.

    Only newer versions record which model was asked for. In older ones, an automatic compaction shows the usual window.
    """
    if cursor.get("long") or "[1m]" in requested_model + model or (total > _USUAL_WINDOW and "claude" in model):
        return _LONG_WINDOW
    return _USUAL_WINDOW if _LONG_ON_REQUEST.search(model) and (requested_model or cursor.get("short")) else None


def _input_tokens(usage: Json) -> int | None:
    """Return the size of a request, or None if it is unknown.

    A gateway may leave out the cache's counts. But if an unknown count stands in their place, they were renamed.
    """
    counts = [usage.get(key) or 0 for key in _INPUT_KEYS]
    if usage.get("input_tokens") is None or any(type(each) is not int or each < 0 for each in counts):
        return None
    # `cache_creation` only divides up the count of that name.
    known = (*_INPUT_KEYS, "cache_creation") if "cache_creation_input_tokens" in usage else _INPUT_KEYS
    unknown = {key: each for key, each in usage.items() if key not in known and not _NOT_INPUT.search(key)}
    return None if any(usage.get(key) is None for key in _INPUT_KEYS) and _has_count(unknown) else sum(counts)


def _has_count(value: object) -> bool:
    return any(map(_has_count, value.values())) if isinstance(value, dict) else type(value) is int and value > 0


def _system_prompt_and_tools(shape: Json, cursor: Cursor, time: float) -> Iterator[TranscriptItem]:
    tools = {each["name"]: json.dumps(each, ensure_ascii=False) for each in shape.get("tools") or ()}
    if cursor.get("tools") and not tools:
        return  # a request without tools is a side question, and not the agent's
    removed = dict.fromkeys(cursor.get("tools", ()), "")
    cursor["tools"] = list(tools)
    yield TranscriptItem("system", text_of(shape.get("system")), "system prompt", time=time)
    yield from (TranscriptItem("definition", text, name, time=time) for name, text in (removed | tools).items())


def _cleared_calls(record: ClaudeRecord) -> tuple[str, ...]:
    if record.kind == "microcompact_boundary":
        return tuple(record.fields["microcompactMetadata"].get("compactedToolIds") or ())
    if record.kind == "content-replacement":
        return tuple(each["toolUseId"] for each in record.fields["replacements"] if "toolUseId" in each)
    if record.kind == "api-request-blob" and isinstance(blocks := record.fields["message"]["content"], list):
        results = (each for each in blocks if "tool_use_id" in each)
        return tuple(each["tool_use_id"] for each in results if _CLEARED_TEXT in text_of(each)[:100])
    return ()


def _find_preserved_records(file: Path, compaction: ClaudeRecord, cursor: Cursor) -> None:
    """Note the offsets of the records that a compaction keeps by name only. They follow its anchor record."""
    listed = get_dict(compaction.compaction_details, "preservedMessages")
    segment = get_dict(compaction.compaction_details, "preservedSegment")
    offsets: dict[str, int] = cursor.pop("kept", {})
    cursor.pop("anchor", None)
    if not listed and not segment:
        return
    with open_lines(file) as stream:
        offset = stream.seek(cursor.get("searched", 0))
        while compaction.fields["uuid"] not in offsets and (line := stream.readline(MOST_LINE_BYTES)):
            offsets.update((each.decode(), offset) for each in _UUID.findall(line))
            offset += len(line)
    if listed:
        uuids = [each for each in listed["uuids"] if each in offsets]
    else:
        order = list(offsets)
        uuids = order[order.index(segment["headUuid"]) : order.index(segment["tailUuid"]) + 1]
    anchor = (listed or segment)["anchorUuid"]
    cursor.update(searched=offset, anchor=anchor, kept={each: offsets[each] for each in uuids})


def _preserved_items(file: Path, offsets: dict[str, int]) -> Iterator[TranscriptItem]:
    with open_lines(file) as stream:
        for uuid, offset in offsets.items():
            stream.seek(offset)
            if (record := ClaudeRecord(json.loads(stream.readline(MOST_LINE_BYTES)))).uuid == uuid:
                yield from window_items(record)
