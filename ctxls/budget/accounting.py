"""Records what ctxls sends, trims and fetches for an agent, and sums those records into a budget."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, cast

from ctxls.activity.message_size import CHARACTERS_PER_TOKEN
from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.base.settings import Settings
from ctxls.base.tokens.counter import Source, Vocabulary
from ctxls.budget.timeline import FETCH, INJECT, MODEL, REQUEST, RESET, SENT, SLIDE, SPARED, TRIM, Timeline
from ctxls.budget.window_size import ModelInfo, window_of
from ctxls.outputs.store import OutputStore
from ctxls.protocol.budget_records import Budget, BudgetMark, RequestUsage, SentItem
from ctxls.task import task_text
from ctxls.task.store import TaskStore

if TYPE_CHECKING:
    from ctxls.code.packs.pack import Pack

_COVERS_SENT = (
    "Covers what ctxls has sent and what is staged to send next, not the host's own prompt, tools or dialogue."
)
_COVERS_REQUEST = "Covers the whole of the latest request that ChatMemory built."
_MOST_ITEMS = 50
_QUERY_LABEL_CHARACTERS = 60
_SAVING_SIGNS = {TRIM: 1, SPARED: 1, FETCH: -1, INJECT: -1}


class _Cost(NamedTuple):
    """The tokens of something that ctxls puts into a conversation. The fields are stored in the timeline."""

    tokens: int
    task: int  # the part of `tokens` that states the task
    constraints: int  # the part of `task` that states the constraints
    source: Source


@dataclass(frozen=True)
class Accounting:
    timeline: Timeline
    tasks: TaskStore
    outputs: OutputStore
    settings: Callable[[], Settings]
    vocabulary: Vocabulary

    def record_pack(self, pack: "Pack", via: str, agent_key: AgentKey = DRAFT) -> None:
        cost = self._cost_of(pack.with_cheapest_counter(), agent_key)
        self.timeline.record(agent_key, SENT, pack.label, via=via, **cost._asdict())

    def record_search(self, query: str, text: str, via: str, agent_key: AgentKey = DRAFT) -> None:
        counter = self.vocabulary.counter().cheapest()
        label = f"Search: {query.strip().splitlines()[0][:_QUERY_LABEL_CHARACTERS]}"
        cost = _Cost(counter.count(text), 0, 0, counter.source)
        self.timeline.record(agent_key, SENT, label, via=via, **cost._asdict())

    def record_trim(self, label: str, original: int, kept: str, ref: str | None, agent_key: AgentKey = DRAFT) -> None:
        """Record that an output of `original` characters, stored as `ref`, was cut down to `kept`."""
        saved, shown = (original - len(kept)) // CHARACTERS_PER_TOKEN, self.outputs.of(agent_key).put(kept)
        self.timeline.record(agent_key, TRIM, f"{label}; {ref}", saved, ref=ref, shown=shown)

    def record_fetch(self, ref: str, characters: int, agent_key: AgentKey = DRAFT) -> None:
        with suppress(CtxlsError):  # Where the state is not writable, the reference was in a temporary folder.
            agent_key = self.timeline.trimmed_for(ref) if agent_key == DRAFT else agent_key
            self.timeline.record(agent_key, FETCH, ref, characters // CHARACTERS_PER_TOKEN)

    def reset(self, agent_key: AgentKey = DRAFT) -> None:
        """Start counting what is sent afresh, as for a new chat."""
        self.timeline.record(agent_key, RESET)

    def set_draft_model(self, model: ModelInfo) -> None:
        if model != self._model(DRAFT):
            self.timeline.record(DRAFT, MODEL, **model._asdict())

    def budget(self, agent_key: AgentKey = DRAFT, staged_pack: "Pack | None" = None) -> Budget:
        """Return the budget of the latest request that ctxls built, or else of what it has sent and would send next."""
        budget = self._budget_of_sent(agent_key, self._cost_of(staged_pack, agent_key))
        request = next(self.timeline.latest(agent_key, REQUEST), None)
        if request is None:
            return budget
        turns: list[int] = []
        marks = []
        for kind, tokens in self.timeline.sizes(agent_key, REQUEST, SLIDE):
            if kind == SLIDE:
                marks.append(BudgetMark(len(turns), "slide"))
            else:
                turns.append(tokens)
        return {
            **budget,
            **cast(RequestUsage, request.detail),
            "turn": len(turns),
            "turns": turns,
            "marks": marks,
            "sent": request.detail["total"],
            "staged": 0,
            "covers": _COVERS_REQUEST,
            "windowSource": "host",
            "windowIsGuess": False,
        }

    def _budget_of_sent(self, agent_key: AgentKey, staged: _Cost) -> Budget:
        items, costs, saved = [], [staged], 0
        later, settings = time.time(), self.settings()
        for event in self.timeline.latest(agent_key, SENT, RESET, *_SAVING_SIGNS):
            # ctxls cannot see where the draft's chat ends, so it takes a long silence for the end.
            if event.kind == RESET or (agent_key == DRAFT and later - event.time > 60 * settings.budget_idle_minutes):
                break
            later, detail = event.time, event.detail
            if event.kind == SENT:
                items.append(SentItem(event.label, detail["via"], event.tokens, event.time))
                costs.append(_Cost(event.tokens, detail["task"], detail["constraints"], detail["source"]))
            else:
                saved += _SAVING_SIGNS[event.kind] * event.tokens
        total, task = sum(cost.tokens for cost in costs), sum(cost.task for cost in costs)
        constraints = sum(cost.constraints for cost in costs)
        return {
            **window_of(self._model(agent_key), settings).budget(settings, total),
            "sent": total - staged.tokens,
            "staged": staged.tokens,
            "source": "estimated" if any(cost.source == "estimated" for cost in costs) else "counted",
            "covers": _COVERS_SENT,
            "zones": {"system": 0, "requirements": task, "tools": total - task, "history": 0},
            "layers": {"fixed": constraints, "active": total - constraints, "archive": 0, "tools_ref": 0},
            "items": items[:_MOST_ITEMS],
            "conversation": str(agent_key) or None,
            "saved": saved,
        }

    def _model(self, agent_key: AgentKey) -> ModelInfo:
        event = next(self.timeline.latest(agent_key, MODEL), None)
        return ModelInfo(**event.detail) if event else ModelInfo()

    def _cost_of(self, pack: "Pack | None", agent_key: AgentKey) -> _Cost:
        """With no pack, return the cost of the task alone, since every pack opens with it."""
        counter, task = pack.counter if pack else self.vocabulary.counter(), self.tasks.read(agent_key)
        if pack is None:
            tokens = task_tokens = counter.count(task_text.short_text(task))
        else:
            tokens, task_tokens = pack.tokens, sum(part.tokens for part in pack.parts if part.name == "Task")
        constraints = min(counter.count(task_text.constraints_text(task)), task_tokens)
        return _Cost(tokens, task_tokens, constraints, counter.source)
