"""Stores what ctxls knows of each attached agent: what it was told, what it did and what it holds.

The database is disposable. Without it everything is sent again, which is the safe way to be wrong.
"""

import json
import time
from collections.abc import Callable, Collection
from itertools import starmap
from pathlib import Path
from typing import NamedTuple

from ctxls.activity.known_task import KnownTask
from ctxls.activity.repeated_answers import Answer
from ctxls.activity.tool_calls import ToolCall
from ctxls.base.agent_key import AgentKey
from ctxls.base.storage import Database

_SCHEMA = (
    "CREATE TABLE sessions (agent_key TEXT PRIMARY KEY, seen REAL NOT NULL, attributes TEXT NOT NULL)",
    "CREATE INDEX sessions_by_time ON sessions (seen)",
    """CREATE TABLE calls (
        id INTEGER PRIMARY KEY, agent_key TEXT NOT NULL, call TEXT NOT NULL, time REAL NOT NULL,
        failed INTEGER NOT NULL, ref TEXT)""",
    "CREATE INDEX calls_by_agent_key ON calls (agent_key)",
    """CREATE TABLE claims (
        call TEXT NOT NULL, agent_key TEXT NOT NULL, time REAL NOT NULL, parent INTEGER NOT NULL,
        PRIMARY KEY (call, agent_key))""",
    """CREATE TABLE served (
        agent_key TEXT NOT NULL, label TEXT NOT NULL, call TEXT NOT NULL, time REAL NOT NULL, state TEXT NOT NULL,
        sections TEXT NOT NULL, sent_text TEXT NOT NULL, paths TEXT NOT NULL, PRIMARY KEY (agent_key, label))""",
    "CREATE TABLE outbox (agent_key TEXT NOT NULL, label TEXT NOT NULL, pack TEXT NOT NULL, UNIQUE (agent_key, label))",
    "CREATE TABLE tallies (agent_key TEXT PRIMARY KEY, tally BLOB NOT NULL)",
)
_TABLES = ("sessions", "calls", "claims", "served", "outbox", "tallies")
_MINUTE = 60


class FileRead(NamedTuple):
    """The lines of a file that a call asked for."""

    path: str
    first_line: int = 1
    last_line: int | None = None  # None for the end of the file

    @property
    def label(self) -> str:
        return self.path if self == FileRead(self.path) else f"{self.path}:{self.first_line}-{self.last_line or ''}"


class LoggedCall(NamedTuple):
    call: ToolCall
    time: float
    failed: int  # 1 or 0
    ref: str | None  # the reference of its whole output, if that was trimmed


class QueuedPack(NamedTuple):
    """A pack that the user has sent from the editor, and that goes with the agent's next prompt."""

    answer: Answer
    scopes: list[str]


class Session:
    """The state of one attached agent. Its attributes are stored as JSON."""

    def __init__(self, agent_key: AgentKey) -> None:
        self.agent_key = agent_key
        self.seen = 0.0  # when its last hook ran
        self.title = ""
        self.transcript = ""
        self.model = ""
        self.window: int | None = None
        self.compacts_at: int | None = None  # the size of request at which the host compacts; 0 for never
        self.prompts = 0  # how many the user has sent
        self.forked_from: str | None = None  # the conversation whose prompts and constraints it has yet to inherit
        self.scheduled_prompts: list[int] = []  # fingerprints of the prompts that the agent wrote for itself
        self.todo_steps: dict[str, str] = {}  # the steps of the host's to-do list, by id
        # What it has been told.
        self.known = KnownTask()
        self.rule_times: dict[str, float] = {}  # when it last got each constraint that it is sure to have
        self.injected_at = 0.0  # when a hook last added anything
        # What the next hooks must do.
        self.needs_recap = False  # the history was compacted, and no recap has been sent since
        self.needs_prompts = False  # it may have lost the user's earlier prompts
        self.unsent_prompts: list[int] = []  # the keys of the prompts that did not fit the last hook's reply
        self.has_unrecorded_pause = False  # the record of prompts does not say yet that ctxls was paused
        # Its last compaction, and the part of the ledger from before then that a recap tells.
        self.compacted_at = 0.0
        self.compaction_logged_by = 0.0  # the host may write that compaction into its transcript as late as this
        self.changed: dict[str, int] = {}  # how often it changed each file
        self.commands: dict[str, str] = {}  # how each command ended
        self.lost_reads: list[FileRead] = []

    def has_missed(self, compaction_time: float) -> bool:
        """Say whether a compaction at that time is new. It counts as new if the clock was put back since the last."""
        is_later = compaction_time > max(self.compacted_at, self.compaction_logged_by)
        return is_later or compaction_time <= time.time() < self.compacted_at

    def mark_rules_sent(self, confirmed: Collection[str], suggested: Collection[str] = ()) -> None:
        self.known = self.known.with_rules(confirmed, suggested)
        self.rule_times |= dict.fromkeys((*confirmed, *suggested), time.time())

    def forget_rules(self, rules: Collection[str]) -> None:
        self.known = self.known.without_rules(rules)
        self.rule_times = {rule: sent_at for rule, sent_at in self.rule_times.items() if rule not in rules}

    def mark_task_uncertain(self) -> None:
        """Have the next hook tell the whole task again."""
        self.known, self.rule_times = self.known.as_uncertain(), {}


