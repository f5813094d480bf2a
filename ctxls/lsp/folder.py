"""One workspace folder. Its work is done off the main loop, on a snapshot of the editor."""

import asyncio
import threading
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from ctxls.attach.held_items import held
from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.base.tokens import Vocabulary
from ctxls.budget import conversations
from ctxls.budget.models import Model
from ctxls.code.files.editor_state import Activity, Cursor
from ctxls.code.service.editor_window import EditorWindow
from ctxls.code.service.pack_cache import Pack
from ctxls.code.service.working_set import working_set
from ctxls.library.editor_chats import EditorChats
from ctxls.lsp.editor import Editor, EditorView
from ctxls.lsp.results import context_result, status_result
from ctxls.task.pack_service import Staged
from ctxls.workspace import Workspace

T = TypeVar("T")

_RECENT_PACKS = 50


class WorkspaceFolder:
    def __init__(self, uri: str, base: Path, editor: Editor, vocabulary: Vocabulary) -> None:
        self.uri = uri
        self.base = base
        self.root = base.resolve()
        self.workspace = Workspace(self.root, vocabulary)
        self.chosen: AgentKey | None = None  # the conversation that the panels show; by default the active one
        self.chats = EditorChats(self.root, lambda: self.workspace.tasks)
        self._editor = editor
        self._showing = threading.Lock()
        self._shown = -1
        self._recent: dict[str, Pack] = {}
        self._in_order = ThreadPoolExecutor(1, "ctxls-edits")
        self._any_order = ThreadPoolExecutor(8, "ctxls-reads")

    @cached_property
    def _window(self) -> EditorWindow:
        return EditorWindow(self.workspace.code)

    def path_of(self, file: Path) -> str | None:
        return file.relative_to(self.root).as_posix() if file.is_relative_to(self.root) else None

    async def in_order(self, work: Callable[[], T]) -> T:
        """For changes, which must land in the order in which they were asked for. They never wait for the index."""
        return await asyncio.wrap_future(self._in_order.submit(work))

    def set_model(self, model: Model) -> None:
        self._in_order.submit(lambda: self.workspace.accounting.sent_to().set_model(model))

    async def reading(self, work: Callable[[], T]) -> T:
        """Sees every edit, of a document or of the task, that came before it."""
        view, earlier = self._editor.view, self._in_order.submit(lambda: None)

        def run() -> T:
            earlier.result()
            if not self.root.is_dir():
                raise CtxlsError(f"The workspace folder {self.base} does not exist.")
            self.workspace.watch()
            self._show(view)
            return work()

        return await asyncio.wrap_future(self._any_order.submit(run))

    def _show(self, view: EditorView) -> None:
        def inside(files: Iterable[Path]) -> tuple[str, ...]:
            return tuple(filter(None, map(self.path_of, files)))

        with self._showing:
            if view.revision <= self._shown:
                return
            buffers = {path: each for file, each in view.documents.items() if (path := self.path_of(file))}
            at = view.cursor and self.path_of(view.cursor[0])
            activity = Activity(
                open=inside(view.documents if view.tabs is None else view.tabs),
                visible=inside(view.visible),
                cursor=Cursor(at, *view.cursor[1:]) if at and view.cursor else None,
            )
            self._window.show(buffers, activity)
            self._shown = view.revision

    def cursor_scope(self) -> str | None:
        """This window's, whatever another window on the folder is doing."""
        cursor = self._editor.view.cursor
        path = cursor and self.path_of(cursor[0])
        return Cursor(path, *cursor[1:]).scope if path and cursor else None

    def staged(self, *, wait: bool) -> Staged:
        return self.workspace.packs.stage(self.cursor_scope(), wait=wait)

    def context(self, staged: Staged) -> dict[str, Any]:
        counter = self.workspace.vocabulary.counter()
        return context_result(self.uri, self.base, working_set(self.workspace.code, counter), staged, counter.source)

    def agent_key(self, params: Mapping[str, Any]) -> AgentKey:
        """The conversation that a request names, where "" is the draft; else the one that the panels show."""
        if "conversation" in params:
            return AgentKey.parse(params["conversation"]) if params["conversation"] else DRAFT
        return conversations.active(self.workspace) if self.chosen is None else self.chosen

    def budget(self, agent_key: AgentKey, staged: Staged | None = None) -> dict[str, Any]:
        staged = staged or (self.staged(wait=False) if agent_key == DRAFT else Staged())
        return conversations.budget(self.workspace, agent_key, staged)

    def task(self, agent_key: AgentKey) -> dict[str, Any]:
        return conversations.task(self.workspace, agent_key)

    def conversations(self, shown: AgentKey) -> dict[str, Any]:
        listed = conversations.listed(self.workspace)
        return {"conversations": listed, "shown": str(shown), "following": self.chosen is None}

    def held(self, agent_key: AgentKey) -> dict[str, Any]:
        items = [each._asdict() for each in held(self.workspace, agent_key)]
        return {"conversation": str(agent_key), "items": items}

    def status(self) -> dict[str, Any]:
        index = self.workspace.code.freshness.status()
        return status_result(index, self.root)

    def remember(self, pack: Pack) -> None:
        self._recent.pop(pack.id, None)
        self._recent[pack.id] = pack
        if len(self._recent) > _RECENT_PACKS:
            del self._recent[next(iter(self._recent))]

    def recent(self, pack_id: str) -> Pack:
        if pack_id not in self._recent:
            raise CtxlsError("No recent pack has that id.")
        return self._recent[pack_id]

    def close(self) -> None:
        self._in_order.shutdown()
        self._any_order.shutdown(wait=False, cancel_futures=True)
        self.chats.close()
        self.workspace.close()
