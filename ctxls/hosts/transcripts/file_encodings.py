"""Opening a transcript, however it was saved.

Hosts write UTF-8, and those files are read where they lie. A copy that has been through a shell or a formatter may be
UTF-16, indented or gathered into an array, or come down a pipe. It is converted in memory, so no reader has to know.
"""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from stat import S_ISREG
from typing import BinaryIO

from ctxls.base.errors import CtxlsError

MOST_BYTES = 500_000_000
_BLOCK = 1_000_000
_FIRST_BYTES = 4_096
_INDENTED = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{[ \t]*\r?\n")
_ARRAY = re.compile(rb"(?:\xef\xbb\xbf)?\s*\[(?=\s*\{)")
_SEPARATOR = re.compile(r"[\s,\]]*")
_BREAK = re.compile(rb"\r?\n[ \t]*")
_BETWEEN_RECORDS = re.compile(rb"(?<=\n)(?=\{)")


def stamp_of(file: Path) -> tuple[int, ...]:
    """Return what changes when the file does. A pipe can be read only once, so its stamp never changes."""
    status = file.stat()
    return (status.st_ino, status.st_mtime_ns, status.st_size) if S_ISREG(status.st_mode) else (status.st_ino,)


def open_as_utf8(file: Path) -> BinaryIO:
    if file.is_file():
        stream = file.open("rb")
        if json.detect_encoding(stream.peek(4)).startswith("utf-8"):
            return stream
        stream.close()
    return io.BytesIO(_converted(file.absolute(), stamp_of(file)))


def open_lines(file: Path) -> BinaryIO:
    """Open a file of JSON records so that each stands on one line, the one on which it began."""
    stream = open_as_utf8(file)
    first = stream.read(_FIRST_BYTES)
    if not (_INDENTED.match(first) or _ARRAY.match(first)):
        stream.seek(0)
        return stream
    stream.close()
    return io.BytesIO(_lines_of(file.absolute(), stamp_of(file)))


def head_of(file: Path, size: int) -> bytes:
    with open_as_utf8(file) as stream:
        return stream.read(size)


def one_per_line(data: bytes) -> bytes:
    """Put each record of indented JSON, or of an array, on one line, followed by blank lines in place of its others."""
    if opening := _ARRAY.match(data):
        return "".join(_elements(data[opening.end() :].decode(errors="replace"))).encode()
    if not _INDENTED.match(data):
        return data
    *whole, last = _BETWEEN_RECORDS.split(data)
    return b"".join(_BREAK.sub(b"", each) + b"\n" * each.count(b"\n") for each in whole) + _BREAK.sub(b"", last)


def _elements(text: str) -> Iterator[str]:
    """Give an array's records as lines. From one that is not JSON on, all is left as it is, for the reader to name."""
    start, decoder = 0, json.JSONDecoder()
    with suppress(ValueError, RecursionError):
        while (gap := _SEPARATOR.match(text, start)) and gap.end() < len(text):
            record, end = decoder.raw_decode(text, gap.end())
            yield json.dumps(record) + "\n" * max(1, text.count("\n", start, end))
            start = end
        return
    yield text[start:].lstrip(", ")


def text_of_file(file: Path) -> str:
    try:
        with open_as_utf8(file) as stream:
            return _all_of(stream, file).decode("utf-8-sig")
    except OSError as error:
        raise CtxlsError(f"Cannot read {file}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise CtxlsError(f"Cannot read {file}:{line}: it is not UTF-8.") from None


def _all_of(stream: BinaryIO, file: Path) -> bytearray:
    """A pipe has no size until it is read."""
    too_large = CtxlsError(f"{file} is larger than {MOST_BYTES // 1_000_000} MB, the most that a transcript may be.")
    if file.stat().st_size > MOST_BYTES:
        raise too_large
    data = bytearray()
    for block in islice(iter(partial(stream.read, _BLOCK), b""), MOST_BYTES // _BLOCK + 1):
        data += block
    if len(data) > MOST_BYTES:
        raise too_large
    return data


@lru_cache(maxsize=1)
def _converted(file: Path, stamp: tuple[int, ...]) -> bytes:
    with file.open("rb") as stream:
        data = _all_of(stream, file)
    return data.decode(json.detect_encoding(data), errors="replace").encode()


@lru_cache(maxsize=1)
def _lines_of(file: Path, stamp: tuple[int, ...]) -> bytes:
    with open_as_utf8(file) as stream:
        return one_per_line(bytes(_all_of(stream, file)))
