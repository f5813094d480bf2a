"""This module reads a session from OpenCode's database or from an export, in the format of either major version."""

import json
import re
import sqlite3
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ctxls.base.agent_key import AgentKey
from ctxls.hosts.json_fields import Json
from ctxls.hosts.opencode import transcript_v1, transcript_v2
from ctxls.hosts.opencode.database import open_snapshot
from ctxls.hosts.opencode.limits import OUTPUT_RESERVE
from ctxls.hosts.transcripts.entries import Entry
from ctxls.hosts.transcripts.file_encodings import read_head
from ctxls.hosts.transcripts.following import Cursor, follow_document

_SQLITE = "SQLite format 3\0"
_PROGRESS = re.compile(r"\A\s*Exporting session: ?[\w-]*")  # printed to stderr, which may have been saved too
_EXPORT = re.compile(r'\s*\{\s*"(?:info|messages)"\s*:')
_TYPICAL_FIELDS = re.compile(r'"(?:id|sessionID)"\s*:\s*"ses|"parts"\s*:')
_SESSION_TABLES = ("session_v2", "session")  # OpenCode 2 leaves the old one in a database that it takes over


def recognises(head: str) -> bool:
    """A database is known by its format alone: the schema of a young one is still in its write-ahead log."""
    if head.startswith(_SQLITE):
        return True
    return bool(_EXPORT.match(_PROGRESS.sub("", head)) and '"info"' in head and _TYPICAL_FIELDS.search(head))


def compacts_at(window: int) -> int | None:
    return window - OUTPUT_RESERVE if window > 2 * OUTPUT_RESERVE else None


def read_entries(file: Path, agent_key: AgentKey, cursor: Cursor) -> Iterator[Entry]:
    # Closing a file drops the process's locks on it, so a database is not opened beside SQLite once it is known.
    if file.suffix == ".db" or "session" in cursor or read_head(file, len(_SQLITE)) == _SQLITE.encode():
        return _read_database(file, agent_key.agent or agent_key.conversation or cursor.get("session", ""), cursor)
    read = partial(_read_export, file, cursor)
    return follow_document(file, cursor, read, parse=lambda text: json.loads(_PROGRESS.sub("", text)))


def _read_export(file: Path, cursor: Cursor, export: Json) -> Iterator[Entry]:
    is_version1 = any(isinstance(each, dict) and "info" in each for each in export["messages"])
    read = transcript_v1.read_export if is_version1 else transcript_v2.read_export
    return read(file, export["messages"], cursor)


def _read_database(file: Path, session: str, cursor: Cursor) -> Iterator[Entry]:
    try:
        with open_snapshot(file) as db:
            session, table = _find_session(db, session)
            if table == "session_v2":
                yield from transcript_v2.read_database(db, session, file, cursor)
            elif session:
                yield from transcript_v1.OpenCodeSession(db, session).read_entries(file, cursor)
    except sqlite3.Error as error:
        raise OSError(0, f"it is not OpenCode's database as ctxls knows it, or is busy ({error})") from None


def _find_session(db: sqlite3.Connection, session: str) -> tuple[str, str]:
    """Return that session, or the latest if none is named, and the table in which it was last changed."""
    present = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
    tables = [name for name in _SESSION_TABLES if name in present] or ["session"]
    rows = " UNION ALL ".join(f"SELECT id, parent_id, time_updated, '{name}' AS source FROM {name}" for name in tables)
    wanted = "id = ?1" if session else "parent_id IS NULL AND ?1 = ''"
    query = f"SELECT id, source FROM ({rows}) WHERE {wanted} ORDER BY time_updated DESC, source DESC LIMIT 1"
    row = db.execute(query, (session,)).fetchone()
    return (str(row[0]), row[1]) if row else (session, tables[0])
