"""The files that the user has open or has edited, and what each would cost whole."""

from functools import lru_cache
from typing import NamedTuple

from ctxls.base.tokens import Counter
from ctxls.code.files.text import Text
from ctxls.code.service.snapshot import Snapshot

_MOST_FILES = 100


class WorkingFile(NamedTuple):
    path: str
    tokens: int
    open: bool
    visible: bool
    edited: bool
    unsaved: bool


@lru_cache(maxsize=2 * _MOST_FILES)
def _tokens(text: Text, counter: Counter) -> int:
    return counter.count(text.content)


def working_set(snapshot: Snapshot, counter: Counter) -> list[WorkingFile]:
    activity = snapshot.activity
    found = []
    for path in activity.paths[:_MOST_FILES]:
        if (file := snapshot.graph.file(path)) and not file.skipped:
            text = snapshot.text(path)
            marks = (path in activity.open, path in activity.visible, path in activity.edited, text.unsaved)
            found.append(WorkingFile(path, _tokens(text, counter), *marks))
    return found
