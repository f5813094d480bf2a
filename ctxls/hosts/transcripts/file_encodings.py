"""These functions open a transcript as UTF-8 with one record a line, however it was saved.

Hosts write UTF-8, and those files are read in place. A copy that has been through a shell or a formatter may be
UTF-16, indented or gathered into an array, or come down a pipe. It is converted in memory, so no reader has to know.
"""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from stat import S_ISREG
from typing import BinaryIO

from ctxls.base.errors import CtxlsError

_MOST_BYTES = 500_000_000
_BLOCK_BYTES = 1_000_000
_FIRST_BYTES = 4_096
_INDENTED = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{[ \t]*\r?\n")
_ARRAY = re.compile(rb"(?:\xef\xbb\xbf)?\s*\[(?=\s*\{)")
_SEPARATOR = re.compile(r"[\s,\]]*")
_LINE_BREAK = re.compile(rb"\r?\n[ \t]*")
_BETWEEN_RECORDS = re.compile(rb"(?<=\n)(?=\{)")


def file_version(file: Path) -> tuple[int, ...]:
    """Return a value that changes when the file does. A pipe can be read only once, so its version never changes."""
    status = file.stat()
    return (status.st_ino, status.st_mtime_ns, status.st_size) if S_ISREG(status.st_mode) else (status.st_ino,)


def _open_as_utf8(file: Path) -> BinaryIO:
    if file.is_file():
        stream = file.open("rb")
        if json.detect_encoding(stream.peek(4)).startswith("utf-8"):
            return stream
        stream.close()
    return io.BytesIO(_convert_to_utf8(file.absolute(), file_version(file)))


def open_lines(file: Path) -> BinaryIO:
    """Open a file of JSON records so that each stands on one line, the one on which it began."""
    head = read_head(file, _FIRST_BYTES)
    if _INDENTED.match(head) or _ARRAY.match(head):
        return io.BytesIO(_convert_to_lines(file.absolute(), file_version(file)))
    return _open_as_utf8(file)


def read_head(file: Path, size: int) -> bytes:
    with _open_as_utf8(file) as stream:
        return stream.read(size)


def one_record_per_line(data: bytes) -> bytes:
    """Put each record of indented JSON, or of an array, on one line, followed by blank lines in place of its others."""
    if opening := _ARRAY.match(data):
        return "".join(_array_as_lines(data[opening.end() :].decode(errors="replace"))).encode()
    if not _INDENTED.match(data):
        return data
    *whole, last = _BETWEEN_RECORDS.split(data)
    lines = (_LINE_BREAK.sub(b"", each) + b"\n" * each.count(b"\n") for each in whole)
    return b"".join(lines) + _LINE_BREAK.sub(b"", last)


def _array_as_lines(text: str) -> Iterator[str]:
    """Yield an array's records as lines. From the first broken one on, the text is left for the reader to report."""
    start, decoder = 0, json.JSONDecoder()
    with suppress(ValueError, RecursionError):
        while (gap := _SEPARATOR.match(text, start)) and gap.end() < len(text):
            record, end = decoder.raw_decode(text, gap.end())
            yield json.dumps(record) + "\n" * max(1, text.count("\n", start, end))
            start = end
        return
    yield text[start:].lstrip(", ")


def read_text(file: Path) -> str:
    try:
        with _open_as_utf8(file) as stream:
            return _read_all(stream, file).decode("utf-8-sig")
    except OSError as error:
        raise CtxlsError(f"Cannot read {file}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise CtxlsError(f"Cannot read {file}:{line}: it is not UTF-8.") from None


def _read_all(stream: BinaryIO, file: Path) -> bytearray:
    """Read the whole stream, unless it is too large. A pipe has no size until it is read."""
    data, size = bytearray(), file.stat().st_size
    while size <= _MOST_BYTES and (block := stream.read(_BLOCK_BYTES)):
        data += block
        size = len(data)
    if size > _MOST_BYTES:
        raise CtxlsError(f"{file} is larger than {_MOST_BYTES // 1_000_000} MB, the most that a transcript may be.")
    return data


@lru_cache(maxsize=1)
def _convert_to_utf8(file: Path, version: tuple[int, ...]) -> bytes:
    with file.open("rb") as stream:
        data = _read_all(stream, file)
    return data.decode(json.detect_encoding(data), errors="replace").encode()


@lru_cache(maxsize=1)
def _convert_to_lines(file: Path, version: tuple[int, ...]) -> bytes:
    with _open_as_utf8(file) as stream:
        return one_record_per_line(bytes(_read_all(stream, file)))
