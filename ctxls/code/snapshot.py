"""Gives one consistent view of the code, the index with the editors' text over it, and records what was read."""

import os
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ctxls.base.file_stamps import stamp_of
from ctxls.base.settings import Settings
from ctxls.code.files.editor_state import EditorActivity
from ctxls.code.files.file_text import Text, Unreadable
from ctxls.code.files.git import Repository
from ctxls.code.files.git_history import GitHistory
from ctxls.code.graph.index.parse_and_link import load_text
from ctxls.code.graph.index.reader import IndexedFile, IndexReader, IndexState
from ctxls.code.graph.occurrences import Occurrences, find_occurrences
from ctxls.code.graph.queries import Graph, QueryLog, gives_same_results, log_query
from ctxls.code.graph.ranking import Ranking


@dataclass(eq=False)
class StaleFiles(Exception):
    """Raised when these files have changed since they were indexed."""

    paths: set[str]


@lru_cache(maxsize=128)
def _load_cached(root: Path, path: str, settings: Settings, stamp: str) -> Text:
    return load_text(root, path, settings)


def _load_saved(root: Path, path: str, settings: Settings) -> Text:
    stamp = stamp_of(f"{root}/{path}")  # A file that was just written has none, and is not cached.
    return _load_cached(root, path, settings, stamp) if stamp else load_text(root, path, settings)


def load_saved_or_empty(root: Path, path: str, settings: Settings) -> Text:
    try:
        return _load_saved(root, path, settings)
    except Unreadable:
        return Text(path, "")


@log_query
def _rank(index: IndexReader) -> Ranking:
    return Ranking(index)


@log_query
def _not_checked_out(_: IndexReader, repository: Repository) -> dict[str, str]:
    return dict.fromkeys(repository.not_checked_out(), "the sparse checkout leaves out all or part of it")


class Dependencies(NamedTuple):
    """All that an answer read from a snapshot."""

    of_graph: QueryLog
    of_snapshot: QueryLog


@dataclass
class Snapshot:
    root: Path
    settings: Settings
    state: IndexState
    graph: Graph
    activity: EditorActivity
    history: GitHistory | None
    query_log: QueryLog = field(default_factory=dict)
    _saved: dict[str, Text] = field(default_factory=dict)

    def start_logs(self) -> Dependencies:
        """Forget what was read so far, and return the logs that will hold all that is read from now on."""
        self.graph.query_log, self.query_log = {}, {}
        return Dependencies(self.graph.query_log, self.query_log)

    def agrees_with(self, earlier: Dependencies) -> bool:
        """Return whether all that an earlier answer read would be read the same now."""
        return gives_same_results(self.graph, earlier.of_graph) and gives_same_results(self, earlier.of_snapshot)

    def indexing_notice(self, missing: str) -> str:
        """Return a warning that the answer lacks what `missing` names, or an empty string if the index is ready."""
        if self.state.ready:
            return ""
        progress = f" ({100 * self.state.done // self.state.total}% done)" if self.state.total else ""
        return f"Note: indexing is under way{progress}, so {missing} are missing. Ask again soon."

    def text(self, path: str) -> Text:
        """Return the file as the user sees it, unsaved or not."""
        self._log_version(path)
        return self.graph.overlay_texts.get(path) or self.saved_text(path)

    def has_text(self, path: str) -> bool:
        return (file := self.graph.file(path)) is not None and not file.skipped

    def texts_read(self) -> list[Text]:
        return [self.text(*arguments) for question, arguments in self.query_log if question == "_log_version"]

    def ranking(self) -> Ranking:
        self._log_generation()  # The ranking depends on every file.
        return _rank(self.graph.index)

    @log_query
    def occurrences(self, name: str, exhaustive: bool) -> Occurrences:
        """Unless it is `exhaustive`, the search for a very common name may stop early."""
        if not name:
            return Occurrences("", {}, {})
        found = find_occurrences(self.root, self.graph, name, exhaustive, self.settings.encoding)
        absent = _not_checked_out(self.graph.index, self.history.repository) if self.history else {}
        return found._replace(unsearched=found.unsearched | absent)

    @log_query
    def _log_generation(self) -> int:
        return self.state.generation

    @log_query
    def _log_version(self, path: str) -> tuple[str, str, bool]:
        saved = self.saved_text(path)
        shown = self.graph.overlay_texts.get(path, saved)
        return saved.digest, shown.digest, shown.unsaved

    def saved_text(self, path: str) -> Text:
        if path not in self._saved:
            file = self.graph.index.file(path)
            text = self.graph.index.text(path) if file and self._has_indexed_stamp(file) else None
            if text is None:
                text = load_saved_or_empty(self.root, path, self.settings)
                if path not in self.graph.overlay_texts and file and not file.skipped and file.digest != text.digest:
                    raise StaleFiles({path})
            self._saved[path] = text
        return self._saved[path]

    def _has_indexed_stamp(self, file: IndexedFile) -> bool:
        return bool(file.stamp) and file.stamp == stamp_of(f"{self.root}/{file.path}")

    def raise_if_stale(self) -> None:
        """Watch events are only hints, so the files that the graph was asked about are compared with the disk."""
        asked = set()
        for (question, arguments), found in self.graph.query_log.items():
            if question in ("file", "definitions"):
                asked.add(arguments[0])
            elif question == "definitions_of":
                asked.update(each.path for each in found)
        if stale := set(filter(self._differs_from_index, asked - self.graph.overlay_texts.keys())):
            raise StaleFiles(stale)

    def _differs_from_index(self, path: str) -> bool:
        file = self.graph.index.file(path)
        if file is None or self._has_indexed_stamp(file):
            return False
        try:
            return _load_saved(self.root, path, self.settings).digest != file.digest
        except Unreadable as error:
            return error.reason != file.skipped or not os.path.exists(self.root / path)
