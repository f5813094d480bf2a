"""OpenCode's SQLite database, which holds every session and is only ever read, and its exports of one session."""

import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from ctxls.base.agent_key import AgentKey
from ctxls.hosts.entries import Cursor, Entry
from ctxls.hosts.fields import Json
from ctxls.hosts.opencode import transcript_v1, transcript_v2
from ctxls.hosts.opencode.limits import OUTPUT_ROOM
from ctxls.hosts.transcripts.documents import follow_document
from ctxls.hosts.transcripts.file_encodings import head_of

_SQLITE = "SQLite format 3\0"
_PROGRESS = re.compile(r"\A\s*Exporting session: ?[\w-]*")  # printed to stderr, which may have been saved too
_EXPORT = re.compile(r'\s*\{\s*"(?:info|messages)"\s*:')
_OWN_KEYS = re.compile(r'"(?:id|sessionID)"\s*:\s*"ses|"parts"\s*:')
_SESSION_TABLES = ("session_v2", "session")  # OpenCode 2 leaves the old one in a database that it takes over


def recognises(head: str) -> bool:
    """A database is known by its format alone: the schema of a young one is still in its write-ahead log."""
    if head.startswith(_SQLITE):
        return True
    return bool(_EXPORT.match(_PROGRESS.sub("", head)) and '"info"' in head and _OWN_KEYS.search(head))


def compacts_at(window: int) -> int | None:
    return window - OUTPUT_ROOM if window > 2 * OUTPUT_ROOM else None


def entries(file: Path, agent_key: AgentKey, cursor: Cursor) -> Iterator[Entry]:
    # Closing a file drops the process's locks on it, so a database is not opened beside SQLite once it is known.
    if file.suffix == ".db" or "session" in cursor or head_of(file, len(_SQLITE)) == _SQLITE.encode():
        return _in_database(file, agent_key.agent or agent_key.conversation or cursor.get("session", ""), cursor)
    return follow_document(
        file, cursor, lambda export: _in_export(file, export, cursor), lambda text: json.loads(_PROGRESS.sub("", text))
    )


def _in_export(file: Path, export: Json, cursor: Cursor) -> Iterator[Entry]:
    messages = export["messages"]
    is_version1 = any(isinstance(each, dict) and "info" in each for each in messages)
    return (
        transcript_v1.exported(file, messages, cursor)
        if is_version1
        else transcript_v2.exported(file, messages, cursor)
    )


def _in_database(file: Path, session: str, cursor: Cursor) -> Iterator[Entry]:
    try:
        with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True, timeout=0.5)) as db:
            db.execute("BEGIN")
            session, table = _find(db, session)
            if table == "session_v2":
                yield from transcript_v2.stored(db, session, file, cursor)
            elif session:
                yield from transcript_v1.OpenCodeSession(db, session).entries(file, cursor)
    except sqlite3.Error as error:
        raise OSError(0, f"it is not OpenCode's database as ctxls knows it, or is busy ({error})") from None


def _find(db: sqlite3.Connection, session: str) -> tuple[str, str]:
    """Return that session, or the latest if none is named, and the table in which it was last changed."""
    present = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
    tables = [name for name in _SESSION_TABLES if name in present] or ["session"]
    rows = " UNION ALL ".join(f"SELECT id, parent_id, time_updated, '{name}' AS source FROM {name}" for name in tables)
    wanted = "id = ?1" if session else "parent_id IS NULL AND ?1 = ''"
    query = f"SELECT id, source FROM ({rows}) WHERE {wanted} ORDER BY time_updated DESC, source DESC LIMIT 1"
    row = db.execute(query, (session,)).fetchone()
    return (str(row[0]), row[1]) if row else (session, tables[0])
