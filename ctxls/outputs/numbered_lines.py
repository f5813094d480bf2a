"""Reads stored bytes as numbered lines. Trimming and paging both count lines here, so their numbers agree."""

import codecs
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO, NamedTuple

from ctxls.base.lazy_patterns import lazy

LONGEST_LINE = 8_000  # bytes; each such piece of a longer line counts as a line, so that an offset can reach it
_BLOCK = 1 << 16
_ESCAPE = lazy(r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]{0,2000}+(?:\x07|\x1b\\)|[()][0-B]|[78=>M])")
_CONTROL = lazy(r"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f\x7f]")


class Chunk(NamedTuple):
    """Whole lines with their endings, or one line that has none."""

    first: int
    size: int  # in lines
    data: bytes

    def lines(self) -> Iterator[tuple[int, str]]:
        """Return the lines with their numbers, and without their line feeds."""
        return enumerate(to_text(self.data).split("\n")[: self.size], self.first)


def to_bytes(data: bytes | str) -> bytes:
    return data.encode("utf-8", "surrogatepass") if isinstance(data, str) else data


def to_text(data: bytes) -> str:
    return data.decode("utf-8", "backslashreplace")


def join_lines(*parts: str) -> str:
    """Join the parts that are not empty, so that each starts on a new line."""
    *earlier, last = [part for part in parts if part] or [""]
    return "".join(part if part.endswith("\n") else part + "\n" for part in earlier) + last


def strip_colour(text: str) -> str:
    return _ESCAPE.sub("", text) if "\x1b" in text else text


def escape_controls(text: str) -> str:
    return _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", text)


def chunks(file: BinaryIO) -> Iterator[Chunk]:
    """Yield all of the file, from its start, in constant memory."""
    number = 1
    for data in _split_at_lines(_blocks(file)):
        size = data.count(b"\n") or 1
        yield Chunk(number, size, data)
        number += size


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    file.seek(0)
    is_utf16 = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)  # as Windows PowerShell redirects
    file.seek(0)
    blocks = iter(partial(file.read, _BLOCK), b"")
    return map(to_bytes, codecs.iterdecode(blocks, "utf-16", "backslashreplace")) if is_utf16 else blocks


def _split_at_lines(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Regroup the blocks into runs of whole lines, and pieces of the lines that are too long."""
    data = b""
    for block in blocks:
        data += block
        start = end = 0
        while True:
            if after := data.rfind(b"\n", end, end + LONGEST_LINE + 1) + 1:
                end = after
                continue
            if start < end:
                yield data[start:end]
            if len(data) - end <= LONGEST_LINE:
                break
            limit = end + LONGEST_LINE
            start = next((at for at in range(limit, limit - 4, -1) if data[at] & 0xC0 != 0x80), limit)
            yield data[end:start]  # it ends between two characters
            end = start
        data = data[end:]
    if data:
        yield data
