"""Following a file of JSON lines that another program is writing."""

import json
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from os import SEEK_END
from pathlib import Path
from typing import Any, BinaryIO
from zlib import crc32

from ctxls.hosts.entries import Cursor, Entry, TranscriptMark
from ctxls.hosts.transcripts.file_encodings import open_lines
from ctxls.hosts.transcripts.unreadable_records import salvaged

MOST_LINE_BYTES = 64_000_000
_BLOCK = 1_000_000
_PROOF = 512  # bytes, at the start and before the offset, by which a rewritten file is told


def follow_lines(
    file: Path, cursor: Cursor, read: Callable[[dict[str, Any]], Iterable[Entry]], end: int | None = None
) -> Iterator[Entry]:
    """`read` gives the entries of one record, and may keep what it likes in `cursor`, which a restart empties.

    A last line that is still being written is waited for, and `unfinished` in the cursor says so. `end` is the
    offset at which to stop.
    """
    with open_lines(file) as stream:
        offset = cursor.get("offset", 0)
        if offset and (stream.seek(0, SEEK_END) < offset or _proof(stream, offset) != cursor["proof"]):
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
            found, cause = salvaged(lambda: read(json.loads(line)))
            if cause and "fault" not in cursor:
                too_long = f"it is longer than {MOST_LINE_BYTES // 1_000_000} MB"
                cursor["fault"] = (
                    f"{file}:{_line_at(file, offset)}: {too_long if len(line) == MOST_LINE_BYTES else cause}"
                )
            offset += len(line)
            yield from found
        cursor.update(offset=offset, proof=_proof(stream, offset))


def _may_be_cut_short(line: bytes) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError) as error:
        return error.msg != "Extra data" if isinstance(error, json.JSONDecodeError) else isinstance(error, UnicodeError)
    return False


def _line_at(file: Path, offset: int) -> int:
    with open_lines(file) as stream:
        return 1 + sum(stream.read(min(_BLOCK, offset - at)).count(b"\n") for at in range(0, offset, _BLOCK))


def _proof(stream: BinaryIO, offset: int) -> int:
    proof = 0
    for start in (0, max(0, offset - _PROOF)):
        stream.seek(start)
        proof = crc32(stream.read(min(_PROOF, offset)), proof)
    return proof


def seconds_of(stamp: object) -> float:
    """An ISO 8601 time as Unix seconds; 0 for anything else."""
    try:
        return datetime.fromisoformat(str(stamp)).timestamp()
    except ValueError:
        return 0
