"""Defines what a pack is built from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from ctxls.code.files.editor_state import Activity
from ctxls.code.files.history import GitHistory
from ctxls.code.files.text import Text
from ctxls.code.graph.occurrences import OccurrenceQuery, Occurrences
from ctxls.code.graph.ranking import Ranking
from ctxls.code.graph.view import Graph


@dataclass(frozen=True)
class PackInputs:
    """The code at one moment. All that is read through here is recorded, so the cache knows when a pack is stale."""

    root: Path
    graph: Graph
    text: Callable[[str], Text]  # a file as the user sees it, unsaved or not
    saved_text: Callable[[str], Text]
    texts_read: Callable[[], Iterable[Text]]  # all that `text` has returned so far
    occurrences: Callable[[OccurrenceQuery], Occurrences]
    ranking: Callable[[], Ranking]
    history: GitHistory | None
    activity: Activity
    index_is_ready: bool
    in_editor: bool  # the agent edits the editor's buffers, not the files on disk

    def has_text(self, path: str) -> bool:
        return (file := self.graph.file(path)) is not None and not file.skipped
