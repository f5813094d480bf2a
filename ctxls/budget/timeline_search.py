"""Answers questions about a conversation's past, from the stored timeline and the hosts' transcripts together."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import astuple, dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ctxls.activity.activity_log import relative_to_root
from ctxls.activity.sessions import Session, Sessions
from ctxls.base.agent_key import AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.budget.timeline import COMPACTION, INJECT, KINDS, MODEL, REQUEST, Timeline, TimelineEvent
from ctxls.budget.transcript_search import find_item_text, trace_presence
from ctxls.budget.transcript_tail import TranscriptFollower, entries_of
from ctxls.outputs.paging import has_match
from ctxls.outputs.store import OutputStore

_MOST_SESSIONS = 10


class TimelineQuery(NamedTuple):
    """A phrase or a file asks when it entered and left a host's window, and which slides and trims stored it."""

    agent_key: AgentKey | None = None  # None asks about every conversation
    kinds: tuple[str, ...] = ()
    phrase: str | None = None
    file: str | None = None
    limit: int = 50


@dataclass(frozen=True)
class TimelineSearch:
    root: Path
    follower: TranscriptFollower
    outputs: OutputStore
    sessions: Sessions
    timeline: Timeline

    def events(self, query: TimelineQuery, transcript: Session | None = None) -> list[tuple[AgentKey, TimelineEvent]]:
        """Return the latest events, oldest first. A `transcript` is read instead of the workspace's conversations."""
        if unknown := set(query.kinds) - set(KINDS):
            raise CtxlsError(f"{min(unknown)[:50]!r} is not a kind of event. The kinds are: {', '.join(KINDS)}.")
        if any(each is not None and not each.strip() for each in (query.phrase, query.file)):
            raise CtxlsError("Give the phrase or the file to look for.")
        sessions = [transcript] if transcript else self._sessions_of(query.agent_key)
        found = [(each.agent_key, event) for each in sessions for event in self._transcript_events(each, query)]
        # Where a transcript gives the requests or the compactions, the stored ones would repeat them.
        covered = {(agent_key, event.kind) for agent_key, event in found if event.kind in (COMPACTION, REQUEST)}
        found = [(agent_key, event) for agent_key, event in found if event.kind in (query.kinds or KINDS)]
        if transcript is None:
            stored = (
                (agent_key, event)
                for agent_key, event in self.timeline.newest_first(query.agent_key, query.kinds)
                if event.kind != MODEL and (agent_key, event.kind) not in covered and self._matches(event, query)
            )
            found += list(islice(stored, query.limit))[::-1]
        return sorted(found, key=lambda each: each[1].time)[-query.limit :]

    def item_text(self, agent_key: AgentKey, digest: int) -> str:
        session = self.sessions.find(agent_key)
        return find_item_text(entries_of(session, {}) if session else (), digest)

    def _sessions_of(self, agent_key: AgentKey | None) -> list[Session]:
        if agent_key is None:
            return self.sessions.since(0, _MOST_SESSIONS)
        session = self.sessions.find(agent_key)
        return [session] if session else []

    def _transcript_events(self, session: Session, query: TimelineQuery) -> Iterator[TimelineEvent]:
        if query.phrase or query.file:
            file = query.file and relative_to_root(self.root, os.path.normpath(query.file)).replace(os.sep, "/")
            yield from trace_presence(entries_of(session, {}), query.phrase, file)
            return
        with self.follower.lock:
            tally = self.follower.tally(session)
            requests, compactions = list(tally.requests), list(tally.compactions)
        for turn, each in list(enumerate(requests, 1))[-query.limit :]:
            yield TimelineEvent(each.time, REQUEST, f"turn {turn}", each.tokens, {"turn": turn, "cached": each.cached})
        for at, turn in map(astuple, compactions):
            freed = requests[turn - 1].tokens - requests[turn].tokens if 0 < turn < len(requests) else 0
            yield TimelineEvent(at, COMPACTION, f"after turn {turn}", max(0, freed), {"turn": turn})

    def _matches(self, event: TimelineEvent, query: TimelineQuery) -> bool:
        """Say whether the constraints that the event injected, or the text that it stored, hold what is looked for."""
        wanted = query.phrase or query.file
        injected = event.detail["constraints"] if event.kind == INJECT else ()
        if wanted is None or any(wanted.casefold() in rule.casefold() for rule in injected):
            return True
        with suppress(CtxlsError, KeyError), self.outputs.open(event.detail["ref"]) as file:
            return has_match(file, re.escape(wanted))
        return False
