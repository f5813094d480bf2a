"""The workspace's conversations, whoever runs them: which there are, and each one's budget."""

import time
from typing import Any

from ctxls.activity.sessions import Session
from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.base.secrets import mask_typed
from ctxls.budget.budget import in_use
from ctxls.budget.models import Model, WindowSize, window_of
from ctxls.budget.shares import cache_figures, managed_shares, shares, turns_left
from ctxls.budget.tally import Tally
from ctxls.budget.timeline import REQUEST, RESET
from ctxls.budget.transcript_tail import reader_of
from ctxls.hosts import host_named
from ctxls.task.pack_service import Staged
from ctxls.workspace import Workspace

Json = dict[str, Any]

_WATCHED = 3  # conversations, besides the one that is shown
_REPORTED = "The total is the provider's own figure for the latest request. Its parts are our counts of the transcript."
_UNKNOWN = "The host has recorded no usage that ctxls can read for the latest request."


def _idle_before(workspace: Workspace) -> float:
    return time.time() - 60 * workspace.settings().budget_idle_minutes


def recent(workspace: Workspace) -> list[Session]:
    return workspace.sessions.since(_idle_before(workspace))


def active(workspace: Workspace) -> AgentKey:
    """The conversation in which something last happened, or else the draft."""
    session = next(iter(recent(workspace)), None)
    own = next(workspace.timeline.newest_first(None, (REQUEST, RESET)), None)
    if session is None or (own and session.seen < own[1].time <= time.time() and own[0].main != session.agent_key.main):
        return in_use(workspace.timeline, workspace.settings())
    return session.agent_key.main


def named(workspace: Workspace, agent_key: AgentKey) -> AgentKey:
    """An attached conversation may be given without its host."""
    if agent_key == DRAFT or agent_key.host:
        return agent_key
    hosts = {each.agent_key.host for each in workspace.sessions.since(0) if each.agent_key[1] == agent_key.conversation}
    return agent_key._replace(host=hosts.pop()) if len(hosts) == 1 else agent_key


def listed(workspace: Workspace) -> list[Json]:
    """The latest first, each followed by its sub-agents."""
    found = {
        each.agent_key: (each.seen, host_named(each.agent_key.host).title, each.title) for each in recent(workspace)
    }
    for agent_key, seen in workspace.timeline.agent_keys(REQUEST, _idle_before(workspace)).items():
        found.setdefault(agent_key, (seen, "ChatMemory", workspace.tasks.read(agent_key).goal))
    latest: dict[AgentKey, float] = {}
    for agent_key, (seen, _, _) in found.items():
        latest[agent_key.main] = max(seen, latest.get(agent_key.main, 0))
    order = sorted(found, key=lambda each: (-latest[each.main], each.main, bool(each.agent), -found[each][0]))
    return [
        {"conversation": str(each), "host": each.host, "agent": each.agent}
        | {"seen": found[each][0], "hostTitle": found[each][1], "title": mask_typed(found[each][2])}
        for each in order
    ]


def catch_up(workspace: Workspace, shown: AgentKey) -> int:
    """Reads what the busiest transcripts have gained. The number changes when any has."""
    for at, session in enumerate(recent(workspace)):
        if at < _WATCHED or session.agent_key == shown:
            workspace.follower.tally(session)
    return workspace.follower.revision


def task(workspace: Workspace, agent_key: AgentKey) -> Json:
    """With where each constraint came from, and when the agent last got it, if that is known."""
    state, origins = workspace.tasks.read(agent_key), workspace.tasks.origins(agent_key)
    session = workspace.sessions.find(agent_key)
    told = session.rules | session.suggestions if session else {}
    details = {
        rule: origins[rule]._asdict() | {"told": told.get(rule) or None}
        for rule in state.constraints
        if rule in origins
    }
    noted = [each.as_json() for each in workspace.note_service.all()]
    about = {"conversation": str(agent_key), "attached": session is not None}
    return state.as_json() | about | {"origins": details, "notes": noted}


def budget(workspace: Workspace, agent_key: AgentKey, staged: Staged) -> Json:
    session = workspace.sessions.find(agent_key)
    figures = workspace.accounting.budget(Staged() if session else staged, agent_key).as_json()
    if session is None:
        return figures
    slides, figures = figures.get("marks", []), figures | host_budget(workspace, session)
    view = next(workspace.timeline.latest(agent_key, REQUEST), None)
    if view and figures["total"] and workspace.settings().manage_history:
        return figures | managed_shares(figures["total"], view.detail) | {"marks": figures["marks"] + slides}
    return figures


def _window(workspace: Workspace, session: Session, tally: Tally) -> WindowSize:
    """A hook may have told of a change of model since the earlier requests, so only the latest can disprove that."""
    told = Model(tally.model or session.model or None, session.window or tally.model_window)
    largest = max(tally.total or 0, 0 if session.window else tally.largest)
    return window_of(told, workspace.settings()).given_request(largest)


def host_budget(workspace: Workspace, session: Session) -> Json:
    reader = reader_of(session)
    with workspace.follower.turn:
        tally = workspace.follower.tally(session)
        window = _window(workspace, session, tally)
        total = tally.total
        limit = window.limit_at(reader.compacts_at(window.tokens), total) if reader and window.tokens else None
        limit = limit if session.compacts_at is None else session.compacts_at or None
        return {
            **window.as_json(workspace.settings().ceiling_share, total),
            "total": total,
            "sent": total or 0,
            "staged": 0,
            "source": None if total is None else "reported",
            "covers": _UNKNOWN if total is None else _REPORTED,
            "host": host_named(session.agent_key.host).title if session.agent_key.host else "",
            "title": mask_typed(session.title),
            "turn": len(tally.requests),
            "compactsAt": limit,
            "turnsLeft": None if total is None else turns_left(tally, limit),
            "compactedSince": tally.dropped is not None,
            "skipped": tally.skipped,
            "turns": [tokens for _, tokens, _ in tally.requests],
            "marks": [{"turn": turn, "kind": "compaction"} for _, turn in tally.compactions],
            **cache_figures(tally),
            **shares(tally, workspace.root),
        }
