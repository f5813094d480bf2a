"""A hook reads a host's files with these functions. Each reads a bounded amount, and none raises an error.

Of a file of JSON lines, a hook decodes only the records that have one of its keywords as a key or as a value.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from ctxls.hosts.json_fields import Json

MOST_OUTPUT_BYTES = 20_000_000  # a larger output could not be trimmed in time, so it is left to the host
_MOST_HISTORY_BYTES = 100_000_000


def read_saved_output(path: str) -> str | None:
    """Return an output that the host saved because it was too long to show, or None if it is gone or too large."""
    with suppress(OSError):
        if os.path.isfile(path) and os.path.getsize(path) <= MOST_OUTPUT_BYTES:
            return Path(path).read_bytes().decode(errors="replace")
    return None


def modified_files(folder: Path, pattern: str, since: float = 0) -> list[Path]:
    """Return the matching files that were modified after that time, newest first."""
    times = {}
    with suppress(OSError, ValueError):
        for file in folder.glob(pattern):
            with suppress(OSError):
                times[file] = file.stat().st_mtime
    return sorted((file for file in times if times[file] > since), key=lambda file: -times[file])


def read_bytes(file: str | Path, size: int, start: int | None = None) -> bytes:
    """Return at most `size` bytes from the offset `start`, or else the last `size` bytes of the file."""
    with suppress(OSError, ValueError), open(file, "rb") as stream:
        stream.seek(max(0, os.fstat(stream.fileno()).st_size - size) if start is None else start)
        return stream.read(size)
    return b""


def last_records(file: str | Path, size: int, *keywords: str) -> Iterator[Json]:
    """Yield the records in the last `size` bytes, newest first. It takes the same time however long the file is."""
    return _decode_matching(reversed(read_bytes(file, size).split(b"\n")), keywords)


def all_records(file: str | Path, *keywords: str, end: int | None = None) -> Iterator[Json]:
    """Yield the records up to the offset `end`, oldest first.

    A file that would make the hook late yields none, as a part of a history could mislead.
    """
    with suppress(OSError, ValueError), open(file, "rb") as stream:
        if (end or os.fstat(stream.fileno()).st_size) <= _MOST_HISTORY_BYTES:
            yield from _decode_matching(takewhile(lambda _: end is None or stream.tell() <= end, stream), keywords)


def _decode_matching(lines: Iterable[bytes], keywords: tuple[str, ...]) -> Iterator[Json]:
    quoted = [json.dumps(each).encode() for each in keywords]
    for line in lines:
        if any(each in line for each in quoted):
            with suppress(ValueError, RecursionError):
                if isinstance(record := json.loads(line), dict):
                    yield record
