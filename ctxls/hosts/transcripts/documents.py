"""Following a transcript that is one JSON document, which its host writes anew whenever it changes."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ctxls.base.errors import CtxlsError
from ctxls.hosts.entries import Cursor, Entry, TranscriptMark
from ctxls.hosts.transcripts.file_encodings import stamp_of, text_of_file
from ctxls.hosts.transcripts.unreadable_records import UNFORESEEN, cause_of, salvaged


def follow_document(
    file: Path,
    cursor: Cursor,
    read: Callable[[Any], Iterable[Entry]],
    parse: Callable[[str], Any] = json.loads,
) -> Iterator[Entry]:
    """Give all the entries again if the file has changed, and none if it has not.

    `read` gives those of the whole document, and may keep what it likes in `cursor`, which each change empties.
    """
    stamp = list(stamp_of(file))
    if cursor.get("stamp") == stamp:
        return
    cursor.clear()
    cursor["stamp"] = stamp
    try:
        document = parse(text_of_file(file))
        yield TranscriptMark.RESTART
        yield from read(document)
    except CtxlsError as error:
        cursor["fault"] = str(error).rstrip(".")
        yield TranscriptMark.SKIPPED
    except UNFORESEEN as error:
        cursor["fault"] = f"{file}:{getattr(error, 'lineno', 1)}: {cause_of(error)}"
        yield TranscriptMark.SKIPPED


def each_message(
    file: Path, cursor: Cursor, messages: object, read: Callable[[Any], Iterable[Entry]]
) -> Iterator[Entry]:
    """Give the entries of a whole conversation. A message that cannot be read costs no other."""
    if not isinstance(messages, list):
        raise TypeError("The messages are not a list.")
    yield TranscriptMark.OPENING
    for number, message in enumerate(messages, 1):
        found, cause = salvaged(partial(read, message))
        if cause:
            cursor.setdefault("fault", f"{file}, message {number}: {cause}")
        yield from found
