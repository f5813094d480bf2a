"""Keeps the index up to date: on demand in a command, continuously in a server."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Literal, NamedTuple

from ctxls.base.errors import CtxlsError
from ctxls.base.storage import DatabaseDamaged
from ctxls.code.files.project_files import require_project
from ctxls.code.graph.index.index_watcher import IndexWatcher
from ctxls.code.graph.index.indexer import Indexer
from ctxls.code.graph.index.reader import IndexReader, IndexState, read_state
from ctxls.code.graph.index.schema import open_index

_POLL_SECONDS = 0.05
_SMALL_PROJECT_FILES = 600  # Comparing so few with the disk is quicker than waiting for a late watch event.


class IndexStatus(NamedTuple):
    state: Literal["indexing", "ready", "failed"]
    done: int = 0
    total: int = 0
    message: str | None = None


class IndexFreshness:
    def __init__(self, indexer: Indexer) -> None:
        self.indexer = indexer
        self.on_progress: Callable[[int, int], None] = lambda done, total: None
        self._database = open_index(indexer.state_folder)
        self._watcher: IndexWatcher | None = None

    def watch(self) -> None:
        self._watcher = self._watcher or IndexWatcher(self.indexer)

    @property
    def watching(self) -> bool:
        return self._watcher is not None

    def hint(self, path: str) -> None:
        if self._watcher is not None:
            self._watcher.hint(path)

    def state(self) -> IndexState:
        with self._database.reading() as db:
            state = read_state(db)
        if self._watcher is not None:
            self._watcher.notice(state)
        return state

    def status(self) -> IndexStatus:
        if self._watcher is not None and self._watcher.failure:
            return IndexStatus("failed", message=self._watcher.failure)
        state = self.state()
        return IndexStatus("ready") if state.ready else IndexStatus("indexing", state.done, state.total)

    def catch_up(self) -> None:
        """Catch up before an answer. A command waits for as long as indexing takes, a server for a few seconds."""
        if self._watcher is None:
            self.update()
            return
        deadline = time.monotonic() + self.indexer.settings().first_index_wait_seconds
        with self._database.reading() as db:
            is_small = not IndexReader(db).has_more_files_than(_SMALL_PROJECT_FILES)
        if is_small and self.state().ready:
            self.indexer.reconcile()
            return
        self._watcher.catch_up(deadline - time.monotonic())
        while not self.state().ready:
            if self._watcher.failure:
                raise CtxlsError(self._watcher.failure)
            if time.monotonic() >= deadline:
                return
            time.sleep(_POLL_SECONDS)

    def update(self, *, rebuild: bool = False) -> None:
        """Compare every file with the index. Progress is read from the index, as another process may do the work."""

        def reconcile() -> None:
            try:
                self.indexer.reconcile(rebuild=rebuild)
            except DatabaseDamaged:  # The damaged index has been discarded.
                self.indexer.reconcile()

        require_project(self.indexer.root)
        pool = ThreadPoolExecutor(1)
        work = pool.submit(reconcile)
        pool.shutdown(wait=False)
        while not wait([work], _POLL_SECONDS).done:
            if (state := self.state()).total:
                self.on_progress(state.done, state.total)
        work.result()

    def close(self) -> None:
        (self._watcher or self.indexer).close()
        self._database.close()
