"""These functions read what is new in a transcript that its host is still writing: JSON lines, or one JSON document.

Each takes a function `read` that gives the entries of one record. That may keep its own state in the cursor, which is
emptied when the file is rewritten. A record that cannot be read is skipped, and the first is reported.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from os import SEEK_END
from pathlib import Path
from typing import Any, BinaryIO
from zlib import crc32

from ctxls.base.errors import CtxlsError
from ctxls.hosts.json_fields import SHAPE_ERRORS
from ctxls.hosts.transcripts.entries import Entry, TranscriptItem, TranscriptMark, validate_entry
from ctxls.hosts.transcripts.file_encodings import file_version, open_lines, read_text

# A reader keeps its position and state here between calls. It starts empty, and must stay plain JSON as it is stored.
# Its key `fault` describes the first record that was skipped.
Cursor = dict[str, Any]
WAITING = "waiting"  # a cursor's key for the items that the reader holds back until their request is recorded
ReadRecord = Callable[[Any], Iterable[Entry]]

MOST_LINE_BYTES = 64_000_000
_MOST_RESULTS = 1_000
_BLOCK_BYTES = 1_000_000
_CHECKSUM_BYTES = 512
_UNKNOWN_SHAPE = "it is not a record as the host writes them"


def remember_results(cursor: Cursor, results: Iterable[object]) -> None:
    """Add to the cursor's list of the results in the window, some of which are cleared if the user goes back."""
    cursor["results"] = [*cursor.get("results", ()), *results][-_MOST_RESULTS:]


def release_waiting(cursor: Cursor) -> list[TranscriptItem]:
    return [TranscriptItem._make(each) for each in cursor.pop(WAITING, ())]


def follow_lines(file: Path, cursor: Cursor, read: ReadRecord, end: int | None = None) -> Iterator[Entry]:
    """Yield the entries of the lines after the cursor, up to the offset `end`.

    A last line that is still being written is left for the next call, and `unfinished` in the cursor says so.
    """
    with open_lines(file) as stream:
        offset = cursor.get("offset", 0)
        if offset and (stream.seek(0, SEEK_END) < offset or _checksum(stream, offset) != cursor["proof"]):
            cursor.clear()
            offset = 0
            yield TranscriptMark.RESTART
        stream.seek(offset)
        cursor.pop("unfinished", None)
        while (end is None or offset < end) and (line := stream.readline(MOST_LINE_BYTES)):
            if line.isspace():
                offset += len(line)
                continue
            if not line.endswith(b"\n") and len(line) < MOST_LINE_BYTES and _may_be_cut_short(line):
                cursor["unfinished"] = True
                break
            entries, cause = salvage_entries(lambda: read(json.loads(line)))
            if cause and "fault" not in cursor:
                if len(line) == MOST_LINE_BYTES:
                    cause = f"it is longer than {MOST_LINE_BYTES // 1_000_000} MB"
                cursor["fault"] = f"{file}:{_line_number_at(file, offset)}: {cause}"
            offset += len(line)
            yield from entries
        cursor.update(offset=offset, proof=_checksum(stream, offset))


def _may_be_cut_short(line: bytes) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError) as error:
        return error.msg != "Extra data" if isinstance(error, json.JSONDecodeError) else isinstance(error, UnicodeError)
    return False


def _line_number_at(file: Path, offset: int) -> int:
    with open_lines(file) as stream:
        sizes = (min(_BLOCK_BYTES, offset - start) for start in range(0, offset, _BLOCK_BYTES))
        return 1 + sum(stream.read(size).count(b"\n") for size in sizes)


def _checksum(stream: BinaryIO, offset: int) -> int:
    """Sum the bytes at the start and just before the offset. If those have changed, the file was rewritten."""
    checksum = 0
    for start in (0, max(0, offset - _CHECKSUM_BYTES)):
        stream.seek(start)
        checksum = crc32(stream.read(min(_CHECKSUM_BYTES, offset)), checksum)
    return checksum


def follow_document(
    file: Path, cursor: Cursor, read: ReadRecord, parse: Callable[[str], Any] = json.loads
) -> Iterator[Entry]:
    """Yield all the entries again if the file has changed, and none if it has not. `read` gets the whole document."""
    version = list(file_version(file))
    if cursor.get("stamp") == version:
        return
    cursor.clear()
    cursor["stamp"] = version
    try:
        document = parse(read_text(file))
        yield TranscriptMark.RESTART
        yield from read(document)
    except CtxlsError as error:
        cursor["fault"] = str(error).rstrip(".")
        yield TranscriptMark.SKIPPED
    except SHAPE_ERRORS as error:
        cursor["fault"] = f"{file}:{getattr(error, 'lineno', 1)}: {describe_error(error)}"
        yield TranscriptMark.SKIPPED


def read_messages(file: Path, cursor: Cursor, messages: object, read: ReadRecord) -> Iterator[Entry]:
    """Yield the entries of a whole conversation, which a document holds as a list of messages."""
    if not isinstance(messages, list):
        raise TypeError("The messages are not a list.")
    yield TranscriptMark.OPENING
    for number, message in enumerate(messages, 1):
        yield from read_or_skip(partial(read, message), cursor, f"{file}, message {number}")


def read_or_skip(read: Callable[[], Iterable[Entry]], cursor: Cursor, location: str) -> list[Entry]:
    """Return the entries of one record. If it is the first that cannot be read, note its location in the cursor."""
    entries, cause = salvage_entries(read)
    if cause:
        cursor.setdefault("fault", f"{location}: {cause}")
    return entries


def describe_error(error: Exception) -> str:
    """Return why a record cannot be read, in words that quote nothing of it."""
    if isinstance(error, json.JSONDecodeError):
        return f"it is not JSON ({error.msg.removesuffix(' at').lower()} at column {error.colno})"
    if isinstance(error, UnicodeError):
        return "it is not UTF-8"
    return "it is nested too deeply" if isinstance(error, RecursionError) else _UNKNOWN_SHAPE


def salvage_entries(read: Callable[[], Iterable[Entry]]) -> tuple[list[Entry], str]:
    """Return the entries of one record, and the cause if any part of it is skipped.

    The entries before the unexpected part are kept, so a reply's usage is still read if its content is of a new kind.
    """
    found: list[Entry] = []
    try:
        found.extend(map(validate_entry, read()))
    except SHAPE_ERRORS as error:
        return [*found, TranscriptMark.SKIPPED], describe_error(error)
    if TranscriptMark.SKIPPED in found:
        return [*(each for each in found if each is not TranscriptMark.SKIPPED), TranscriptMark.SKIPPED], _UNKNOWN_SHAPE
    return found, "its token counts cannot be read" if TranscriptMark.UNCOUNTED in found else ""
