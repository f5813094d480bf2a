"""Tracks which of ctxls's answers an attached agent holds. An answer counts only if a hook saw it arrive whole.

An MCP connection does not say which agent is calling. So the hook before a call leaves a *claim*, which the server
looks up to find the caller.
"""

import json
import os
import time
from collections.abc import Callable
from typing import Literal, NamedTuple

from ctxls.activity.repeated_answers import Answer, shorten_repeat
from ctxls.activity.sessions import Sessions, key_of
from ctxls.activity.tool_calls import ToolCall
from ctxls.base.agent_key import AgentKey

_CLAIM_SECONDS = 900  # the user may take a while to allow the call
_MOST_SERVED = 200

# "sent": no hook has seen it arrive yet. "pointed": the agent asked again, and was told that it has it.
State = Literal["sent", "held", "pointed", "gone"]


class ServedAnswer(NamedTuple):
    label: str
    call: ToolCall
    time: float
    state: State
    paths: list[str]


class HeldAnswers:
    def __init__(self, sessions: Sessions) -> None:
        self._query, self._execute, self._writing = sessions.query, sessions.execute, sessions.writing

    def claim(self, agent_key: AgentKey, call: ToolCall) -> None:
        self._execute("DELETE FROM claims WHERE time < ?", time.time() - _CLAIM_SECONDS)
        row = (_key(call), key_of(agent_key), time.time(), os.getppid())
        self._execute("REPLACE INTO claims VALUES (?, ?, ?, ?)", *row)

    def drop_claims(self, agent_key: AgentKey) -> None:
        self._execute("DELETE FROM claims WHERE agent_key = ?", key_of(agent_key))

    def claimants(self, host: str, call: ToolCall) -> list[AgentKey]:
        """Return the agents that may be making this call.

        A claim outlives a call that the user refused. So if there are several, they are deleted, and the agent that
        asks again is then the only one.
        """
        with self._writing():
            query = "SELECT agent_key, parent FROM claims WHERE call = ? AND time >= ?"
            rows = self._query(query, _key(call), time.time() - _CLAIM_SECONDS)
            claims = ((AgentKey(*json.loads(key)), parent) for key, parent in rows)
            agents = [agent for agent, parent in claims if agent.host == host and not _is_other_host_process(parent)]
            for agent in agents if len(agents) > 1 else ():
                self._execute("DELETE FROM claims WHERE call = ? AND agent_key = ?", _key(call), key_of(agent))
        return agents

    def all(self, agent_key: AgentKey) -> list[ServedAnswer]:
        """Return what the agent was served, the oldest first."""
        query = "SELECT label, call, time, state, paths FROM served WHERE agent_key = ? ORDER BY time"
        return [
            ServedAnswer(label, ToolCall(*json.loads(call)), served_at, state, json.loads(paths))
            for label, call, served_at, state, paths in self._query(query, key_of(agent_key))
        ]

    def serve(self, agent_key: AgentKey, call: ToolCall, answer: Answer) -> str:
        """Return what to send for `answer`. An agent that asks again after a pointer cannot see it, so it gets all."""
        where, key, text = "WHERE agent_key = ? AND label = ?", (key_of(agent_key), answer.label), answer.text
        with self._writing():
            rows = self._query(f"SELECT sections FROM served {where} AND state = 'held'", *key)
            if rows and not call.arguments.get("refresh"):
                held = Answer(answer.label, json.loads(rows[0][0]))
                text = shorten_repeat(answer, held)
                if held.text == answer.text != text:
                    self._execute(f"UPDATE served SET state = 'pointed' {where}", *key)
                    return text
            self._insert(agent_key, call, answer, "sent", text)
        return text

    def add_injected(self, agent_key: AgentKey, answer: Answer, scopes: list[str]) -> None:
        """Record a pack that a hook has itself put into the window, and that therefore needs no confirmation."""
        self._insert(agent_key, ToolCall("post", {"scopes": scopes}), answer, "held", "")

    def _insert(self, agent_key: AgentKey, call: ToolCall, answer: Answer, state: State, sent_text: str) -> None:
        key, sections, paths = key_of(agent_key), json.dumps(answer.sections), json.dumps(answer.paths)
        row = (key, answer.label, _key(call), time.time(), state, sections, sent_text, paths)
        self._execute("REPLACE INTO served VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *row)
        oldest = "SELECT rowid FROM served WHERE agent_key = ? ORDER BY time DESC LIMIT -1 OFFSET ?"
        self._execute(f"DELETE FROM served WHERE rowid IN ({oldest})", key, _MOST_SERVED)

    def confirm_by_output(self, agent_key: AgentKey, call: ToolCall, output: str) -> None:
        """Count a call's answer as held if `output`, which is what the model got, contains all of it."""
        self._execute("DELETE FROM claims WHERE agent_key = ? AND call = ?", key_of(agent_key), _key(call))
        self._confirm("call", _key(call), agent_key, lambda text: text in output)

    def confirm_by_transcript(self, agent_key: AgentKey, label: str, was_shown: Callable[[str], bool]) -> None:
        """Count an answer as held if the transcript shows it. Some hosts' hooks cannot see what the model got."""
        self._confirm("label", label, agent_key, was_shown)

    def _confirm(self, column: str, value: str, agent_key: AgentKey, was_shown: Callable[[str], bool]) -> None:
        query = f"SELECT rowid, sent_text FROM served WHERE agent_key = ? AND {column} = ? AND state = 'sent'"
        with self._writing():
            for row, text in self._query(query, key_of(agent_key), value):
                if was_shown(text.strip("\n")):
                    self._execute("UPDATE served SET state = 'held', sent_text = '' WHERE rowid = ?", row)

    def mark_evicted(self, agent_key: AgentKey, before: float) -> None:
        """Mark what was served before that time as gone, and what is dated in the future, as the clock was put back."""
        update = "UPDATE served SET state = 'gone', sections = '[]', sent_text = '' WHERE agent_key = ?"
        self._execute(f"{update} AND (time < ? OR time > ?)", key_of(agent_key), before, time.time())

    def mark_all_evicted(self, agent_key: AgentKey) -> None:
        """Mark everything as gone, and forget what was gone already."""
        self._execute("DELETE FROM served WHERE agent_key = ? AND state = 'gone'", key_of(agent_key))
        self.mark_evicted(agent_key, float("inf"))

    def forget_since(self, agent_key: AgentKey, since: float) -> None:
        """Forget what was served in turns that the user has undone, of which the agent remembers nothing."""
        self._execute("DELETE FROM served WHERE agent_key = ? AND time >= ?", key_of(agent_key), since)


def _key(call: ToolCall) -> str:
    arguments = {name: value for name, value in call.arguments.items() if value is not None}
    return json.dumps([call.name, arguments], sort_keys=True)


def _is_other_host_process(parent: int) -> bool:
    """Say whether a hook's parent is a running host other than this server's. One that ended may have been a shell."""
    if os.name != "posix" or parent == os.getppid():
        return False
    try:
        os.kill(parent, 0)
    except OSError:
        return False
    return True
