"""A session of OpenCode 2, each of whose messages is one record that has a type and holds its own content."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import dropwhile
from pathlib import Path

from ctxls.hosts.entries import THINKING, Compaction, Cursor, Entry, ModelRequest, TranscriptItem, TranscriptMark
from ctxls.hosts.fields import Json, mapping, string, text_of
from ctxls.hosts.opencode.message_parts import input_of
from ctxls.hosts.opencode.transcript_v1 import is_counted
from ctxls.hosts.transcripts.documents import each_message
from ctxls.hosts.transcripts.unreadable_records import salvaged

_ROWS = "SELECT seq, id, type, data FROM session_message WHERE session_id = ? AND {} ORDER BY seq"


def exported(file: Path, messages: list[Json], cursor: Cursor) -> Iterator[Entry]:
    earlier: list[Json] = []

    def read(message: Json) -> Iterator[Entry]:
        yield from _entries(message, lambda first: dropwhile(lambda each: each["id"] != first, earlier))
        earlier.append(message)

    return each_message(file, cursor, messages, read)


def stored(db: sqlite3.Connection, session: str, file: Path, cursor: Cursor) -> Iterator[Entry]:
    """Give what is new in the database. A message is filled in after it is made, so the last may have to wait."""

    def read(seq: int, id: str, kind: str, data: str) -> Iterator[Entry]:
        def since(first: str) -> Iterator[Json]:
            query = _ROWS.format("seq >= (SELECT seq FROM session_message WHERE id = ?) AND seq < ?")
            return (_message(*row[1:]) for row in db.execute(query, (session, first, seq)))

        return _entries(_message(id, kind, data), since)

    counting = "SELECT count(*) FROM session_message WHERE session_id = ? AND seq <= ?"
    if cursor and db.execute(counting, (session, cursor.get("seq"))).fetchone()[0] != cursor.get("count"):
        cursor.clear()  # the user has undone some messages
        yield TranscriptMark.RESTART
    for seq, id, kind, data in db.execute(_ROWS.format("seq > ?"), (session, cursor.get("seq", -1))):
        if _is_unsettled(db, session, seq):
            return
        if not cursor:
            cursor.update(session=session, count=0)
            yield TranscriptMark.OPENING
        found, cause = salvaged(partial(read, seq, id, kind, data))
        if cause:
            cursor.setdefault("fault", f"{file}, message {id}: {cause}")
        cursor.update(seq=seq, count=cursor["count"] + 1)
        yield from found


def _is_unsettled(db: sqlite3.Connection, session: str, seq: int) -> bool:
    """A reply or a compaction that a crash cut short is settled by the next reply."""
    query = """SELECT 1 FROM session_message WHERE session_id = ?1 AND seq = ?2 AND json_valid(data)
        AND (type = 'assistant' AND json_extract(data, '$.time.completed') IS NULL
            OR type = 'compaction' AND json_extract(data, '$.status') NOT IN ('completed', 'failed'))
        AND NOT EXISTS (SELECT 1 FROM session_message WHERE session_id = ?1 AND type = 'assistant' AND seq > ?2)"""
    return db.execute(query, (session, seq)).fetchone() is not None


def _message(id: str, kind: str, data: str) -> Json:
    return {**json.loads(data), "id": id, "type": kind}


def _entries(message: Json, since: Callable[[str], Iterable[Json]]) -> Iterator[Entry]:
    """`since` gives the messages from the one with that id up to this one."""
    time = message["time"]["created"] / 1000
    if message["type"] == "compaction" and message["status"] == "completed":
        yield Compaction(time)
        yield TranscriptItem("summary", string(message, "summary"), time=time)
        # The latest turns are retold after the summary, with their tools' results shortened.
        kept = (item for each in since(string(mapping(message, "metadata"), "keepID")) for item in _items(each, time))
        yield from (each for each in kept if each.kind in ("user", "assistant"))
    elif message["type"] == "assistant" and "tokens" in message:
        if not is_counted(message):
            yield TranscriptMark.UNCOUNTED
        elif input_of(message)[0]:
            yield ModelRequest(message["id"], *input_of(message), string(mapping(message, "model"), "id"), time=time)
    yield from _items(message, time)


def _items(message: Json, time: float) -> Iterator[TranscriptItem]:
    match message["type"]:
        case "user":
            yield from (
                TranscriptItem("notice", string(each, "text"), "skill", time=time) for each in message.get("skills", ())
            )
            yield TranscriptItem("user", message["text"], time=time)
        case "synthetic" | "skill" | "system":
            yield TranscriptItem("notice", message["text"], time=time)
        case "shell" if not mapping(message, "metadata").get("background"):
            output = string(mapping(message, "output"), "output")
            yield TranscriptItem("notice", f"{message['command']}\n{output}", "A command that the user ran", time=time)
        case "assistant":
            for part in message["content"]:
                yield from _reply_items(part, time)


def _reply_items(part: Json, time: float) -> Iterator[TranscriptItem]:
    if part["type"] == "tool":
        state, name, id = part["state"], part["name"], part["id"]
        arguments, failed = mapping(state, "input"), state["status"] != "completed"
        yield TranscriptItem("call", json.dumps(arguments, ensure_ascii=False), name, id, arguments, time)
        result = string(mapping(state, "error"), "message") if failed else text_of(state)
        yield TranscriptItem("result", result, name, id, time=time, failed=failed)
    elif text := string(part, "text"):
        yield TranscriptItem("assistant", text, THINKING if part["type"] == "reasoning" else "", time=time)
