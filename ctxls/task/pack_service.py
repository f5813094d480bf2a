"""Serves packs that open with the caller's task, and favour what its phase needs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.base.settings import Settings
from ctxls.base.tokens.counter import Vocabulary
from ctxls.task import task_text
from ctxls.task.notes import NoteStore
from ctxls.task.state import TaskState
from ctxls.task.store import TaskStore

if TYPE_CHECKING:  # The code packages are slow to import, so they are loaded by the first pack.
    from ctxls.code.packs.pack import Pack
    from ctxls.code.service.pack_cache import PackCache
    from ctxls.protocol.code_records import BasketItem, BasketResult

# In each phase, these sections of a pack get their tokens first.
_FAVOURED_SECTIONS = {
    "understand": (),
    "plan": ("Callers", "Used by", "Other occurrences", "Related"),
    "execute": ("Callees", "Depends on"),
    "verify": ("Tests", "Changes"),
}


class StagedPack(NamedTuple):
    """The pack for the editor's cursor, or the reason that there is none."""

    pack: "Pack | None" = None
    problem: str | None = None


@dataclass(frozen=True)
class PackService:
    cache: "PackCache"
    tasks: TaskStore
    notes: NoteStore
    settings: Callable[[], Settings]
    vocabulary: Vocabulary

    def pack(
        self,
        mode: str = "scoped",
        scope: str = "",
        max_tokens: int | None = None,
        *,
        question: str = "",
        agent_key: AgentKey = DRAFT,
        task: TaskState | None = None,
        inline_bytes: int | None = None,
        in_editor: bool = False,
        refresh: bool = False,
        wait: bool = True,
    ) -> "Pack":
        """`inline_bytes` is the most that the host shows its model. `task` is used in place of the agent's own."""
        from ctxls.code.packs.basket import NOT_GIVEN
        from ctxls.code.packs.builder import MODES, PackRequest

        if mode not in MODES:
            raise CtxlsError(f"{mode[:100]!r} is not a mode. The modes are: {', '.join(MODES)}.")
        if max_tokens is not None and max_tokens < 1:
            raise CtxlsError(f"max_tokens must be above 0, not {max_tokens}.")
        cap = max_tokens or getattr(self.settings(), f"{mode}_tokens")
        facts = [note.text for note in self.notes.all(only_pinned=True)] if mode == "brief" and task is None else []
        task = task or self.tasks.read(agent_key)
        fuller = (task_text.short_text(task), *([task_text.full_text(task, facts)] if mode == "brief" else []))
        favoured = _FAVOURED_SECTIONS[task.phase]
        request = PackRequest(mode, scope.strip(), cap, task_text.required_text(task), fuller, favoured, in_editor)
        request = request._replace(question=question.strip())
        counter = self.vocabulary.counter()
        pack = self.cache.serve(request, counter, refresh=refresh, wait=wait)
        if wait and not refresh and any(block.name == NOT_GIVEN for block in pack.blocks):
            pack = self.cache.serve(request, counter, refresh=True)  # The watcher may have missed a new file.
        while inline_bytes and (size := len(pack.text.encode())) > inline_bytes:
            request = request._replace(cap=int(0.98 * pack.tokens * inline_bytes / size))
            pack = self.cache.serve(request, counter, wait=False)
        self.tasks.adopt(agent_key)
        return pack

    def basket(
        self, items: "Sequence[BasketItem]", max_tokens: int | None, agent_key: AgentKey | None
    ) -> "tuple[Pack, list[BasketResult]]":
        """The pack opens with the task of `agent_key`. Pass None for an attached agent, which has its task already."""
        task = "" if agent_key is None else task_text.required_text(self.tasks.read(agent_key))
        cap = max_tokens or self.settings().basket_tokens
        return self.cache.serve_basket(items, cap, task, self.vocabulary.counter())

    def stage(self, scope: str | None, *, wait: bool) -> StagedPack:
        try:
            return StagedPack(self.pack("scoped", scope, in_editor=True, wait=wait)) if scope else StagedPack()
        except CtxlsError as error:
            return StagedPack(problem=str(error))
