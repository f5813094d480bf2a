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
        for text in map(snapshot.text, filter(snapshot.has_text, activity.paths[:_MAX_FILES])):
            flags = (text.path in activity.open, text.path in activity.visible, text.path in activity.edited)
            files.append(WorkingFile(text.path, _count_tokens(text, counter), *flags, text.unsaved))
        return files

    return code.answer(collect, wait=False)
