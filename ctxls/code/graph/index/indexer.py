"""Brings the index up to date with the disk. Any process may do so, one at a time."""

import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ctxls.base.errors import CtxlsError
from ctxls.base.file_stamps import stamp_of
from ctxls.base.settings import Settings
from ctxls.base.storage import Lock
from ctxls.code.files.file_text import reason_to_refuse
from ctxls.code.files.git import Repository
from ctxls.code.files.project_files import list_files, require_folder
from ctxls.code.graph.index import parse_and_link, writer
from ctxls.code.graph.index.reader import IndexedFile, IndexReader, read_state
from ctxls.code.graph.index.schema import index_name, open_index
from ctxls.code.graph.resolution.linker import Linker

_FEW_FILES = 40  # this process handles so many sooner than it could start workers
_FILES_PER_TRANSACTION = 800
_PARSING_SHARE = 0.8  # of the time


class Interrupted(CtxlsError):
    """The process is closing. What was done is kept, and the next update does the rest."""


@dataclass(eq=False)
class Indexer:
    root: Path
    state_folder: Path
    repository: Repository | None
    settings: Callable[[], Settings]

    def __post_init__(self) -> None:
        self._database = open_index(self.state_folder)
        self._process_lock = Lock(self.state_folder / f"{index_name()}.lock")
        self._thread_lock = threading.Lock()
        self._closing = threading.Event()

    @contextmanager
    def _exclusive(self) -> Iterator[Settings]:
        """Wait until no other thread or process is indexing, and give the settings to index by."""
        settings = self.settings()
        with self._thread_lock:
            self._stop_if_closing()
            while not self._process_lock.acquire(0.1):
                self._stop_if_closing()
            try:
                require_folder(self.root)
                yield settings
            finally:
                self._process_lock.release()

    def _stop_if_closing(self) -> None:
        if self._closing.is_set():
            raise Interrupted("ctxls is closing.")

    def reconcile(self, *, rebuild: bool = False) -> None:
        """Compare every file with the index, and update it."""
        with self._exclusive() as settings:
            stamps = list_files(self.root, self.repository, settings)
            read_settings = repr((settings.encoding, settings.max_file_bytes))
            with self._database.reading() as db:
                rebuild |= db.execute("SELECT settings FROM state").fetchone()[0] != read_settings
                known = {} if rebuild else dict(db.execute("SELECT path, stamp FROM files"))
            if rebuild:
                with self._database.writing() as db:
                    writer.clear(db, read_settings)
            self._update(settings, stamps, known, complete=True)

    def refresh(self, paths: Collection[str]) -> set[str]:
        """Compare only these files and folders with the index. Return the files among them that are ignored."""
        with self._exclusive() as settings:
            with self._database.reading() as db:
                query = "SELECT path, stamp FROM files WHERE path = ?1 OR (path > ?1 || '/' AND path < ?1 || '0')"
                known = dict(row for path in paths for row in db.execute(query, (path,)))
            stamps = {}
            for path in known.keys() & paths:  # it counted a moment ago, so git need not be asked
                if (stamp := stamp_of(f"{self.root}/{path}")) is not None and not reason_to_refuse(self.root, path):
                    stamps[path] = stamp
            new = [path for path in paths if path not in stamps and (self.root / path).exists()]
            if new:
                stamps |= list_files(self.root, self.repository, settings, new)
            self._update(settings, stamps, known, complete=False)
            return {path for path in new if path not in stamps and (self.root / path).is_file()}

    def _update(self, settings: Settings, stamps: dict[str, str], known: dict[str, str], complete: bool) -> None:
        stale = sorted(path for path, stamp in stamps.items() if not stamp or known.get(path) != stamp)
        removed = known.keys() - stamps.keys()
        with self._database.reading() as db:
            index = IndexReader(db)
            files = [(path, index.file(path) if path in known else None) for path in stale]
            if not files and not removed and read_state(db).ready and not writer.unlinked(db):
                return
        if len(files) <= _FEW_FILES:
            parsed = [parse_and_link.parse(self.root, settings, path, file) for path, file in files]
            # This is one transaction, so that no answer is made from a file whose edges are missing.
            with self._database.writing() as db:
                writer.store_files(db, parsed, removed)
                paths = writer.unlinked(db)
                if len(paths) <= _FEW_FILES:
                    index = IndexReader(db)
                    linker = Linker(index)
                    writer.store_links(db, [parse_and_link.link(index, linker, path) for path in paths])
                    writer.finish(db, complete)
                    return
                writer.report(db, 0, len(paths))
            files, removed = [], set()
        self._update_on_all_cores(settings, files, removed)
        with self._database.writing() as db:
            writer.finish(db, complete)

    def _update_on_all_cores(
        self, settings: Settings, files: list[tuple[str, IndexedFile | None]], removed: Collection[str]
    ) -> None:
        from ctxls.code.graph.index.workers import Workers, link_in_worker

        total = max(len(files), _FEW_FILES)
        parsing = int(len(files) * _PARSING_SHARE)
        with closing(Workers()) as workers:
            with self._database.writing() as db:
                writer.report(db, 0, total)
                writer.store_files(db, (), removed)
            done = 0
            for batch in self._in_batches(workers.map(partial(parse_and_link.parse, self.root, settings), files)):
                done += len(batch)
                with self._database.writing() as db:
                    writer.store_files(db, batch, ())
                    writer.report(db, parsing * done // len(files), total)
            with self._database.reading() as db:
                paths = writer.unlinked(db)
            done = 0
            for batch in self._in_batches(workers.map(link_in_worker, [(self._database.file, path) for path in paths])):
                done += len(batch)
                with self._database.writing() as db:
                    writer.store_links(db, batch)
                    writer.report(db, parsing + (total - parsing) * done // len(paths), total)

    def _in_batches(self, results: Iterator[Any]) -> Iterator[list[Any]]:
        """Yield the results in batches, one for each transaction."""
        batch = []
        for result in results:
            self._stop_if_closing()
            batch.append(result)
            if len(batch) >= _FILES_PER_TRANSACTION:
                yield batch
                batch = []
        if batch:
            yield batch

    def close(self) -> None:
        self._closing.set()
        with self._thread_lock:
            self._database.close()
