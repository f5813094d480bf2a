"""Serves one workspace folder and builds its panels' records, off the main loop and on a snapshot of the editor."""

import asyncio
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from ctxls.attach.held_items import held_items
from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.base.pausing import is_paused
from ctxls.base.tokens.counter import Vocabulary
from ctxls.budget.window_size import ModelInfo
from ctxls.code.files.editor_state import Cursor, EditorActivity
from ctxls.code.packs.pack import Pack
from ctxls.code.service.editor_window import EditorWindow
from ctxls.code.service.index_freshness import IndexStatus
from ctxls.code.service.working_set import working_set
from ctxls.hosts.hooking.failure_log import recent_failures
from ctxls.library.editor_chats import EditorChats
from ctxls.lsp.editor_state import EditorTracker, EditorView
from ctxls.protocol.budget_records import Budget, ConversationsResult, HeldResult
from ctxls.protocol.code_records import ContextResult, CursorPack, PackSummary
from ctxls.protocol.setup_records import StatusResult
from ctxls.workspace import Workspace

T = TypeVar("T")

_RECENT_PACKS = 50


def pack_summary(pack: Pack) -> PackSummary:
    return PackSummary(
        mode=pack.mode, title=pack.title, tokens=pack.tokens, cap=pack.cap, source=pack.source, partial=pack.partial,
        parts=pack.parts,
    )  # fmt: skip


class WorkspaceFolder:
    def __init__(
        self, uri: str, base: Path, editor: EditorTracker, vocabulary: Vocabulary, warn: Callable[[str], None]
    ) -> None:
        self.uri = uri
        self.warn = warn
        self.base = base  # the folder as the editor spells it
        self.root = base.resolve()
        self.workspace = Workspace(self.root, vocabulary)
        self.chosen: AgentKey | None = None  # the conversation that the panels show; by default the active one
        self.chats = EditorChats(self.root, self.workspace.tasks)
        self.editor = editor
        self._view_lock = threading.Lock()
        self._shared_revision = -1
        self._recent_packs: dict[str, Pack] = {}
        self._in_order = ThreadPoolExecutor(1, "ctxls-edits")
        self._any_order = ThreadPoolExecutor(8, "ctxls-reads")

    @cached_property
    def _window(self) -> EditorWindow:
        return EditorWindow(self.workspace.code)

    def path_of(self, file: Path) -> str | None:
        return file.relative_to(self.root).as_posix() if file.is_relative_to(self.root) else None

    async def in_order(self, work: Callable[[], T]) -> T:
        """Run a change after those that were asked for before it. Such work must never wait for the index."""
        return await asyncio.wrap_future(self._in_order.submit(work))

    def set_model(self, model: ModelInfo) -> None:
        self._in_order.submit(lambda: self.workspace.accounting.set_draft_model(model))

    async def reading(self, work: Callable[[], T]) -> T:
        """Run work that sees every earlier edit, of a document or of the task, and may wait for the index."""
        view, earlier = self.editor.view, self._in_order.submit(lambda: None)

        def run() -> T:
            earlier.result()
            if not self.root.is_dir():
                raise CtxlsError(f"The workspace folder {self.base} does not exist.")
            self.workspace.watch()
            self._share_view(view)
            return work()

        return await asyncio.wrap_future(self._any_order.submit(run))

    def _share_view(self, view: EditorView) -> None:
        def inside(files: Iterable[Path]) -> tuple[str, ...]:
            return tuple(filter(None, map(self.path_of, files)))

        with self._view_lock:
            if view.revision <= self._shared_revision:
                return
            buffers = {path: each for file, each in view.documents.items() if (path := self.path_of(file))}
            tabs = view.documents if view.tabs is None else view.tabs
            activity = EditorActivity(inside(tabs), inside(view.visible), cursor=self._cursor_in(view))
            self._window.show(buffers, activity)
            self._shared_revision = view.revision

    def _cursor_in(self, view: EditorView) -> Cursor | None:
        path = view.cursor and self.path_of(view.cursor[0])
        return Cursor(path, *view.cursor[1:]) if path and view.cursor else None

    def cursor_scope(self) -> str | None:
        """Return the scope at this window's cursor, whatever another window on the folder is doing."""
        cursor = self._cursor_in(self.editor.view)
        return cursor.scope if cursor else None

    def agent_key(self, conversation: str | None = None) -> AgentKey:
        """Return the conversation of that name, where "" is the draft; or else the one that the panels show."""
        if conversation is not None:
            return AgentKey.parse(conversation) if conversation else DRAFT
        return self.workspace.conversations.active() if self.chosen is None else self.chosen

    def context(self, *, wait: bool) -> ContextResult:
        """Return the files that are being worked on and the cursor's pack. `wait` is whether to wait for the index."""
        staged = self.workspace.packs.stage(self.cursor_scope(), wait=wait)
        counter, code = self.workspace.vocabulary.counter(), self.workspace.code
        files = [each._replace(uri=(self.base / each.path).as_uri()) for each in working_set(code, counter)]
        pack: CursorPack | None = {**pack_summary(staged.pack), "folder": self.uri} if staged.pack else None
        return ContextResult(files, counter.source, pack, staged.problem)

    def budget(self, agent_key: AgentKey) -> Budget:
        staged_pack = self.workspace.packs.stage(self.cursor_scope(), wait=False).pack if agent_key == DRAFT else None
        return self.workspace.budgets.of(agent_key, staged_pack)

    def conversations(self, shown: AgentKey) -> ConversationsResult:
        return ConversationsResult(self.workspace.conversations.summaries(), str(shown), following=self.chosen is None)

    def held(self, agent_key: AgentKey) -> HeldResult:
        return HeldResult(str(agent_key), held_items(self.root, self.workspace.sessions, agent_key))

    def status(self, index: IndexStatus | None = None) -> StatusResult:
        """Report `index` as the state of the index, if it is given."""
        index = index or self.workspace.code.freshness.status()
        return StatusResult(*index, is_paused(), recent_failures(self.root))

    def remember_pack(self, pack: Pack) -> None:
        self._recent_packs.pop(pack.id, None)
        self._recent_packs[pack.id] = pack
        if len(self._recent_packs) > _RECENT_PACKS:
            del self._recent_packs[next(iter(self._recent_packs))]

    def recent_pack(self, pack_id: str) -> Pack:
        if pack_id not in self._recent_packs:
            raise CtxlsError("No recent pack has that id.")
        return self._recent_packs[pack_id]

    def close(self) -> None:
        self._in_order.shutdown()
        self._any_order.shutdown(wait=False, cancel_futures=True)
        self.chats.close()
        self.workspace.close()
