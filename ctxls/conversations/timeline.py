"""The durable record of what happened in each conversation."""

import json
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ctxls.identity import Speaker
from ctxls.storage import open_durable

_SCHEMA = (
    """CREATE TABLE events (
        id INTEGER PRIMARY KEY, time REAL NOT NULL, host TEXT NOT NULL, conversation TEXT NOT NULL,
        agent TEXT NOT NULL, kind TEXT NOT NULL, label TEXT NOT NULL, tokens INTEGER NOT NULL,
        detail TEXT NOT NULL)""",
    "CREATE INDEX events_by_speaker ON events (host, conversation, agent, kind)",
)

SENT = "sent"
RESET = "reset"
MODEL = "model"


class Event(NamedTuple):
    time: float
    kind: str
    label: str
    tokens: int
    detail: Mapping[str, Any]


class Timeline:
    def __init__(self, folder: Path) -> None:
        self._database = open_durable(folder / "timeline.db", [_SCHEMA])

    def record(self, speaker: Speaker, kind: str, label: str = "", tokens: int = 0, **detail: object) -> None:
        with self._database.writing() as db:
            row = (time.time(), *speaker, kind, label, tokens, json.dumps(detail))
            db.execute("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def latest(self, speaker: Speaker, *kinds: str) -> Iterator[Event]:
        """Newest first. Read a page at a time, so that stopping early is cheap."""
        before = 2**62
        while True:
            with self._database.reading() as db:
                rows = db.execute(
                    f"""SELECT id, time, kind, label, tokens, detail FROM events
                    WHERE host = ? AND conversation = ? AND agent = ? AND id < ?
                    AND kind IN ({", ".join("?" * len(kinds))}) ORDER BY id DESC LIMIT 200""",
                    (*speaker, before, *kinds),
                ).fetchall()
            if not rows:
                return
            yield from (Event._make((*row[1:5], json.loads(row[5]))) for row in rows)
            before = rows[-1][0]

    def version(self) -> object:
        return self._database.version()

    def close(self) -> None:
        self._database.close()
