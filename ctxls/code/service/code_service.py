"""The code wing, wired: answers that agree with the disk and with the editors."""

import os
import threading
from collections import Counter
from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path
from typing import TypeVar

from ctxls.base.config import Settings
from ctxls.base.errors import CtxlsError
from ctxls.base.storage import Damaged
from ctxls.code.files.editor_state import EditorState, EditorWindows
from ctxls.code.files.git import Repository
from ctxls.code.files.history import GitHistory
from ctxls.code.files.listing import list_files, passes_settings, require_project
from ctxls.code.files.text import Text, refusal
from ctxls.code.graph.index.schema import open_index
from ctxls.code.graph.index.stored import StoredIndex, state_of
from ctxls.code.graph.ranking import Ranking
from ctxls.code.graph.view import Graph
from ctxls.code.packs.scopes import UnknownScope, path_in
from ctxls.code.service.freshness import Freshness
from ctxls.code.service.snapshot import Snapshot, Stale, saved_or_empty

T = TypeVar("T")

_TRIES = 5  # for any one file. After a branch switch, each try may find another


class CodeService:
    def __init__(
        self,
        root: Path,
        folder: Path,
        repository: Repository | None,
        settings: Callable[[], Settings],
        windows: EditorWindows,
    ) -> None:
        self.root = root
        self.freshness = Freshness(root, folder, repository, settings)
        self._repository = repository
        self.settings = settings
        self.windows = windows
        self._database = open_index(folder)
        self._lock = threading.Lock()
        self._stored: tuple[object, StoredIndex] | None = None
        self._graph: tuple[dict[str, Text], Graph] | None = None
        self._ranking: Ranking | None = None
        self._not_checked_out = cache(lambda: repository.not_checked_out() if repository else [])
        self._history: tuple[object, GitHistory] | None = None

    def answer(self, question: Callable[[Snapshot], T], scope: str = "", *, wait: bool = True) -> T:
        """`question` is asked again if it used a file that the index had missed a change to.

        Without `wait` it is for a panel, which would rather be told again soon than be late.
        """
        try:
            return self._answer(question, scope, wait)
        except Damaged:
            return self._answer(question, scope, wait)

    def _answer(self, question: Callable[[Snapshot], T], scope: str, wait: bool) -> T:
        require_project(self.root)
        if wait:
            self.freshness.settle()
        ahead: set[str] = set()  # files to read from disk, since the index is busy with others
        scanned = not (wait and self.freshness.watching)
        found_stale: Counter[str] = Counter()
        while max(found_stale.values(), default=0) < _TRIES:
            ready = self.freshness.state().ready
            if scope and not ready:
                ahead |= self._counted(path_in(scope, self.root))
            try:
                return self._ask(question, ahead)
            except Stale as stale:
                found_stale.update(stale.paths)
                if ready:
                    self.freshness.refresh(stale.paths)
                else:
                    ahead |= stale.paths
            except UnknownScope as error:
                if not ready:
                    raise UnknownScope(f"{error}\nIndexing is still under way: ask again soon, or by path.") from None
                if scanned:
                    raise
                self.freshness.update()
                scanned = True
        raise CtxlsError("The files keep changing while they are read. Ask again.")

    def _counted(self, path: str) -> set[str]:
        if refusal(self.root, path) or not (self.root / path).is_file():
            return set()
        return set(list_files(self.root, self._repository, self.settings(), [path]))

    def _ask(self, question: Callable[[Snapshot], T], ahead: Collection[str]) -> T:
        settings, editors = self.settings(), self.windows.merged()
        with self._lock, self._database.reading() as db:
            state = state_of(db)
            if self._stored is None or self._stored[0] != (db, state.generation):
                self._stored, self._graph, self._ranking = ((db, state.generation), StoredIndex(db)), None, None
                self._not_checked_out.cache_clear()
            stored = self._stored[1]
            texts = {path: saved_or_empty(self.root, path, settings) for path in ahead}
            texts |= self._unsaved(editors, stored, settings, ahead)
            if self._graph is None or self._graph[0] != texts:
                self._graph = texts, Graph(stored, texts)
            graph = self._graph[1]
            graph.trail = {}
            snapshot = Snapshot(self.root, settings, state, graph, texts, editors.activity, self._not_checked_out)
            try:
                result = question(snapshot)
            except CtxlsError:
                snapshot.check()
                raise
            snapshot.check()
            return result

    def _unsaved(
        self, editors: EditorState, stored: StoredIndex, settings: Settings, ahead: Collection[str]
    ) -> dict[str, Text]:
        """The buffers that differ from the disk, of files that count or that would once they are saved."""
        texts = {}
        for path, text in editors.unsaved.items():
            if refusal(self.root, path) or not passes_settings(settings)(path):
                continue
            file = stored.file(path)
            counts = not file.skipped if file else path in ahead or not os.path.lexists(self.root / path)
            if counts and text.content != saved_or_empty(self.root, path, settings).content:
                texts[path] = text
        return texts

    def ranking(self, snapshot: Snapshot) -> Ranking:
        self._ranking = self._ranking or Ranking(snapshot.graph.stored)
        return self._ranking

    def history(self, settings: Settings) -> GitHistory | None:
        """The same object for as long as the repository stays where it is."""
        if self._repository is None:
            return None
        stamp = (self._repository.stamp(), settings)
        if self._history is None or self._history[0] != stamp:
            self._history = stamp, GitHistory(self._repository, settings)
        return self._history[1]

    def close(self) -> None:
        self.freshness.close()
        self._database.close()
