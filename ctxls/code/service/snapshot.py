"""The code at one moment: the index, the editors' text over it, and a note of which files were relied on."""

import os
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path

from ctxls.base.config import Settings
from ctxls.base.file_stamps import stamp_of
from ctxls.code.files.editor_state import Activity
from ctxls.code.files.text import Text, Unreadable
from ctxls.code.graph.index.records import load
from ctxls.code.graph.index.stored import File, IndexState
from ctxls.code.graph.occurrences import OccurrenceQuery, Occurrences, occurrences
from ctxls.code.graph.view import Graph


class Stale(Exception):
    """These files are not what the index says."""

    def __init__(self, paths: set[str]) -> None:
        super().__init__(paths)
        self.paths = paths


@lru_cache(maxsize=128)
def _settled(root: Path, path: str, settings: Settings, stamp: str) -> Text:
    return load(root, path, settings)


def saved_text(root: Path, path: str, settings: Settings) -> Text:
    stamp = stamp_of(f"{root}/{path}")
    return _settled(root, path, settings, stamp) if stamp else load(root, path, settings)


def saved_or_empty(root: Path, path: str, settings: Settings) -> Text:
    try:
        return saved_text(root, path, settings)
    except Unreadable:
        return Text(path, "")


class Snapshot:
    def __init__(
        self,
        root: Path,
        settings: Settings,
        state: IndexState,
        graph: Graph,
        laid_over: Mapping[str, Text],
        activity: Activity,
        not_checked_out: Callable[[], list[str]],
    ) -> None:
        self.settings = settings
        self.state = state
        self.graph = graph
        self.activity = activity
        self.texts_read: dict[str, tuple[str, str, bool]] = {}
        self.names_searched: dict[OccurrenceQuery, Occurrences] = {}
        self._root = root
        self._not_checked_out = not_checked_out
        self.laid_over = laid_over
        self._saved: dict[str, Text] = {}

    def notice(self, missing: str) -> str:
        """For an answer given while the index is not ready."""
        share = f" ({100 * self.state.done // self.state.total}% done)" if self.state.total else ""
        return f"Note: indexing is under way{share}, so {missing} are missing. Ask again soon."

    def text(self, path: str) -> Text:
        """As the user sees it."""
        self.texts_read[path] = self.version(path)
        return self.laid_over.get(path) or self.saved(path)

    def texts(self) -> list[Text]:
        """Return those that were read so far."""
        return [self.text(path) for path in self.texts_read]

    def occurrences(self, query: OccurrenceQuery) -> Occurrences:
        if query not in self.names_searched:
            found = occurrences(self._root, self.graph.stored, self.laid_over, query, self.settings.encoding)
            absent = dict.fromkeys(self._not_checked_out(), "the sparse checkout leaves out all or part of it")
            self.names_searched[query] = found._replace(unsearched=found.unsearched | absent)
        return self.names_searched[query]

    def version(self, path: str) -> tuple[str, str, bool]:
        saved = self.saved(path)
        seen = self.laid_over.get(path, saved)
        return saved.digest, seen.digest, seen.unsaved

    def saved(self, path: str) -> Text:
        if path not in self._saved:
            file = self.graph.stored.file(path)
            text = self.graph.stored.text(path) if file is not None and self._is_untouched(file) else None
            if text is None:
                text = saved_or_empty(self._root, path, self.settings)
                if path not in self.laid_over and file is not None and not file.skipped and file.digest != text.digest:
                    raise Stale({path})
            self._saved[path] = text
        return self._saved[path]

    def _is_untouched(self, file: File) -> bool:
        return bool(file.stamp) and file.stamp == stamp_of(f"{self._root}/{file.path}")

    def check(self) -> None:
        """Watch events are only hints, so the files that the graph was asked about are compared with the disk."""
        asked = {arguments[0] for question, arguments in self.graph.trail if question in ("file", "definitions")}
        asked.update(
            each.path for (question, _), found in self.graph.trail.items() if question == "defining" for each in found
        )
        if stale := {path for path in asked - self.laid_over.keys() if self._differs(path)}:
            raise Stale(stale)

    def _differs(self, path: str) -> bool:
        file = self.graph.stored.file(path)
        if file is None or self._is_untouched(file):
            return False
        try:
            return saved_text(self._root, path, self.settings).digest != file.digest
        except Unreadable as error:
            return error.reason != file.skipped or not os.path.exists(self._root / path)
