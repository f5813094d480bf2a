"""Runs a question about the code on a snapshot, and again if a file that it used turns out to have changed."""

import os
import threading
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ctxls.base.errors import CtxlsError
from ctxls.base.settings import Settings
from ctxls.base.storage import DatabaseDamaged
from ctxls.code.files.editor_state import EditorState, EditorWindows
from ctxls.code.files.file_text import Text, reason_to_refuse
from ctxls.code.files.git import Repository
from ctxls.code.files.git_history import GitHistory
from ctxls.code.files.project_files import list_files, passes_settings, require_project
from ctxls.code.graph.index.indexer import Indexer
from ctxls.code.graph.index.reader import IndexReader, read_state
from ctxls.code.graph.index.schema import open_index
from ctxls.code.graph.queries import Graph
from ctxls.code.packs.scopes import UnknownScope, path_in
from ctxls.code.service.index_freshness import IndexFreshness
from ctxls.code.snapshot import Snapshot, StaleFiles, load_saved_or_empty

T = TypeVar("T")

_MAX_INDEX_QUERIES_KEPT = 2000
_MAX_TRIES = 5  # for any one file. After a branch switch, each try may find another stale file.


@dataclass(eq=False)
class CodeService:
    root: Path
    state_folder: Path
    repository: Repository | None
    settings: Callable[[], Settings]
    windows: EditorWindows

    def __post_init__(self) -> None:
        self.freshness = IndexFreshness(Indexer(self.root, self.state_folder, self.repository, self.settings))
        self._database = open_index(self.state_folder)
        self._lock = threading.Lock()
        self._graph: Graph | None = None
        # Each of these is kept with the key for which it was made.
        self._index: tuple[object, IndexReader] | None = None
        self._history: tuple[object, GitHistory] | None = None

    def answer(self, question: Callable[[Snapshot], T], scope: str = "", *, wait: bool = True) -> T:
        """`question` is asked again if it used a file that the index had missed a change to.

        If `scope` names a file, that is read from disk while the first index is being built. Without `wait`, the
        index is used as it is: a panel would rather be updated again soon than be late.
        """
        try:
            return self._answer(question, scope, wait)
        except DatabaseDamaged:  # The damaged index has been discarded.
            return self._answer(question, scope, wait)

    def _answer(self, question: Callable[[Snapshot], T], scope: str, wait: bool) -> T:
        require_project(self.root)
        if wait:
            self.freshness.catch_up()
        read_from_disk: set[str] = set()  # files that are needed before the first index has reached them
        is_rescanned = not (wait and self.freshness.watching)
        times_stale: Counter[str] = Counter()
        while max(times_stale.values(), default=0) < _MAX_TRIES:
            ready = self.freshness.state().ready
            path = path_in(scope, self.root) if scope and not ready else ""
            if path and not reason_to_refuse(self.root, path) and (self.root / path).is_file():
                read_from_disk.update(list_files(self.root, self.repository, self.settings(), [path]))
            try:
                return self._ask(question, read_from_disk)
            except StaleFiles as stale:
                times_stale.update(stale.paths)
                if ready:
                    self.freshness.indexer.refresh(stale.paths)
                else:
                    read_from_disk |= stale.paths
            except UnknownScope as error:
                if not ready:
                    raise UnknownScope(f"{error}\nIndexing is still under way: ask again soon, or by path.") from None
                if is_rescanned:
                    raise
                self.freshness.update()
                is_rescanned = True
        raise CtxlsError("The files keep changing while they are read. Ask again.")

    def _ask(self, question: Callable[[Snapshot], T], read_from_disk: Collection[str]) -> T:
        settings, editors = self.settings(), self.windows.merged()
        with self._lock, self._database.reading() as db:
            state = read_state(db)
            if self._index is None or self._index[0] != (db, state.generation):
                self._index = (db, state.generation), IndexReader(db)
            index = self._index[1]
            if len(index.query_log) > _MAX_INDEX_QUERIES_KEPT:
                index.query_log.clear()
            texts = {path: load_saved_or_empty(self.root, path, settings) for path in read_from_disk}
            texts |= self._unsaved_texts(editors, index, settings, read_from_disk)
            if self._graph is None or (self._graph.index, self._graph.overlay_texts) != (index, texts):
                self._graph = Graph(index, texts)
            snapshot = Snapshot(self.root, settings, state, self._graph, editors.activity, self.history(settings))
            snapshot.start_logs()
            try:
                result = question(snapshot)
            except CtxlsError:
                snapshot.raise_if_stale()
                raise
            snapshot.raise_if_stale()
            return result

    def _unsaved_texts(
        self, editors: EditorState, reader: IndexReader, settings: Settings, read_from_disk: Collection[str]
    ) -> dict[str, Text]:
        """Return the buffers that differ from the disk, of files that are the project's or will be once saved."""
        texts = {}
        for path, text in editors.unsaved.items():
            if reason_to_refuse(self.root, path) or not passes_settings(settings)(path):
                continue
            file = reader.file(path)
            is_served = not file.skipped if file else (path in read_from_disk or not os.path.lexists(self.root / path))
            if is_served and text.content != load_saved_or_empty(self.root, path, settings).content:
                texts[path] = text
        return texts

    def history(self, settings: Settings) -> GitHistory | None:
        """Return the same object for as long as HEAD and the settings stay the same."""
        if self.repository is None:
            return None
        stamp = (self.repository.stamp(), settings)
        if self._history is None or self._history[0] != stamp:
            self._history = stamp, GitHistory(self.repository, settings)
        return self._history[1]

    def close(self) -> None:
        self.freshness.close()
        self._database.close()
