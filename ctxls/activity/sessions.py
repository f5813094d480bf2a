"""What ctxls knows of the conversations in attached agents: what each was told, did and holds.

It is disposable. Without it everything is sent again, which is the safe way to be wrong.
"""

import json
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple

from ctxls.base.agent_key import AgentKey
from ctxls.base.storage import open_disposable

_SCHEMA = (
    "CREATE TABLE sessions (agent_key TEXT PRIMARY KEY, seen REAL NOT NULL, known TEXT NOT NULL)",
    "CREATE INDEX sessions_by_time ON sessions (seen)",
    # Since the last compaction.
    """CREATE TABLE calls (
        id INTEGER PRIMARY KEY, agent_key TEXT NOT NULL, time REAL NOT NULL, name TEXT NOT NULL,
        arguments TEXT NOT NULL, failed INTEGER NOT NULL, ref TEXT)""",
    "CREATE INDEX calls_by_agent_key ON calls (agent_key)",
    """CREATE TABLE claims (
        call TEXT NOT NULL, agent_key TEXT NOT NULL, time REAL NOT NULL, parent INTEGER NOT NULL,
        PRIMARY KEY (call, agent_key))""",
    """CREATE TABLE served (
        agent_key TEXT NOT NULL, label TEXT NOT NULL, call TEXT NOT NULL, time REAL NOT NULL, state TEXT NOT NULL,
        text TEXT NOT NULL, answer TEXT NOT NULL, paths TEXT NOT NULL, PRIMARY KEY (agent_key, label))""",
    """CREATE TABLE outbox (
        agent_key TEXT NOT NULL, label TEXT NOT NULL, text TEXT NOT NULL, scopes TEXT NOT NULL,
        UNIQUE (agent_key, label))""",
    "CREATE TABLE tallies (agent_key TEXT PRIMARY KEY, tally BLOB NOT NULL)",
)
_TABLES = ("sessions", "calls", "claims", "served", "outbox", "tallies")
_MINUTE = 60
_IN_DOUBT = "?"  # in place of a task that it was told, and which no task reads like


class Session:
    """One agent's. Its attributes are stored as JSON."""

    def __init__(self, agent_key: AgentKey) -> None:
        self.agent_key = agent_key
        self.seen = 0.0
        self.title = ""
        self.transcript = ""
        self.model = ""
        self.window: int | None = None
        self.compacts_at: int | None = None  # as in its event
        self.prompts = 0
        self.forked_from: str | None = None  # as in its event, until it has that conversation's constraints
        # What it has been told.
        self.rules: dict[str, float] = {}  # the confirmed constraints, with when it last got each, or 0 if in doubt
        self.suggestions: dict[str, float] = {}  # likewise. It gets one only within the user's prompts
        self.task = ""
        self.facts: list[str] = []
        self.doubted_facts: list[str] = []
        self.phase = ""
        self.told_at = 0.0  # when a hook last added anything
        self.compacted = 0.0
        self.recorded_by = 0.0  # the host may write that compaction into its transcript as late as this
        self.owed = False  # the recap, since that compaction
        self.needs_prompts = False  # it may have lost the user's earlier prompts
        self.untold_prompts: list[int] = []  # the keys of those that did not fit, and go with the next hooks
        self.missed_prompts = False  # ctxls was paused, and the record does not say so yet
        self.scheduled: list[int] = []  # fingerprints of the prompts that the agent wrote for itself
        self.plan: dict[str, str] = {}  # the host's own steps, by id
        # What it did before its last compaction.
        self.changed: dict[str, int] = {}
        self.commands: dict[str, str] = {}  # with how each ended
        self.lost: list[str] = []  # the files that it had read

    def has_missed(self, compaction: float) -> bool:
        """Whether a compaction of that time is news. It is taken to be if the clock was put back since the last."""
        return compaction > max(self.compacted, self.recorded_by) or compaction <= time.time() < self.compacted

    def forget_told(self) -> None:
        """Everything is told again. It may still obey what it was told, so that is remembered until withdrawn."""
        self.rules, self.suggestions = dict.fromkeys(self.rules, 0), dict.fromkeys(self.suggestions, 0)
        self.facts, self.doubted_facts = [], [*self.doubted_facts, *self.facts]
        self.task = self.task and _IN_DOUBT

    def never_told(self, rules: set[str]) -> None:
        self.rules = {rule: at for rule, at in self.rules.items() if rule not in rules}
        self.suggestions = {rule: at for rule, at in self.suggestions.items() if rule not in rules}


class Called(NamedTuple):
    time: float
    name: str
    arguments: dict[str, Any]
    failed: bool
    ref: str | None


