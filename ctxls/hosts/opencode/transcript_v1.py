"""This module reads a session of OpenCode 1, whose messages and their parts are rows of two tables."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ctxls.hosts.json_fields import SHAPE_ERRORS, Json, get_count, get_dict, get_str
from ctxls.hosts.opencode import message_parts
from ctxls.hosts.transcripts.entries import (
    THINKING,
    Cleared,
    Compaction,
    Entry,
    ModelRequest,
    TranscriptItem,
    TranscriptMark,
)
from ctxls.hosts.transcripts.following import Cursor, salvage_entries
from ctxls.task.notice_mark import split_trailing_notice

_TABLES = """CREATE TABLE message (id TEXT, session_id, time_created INTEGER, data);
    CREATE TABLE part (id, session_id, message_id TEXT, time_created, time_updated, data);
    CREATE INDEX of_message ON part (message_id)"""
_SUMMARY_DELAY_MILLISECONDS = 500  # which turns a compaction keeps is written just after its summary
_MESSAGES = "SELECT time_created, id, data FROM message WHERE session_id = ? AND {} ORDER BY time_created, id"
_CLEARED = """SELECT json_extract(data, '$.state.time.compacted') AS at, json_extract(data, '$.callID') FROM part
    WHERE session_id = ?1 AND time_updated >= ?2 AND instr(data, '"compacted"') AND json_valid(data) AND at > ?2
    AND typeof(at) = 'integer' ORDER BY at DESC, id DESC"""


def read_export(file: Path, messages: list[Json], cursor: Cursor) -> Iterator[Entry]:
    """An export holds the session's rows, so they are put back into tables and read as those are."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(_TABLES)
        created = 0
        for number, message in enumerate(messages):
            info = get_dict(message, "info")
            id = get_str(info, "id") or f"{number + 1:09}"
            created = max(created + 1, get_count(get_dict(info, "time"), "created"))  # this keeps the export's order
            db.execute("INSERT INTO message VALUES (?, '', ?, ?)", (id, created, json.dumps(info)))
            parts = message.get("parts") if info else None
            for at, part in enumerate(parts if isinstance(parts, list) else [None]):
                db.execute("INSERT INTO part VALUES (?, '', ?, 0, 0, ?)", (at, id, json.dumps(part)))
        table_cursor: Cursor = {}
        yield from OpenCodeSession(db, "", is_live=False).read_entries(file, table_cursor)
        if "fault" in table_cursor:
            cursor["fault"] = table_cursor["fault"]


@dataclass
class OpenCodeSession:
    db: sqlite3.Connection
    id: str
    is_live: bool = True
    _row: str = ""  # names the row that is being read, in case it is damaged

    def read_entries(self, file: Path, cursor: Cursor) -> Iterator[Entry]:
        query = "SELECT count(*) FROM message WHERE session_id = ? AND (time_created, id) <= (?, ?)"
        if cursor and self.db.execute(query, (self.id, *cursor["after"])).fetchone()[0] != cursor["count"]:
            cursor.clear()  # the user has undone some messages
            yield TranscriptMark.RESTART
        cleared: list[tuple[int, str]] | None = None
        after = cursor.get("after", (-1, ""))
        for created, id, data in self.db.execute(_MESSAGES.format("(time_created, id) > (?, ?)"), (self.id, *after)):
            if self.is_live and self._is_unfinished(created, id, data):
                return
            if not cursor:
                cursor.update(session=self.id, count=0, cleared=0)
                yield TranscriptMark.OPENING
            self._row = f"message {id}"
            found, cause = salvage_entries(partial(self._read_message, created, id, data))
            if cause:
                cursor.setdefault("fault", f"{file}, {self._row}: {cause}")
            if cleared is None:
                cleared = self.db.execute(_CLEARED, (self.id, cursor["cleared"])).fetchall()
            due = []
            while cleared and cleared[-1][0] <= created:
                due.append(cleared.pop())
            if due:
                cursor["cleared"] = due[-1][0]
                yield Cleared(tuple(call for _, call in due), cursor["cleared"] / 1000)
            cursor.update(after=[created, id], count=cursor["count"] + 1)
            yield from found

    def _is_unfinished(self, created: int, id: str, data: str) -> bool:
        """Say whether OpenCode may still add to a message. One that a crash cut short is final after the next reply."""
        with suppress(*SHAPE_ERRORS):
            info = json.loads(data)
            completed = get_dict(info, "time").get("completed")
            if completed and (not info.get("summary") or time.time() * 1000 - completed > _SUMMARY_DELAY_MILLISECONDS):
                return False
            later = self.db.execute(_MESSAGES.format("(time_created, id) > (?, ?)"), (self.id, created, id))
            return not any(info["role"] == "user" or '"assistant"' in data for _, _, data in later)
        return False

    def _parts(self, message: str) -> list[Json]:
        parts, whole = [], self._row
        for id, data in self.db.execute("SELECT id, data FROM part WHERE message_id = ? ORDER BY id", (message,)):
            self._row = f"part {id}"
            parts.append(json.loads(data))
        self._row = whole
        return parts

    def _read_message(self, created: int, id: str, data: str) -> Iterator[Entry]:
        info, at = json.loads(data), created / 1000
        if info["role"] == "assistant" and info.get("summary"):
            if message_parts.is_finished_summary(info):
                yield from self._read_compaction(id, info["parentID"], at)
            return
        if info["role"] == "assistant" and not info.get("error") and not message_parts.has_token_counts(info):
            yield TranscriptMark.UNCOUNTED
        elif (tokens := message_parts.input_tokens(info))[0]:
            # A reply's row is older than its request, and its first part is newer.
            (begun,) = self.db.execute("SELECT min(time_created) FROM part WHERE message_id = ?", (id,)).fetchone()
            at = max(at, (begun or 0) / 1000)
            yield ModelRequest(id, *tokens, info.get("modelID", ""), time=at)
        yield from _window_items(info, self._parts(id), at)

    def _read_compaction(self, summary: str, request: str, at: float) -> Iterator[Entry]:
        """Yield a compaction and what it keeps. The summariser's request is not the agent's window, and is left out."""
        yield Compaction(at)
        text, recap = split_trailing_notice("\n".join(filter(None, map(message_parts.part_text, self._parts(summary)))))
        yield TranscriptItem("summary", text, time=at)
        if recap:
            yield TranscriptItem("notice", recap, time=at)
        if first := message_parts.first_kept_id(self._parts(request)):
            position = "(SELECT time_created, id FROM message WHERE id = ?)"
            query = _MESSAGES.format(f"(time_created, id) >= {position} AND (time_created, id) < {position}")
            for _, id, data in self.db.execute(query, (self.id, first, request)):
                yield from _window_items(json.loads(data), self._parts(id), at)


def _window_items(info: Json, parts: list[Json], at: float) -> Iterator[TranscriptItem]:
    if info["role"] == "user":
        for part in parts:
            if text := message_parts.part_text(part):
                yield TranscriptItem("user" if message_parts.is_typed(part) else "notice", text, time=at)
    elif message_parts.is_reply_sent(info, parts):
        for part in parts:
            if part["type"] == "tool":
                name, id, arguments = part["tool"], part["callID"], get_dict(part["state"], "input")
                yield TranscriptItem("call", json.dumps(arguments, ensure_ascii=False), name, id, arguments, at)
                result, failed = message_parts.call_result(part["state"])
                yield TranscriptItem("result", result, name, id, time=at, failed=failed)
            elif text := get_str(part, "text"):
                yield TranscriptItem("assistant", text, THINKING if part["type"] == "reasoning" else "", time=at)
