"""This module reads Codex's transcripts, which it calls rollouts. Each agent has a file of its own."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ctxls.base.agent_key import AgentKey
from ctxls.hosts.codex.rollout_chain import LONGEST_CHAIN, find_base
from ctxls.hosts.hooking.bounded_reads import last_records
from ctxls.hosts.json_fields import Json, get_dict, get_str, parse_time, text_of
from ctxls.hosts.transcripts.entries import Cleared, Compaction, Entry, ModelRequest, TranscriptItem, TranscriptMark
from ctxls.hosts.transcripts.following import WAITING, Cursor, follow_lines, release_waiting, remember_results
from ctxls.hosts.transcripts.response_items import BASE_INSTRUCTIONS, window_items

_WINDOW_BYTES = 8_000_000


def recognises(head: str) -> bool:
    return '"session_meta"' in head.lstrip().partition("\n")[0]


def compacts_at(window: int) -> int | None:
    """Codex compacts at 90% of the model's window, and reports 95% of that window as its size."""
    return window * 90 // 95


def has_shown(file: Path, text: str) -> bool:
    """Say whether a script has printed all of `text`, as it is or as JSON, since the last compaction."""
    forms = (text, json.dumps(text, ensure_ascii=False)[1:-1])
    for record in last_records(file, _WINDOW_BYTES, "custom_tool_call_output", "compacted", "thread_rolled_back"):
        kind = get_str(record.get("payload"), "type")
        if record.get("type") == "compacted" or kind == "thread_rolled_back":
            break
        if kind == "custom_tool_call_output":
            output = text_of(record["payload"].get("output"))
            if any(form in output for form in forms):
                return True
    return False


def read_entries(file: Path, agent_key: AgentKey, cursor: Cursor) -> Iterator[Entry]:
    return _follow_chain((file,), cursor)


def _follow_chain(files: tuple[Path, ...], cursor: Cursor, end: int | None = None) -> Iterator[Entry]:
    """Yield the entries of the last of `files`, after those of its base. Each file is the base of the one before it."""
    for entry in follow_lines(files[-1], cursor, lambda record: _read_record(record, cursor), end):
        if entry is TranscriptMark.OPENING and "base" in cursor:
            with suppress(OSError):
                yield from _base_entries(files, cursor)
        else:
            yield entry


def _base_entries(files: tuple[Path, ...], cursor: Cursor) -> Iterator[Entry]:
    thread, history_base = cursor.pop("base")
    if (base := find_base(files[-1], history_base)) and base[0] not in files and len(files) < LONGEST_CHAIN:
        file, end = base
        base_cursor: Cursor = {}
        earlier = _follow_chain((*files, file), base_cursor, end)
        yield from earlier if thread and thread in file.name else _inherited_by_fork(earlier)
        cursor.update({key: base_cursor[key] for key in ("model", "window", "has_records") if key in base_cursor})


def _inherited_by_fork(parent_entries: Iterable[Entry]) -> list[Entry]:
    """Return what is in the parent's window. The parent's requests and compactions are not the fork's own."""
    kept: list[Entry] = []
    for entry in parent_entries:
        if isinstance(entry, Compaction):
            kept = list(filter(_outlasts_compaction, kept))
        elif isinstance(entry, TranscriptItem | Cleared) or entry is TranscriptMark.OPENING:
            kept.append(entry)
    return kept


def _outlasts_compaction(entry: Entry) -> bool:
    return entry is TranscriptMark.OPENING or (isinstance(entry, TranscriptItem) and entry.outlasts_compaction)


def _read_record(record: Json, cursor: Cursor) -> Iterator[Entry]:
    payload, time = get_dict(record, "payload"), parse_time(record.get("timestamp"))
    match record["type"]:
        case "session_meta" if not cursor.get("begun"):  # a sub-agent's rollout goes on with a copy of its parent's
            cursor["begun"] = True
            if payload.get("history_base"):
                cursor["base"] = [get_str(payload, "id"), get_dict(payload, "history_base")]
            yield TranscriptMark.OPENING
            if text := get_str(payload.get("base_instructions"), "text"):
                yield TranscriptItem("system", text, BASE_INSTRUCTIONS, time=time)
        case "turn_context":
            cursor["model"] = get_str(payload, "model")
        case "response_item":
            for item in [each._replace(time=time) for each in window_items(payload)]:
                if item.kind in ("assistant", "call"):  # a reply is recorded before its usage, so it is held back
                    cursor.setdefault(WAITING, []).append(list(item))
                else:
                    if item.kind == "result":
                        remember_results(cursor, [item.id])
                    yield from release_waiting(cursor)
                    yield item
        case "token_usage_record":
            cursor["has_records"] = True
            yield from _read_usage(get_str(payload, "response_id"), get_dict(payload, "usage"), cursor, time)
        case "event_msg":
            yield from _read_event(payload, cursor, time)
        case "compacted":
            kept = [item for each in payload.get("replacement_history") or () for item in window_items(each)]
            yield from release_waiting(cursor)
            yield Compaction(time)
            for item in kept or [TranscriptItem("summary", get_str(payload, "message"))]:
                yield item._replace(time=time)


def _read_event(payload: Json, cursor: Cursor, time: float) -> Iterator[Entry]:
    info = get_dict(payload, "info")
    if type(window := (info or payload).get("model_context_window")) is int:
        cursor["window"] = window
    if payload["type"] == "token_count" and info and not cursor.get("has_records"):
        # Older versions have no other count. It is repeated, so the running total tells one request from the next.
        so_far = get_dict(info, "total_token_usage").get("input_tokens")
        yield from _read_usage(str(so_far), {} if so_far is None else get_dict(info, "last_token_usage"), cursor, time)
    elif payload["type"] in ("task_complete", "turn_aborted"):
        yield from release_waiting(cursor)
    elif payload["type"] == "task_started":
        remember_results(cursor, [None])  # this marks the start of a turn
    elif payload["type"] == "thread_rolled_back":  # this is how older versions go back
        yield Cleared(tuple(_pop_turns(cursor.get("results", []), payload["num_turns"])), time)


def _pop_turns(results: list[str | None], turns: int) -> Iterator[str]:
    while results and turns > 0:
        if (call := results.pop()) is None:
            turns -= 1
        else:
            yield call


def _read_usage(id: str, usage: Json, cursor: Cursor, time: float) -> Iterator[Entry]:
    if type(total := usage.get("input_tokens")) is not int:
        yield TranscriptMark.UNCOUNTED
    elif total > 0:
        cached = usage.get("cached_input_tokens")
        yield ModelRequest(id, total, cached, cursor.get("model", ""), cursor.get("window"), time)
    yield from release_waiting(cursor)
