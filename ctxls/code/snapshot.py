"""Gives one consistent view of the code, the index with the editors' text over it, and records what was read."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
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
from ctxls.code.graph.occurrences import OccurrenceQuery, Occurrences, find_occurrences
from ctxls.code.graph.queries import Graph, QueryLog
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


_TextVersion = tuple[str, str, bool]  # the digests of the saved and of the shown text, and whether that is unsaved


class Dependencies(NamedTuple):
    """All that an answer read from a snapshot."""

    graph_reads: QueryLog
    texts: dict[str, _TextVersion]
    occurrences: dict[OccurrenceQuery, Occurrences]
    generation: int | None  # set if it used the ranking, which depends on every file


@dataclass
class IndexGeneration:
    """One generation of the index, with what is worked out only once for it."""

    reader: IndexReader
    repository: Repository | None

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.reader)

    @cached_property
    def not_checked_out(self) -> list[str]:
        return self.repository.not_checked_out() if self.repository else []


@dataclass
class Snapshot:
    root: Path
    settings: Settings
    state: IndexState
    graph: Graph
    overlay_texts: Mapping[str, Text]  # used in place of the index: unsaved buffers, and files not yet indexed
    activity: EditorActivity
    history: GitHistory | None
    index: IndexGeneration
    _used_ranking: bool = False
    _versions_read: dict[str, _TextVersion] = field(default_factory=dict)
    _occurrences: dict[OccurrenceQuery, Occurrences] = field(default_factory=dict)
    _saved: dict[str, Text] = field(default_factory=dict)

    def dependencies(self) -> Dependencies:
        generation = self.state.generation if self._used_ranking else None
        return Dependencies(self.graph.query_log, self._versions_read, self._occurrences, generation)

    def agrees_with(self, earlier: Dependencies) -> bool:
        """Return whether all that an earlier answer read would be read the same now."""
        return (
            earlier.generation in (None, self.state.generation)
            and self.graph.gives_same_results(earlier.graph_reads)
            and all(self._version(path) == version for path, version in earlier.texts.items())
            and all(self.occurrences(query) == found for query, found in earlier.occurrences.items())
        )

    def indexing_notice(self, missing: str) -> str:
        """Return a warning that the answer lacks what `missing` names, or an empty string if the index is ready."""
        if self.state.ready:
            return ""
        progress = f" ({100 * self.state.done // self.state.total}% done)" if self.state.total else ""
        return f"Note: indexing is under way{progress}, so {missing} are missing. Ask again soon."

    def text(self, path: str) -> Text:
        """Return the file as the user sees it, unsaved or not."""
        self._versions_read[path] = self._version(path)
        return self.overlay_texts.get(path) or self.saved_text(path)

    def has_text(self, path: str) -> bool:
        return (file := self.graph.file(path)) is not None and not file.skipped

    def texts_read(self) -> list[Text]:
        return [self.text(path) for path in self._versions_read]

    def ranking(self) -> Ranking:
        self._used_ranking = True
        return self.index.ranking

    def occurrences(self, query: OccurrenceQuery) -> Occurrences:
        if query not in self._occurrences:
            found = find_occurrences(self.root, self.graph.index, self.overlay_texts, query, self.settings.encoding)
            absent = dict.fromkeys(self.index.not_checked_out, "the sparse checkout leaves out all or part of it")
            self._occurrences[query] = found._replace(unsearched=found.unsearched | absent)
        return self._occurrences[query]

    def _version(self, path: str) -> _TextVersion:
        saved = self.saved_text(path)
        shown = self.overlay_texts.get(path, saved)
        return saved.digest, shown.digest, shown.unsaved

    def saved_text(self, path: str) -> Text:
        if path not in self._saved:
            file = self.graph.index.file(path)
            text = self.graph.index.text(path) if file and self._has_indexed_stamp(file) else None
            if text is None:
                text = load_saved_or_empty(self.root, path, self.settings)
                if path not in self.overlay_texts and file and not file.skipped and file.digest != text.digest:
                    raise StaleFiles({path})
            self._saved[path] = text
        return self._saved[path]

    def _has_indexed_stamp(self, file: IndexedFile) -> bool:
        return bool(file.stamp) and file.stamp == stamp_of(f"{self.root}/{file.path}")

    def raise_if_stale(self) -> None:
        """Watch events are only hints, so the files that the graph was asked about are compared with the disk."""
        asked = {arguments[0] for question, arguments in self.graph.query_log if question in ("file", "definitions")}
        asked.update(
            each.path
            for (question, _), found in self.graph.query_log.items()
            if question == "definitions_of"
            for each in found
        )
        if stale := {path for path in asked - self.overlay_texts.keys() if self._differs_from_index(path)}:
            raise StaleFiles(stale)

    def _differs_from_index(self, path: str) -> bool:
        file = self.graph.index.file(path)
        if file is None or self._has_indexed_stamp(file):
            return False
        try:
            return _load_saved(self.root, path, self.settings).digest != file.digest
        except Unreadable as error:
            return error.reason != file.skipped or not os.path.exists(self.root / path)