def _read_session(key: str, seen: float, attributes: str) -> Session:
    session = Session(AgentKey(*json.loads(key)))
    vars(session).update(json.loads(attributes), seen=seen)
    session.known = KnownTask._make(tuple(each) if isinstance(each, list) else each for each in session.known)
    session.lost_reads = list(map(FileRead._make, session.lost_reads))
    return session


def key_of(agent_key: AgentKey) -> str:
    return json.dumps(agent_key)


class Sessions(Database):
    """Each hook runs in one `writing` transaction, so parallel hooks take turns and one that fails changes nothing."""

    def __init__(self, folder: Callable[[], Path]) -> None:
        super().__init__(lambda: folder() / "sessions-5.db", [_SCHEMA], "synchronous = OFF", durable=False)

    def find(self, agent_key: AgentKey) -> Session | None:
        rows = self.query("SELECT * FROM sessions WHERE agent_key = ?", key_of(agent_key))
        return _read_session(*rows[0]) if rows else None

    def save(self, session: Session) -> None:
        attributes = {name: value for name, value in vars(session).items() if name not in ("agent_key", "seen")}
        key, now = key_of(session.agent_key), time.time()
        # A clock that was put back must not leave the others looking later than this one.
        self.execute("UPDATE sessions SET seen = ? WHERE seen > ?", now - _MINUTE, now)
        self.execute("REPLACE INTO sessions VALUES (?, ?, ?)", key, session.seen, json.dumps(attributes))

    def since(self, moment: float, most: int = 100) -> list[Session]:
        """Return the sessions seen since then in which anything was asked, the latest first."""
        rows = self.query("SELECT * FROM sessions WHERE seen >= ? ORDER BY seen DESC LIMIT ?", moment, most)
        return [each for each in starmap(_read_session, rows) if each.prompts or each.agent_key.agent]

    def all(self) -> list[Session]:
        return list(starmap(_read_session, self.query("SELECT * FROM sessions")))

    def erase(self, agent_key: AgentKey) -> None:
        with self.writing():
            for table in _TABLES:
                self.execute(f"DELETE FROM {table} WHERE agent_key = ?", key_of(agent_key))

    def add_call(self, agent_key: AgentKey, call: ToolCall, failed: bool, ref: str | None) -> None:
        row = (key_of(agent_key), json.dumps(call), time.time(), failed, ref)
        self.execute("INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?)", *row)

    def calls(self, agent_key: AgentKey) -> list[LoggedCall]:
        """Return the calls since the last compaction, the oldest first."""
        rows = self.query("SELECT * FROM calls WHERE agent_key = ? ORDER BY id", key_of(agent_key))
        return [LoggedCall(ToolCall(*json.loads(call)).parsed(), *outcome) for _, _, call, *outcome in rows]

    def clear_calls(self, agent_key: AgentKey) -> None:
        self.execute("DELETE FROM calls WHERE agent_key = ?", key_of(agent_key))

    def queue_pack(self, agent_key: AgentKey, pack: QueuedPack) -> None:
        self.execute("REPLACE INTO outbox VALUES (?, ?, ?)", key_of(agent_key), pack.answer.label, json.dumps(pack))

    def queued_packs(self, agent_key: AgentKey) -> list[QueuedPack]:
        rows = self.query("SELECT pack FROM outbox WHERE agent_key = ? ORDER BY rowid", key_of(agent_key))
        return [QueuedPack(Answer(*answer), scopes) for answer, scopes in (json.loads(row[0]) for row in rows)]

    def dequeue_pack(self, agent_key: AgentKey, label: str) -> None:
        self.execute("DELETE FROM outbox WHERE agent_key = ? AND label = ?", key_of(agent_key), label)

    def tally(self, agent_key: AgentKey) -> bytes | None:
        """Return the saved tally of the agent's transcript, which also says how far that has been read."""
        rows = self.query("SELECT tally FROM tallies WHERE agent_key = ?", key_of(agent_key))
        return bytes(rows[0][0]) if rows else None

    def save_tally(self, agent_key: AgentKey, tally: bytes) -> None:
        self.execute("REPLACE INTO tallies VALUES (?, ?)", key_of(agent_key), tally)
