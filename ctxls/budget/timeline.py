"""Stores what happened in each conversation, in timeline.db."""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.base.secrets import mask_secrets, mask_typed
from ctxls.base.storage import Database

_SCHEMA = (
    """CREATE TABLE events (
        id INTEGER PRIMARY KEY, time REAL NOT NULL, host TEXT NOT NULL, conversation TEXT NOT NULL,
        agent TEXT NOT NULL, kind TEXT NOT NULL, label TEXT NOT NULL, tokens INTEGER NOT NULL,
        detail TEXT NOT NULL)""",
    "CREATE INDEX events_by_speaker ON events (host, conversation, agent, kind)",
    "CREATE INDEX events_by_kind ON events (kind)",
)

SENT = "sent"  # ctxls sent a pack or search hits
RESET = "reset"  # the user had the count of what was sent start again
MODEL = "model"  # the editor named its model
REQUEST = "request"  # a request was made to the model
SLIDE = "slide"  # ctxls rewrote the history; the tokens are those freed
TRIM = "trim"  # ctxls cut an output; the tokens are those freed
FETCH = "fetch"  # the agent read a stored original
INJECT = "inject"  # a hook added context
SPARED = "spared"  # ctxls did not repeat an answer that the agent held; the tokens are those freed
COMPACTION = "compaction"  # the host compacted its history
ENTER, LEAVE = "enter", "leave"  # of a phrase or a file, in the window; worked out from a transcript, never stored
KINDS = (REQUEST, SENT, INJECT, TRIM, FETCH, SPARED, SLIDE, COMPACTION, RESET, ENTER, LEAVE)


class TimelineEvent(NamedTuple):
    time: float
    kind: str
    label: str
    tokens: int
    detail: Mapping[str, Any]


class Timeline(Database):
    def __init__(self, folder: Callable[[], Path]) -> None:
        super().__init__(lambda: folder() / "timeline.db", [_SCHEMA])

    def record(self, agent_key: AgentKey, kind: str, label: str = "", tokens: int = 0, **detail: object) -> None:
        self.record_all(agent_key, [TimelineEvent(time.time(), kind, label, tokens, detail)])

    def record_all(self, agent_key: AgentKey, events: Iterable[TimelineEvent]) -> None:
        with self.writing() as db:
            for at, kind, label, tokens, detail in events:
                masked_label = mask_typed(label.encode(errors="replace").decode())
                row = (at, *agent_key, kind, masked_label, tokens, mask_secrets(json.dumps(detail)))
                db.execute("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def latest(self, agent_key: AgentKey, *kinds: str) -> Iterator[TimelineEvent]:
        return (event for _, event in self.newest_first(agent_key, kinds))

    def newest_first(
        self, agent_key: AgentKey | None, kinds: Sequence[str]
    ) -> Iterator[tuple[AgentKey, TimelineEvent]]:
        """Yield the events a page at a time, so that stopping early is cheap. No key or no kinds means all."""
        conditions = ["id < ?"]
        if agent_key:
            conditions.append("host = ? AND conversation = ? AND agent = ?")
        if kinds:
            conditions.append(_kind_among(kinds))
        query = f"SELECT * FROM events WHERE {' AND '.join(conditions)} ORDER BY id DESC LIMIT 100"
        before = 2**62
        while rows := self.query(query, before, *(agent_key or ()), *kinds):
            for _, at, host, conversation, agent, kind, label, tokens, detail in rows:
                yield AgentKey(host, conversation, agent), TimelineEvent(at, kind, label, tokens, json.loads(detail))
            before = rows[-1][0]

    def latest_times(self, kind: str, since: float) -> dict[AgentKey, float]:
        """Return, for each agent that had such an event since then, when it last did."""
        query = "SELECT host, conversation, agent, max(time) FROM events WHERE kind = ? AND time >= ? GROUP BY 1, 2, 3"
        return {AgentKey(*row[:3]): row[3] for row in self.query(query, kind, since)}

    def sizes(self, agent_key: AgentKey, *kinds: str) -> list[tuple[str, int]]:
        """Return the kind and the tokens of each such event, oldest first."""
        query = "SELECT kind, tokens FROM events WHERE host = ? AND conversation = ? AND agent = ?"
        return self.query(f"{query} AND {_kind_among(kinds)} ORDER BY id", *agent_key, *kinds)

    def trimmed_for(self, ref: str) -> AgentKey:
        """Return the agent whose output was stored under that reference, or the draft if there is none."""
        query = "SELECT host, conversation, agent FROM events WHERE kind = ? AND instr(detail, ?) ORDER BY id DESC"
        rows = self.query(f"{query} LIMIT 1", TRIM, ref.removeprefix("ref:"))
        return AgentKey(*rows[0]) if rows else DRAFT

    def spans(self) -> dict[AgentKey, tuple[float, float]]:
        """Return the times of each conversation's first and last events."""
        rows = self.query("SELECT host, conversation, min(time), max(time) FROM events GROUP BY 1, 2")
        return {AgentKey(*row[:2]): row[2:] for row in rows}

    def thin(self, before: float, most: int, spared: Iterable[AgentKey]) -> None:
        """Delete the events that are older than `before` or not among the latest `most`, except of `spared`."""
        names = json.dumps([f"{each.host}:{each.conversation}" for each in spared])
        statement = """DELETE FROM events
            WHERE (time < ? OR id <= (SELECT id FROM events ORDER BY id DESC LIMIT 1 OFFSET ?))
            AND host || ':' || conversation NOT IN (SELECT value FROM json_each(?))"""
        if self.execute(statement, before, most, names):
            self.shrink()

    def erase(self, agent_key: AgentKey) -> bool:
        """Delete the events of the agent's whole conversation, and say whether there were any."""
        dropped = self.execute("DELETE FROM events WHERE host = ? AND conversation = ?", *agent_key[:2])
        self.shrink()
        return bool(dropped)


def _kind_among(kinds: Sequence[str]) -> str:
    return f"kind IN ({', '.join('?' * len(kinds))})"
