"""Serves one workspace folder. Its work is done off the main loop, on a snapshot of the editor."""

import asyncio
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.base.tokens.counter import Vocabulary
from ctxls.budget.window_size import ModelInfo
from ctxls.code.files.editor_state import Cursor, EditorActivity
from ctxls.code.packs.pack import Pack
from ctxls.code.service.editor_window import EditorWindow
from ctxls.library.editor_chats import EditorChats
from ctxls.lsp.editor_state import EditorTracker, EditorView
from ctxls.task.pack_service import StagedPack
from ctxls.workspace import Workspace

T = TypeVar("T")

_RECENT_PACKS = 50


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
        self._editor = editor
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
        view, earlier = self._editor.view, self._in_order.submit(lambda: None)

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
            at = view.cursor and self.path_of(view.cursor[0])
            activity = EditorActivity(
                open=inside(view.documents if view.tabs is None else view.tabs),
                visible=inside(view.visible),
                cursor=Cursor(at, *view.cursor[1:]) if at and view.cursor else None,
            )
            self._window.show(buffers, activity)
            self._shared_revision = view.revision

    def cursor_scope(self) -> str | None:
        """Return the scope at this window's cursor, whatever another window on the folder is doing."""
        cursor = self._editor.view.cursor
        path = cursor and self.path_of(cursor[0])
        return Cursor(path, *cursor[1:]).scope if path and cursor else None

    def stage_cursor_pack(self, *, wait: bool) -> StagedPack:
        return self.workspace.packs.stage(self.cursor_scope(), wait=wait)

    def agent_key(self, conversation: str | None = None) -> AgentKey:
        """Return the conversation of that name, where "" is the draft; or else the one that the panels show."""
        if conversation is not None:
            return AgentKey.parse(conversation) if conversation else DRAFT
        return self.workspace.conversations.active() if self.chosen is None else self.chosen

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
