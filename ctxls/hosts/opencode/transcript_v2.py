"""This module reads a session of OpenCode 2, where a message is one record that has a type and holds its content."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import dropwhile
from pathlib import Path

from ctxls.hosts.json_fields import Json, get_dict, get_str, text_of
from ctxls.hosts.opencode.message_parts import has_token_counts, input_tokens
from ctxls.hosts.transcripts.entries import THINKING, Compaction, Entry, ModelRequest, TranscriptItem, TranscriptMark
from ctxls.hosts.transcripts.following import Cursor, read_messages, read_or_skip

_ROWS = "SELECT seq, id, type, data FROM session_message WHERE session_id = ? AND {} ORDER BY seq"


def read_export(file: Path, messages: list[Json], cursor: Cursor) -> Iterator[Entry]:
    earlier: list[Json] = []

    def read(message: Json) -> Iterator[Entry]:
        yield from _read_message(message, lambda first: dropwhile(lambda each: each["id"] != first, earlier))
        earlier.append(message)

    return read_messages(file, cursor, messages, read)


def read_database(db: sqlite3.Connection, session: str, file: Path, cursor: Cursor) -> Iterator[Entry]:
    """Yield what is new in the database. A message is filled in after it is made, so the last may have to wait."""

    def read(seq: int, id: str, kind: str, data: str) -> Iterator[Entry]:
        def since(first: str) -> Iterator[Json]:
            query = _ROWS.format("seq >= (SELECT seq FROM session_message WHERE id = ?) AND seq < ?")
            return (_parse_row(*row[1:]) for row in db.execute(query, (session, first, seq)))

        return _read_message(_parse_row(id, kind, data), since)

    counting = "SELECT count(*) FROM session_message WHERE session_id = ? AND seq <= ?"
    if cursor and db.execute(counting, (session, cursor.get("seq"))).fetchone()[0] != cursor.get("count"):
        cursor.clear()  # the user has undone some messages
        yield TranscriptMark.RESTART
    for seq, id, kind, data in db.execute(_ROWS.format("seq > ?"), (session, cursor.get("seq", -1))):
        if _is_unfinished(db, session, seq):
            return
        if not cursor:
            cursor.update(session=session, count=0)
            yield TranscriptMark.OPENING
        found = read_or_skip(partial(read, seq, id, kind, data), cursor, f"{file}, message {id}")
        cursor.update(seq=seq, count=cursor["count"] + 1)
        yield from found


def _is_unfinished(db: sqlite3.Connection, session: str, seq: int) -> bool:
    """Say whether OpenCode may still add to a message. One that a crash cut short is final after the next reply."""
    query = """SELECT 1 FROM session_message WHERE session_id = ?1 AND seq = ?2 AND json_valid(data)
        AND (type = 'assistant' AND json_extract(data, '$.time.completed') IS NULL
            OR type = 'compaction' AND json_extract(data, '$.status') NOT IN ('completed', 'failed'))
        AND NOT EXISTS (SELECT 1 FROM session_message WHERE session_id = ?1 AND type = 'assistant' AND seq > ?2)"""
    return db.execute(query, (session, seq)).fetchone() is not None


def _parse_row(id: str, kind: str, data: str) -> Json:
    return {**json.loads(data), "id": id, "type": kind}


def _read_message(message: Json, since: Callable[[str], Iterable[Json]]) -> Iterator[Entry]:
    """Yield a message's entries. `since` gives the messages from the one with that id up to this one."""
    time = message["time"]["created"] / 1000
    if message["type"] == "compaction" and message["status"] == "completed":
        yield Compaction(time)
        yield TranscriptItem("summary", get_str(message, "summary"), time=time)
        # The latest turns are repeated after the summary, with their tools' results shortened.
        kept = since(get_str(message.get("metadata"), "keepID"))
        yield from (item for each in kept for item in _window_items(each, time) if item.kind in ("user", "assistant"))
    elif message["type"] == "assistant" and "tokens" in message:
        if not has_token_counts(message):
            yield TranscriptMark.UNCOUNTED
        elif (tokens := input_tokens(message))[0]:
            yield ModelRequest(message["id"], *tokens, get_str(message.get("model"), "id"), time=time)
    yield from _window_items(message, time)


def _window_items(message: Json, time: float) -> Iterator[TranscriptItem]:
    match message["type"]:
        case "user":
            for skill in message.get("skills", ()):
                yield TranscriptItem("notice", get_str(skill, "text"), "skill", time=time)
            yield TranscriptItem("user", message["text"], time=time)
        case "synthetic" | "skill" | "system":
            yield TranscriptItem("notice", message["text"], time=time)
        case "shell" if not get_dict(message, "metadata").get("background"):
            output = get_str(get_dict(message, "output"), "output")
            yield TranscriptItem("notice", f"{message['command']}\n{output}", "A command that the user ran", time=time)
        case "assistant":
            for part in message["content"]:
                yield from _reply_items(part, time)


def _reply_items(part: Json, time: float) -> Iterator[TranscriptItem]:
    if part["type"] == "tool":
        state, name, id = part["state"], part["name"], part["id"]
        arguments, failed = get_dict(state, "input"), state["status"] != "completed"
        yield TranscriptItem("call", json.dumps(arguments, ensure_ascii=False), name, id, arguments, time)
        result = get_str(get_dict(state, "error"), "message") if failed else text_of(state)
        yield TranscriptItem("result", result, name, id, time=time, failed=failed)
    elif text := get_str(part, "text"):
        yield TranscriptItem("assistant", text, THINKING if part["type"] == "reasoning" else "", time=time)
