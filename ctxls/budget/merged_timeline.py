"""One timeline, from what ctxls recorded and what the hosts' transcripts say."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from ctxls.activity.activity_log import within
from ctxls.activity.sessions import Session
from ctxls.base.agent_key import AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.budget.timeline import COMPACTION, INJECT, KINDS, MODEL, REQUEST, TimelineEvent
from ctxls.budget.transcript_search import comings_and_goings, text_of
from ctxls.budget.transcript_tail import entries_of
from ctxls.workspace import Workspace

_MOST_SESSIONS = 10


class Question(NamedTuple):
    agent_key: AgentKey | None = None  # everyone
    kinds: tuple[str, ...] = ()
    phrase: str | None = None
    file: str | None = None
    limit: int = 50


def events(
    workspace: Workspace, question: Question, only: Session | None = None
) -> list[tuple[AgentKey, TimelineEvent]]:
    """The latest, oldest first. `only` is a transcript to read instead of the workspace's conversations.

    A phrase or a file gives its entering and leaving a host's window, and the slides and trims that stored it.
    """
    if unknown := set(question.kinds) - set(KINDS):
        raise CtxlsError(f"{min(unknown)[:50]!r} is not a kind of event. The kinds are: {', '.join(KINDS)}.")
    if any(each is not None and not each.strip() for each in (question.phrase, question.file)):
        raise CtxlsError("Give the phrase or the file to look for.")
    if only or question.agent_key:
        sessions = list(filter(None, [only or workspace.sessions.find(question.agent_key or AgentKey())]))
    else:
        sessions = workspace.sessions.since(0, _MOST_SESSIONS)
    found = [(each.agent_key, event) for each in sessions for event in _of_host(workspace, each, question)]
    told_twice = {(agent_key, event.kind) for agent_key, event in found if event.kind in (COMPACTION, REQUEST)}
    found = [each for each in found if each[1].kind in (question.kinds or KINDS)]
    if only is None:
        own = workspace.timeline.newest_first(question.agent_key, question.kinds)
        wanted = (
            (agent_key, event)
            for agent_key, event in own
            if event.kind != MODEL and (agent_key, event.kind) not in told_twice and _holds(workspace, event, question)
        )
        found += list(islice(wanted, question.limit))[::-1]
    return sorted(found, key=lambda each: each[1].time)[-question.limit :]


def _of_host(workspace: Workspace, session: Session, question: Question) -> Iterator[TimelineEvent]:
    if question.phrase or question.file:
        file = question.file and within(workspace.root, os.path.normpath(question.file)).replace(os.sep, "/")
        yield from comings_and_goings(entries_of(session, {}), question.phrase, file)
        return
    with workspace.follower.turn:
        tally = workspace.follower.tally(session)
        requests, compactions = list(tally.requests), list(tally.compactions)
    for turn, (at, tokens, cached) in list(enumerate(requests, 1))[-question.limit :]:
        yield TimelineEvent(at, REQUEST, f"turn {turn}", tokens, {"turn": turn, "cached": cached})
    for at, turn in compactions:
        freed = requests[turn - 1][1] - requests[turn][1] if 0 < turn < len(requests) else 0
        yield TimelineEvent(at, COMPACTION, f"after turn {turn}", max(0, freed), {"turn": turn})


def _holds(workspace: Workspace, event: TimelineEvent, question: Question) -> bool:
    wanted = question.phrase or question.file
    told = event.detail["constraints"] if event.kind == INJECT else ()
    if wanted is None or any(wanted.casefold() in rule.casefold() for rule in told):
        return True
    with suppress(CtxlsError, KeyError):
        return not workspace.outputs.page(event.detail["ref"], 1, 1, re.escape(wanted)).startswith("[No match")
    return False


def item_text(workspace: Workspace, agent_key: AgentKey, digest: int) -> str:
    session = workspace.sessions.find(agent_key)
    return text_of(entries_of(session, {}) if session else (), digest)