class Posted(NamedTuple):
    label: str
    text: str
    scopes: list[str]


def _session(agent_key: str, seen: float, known: str) -> Session:
    session = Session(AgentKey(*json.loads(agent_key)))
    vars(session).update(json.loads(known), seen=seen)
    return session


def key_of(agent_key: AgentKey) -> str:
    return json.dumps(agent_key)


class Sessions:
    def __init__(self, folder: Path) -> None:
        self.database = open_disposable(folder / "sessions-4.db", _SCHEMA, "synchronous = OFF")

    def writing(self) -> AbstractContextManager[object]:
        """An agent's parallel hooks take turns, and one that fails changes nothing."""
        return self.database.writing()

    def find(self, agent_key: AgentKey) -> Session | None:
        with self.database.reading() as db:
            row = db.execute("SELECT * FROM sessions WHERE agent_key = ?", (key_of(agent_key),)).fetchone()
        return _session(*row) if row else None

    def save(self, session: Session) -> None:
        known = {name: value for name, value in vars(session).items() if name not in ("agent_key", "seen")}
        with self.database.writing() as db:
            row = (key_of(session.agent_key), session.seen, json.dumps(known))
            now = time.time()  # a clock that was put back must not leave the others looking later than this one
            db.execute("UPDATE sessions SET seen = ? WHERE seen > ?", (now - _MINUTE, now))
            db.execute("REPLACE INTO sessions VALUES (?, ?, ?)", row)

    def since(self, moment: float, most: int = 100) -> list[Session]:
        """Those in which anything was asked, the latest first."""
        with self.database.reading() as db:
            rows = db.execute("SELECT * FROM sessions WHERE seen >= ? ORDER BY seen DESC LIMIT ?", (moment, most))
            found = [_session(*row) for row in rows]
        return [each for each in found if each.prompts or each.agent_key.agent]

    def all(self) -> list[Session]:
        with self.database.reading() as db:
            return [_session(*row) for row in db.execute("SELECT * FROM sessions")]

    def erase(self, agent_key: AgentKey) -> None:
        with self.database.writing() as db:
            for table in _TABLES:
                db.execute(f"DELETE FROM {table} WHERE agent_key = ?", (key_of(agent_key),))

    # Calls

    def add_call(
        self, agent_key: AgentKey, name: str, arguments: dict[str, Any], failed: bool, ref: str | None
    ) -> None:
        row = (key_of(agent_key), time.time(), name, json.dumps(arguments), failed, ref)
        with self.database.writing() as db:
            db.execute("INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)

    def calls(self, agent_key: AgentKey) -> list[Called]:
        with self.database.reading() as db:
            rows = db.execute("SELECT * FROM calls WHERE agent_key = ? ORDER BY id", (key_of(agent_key),))
            return [Called(row[2], row[3], json.loads(row[4]), bool(row[5]), row[6]) for row in rows]

    def clear_calls(self, agent_key: AgentKey) -> None:
        with self.database.writing() as db:
            db.execute("DELETE FROM calls WHERE agent_key = ?", (key_of(agent_key),))

    # What the user sends with the next prompt

    def post(self, agent_key: AgentKey, label: str, text: str, scopes: Sequence[str]) -> None:
        with self.database.writing() as db:
            db.execute("REPLACE INTO outbox VALUES (?, ?, ?, ?)", (key_of(agent_key), label, text, json.dumps(scopes)))

    def waiting(self, agent_key: AgentKey) -> list[Posted]:
        with self.database.reading() as db:
            rows = db.execute("SELECT * FROM outbox WHERE agent_key = ? ORDER BY rowid", (key_of(agent_key),))
            return [Posted(row[1], row[2], json.loads(row[3])) for row in rows]

    def unpost(self, agent_key: AgentKey, label: str) -> None:
        with self.database.writing() as db:
            db.execute("DELETE FROM outbox WHERE agent_key = ? AND label = ?", (key_of(agent_key), label))

    # How far each transcript has been read

    def tally(self, agent_key: AgentKey) -> bytes | None:
        with self.database.reading() as db:
            row = db.execute("SELECT tally FROM tallies WHERE agent_key = ?", (key_of(agent_key),)).fetchone()
        return bytes(row[0]) if row else None

    def save_tally(self, agent_key: AgentKey, tally: bytes) -> None:
        with self.database.writing() as db:
            db.execute("REPLACE INTO tallies VALUES (?, ?)", (key_of(agent_key), tally))

    def version(self) -> object:
        return self.database.version()

    def close(self) -> None:
        self.database.close()
