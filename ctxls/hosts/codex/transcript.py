"""Codex's rollouts. Each agent has a file of its own."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ctxls.base.agent_key import AgentKey
from ctxls.hosts.codex.latest import has_shown as has_shown
from ctxls.hosts.codex.response_items import BASE_INSTRUCTIONS, items_of
from ctxls.hosts.codex.rollout_chain import MOST_BASES, find_base, window_only
from ctxls.hosts.entries import (
    WAITING,
    Cleared,
    Compaction,
    Cursor,
    Entry,
    ModelRequest,
    TranscriptItem,
    TranscriptMark,
)
from ctxls.hosts.fields import Json, mapping, string
from ctxls.hosts.transcripts.following import follow_lines, seconds_of

API = "openai"

_MOST_RESULTS = 1_000


def recognises(head: str) -> bool:
    return '"session_meta"' in head.lstrip().partition("\n")[0]


def compacts_at(window: int) -> int | None:
    """At 90% of the model's window, of which Codex reports 95%."""
    return window * 90 // 95


def entries(file: Path, agent_key: AgentKey, cursor: Cursor) -> Iterator[Entry]:
    return _follow((file,), cursor)


def _follow(files: tuple[Path, ...], cursor: Cursor, end: int | None = None) -> Iterator[Entry]:
    """The last of `files`, each of which is continued by the one before it."""
    for entry in follow_lines(files[-1], cursor, lambda record: _read(record, cursor), end):
        if entry is TranscriptMark.OPENING and "base" in cursor:
            with suppress(OSError):
                yield from _inherited(files, cursor)
        else:
            yield entry


def _inherited(files: tuple[Path, ...], cursor: Cursor) -> Iterator[Entry]:
    thread, base = cursor.pop("base")
    file, end = find_base(files[-1], string(base, "thread_id")), base.get("end_byte_offset")
    if file and file not in files and len(files) < MOST_BASES and type(end) is int:
        its: Cursor = {}
        earlier = _follow((*files, file), its, end)
        yield from earlier if thread and thread in file.name else window_only(earlier)
        cursor.update({key: its[key] for key in ("model", "window", "has_records") if key in its})


def _read(record: Json, cursor: Cursor) -> Iterator[Entry]:
    payload, time = mapping(record, "payload"), seconds_of(record.get("timestamp"))
    match record["type"]:
        case "session_meta" if not cursor.get("begun"):  # a sub-agent's goes on with a copy of its parent's
            cursor["begun"] = True
            if payload.get("history_base"):
                cursor["base"] = [string(payload, "id"), mapping(payload, "history_base")]
            yield TranscriptMark.OPENING
            if text := string(payload.get("base_instructions"), "text"):
                yield TranscriptItem("system", text, BASE_INSTRUCTIONS, time=time)
        case "turn_context":
            cursor["model"] = string(payload, "model")
        case "response_item":
            # A reply is recorded before its usage, so it waits for that.
            for item in [each._replace(time=time) for each in items_of(payload)]:
                if item.kind in ("assistant", "call"):
                    cursor.setdefault(WAITING, []).append(list(item))
                else:
                    if item.kind == "result":
                        cursor["results"] = [*cursor.get("results", ()), item.id][-_MOST_RESULTS:]
                    yield from _reply(cursor)
                    yield item
        case "token_usage_record":
            cursor["has_records"] = True
            yield from _request(string(payload, "response_id"), mapping(payload, "usage"), cursor, time)
        case "event_msg":
            yield from _event(payload, cursor, time)
        case "compacted":
            kept = [item for each in payload.get("replacement_history") or () for item in items_of(each)]
            yield from _reply(cursor)
            yield Compaction(time)
            yield from (
                each._replace(time=time) for each in kept or [TranscriptItem("summary", string(payload, "message"))]
            )


def _event(payload: Json, cursor: Cursor, time: float) -> Iterator[Entry]:
    info = mapping(payload, "info")
    if type(window := (info or payload).get("model_context_window")) is int:
        cursor["window"] = window
    if payload["type"] == "token_count" and info and not cursor.get("has_records"):
        # All that older versions have. It is repeated, so the running total tells one request from the next.
        so_far = mapping(info, "total_token_usage").get("input_tokens")
        yield from _request(str(so_far), {} if so_far is None else mapping(info, "last_token_usage"), cursor, time)
    elif payload["type"] in ("task_complete", "turn_aborted"):
        yield from _reply(cursor)
    elif payload["type"] == "task_started":
        cursor["results"] = [*cursor.get("results", ()), None][-_MOST_RESULTS:]
    elif payload["type"] == "thread_rolled_back":  # how older versions go back
        yield Cleared(tuple(_undo(cursor.get("results", []), payload["num_turns"])), time)


def _undo(results: list[str | None], turns: int) -> Iterator[str]:
    """Takes the last turns' calls out of `results`, in which None begins a turn."""
    while results and turns > 0:
        if (call := results.pop()) is None:
            turns -= 1
        else:
            yield call


def _request(id: str, usage: Json, cursor: Cursor, time: float) -> Iterator[Entry]:
    if type(total := usage.get("input_tokens")) is not int:
        yield TranscriptMark.UNCOUNTED
    elif total > 0:
        yield ModelRequest(
            id, total, usage.get("cached_input_tokens"), cursor.get("model", ""), cursor.get("window"), time
        )
    yield from _reply(cursor)


def _reply(cursor: Cursor) -> list[TranscriptItem]:
    return [TranscriptItem._make(each) for each in cursor.pop(WAITING, ())]
