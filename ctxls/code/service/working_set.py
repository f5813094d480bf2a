"""Lists the files that the user has open or has edited, with the tokens that each would cost whole."""

from functools import lru_cache
from typing import NamedTuple

from ctxls.base.tokens import Counter
from ctxls.code.files.text import Text
from ctxls.code.service.code_service import CodeService
from ctxls.code.snapshot import Snapshot

_MAX_FILES = 100


class WorkingFile(NamedTuple):
    path: str
    tokens: int
    open: bool
    visible: bool
    edited: bool
    unsaved: bool


@lru_cache(maxsize=2 * _MAX_FILES)
def _count_tokens(text: Text, counter: Counter) -> int:
    return counter.count(text.content)


def working_set(code: CodeService, counter: Counter) -> list[WorkingFile]:
    def collect(snapshot: Snapshot) -> list[WorkingFile]:
        activity, files = snapshot.activity, []
        for path in activity.paths[:_MAX_FILES]:
            if (file := snapshot.graph.file(path)) and not file.skipped:
                text = snapshot.text(path)
                flags = (path in activity.open, path in activity.visible, path in activity.edited, text.unsaved)
                files.append(WorkingFile(path, _count_tokens(text, counter), *flags))
        return files

    return code.answer(collect, wait=False)
