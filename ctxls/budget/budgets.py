"""Gives any conversation's budget: an attached agent's from its host's transcript, and the others' from our records."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ctxls.activity.sessions import Session, Sessions
from ctxls.base.agent_key import AgentKey
from ctxls.base.secrets import mask_typed
from ctxls.base.settings import Settings
from ctxls.budget.accounting import Accounting
from ctxls.budget.timeline import REQUEST
from ctxls.budget.transcript_tail import TranscriptFollower, reader_of
from ctxls.budget.window_breakdown import break_down, break_down_managed
from ctxls.budget.window_size import ModelInfo, WindowSize, window_of
from ctxls.budget.window_tally import Tally
from ctxls.hosts import host_named
from ctxls.protocol.budget_records import Budget, BudgetMark

if TYPE_CHECKING:
    from ctxls.code.packs.pack import Pack

_COVERS_REPORTED = (
    "The total is the provider's own figure for the latest request. Its parts are our counts of the transcript."
)
_COVERS_NOTHING = "The host has recorded no usage that ctxls can read for the latest request."


@dataclass(frozen=True)
class Budgets:
    root: Path
    settings: Callable[[], Settings]
    follower: TranscriptFollower
    sessions: Sessions
    accounting: Accounting

    def of(self, agent_key: AgentKey, staged_pack: "Pack | None" = None) -> Budget:
        session = self.sessions.find(agent_key)
        if session is None:
            return self.accounting.budget(agent_key, staged_pack)
        own = self.accounting.budget(agent_key)
        budget = own | self.of_transcript(session)
        budget.update({"conversation": own["conversation"], "saved": own["saved"], "items": own["items"]})
        managed_request = next(self.accounting.timeline.latest(agent_key, REQUEST), None)
        if managed_request and budget["total"] and self.settings().manage_history:
            breakdown = break_down_managed(budget["total"], managed_request.detail)
            return {**budget, **breakdown, "turnsLeft": None, "marks": budget["marks"] + own.get("marks", [])}
        return budget

    def of_transcript(self, session: Session) -> Budget:
        """Return what the transcript alone says, without what ctxls recorded of the conversation."""
        with self.follower.lock:
            tally = self.follower.tally(session)
            total, window = tally.total, self._window_size(session, tally)
            compacts_at = _compaction_limit(session, window, total)
            return {
                **window.budget(self.settings(), total),
                "source": None if total is None else "reported",
                "covers": _COVERS_NOTHING if total is None else _COVERS_REPORTED,
                "host": host_named(session.agent_key.host).title if session.agent_key.host else "",
                "title": mask_typed(session.title),
                "turn": len(tally.requests),
                "compactsAt": compacts_at,
                "turnsLeft": tally.turns_until(compacts_at),
                "compactedSince": tally.before_compaction is not None,
                "skipped": tally.skipped,
                "turns": [request.tokens for request in tally.requests],
                "marks": [BudgetMark(each.turn, "compaction") for each in tally.compactions],
                "cached": None if total is None else tally.requests[-1].cached,
                "cachedShare": tally.cached_share,
                **break_down(tally, self.root),
            }

    def _window_size(self, session: Session, tally: Tally) -> WindowSize:
        """A window that a hook reported may be newer than the earlier requests, so only the latest can disprove it."""
        model = ModelInfo(tally.model or session.model or None, session.window or tally.model_window)
        largest = max(tally.total or 0, 0 if session.window else tally.largest_request)
        return window_of(model, self.settings()).after_request(largest)


def _compaction_limit(session: Session, window: WindowSize, total: int | None) -> int | None:
    """Return the size of request at which the host compacts: what its hooks said, or else its default."""
    if session.compacts_at is not None:
        return session.compacts_at or None
    if (reader := reader_of(session)) and window.tokens:
        return window.credible_limit(reader.compacts_at(window.tokens), total)
    return None
