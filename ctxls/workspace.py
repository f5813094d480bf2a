"""One workspace, as every door sees it. Each part is loaded when it is first needed."""

import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ctxls.attach.upkeep import prune_if_due
from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.base.tokens import ESTIMATOR, Vocabulary
from ctxls.budget.budget import Budget, Cost, SentTokens
from ctxls.code.files.editor_state import EditorWindows
from ctxls.stores import Stores, part
from ctxls.task import task_text
from ctxls.task.edits import END, Update, edit_named
from ctxls.task.state import TaskState

if TYPE_CHECKING:
    from ctxls.budget.transcript_tail import Follower
    from ctxls.code.packs.listings import CallSite
    from ctxls.code.service.code_service import CodeService
    from ctxls.code.service.pack_cache import Pack, PackCache
    from ctxls.code.service.working_set import WorkingFile
    from ctxls.library.editor_chats import Dialogues

_PRUNING_SECONDS = 3_600  # between looks at whether it is due

# The parts of a pack that get their room first, by phase.
_FAVOURED = {
    "understand": (),
    "plan": ("Callers", "Used by", "Other occurrences", "Related"),
    "execute": ("Callees", "Depends on"),
    "verify": ("Tests", "Changes"),
}


class Staged(NamedTuple):
    """The pack for the editor's cursor."""

    pack: "Pack | None" = None
    problem: str | None = None


