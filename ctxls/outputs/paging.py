"""One page of an original, and how to go on."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from ctxls.errors import CtxlsError
from ctxls.outputs.lines import blocks, decoded

PAGE_CHARACTERS = 20_000


def page_of(file: BinaryIO, ref: str, offset: int, limit: int, pattern: str | None) -> str:
    if offset < 1 or limit < 1:
        raise CtxlsError("offset and limit count lines from 1.")
    wanted = re.compile(pattern) if pattern else None
    shown: list[str] = []
    size = 0
    for number, line in _numbered(file):
        if number < offset or (wanted and not wanted.search(line)):
            continue
        if shown and (len(shown) == limit or size + len(line) > PAGE_CHARACTERS):
            return "".join(shown) + f"[More: ctxls ref {ref} --offset {number}]"
        shown.append(f"{number}:{line}" if wanted else line)
        size += len(line)
    return "".join(shown)


def _numbered(file: BinaryIO) -> Iterator[tuple[int, str]]:
    return enumerate((decoded(line) for block in blocks(file) for line in block), 1)
