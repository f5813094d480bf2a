"""Lists a workspace's conversations, whoever runs them, and says which one is active."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from ctxls.activity.sessions import Session, Sessions
from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.base.secrets import mask_typed
from ctxls.base.settings import Settings
from ctxls.budget.timeline import REQUEST, RESET, SENT, Timeline
from ctxls.hosts import host_named
from ctxls.protocol.budget_records import ConversationSummary
from ctxls.protocol.task_records import ConstraintDetail, TaskResult
from ctxls.task.note_service import NoteService
from ctxls.task.store import TaskStore


@dataclass(frozen=True)
class Conversations:
    settings: Callable[[], Settings]
    sessions: Sessions
    timeline: Timeline
    tasks: TaskStore
    notes: NoteService

    def resolve(self, agent_key: AgentKey) -> AgentKey:
        """Fill in the host that the user left out, if exactly one has a conversation of that id."""
        if agent_key == DRAFT or agent_key.host:
            return agent_key
        known = (session.agent_key for session in self.sessions.since(0))
        hosts = {each.host for each in known if each.conversation == agent_key.conversation}
        return agent_key._replace(host=hosts.pop()) if len(hosts) == 1 else agent_key

    def recent_sessions(self) -> list[Session]:
        """Return the attached agents that are not idle, the latest first."""
        return self.sessions.since(self._idle_before())

    def active(self) -> AgentKey:
        """Return the conversation in which something last happened, or else the draft."""
        if sessions := self.recent_sessions():
            latest = sessions[0]
            owner, event = next(self.timeline.newest_first(None, (REQUEST, RESET)), (DRAFT, None))
            if not (event and latest.seen < event.time <= time.time() and owner.main != latest.agent_key.main):
                return latest.agent_key.main
        owner, event = next(self.timeline.newest_first(None, (REQUEST, SENT, RESET)), (DRAFT, None))
        return owner if event and event.kind == REQUEST and event.time > self._idle_before() else DRAFT

    def summaries(self) -> list[ConversationSummary]:
        """Return the recent conversations, the latest first, each followed by its sub-agents."""
        found: dict[AgentKey, ConversationSummary] = {}

        def add(key: AgentKey, seen: float, host_title: str, title: str) -> None:
            found.setdefault(
                key, ConversationSummary(str(key), key.host, key.agent, seen, host_title, mask_typed(title))
            )

        for session in self.recent_sessions():
            add(session.agent_key, session.seen, host_named(session.agent_key.host).title, session.title)
        for key, seen in self.timeline.latest_times(REQUEST, self._idle_before()).items():
            add(key, seen, "ChatMemory", self.tasks.read(key).goal)
        latest: dict[AgentKey, float] = {}
        for key, summary in found.items():
            latest[key.main] = max(summary.seen, latest.get(key.main, 0))
        order = sorted(found, key=lambda key: (-latest[key.main], key.main, bool(key.agent), -found[key].seen))
        return [found[key] for key in order]

    def describe_task(self, agent_key: AgentKey) -> TaskResult:
        """Return the task and the notes, with where each constraint came from and when the agent last got it."""
        state, origins = self.tasks.read(agent_key), self.tasks.origins(agent_key)
        session = self.sessions.find(agent_key)
        sent_at = session.rule_times if session else {}
        return {
            **state.as_json(),
            "conversation": str(agent_key),
            "attached": session is not None,
            "origins": {
                rule: ConstraintDetail(*origins[rule], told=sent_at.get(rule) or None)
                for rule in state.constraints
                if rule in origins
            },
            "notes": [note.as_json() for note in self.notes.all()],
        }

    def _idle_before(self) -> float:
        return time.time() - 60 * self.settings().budget_idle_minutes
