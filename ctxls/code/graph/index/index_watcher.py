"""Keeps the index current in a long-lived process.

Of all such processes on a workspace, the one that holds a lock watches. The others wait to take it over.
"""

import logging
import posixpath
import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from ctxls.base.errors import CtxlsError, describe_for_log
from ctxls.base.settings import WORKSPACE_FILE
from ctxls.base.storage import DatabaseDamaged, Lock
from ctxls.code.graph.index.indexer import Indexer, Interrupted
from ctxls.code.graph.index.reader import IndexState
from ctxls.code.graph.index.schema import index_name

if TYPE_CHECKING:
    from ctxls.code.files.watcher import Watcher

log = logging.getLogger(__name__)

_TAKEOVER_SECONDS = 0.5
_SCAN_SECONDS = 2  # without a watcher
_PAUSE_FACTOR = 20  # a pause lasts so many scans' time, so that scanning a large workspace does not take a core
_LONGEST_PAUSE_SECONDS = 30
_QUIET_SECONDS = 0.002  # a save is several events
_LONGEST_BURST_SECONDS = 1
_MOST_PATHS = 200  # beyond which one scan is cheaper
_RULE_FILES = (".gitignore", ".gitmodules", WORKSPACE_FILE)  # they decide which files count


class IndexWatcher:
    def __init__(self, indexer: Indexer) -> None:
        self.failure: str | None = None
        self._indexer = indexer
        self._leader = Lock(indexer.state_folder / f"{index_name()}.leader")
        self._changed = threading.Condition()
        self._paths: set[str | None] = {None}  # None stands for all of them
        self._events = 0
        self._busy = False
        self._closing = False
        self._watcher: Watcher | None = None
        self._watching = True
        self._ignored: set[str] = set()
        self._leader.acquire()
        self._thread = threading.Thread(target=self._run, name="ctxls-index-watcher", daemon=True)
        self._thread.start()

    def notice(self, state: IndexState) -> None:
        """Queue a scan if events are being lost, or if the index is unfinished, as a killed command may leave it."""
        if self._is_losing_events() or not (state.ready or self._busy or self.failure):
            self.hint(None)

    def hint(self, path: str | None) -> None:
        """Note that a path may have changed. None stands for every path."""
        with self._changed:
            if path not in self._ignored:
                self._paths.add(None if path and posixpath.basename(path) in _RULE_FILES else path)
                self._events += 1
                self._changed.notify_all()

    def catch_up(self, seconds: float) -> None:
        """Wait until every reported change is indexed, if this is the process that indexes."""
        if not self._watching or self._is_losing_events():
            self.hint(None)
        with self._changed:
            self._changed.wait_for(
                lambda: self._closing or not self._leader.held or not (self._paths or self._busy), seconds
            )

    def _is_losing_events(self) -> bool:
        return self._watcher is not None and self._watcher.is_lost

    def _start_watcher(self) -> None:
        from ctxls.code.files.watcher import Watcher

        if self._watcher is not None:
            self._watcher.stop()
        self._watcher = Watcher(self._indexer.root, self.hint)
        self._watching = self._watcher.start()

    def _try_to_lead(self) -> bool:
        with suppress(CtxlsError):  # the disk may be writable again by the next try
            return self._leader.held or self._leader.acquire()
        return False

    def _run(self) -> None:
        while not self._try_to_lead():
            with self._changed:
                if self._changed.wait_for(lambda: self._closing, _TAKEOVER_SECONDS):
                    return
        self._start_watcher()
        try:
            self._index_changes()
        finally:
            if self._watcher is not None:
                self._watcher.stop()
            self._leader.release()

    def _index_changes(self) -> None:
        due = 0.0
        while (paths := self._wait_for_paths(due)) is not None:
            try:
                if self._is_losing_events():
                    self._start_watcher()
                    paths = {None}
                if not paths or None in paths or len(paths) > _MOST_PATHS:
                    due = self._scan()
                else:
                    self._ignored |= self._indexer.refresh({path for path in paths if path})
                self.failure = None
            except Interrupted:
                return
            except DatabaseDamaged:
                due = 0
            except Exception as error:  # the thread must live to try again
                if self.failure != (failure := describe_for_log(error)):
                    log.warning("Indexing failed: %s", failure)
                self.failure = failure
                due = time.monotonic() + 5 * _SCAN_SECONDS

    def _scan(self) -> float:
        """Compare every file with the index, and return when to do so next."""
        self._ignored = set()
        settings, started = self._indexer.settings(), time.monotonic()
        self._indexer.reconcile()
        pause = min(_PAUSE_FACTOR * (time.monotonic() - started), _LONGEST_PAUSE_SECONDS)
        return time.monotonic() + (settings.reconcile_seconds if self._watching else max(_SCAN_SECONDS, pause))

    def _wait_for_paths(self, due: float) -> set[str | None] | None:
        """Wait for changed paths and return them. Return an empty set when a scan is due, and None when closing."""
        with self._changed:
            self._busy = False
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._paths or self._closing, max(0, due - time.monotonic()))
            limit = time.monotonic() + _LONGEST_BURST_SECONDS
            seen = -1
            while seen != self._events and time.monotonic() < limit:
                seen = self._events
                self._changed.wait(_QUIET_SECONDS if len(self._paths) < 10 else 50 * _QUIET_SECONDS)
            paths, self._paths = self._paths, set()
            self._busy = bool(paths)  # no answer waits for a routine scan
            if self._closing:
                return None
            return set() if time.monotonic() >= due else paths

    def close(self) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify_all()
        self._indexer.close()
        self._thread.join()
