"""Records what ctxls sends, trims and fetches for an agent, and sums that into its budget."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.base.config import Settings
from ctxls.base.errors import CtxlsError
from ctxls.base.tokens import Vocabulary
from ctxls.budget.budget import Budget, Cost, SentTokens
from ctxls.budget.timeline import Timeline
from ctxls.outputs.store import OutputStore
from ctxls.task import task_text
from ctxls.task.pack_service import Staged
from ctxls.task.store import TaskStore

if TYPE_CHECKING:
    from ctxls.code.service.pack_cache import Pack

_QUERY_LABEL_CHARACTERS = 60


class Accounting:
    def __init__(
        self,
        timeline: Timeline,
        tasks: TaskStore,
        outputs: OutputStore,
        settings: Callable[[], Settings],
        vocabulary: Vocabulary,
    ) -> None:
        self._timeline = timeline
        self._tasks = tasks
        self._outputs = outputs
        self._settings = settings
        self._vocabulary = vocabulary

    def sent_to(self, agent_key: AgentKey = DRAFT) -> SentTokens:
        return SentTokens(self._timeline, agent_key)

    def _cost(self, tokens: int, task_tokens: int, agent_key: AgentKey) -> Cost:
        counter = self._vocabulary.counter()
        rules = counter.count(task_text.constraints_text(self._tasks.read(agent_key)))
        return Cost(tokens, task_tokens, min(rules, task_tokens), counter.source)

    def _cost_of(self, pack: "Pack", agent_key: AgentKey) -> Cost:
        task_tokens = sum(each.tokens for each in pack.parts if each.name == "Task")
        return self._cost(pack.tokens, task_tokens, agent_key)._replace(source=pack.source)

    def record_pack(self, pack: "Pack", via: str, agent_key: AgentKey = DRAFT) -> None:
        self.sent_to(agent_key).record_sent(pack.label, via, self._cost_of(pack, agent_key))

    def record_search(self, query: str, text: str, via: str, agent_key: AgentKey = DRAFT) -> None:
        counter = self._vocabulary.counter()
        label = f"Search: {query.strip().splitlines()[0][:_QUERY_LABEL_CHARACTERS]}"
        self.sent_to(agent_key).record_sent(label, via, Cost(counter.count(text), source=counter.source))

    def record_trim(self, label: str, original: int, kept: str, ref: str | None, agent_key: AgentKey = DRAFT) -> None:
        self.sent_to(agent_key).record_trim(label, original, len(kept), ref, self._outputs.of(agent_key).put(kept))

    def record_fetch(self, ref: str, characters: int, agent_key: AgentKey = DRAFT) -> None:
        with suppress(CtxlsError):  # Where the state is not writable, the reference was in a temporary folder.
            agent_key = self._timeline.trimmed_for(ref) if agent_key == DRAFT else agent_key
            self.sent_to(agent_key).record_fetch(ref, characters)

    def budget(self, staged: Staged, agent_key: AgentKey = DRAFT) -> Budget:
        """With no pack staged, the task alone counts as staged, since every pack opens with it."""
        if staged.pack is not None:
            cost = self._cost_of(staged.pack, agent_key)
        else:
            tokens = self._vocabulary.counter().count(task_text.short(self._tasks.read(agent_key)))
            cost = self._cost(tokens, tokens, agent_key)
        return self.sent_to(agent_key).budget(cost, self._settings())
