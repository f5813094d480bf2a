"""What a pack is made from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from ctxls.code.files.editor_state import Activity
from ctxls.code.files.history import GitHistory
from ctxls.code.files.text import Text
from ctxls.code.graph.occurrences import OccurrenceQuery, Occurrences
from ctxls.code.graph.ranking import Ranking
from ctxls.code.graph.view import Graph
from ctxls.code.packs.layout import Count


@dataclass(frozen=True)
class Material:
    root: Path
    graph: Graph
    text: Callable[[str], Text]  # as the user sees it, unsaved or not
    saved: Callable[[str], Text]
    texts_read: Callable[[], Iterable[Text]]  # those that `text` has given
    occurrences: Callable[[OccurrenceQuery], Occurrences]
    ranking: Callable[[], Ranking]
    history: GitHistory | None
    activity: Activity
    count: Count
    complete: bool  # every file has been indexed
    in_editor: bool  # the agent edits the editor's buffers, not the files on disk
