"""Stored bytes as numbered lines. Trimming and paging both count lines here, so their numbers agree."""

from collections.abc import Iterator
from typing import BinaryIO

LONGEST = 8_000  # bytes; each such piece of a longer line counts as a line, so that an offset can reach it
_BLOCK = 1 << 20


def encoded(data: bytes | str) -> bytes:
    return data.encode("utf-8", "surrogatepass") if isinstance(data, str) else data


def decoded(data: bytes) -> str:
    return data.decode("utf-8", "backslashreplace")


def blocks(file: BinaryIO) -> Iterator[list[bytes]]:
    """Every line with its ending, a block at a time. Joined, they are the file."""
    rest = b""
    while block := file.read(_BLOCK):
        *whole, rest = (rest + block).split(b"\n")
        lines = [line + b"\n" for line in whole]
        if lines and max(map(len, lines)) > LONGEST:
            lines = [piece for line in lines for piece in _pieces(line)]
        *full, rest = _pieces(rest)
        if lines := lines + full:
            yield lines
    if rest:
        yield [rest]


def _pieces(line: bytes) -> Iterator[bytes]:
    start = 0
    while len(line) - start > LONGEST:
        end = start + LONGEST
        end = next((at for at in range(end, end - 4, -1) if line[at] & 0xC0 != 0x80), end)  # between characters
        yield line[start:end]
        start = end
    yield line[start:]
