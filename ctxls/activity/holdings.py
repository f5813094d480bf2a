"""Which of ctxls's answers an attached agent holds. Only what a hook saw arrive whole counts.

An MCP connection does not say who calls. So the hook before a call leaves a *claim*, by which the server knows.
"""

import json
import math
import os
import re
import time
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from ctxls.activity.sessions import Posted, Sessions, key_of
from ctxls.base.agent_key import AgentKey
from ctxls.base.lazy_patterns import lazy

_CLAIM_SECONDS = 900  # the user may take a while to allow the call
_MOST_SERVED = 200
_WORTH_A_DELTA = 0.6  # of the whole
_SECTION = lazy(r"^(?=## )", re.MULTILINE)

State = Literal["sent", "held", "pointed", "gone"]  # "pointed": it asked again, and was told that it has it


class Served(NamedTuple):
    label: str
    call: str
    time: float
    state: State
    text: str
    answer: str  # what was sent for it: all of it, or what had changed
    paths: list[str]


def _call(name: str, arguments: dict[str, Any]) -> str:
    return json.dumps([name, {key: value for key, value in arguments.items() if value is not None}], sort_keys=True)


class Holdings:
    def __init__(self, sessions: Sessions) -> None:
        self._database = sessions.database

    def claim(self, agent_key: AgentKey, name: str, arguments: dict[str, Any]) -> None:
        with self._database.writing() as db:
            db.execute("DELETE FROM claims WHERE time < ?", (time.time() - _CLAIM_SECONDS,))
            claim = (_call(name, arguments), key_of(agent_key), time.time(), os.getppid())
            db.execute("REPLACE INTO claims VALUES (?, ?, ?, ?)", claim)

    def drop_claims(self, agent_key: AgentKey) -> None:
        with self._database.writing() as db:
            db.execute("DELETE FROM claims WHERE agent_key = ?", (key_of(agent_key),))

    def claimants(self, host: str, name: str, arguments: dict[str, Any]) -> list[AgentKey]:
        """The agents that may be making this call. A claim outlives a call that the user refused, so several are
        forgotten, and whoever asks again is alone."""
        call = _call(name, arguments)
        with self._database.writing() as db:
            query = "SELECT agent_key, parent FROM claims WHERE call = ? AND time >= ?"
            rows = db.execute(query, (call, time.time() - _CLAIM_SECONDS)).fetchall()
            claims = ((AgentKey(*json.loads(key)), parent) for key, parent in rows)
            agent_keys = [
                agent_key for agent_key, parent in claims if agent_key.host == host and not _is_another(parent)
            ]
            if len(agent_keys) > 1:
                db.executemany(
                    "DELETE FROM claims WHERE call = ? AND agent_key = ?", ((call, key_of(s)) for s in agent_keys)
                )
        return agent_keys

    def all(self, agent_key: AgentKey) -> list[Served]:
        """Oldest first."""
        with self._database.reading() as db:
            rows = db.execute("SELECT * FROM served WHERE agent_key = ? ORDER BY time", (key_of(agent_key),))
            return [Served._make((*row[1:7], json.loads(row[7]))) for row in rows]

    def serve(
        self, agent_key: AgentKey, name: str, arguments: dict[str, Any], label: str, text: str, paths: list[str]
    ) -> str:
        """What to send for `text`. An agent that asks again after being told that it has it cannot see it."""
        with self._database.writing() as db:
            key = (key_of(agent_key), label)
            row = db.execute("SELECT text FROM served WHERE agent_key = ? AND label = ? AND state = 'held'", key)
            (held,) = row.fetchone() or (None,)
            if held == text and not arguments.get("refresh") and len(pointer := _pointer(label)) < len(text):
                db.execute("UPDATE served SET state = 'pointed' WHERE agent_key = ? AND label = ?", key)
                return pointer
            answer = text if held is None or arguments.get("refresh") else _changes(label, held, text)
            served = (*key, _call(name, arguments), time.time(), "sent", text, answer, json.dumps(paths))
            db.execute("REPLACE INTO served VALUES (?, ?, ?, ?, ?, ?, ?, ?)", served)
            db.execute(
                """DELETE FROM served WHERE rowid IN
                (SELECT rowid FROM served WHERE agent_key = ? ORDER BY time DESC LIMIT -1 OFFSET ?)""",
                (key[0], _MOST_SERVED),
            )
        return answer

    def arrived(self, agent_key: AgentKey, name: str, arguments: dict[str, Any], output: str) -> None:
        """`output` is what the model got for a call."""
        with self._database.writing() as db:
            key = (key_of(agent_key), _call(name, arguments))
            db.execute("DELETE FROM claims WHERE agent_key = ? AND call = ?", key)
            db.execute(
                """UPDATE served SET state = 'held', answer = '' WHERE agent_key = ? AND call = ? AND state = 'sent'
                AND instr(?, trim(answer, char(10)))""",
                (*key, output.encode(errors="replace").decode()),
            )

    def confirm(self, agent_key: AgentKey, label: str, was_shown: Callable[[str], bool]) -> None:
        """For a host whose hooks cannot see what the model got, but whose transcript can."""
        where, key = "WHERE agent_key = ? AND label = ? AND state = 'sent'", (key_of(agent_key), label)
        with self._database.writing() as db:
            row = db.execute(f"SELECT answer FROM served {where}", key).fetchone()
            if row and was_shown(row[0].strip("\n")):
                db.execute(f"UPDATE served SET state = 'held', answer = '' {where}", key)

    def hand_over(self, agent_key: AgentKey, posted: Posted, paths: list[str]) -> None:
        """For what a hook itself puts into the window."""
        with self._database.writing() as db:
            call = _call("post", {"scopes": posted.scopes})
            served = (key_of(agent_key), posted.label, call, time.time(), "held", posted.text, "", json.dumps(paths))
            db.execute("REPLACE INTO served VALUES (?, ?, ?, ?, ?, ?, ?, ?)", served)

    def doubt(self, agent_key: AgentKey, before: float) -> None:
        """The host has dropped some of what was served before then. A time yet to come is of a clock since put back."""
        with self._database.writing() as db:
            where = "WHERE agent_key = ? AND (time < ? OR time > ?) AND state != 'gone'"
            values = (key_of(agent_key), before, time.time())
            db.execute(f"UPDATE served SET state = 'gone', text = '', answer = '' {where}", values)

    def take_back(self, agent_key: AgentKey, since: float) -> None:
        """Forget what was served in turns that the user has undone, of which the agent remembers nothing."""
        with self._database.writing() as db:
            db.execute("DELETE FROM served WHERE agent_key = ? AND time >= ?", (key_of(agent_key), since))

    def lose(self, agent_key: AgentKey) -> None:
        with self._database.writing() as db:
            db.execute("DELETE FROM served WHERE agent_key = ? AND state = 'gone'", (key_of(agent_key),))
            self.doubt(agent_key, math.inf)


def _is_another(parent: int) -> bool:
    """Whether a hook's parent is a running host other than this server's. One that has ended may have been a shell."""
    if os.name != "posix" or parent == os.getppid():
        return False
    try:
        os.kill(parent, 0)
    except OSError:
        return False
    return True


def _pointer(label: str) -> str:
    return f"[ctxls] You already have {label} above, and it is unchanged. If you cannot see it, ask with refresh: true."


def _changes(label: str, held: str, text: str) -> str:
    """Whole sections, so that no line is read out of its place."""
    old, new = ([each.strip("\n") for each in _SECTION.split(whole)] for whole in (held, text))
    names = [{each.partition("\n")[0].partition(":")[0] for each in sections[1:]} for sections in (old, new)]
    gone = ", ".join(name.removeprefix("## ") for name in sorted(names[0] - names[1]))
    notice = (
        f"[ctxls] You already have {label} above. These parts have changed and replace the old ones; the rest stands."
        + f" Gone: {gone}." * bool(gone)
        + " For all of it, ask with refresh: true."
    )
    delta = "\n\n".join([notice, *(each for each in new if each not in old)])
    return delta if len(delta) < _WORTH_A_DELTA * len(text) else text
