"""Lists the files that the user has open or has edited, with the tokens that each would cost whole."""

from functools import lru_cache

from ctxls.base.tokens.counter import TokenCounter
from ctxls.code.files.file_text import Text
from ctxls.code.service.code_service import CodeService
from ctxls.code.snapshot import Snapshot
from ctxls.protocol.code_records import ContextFile

_MAX_FILES = 100


@lru_cache(maxsize=2 * _MAX_FILES)
def _count_tokens(text: Text, counter: TokenCounter) -> int:
    return counter.count(text.content)


def working_set(code: CodeService, counter: TokenCounter) -> list[ContextFile]:
    def collect(snapshot: Snapshot) -> list[ContextFile]:
        activity, files = snapshot.activity, []
        for text in map(snapshot.text, filter(snapshot.has_text, activity.paths[:_MAX_FILES])):
            flags = (text.path in activity.open, text.path in activity.visible, text.path in activity.edited)
            files.append(ContextFile(text.path, _count_tokens(text, counter), *flags, text.unsaved))
        return files

    return code.answer(collect, wait=False)
