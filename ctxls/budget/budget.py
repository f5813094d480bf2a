"""A conversation's budget: what ctxls has sent and what it would send next, against the ceiling."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.base.config import Settings
from ctxls.base.tokens import Source
from ctxls.budget.models import Model, WindowSize, window_of
from ctxls.budget.timeline import (
    CHARACTERS_PER_TOKEN,
    FETCH,
    INJECT,
    MODEL,
    REQUEST,
    RESET,
    SENT,
    SLIDE,
    SPARED,
    TRIM,
    Timeline,
)

COVERS = "Covers what ctxls has sent and what is staged to send next, not the host's own prompt, tools or dialogue."
_COVERS_ALL = "Covers the whole of the latest request that ChatMemory built."
_MOST_ITEMS = 50
_SAVINGS = {TRIM: 1, SPARED: 1, FETCH: -1, INJECT: -1}


class Cost(NamedTuple):
    """Of something that ctxls puts into a conversation."""

    tokens: int = 0
    task: int = 0  # of `tokens`
    constraints: int = 0  # of `task`
    source: Source = "counted"


class Sent(NamedTuple):
    label: str
    via: str
    time: float
    cost: Cost


@dataclass(frozen=True)
class Budget:
    window: WindowSize
    ceiling_share: float
    items: tuple[Sent, ...]  # newest first
    staged: Cost
    agent_key: AgentKey
    saved: int  # by trimming, less what was fetched again; an estimate
    request: Mapping[str, Any] | None = None  # the usage of the latest one, where ctxls builds them

    def as_json(self) -> dict[str, Any]:
        figures = self._delivered() | {"conversation": str(self.agent_key) or None, "saved": self.saved}
        if self.request is None:
            return figures
        return (
            figures
            | dict(self.request)
            | {"sent": self.request["total"], "staged": 0, "covers": _COVERS_ALL}
            | {"windowSource": "host", "windowIsGuess": False}
        )

    def _delivered(self) -> dict[str, Any]:
        costs = [self.staged, *(each.cost for each in self.items)]
        total, task, constraints = (sum(each) for each in zip(*(cost[:3] for cost in costs), strict=True))
        return {
            **self.window.as_json(self.ceiling_share, total),
            "total": total,
            "sent": total - self.staged.tokens,
            "staged": self.staged.tokens,
            "source": "estimated" if any(cost.source == "estimated" for cost in costs) else "counted",
            "covers": COVERS,
            "zones": {"system": 0, "requirements": task, "tools": total - task, "history": 0},
            "layers": {"fixed": constraints, "active": total - constraints, "archive": 0, "tools_ref": 0},
            "items": [
                {"label": each.label, "via": each.via, "tokens": each.cost.tokens, "time": each.time}
                for each in self.items[:_MOST_ITEMS]
            ],
        }


class SentTokens:
    """The budget's entries in the timeline."""

    def __init__(self, timeline: Timeline, agent_key: AgentKey) -> None:
        self._timeline = timeline
        self._agent_key = agent_key

    def record_sent(self, label: str, via: str, cost: Cost) -> None:
        self._timeline.record(self._agent_key, SENT, label, via=via, **cost._asdict())

    def record_trim(self, label: str, original: int, kept: int, ref: str | None, shown: str | None) -> None:
        """Sizes are in characters. `shown` is the reference of what was kept."""
        self._timeline.record(
            self._agent_key, TRIM, f"{label}; {ref}", (original - kept) // CHARACTERS_PER_TOKEN, ref=ref, shown=shown
        )

    def record_fetch(self, ref: str, characters: int) -> None:
        self._timeline.record(self._agent_key, FETCH, ref, characters // CHARACTERS_PER_TOKEN)

    def reset(self) -> None:
        self._timeline.record(self._agent_key, RESET)

    def set_model(self, model: Model) -> None:
        if model != self._model():
            self._timeline.record(self._agent_key, MODEL, **model._asdict())

    def _model(self) -> Model:
        event = next(self._timeline.latest(self._agent_key, MODEL), None)
        return Model(**event.detail) if event else Model()

    def budget(self, staged: Cost, settings: Settings) -> Budget:
        items, later, saved = [], time.time(), 0
        for event in self._timeline.latest(self._agent_key, SENT, RESET, *_SAVINGS):
            # Where the draft's chat ends cannot be seen. After a long silence it is taken to be another.
            silence = self._agent_key == DRAFT and later - event.time > 60 * settings.budget_idle_minutes
            if event.kind == RESET or silence:
                break
            detail, later = event.detail, event.time
            if event.kind != SENT:
                saved += _SAVINGS[event.kind] * event.tokens
                continue
            cost = Cost(event.tokens, detail["task"], detail["constraints"], detail["source"])
            items.append(Sent(event.label, detail["via"], event.time, cost))
        window = window_of(self._model(), settings)
        request = next(self._timeline.latest(self._agent_key, REQUEST), None)
        usage = {**request.detail, **self._course()} if request else None
        return Budget(window, settings.ceiling_share, tuple(items), staged, self._agent_key, saved, usage)

    def _course(self) -> dict[str, Any]:
        turns: list[int] = []
        marks = []
        for kind, tokens in self._timeline.sizes(self._agent_key, REQUEST, SLIDE):
            if kind == SLIDE:
                marks.append({"turn": len(turns), "kind": kind})
            else:
                turns.append(tokens)
        return {"turn": len(turns), "turns": turns, "marks": marks}


def in_use(timeline: Timeline, settings: Settings) -> AgentKey:
    """Whose budget to show when none is named: a window's, while that is the latest thing to have happened."""
    for agent_key, event in timeline.newest_first(None, (REQUEST, SENT, RESET)):
        recent = time.time() - event.time < 60 * settings.budget_idle_minutes
        return agent_key if event.kind == REQUEST and recent else DRAFT
    return DRAFT