class Workspace(Stores):
    def __init__(
        self, root: Path, vocabulary: Vocabulary | None = None, given: Mapping[str, Any] | None = None
    ) -> None:
        """`given` are settings that win over the files'."""
        super().__init__(root, given)
        self.vocabulary = vocabulary or Vocabulary()
        self._pruned: float | None = None

    @part
    def windows(self) -> EditorWindows:
        return EditorWindows(self.folder)

    @part
    def code(self) -> "CodeService":
        from ctxls.code.service.code_service import CodeService

        return CodeService(self.root, self.folder, self._repository, self.settings, self.windows)

    @part
    def _packs(self) -> "PackCache":
        from ctxls.code.service.pack_cache import PackCache

        return PackCache(self.code)

    @part
    def follower(self) -> "Follower":
        from ctxls.budget.transcript_tail import Follower

        return Follower(self, self.vocabulary)

    @part
    def dialogues(self) -> "Dialogues":
        from ctxls.library.editor_chats import Dialogues

        return Dialogues(self)

    def watch(self) -> None:
        """Keeps the index current from now on, and old state pruned, as a long-lived process should."""
        self.follow_project()
        with self._making:
            self.code.freshness.watch()
            if self._pruned is None or time.monotonic() - self._pruned > _PRUNING_SECONDS:
                self._pruned = time.monotonic()
                threading.Thread(target=prune_if_due, args=(self,), name="ctxls-upkeep", daemon=True).start()

    def version(self) -> object:
        """Changes whenever something that a panel shows may have, in this process or another. It is cheap."""
        return (
            self.settings(),
            self.vocabulary.counter().source,
            self.code.freshness.state()[:2],
            self._repository and self._repository.stamp(),
            self.windows.version(),
            self.tasks.version(),
            self.timeline.version(),
            self.sessions.version(),
            self.notes.version(),
            time.monotonic() // 60,  # budgets lapse, and windows crash, without a write
        )

    # Code

    def pack(
        self,
        mode: str = "scoped",
        scope: str = "",
        max_tokens: int | None = None,
        *,
        agent_key: AgentKey = DRAFT,
        task: TaskState | None = None,
        inline_bytes: int | None = None,
        in_editor: bool = False,
        refresh: bool = False,
        wait: bool = True,
    ) -> "Pack":
        """`inline_bytes` is the most that the host shows its model. `task` stands in for the agent's."""
        from ctxls.code.packs.packs import MODES, Opening
        from ctxls.code.service.pack_cache import PackRequest

        if mode not in MODES:
            raise CtxlsError(f"{mode[:100]!r} is not a mode. The modes are: {', '.join(MODES)}.")
        if max_tokens is not None and max_tokens < 1:
            raise CtxlsError(f"max_tokens must be above 0, not {max_tokens}.")
        cap = max_tokens or getattr(self.settings(), f"{mode}_tokens")
        facts = [note.text for note in self.notes.all(only_pinned=True)] if mode == "brief" and task is None else []
        task = task or self.task(agent_key)
        fuller = (task_text.short(task), *([task_text.whole(task, facts)] if mode == "brief" else []))
        order = PackRequest(
            mode, scope.strip(), cap, Opening(task_text.least(task), fuller, favours=_FAVOURED[task.phase]), in_editor
        )
        counter = self.vocabulary.counter()
        pack = self._packs.serve(order, counter, refresh=refresh, wait=wait)
        while inline_bytes and (size := len(pack.text.encode())) > inline_bytes:
            order = order._replace(cap=int(0.98 * pack.tokens * inline_bytes / size))
            pack = self._packs.serve(order, counter, wait=False)
        self.tasks.adopt(agent_key)
        return pack

    def cursor_scope(self) -> str | None:
        """In the editor window that was used last."""
        cursor = self.windows.merged().activity.cursor
        return cursor.scope if cursor else None

    def staged(self, scope: str | None, *, wait: bool) -> Staged:
        try:
            return Staged(self.pack("scoped", scope, in_editor=True, wait=wait)) if scope else Staged()
        except CtxlsError as error:
            return Staged(problem=str(error))

    def callers(self, scope: str, *, every_use: bool = False, wait: bool = True) -> "list[CallSite]":
        from ctxls.code.packs.listings import calls_to

        return self.code.answer(
            lambda snapshot: calls_to(self.root, snapshot.graph, scope, every_use), scope, wait=wait
        )

    def working_set(self) -> "list[WorkingFile]":
        from ctxls.code.service.working_set import working_set

        counter = self.vocabulary.counter()
        return self.code.answer(lambda snapshot: working_set(snapshot, counter), wait=False)

    # The task

    def task(self, agent_key: AgentKey = DRAFT) -> TaskState:
        return self.tasks.read(agent_key)

    def edit_task(self, action: str, text: str, detail: str, origin: str, agent_key: AgentKey = DRAFT) -> TaskState:
        if action == END:
            return self.tasks.end(agent_key)
        return self.tasks.change(agent_key, edit_named(action, text, detail), origin)

    def update_task(self, update: Update, agent_key: AgentKey = DRAFT) -> TaskState:
        return self.task(agent_key) if update == Update() else self.tasks.change(agent_key, update.apply, "agent")

    def advice_on(self, task: TaskState) -> str | None:
        """For the user, after an edit."""
        text, most = task_text.constraints_text(task), self.settings().constraint_tokens
        if ESTIMATOR.count(text) <= most or (tokens := self.vocabulary.counter().count(text)) <= most:
            return None
        return f"The constraints take {tokens:,} tokens of every pack. Retire or shorten some."

    # The budget

    def ledger(self, agent_key: AgentKey = DRAFT) -> SentTokens:
        return SentTokens(self.timeline, agent_key)

    def _cost(self, tokens: int, task_tokens: int, agent_key: AgentKey) -> Cost:
        counter = self.vocabulary.counter()
        rules = counter.count(task_text.constraints_text(self.task(agent_key)))
        return Cost(tokens, task_tokens, min(rules, task_tokens), counter.source)

    def _cost_of(self, pack: "Pack", agent_key: AgentKey) -> Cost:
        task_tokens = sum(each.tokens for each in pack.parts if each.name == "Task")
        return self._cost(pack.tokens, task_tokens, agent_key)._replace(source=pack.source)

    def record_sent(self, pack: "Pack", via: str, agent_key: AgentKey = DRAFT) -> None:
        self.ledger(agent_key).record_sent(pack.label, via, self._cost_of(pack, agent_key))

    def budget(self, staged: Staged, agent_key: AgentKey = DRAFT) -> Budget:
        """With no pack staged, the task alone is: every pack opens with it."""
        if staged.pack is not None:
            cost = self._cost_of(staged.pack, agent_key)
        else:
            tokens = self.vocabulary.counter().count(task_text.short(self.task(agent_key)))
            cost = self._cost(tokens, tokens, agent_key)
        return self.ledger(agent_key).budget(cost, self.settings())

    def record_trim(self, label: str, original: int, kept: str, ref: str | None, agent_key: AgentKey = DRAFT) -> None:
        self.ledger(agent_key).record_trim(label, original, len(kept), ref, self.outputs.of(agent_key).put(kept))

    def record_fetch(self, ref: str, characters: int, agent_key: AgentKey = DRAFT) -> None:
        with suppress(CtxlsError):  # the reference may be in a spool, as state is not writable
            agent_key = self.timeline.trimmed_for(ref) if agent_key == DRAFT else agent_key
            self.ledger(agent_key).record_fetch(ref, characters)
