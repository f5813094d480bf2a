"""Finds the lines in which a name occurs as a whole word, in a text or in files on disk."""

import os
import re
import uuid
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ctxls.base.file_stamps import stamp_of
from ctxls.code.files.file_text import Unreadable, decode, read_bytes

CJK = "\u3040-\u30fa\u30fc-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
ESCAPES = "nrt"  # after `\n` in a string or a notebook, a new word starts

_LETTER = rf"[^\W{CJK}]"  # Chinese, Japanese and Korean put no spaces around a word.
_ENDS_IN_LETTER = re.compile(rf"{_LETTER}\Z")
_ASCII_LETTER = "[0-9A-Za-z_]"
_LONGEST_CHARACTER = 4  # bytes
_MAX_FILES_CACHED = 8

Lines = tuple[int, ...]


@lru_cache(maxsize=256)
def _pattern(name: str) -> re.Pattern[bytes]:
    """The name leads the pattern, which lets the search skip quickly to it. It checks only ASCII neighbours."""
    literal = re.escape(name)
    before = rf"(?:(?<!{_ASCII_LETTER}{literal})|(?<=\\[{ESCAPES}]{literal}))" if re.match(_LETTER, name) else ""
    after = f"(?!{_ASCII_LETTER})" if _ENDS_IN_LETTER.search(name) else ""
    return re.compile(f"{literal}{before}{after}".encode())


def _joins_other_letters(content: bytes, start: int, end: int) -> bool:
    """Return whether the match is part of a longer word, such as `na` in `naïve`."""
    before = content[max(0, start - _LONGEST_CHARACTER) : start].decode(errors="ignore")[-1:]
    after = content[end : end + _LONGEST_CHARACTER].decode(errors="ignore")[:1]
    return any(not each.isascii() and _ENDS_IN_LETTER.match(each) for each in (before, after))


def lines_with(name: str, content: bytes) -> Lines:
    """Return the numbers of the lines of this UTF-8 text in which `name` stands as a whole word."""
    found: dict[int, None] = {}
    line, counted_to = 1, 0
    for match in _pattern(name).finditer(content):
        start, end = match.span()
        if content[max(0, start - 1) : end + 1].isascii() or not _joins_other_letters(content, start, end):
            line += content.count(b"\n", counted_to, start)
            counted_to = start
            found[line] = None
    return tuple(found)


def search_on_disk(
    root: Path, paths: Iterable[str], name: str, encoding: str | None, max_bytes: int
) -> tuple[dict[str, Lines], dict[str, str]]:
    """Search the smallest files first, up to `max_bytes` in all. Return the lines, and why others were skipped."""
    found, unsearched = {}, {}
    for size, path in sorted((_file_size(root, path), path) for path in paths):
        max_bytes -= size
        if max_bytes < 0:
            unsearched[path] = "it is too large"
            continue
        stamp = stamp_of(f"{root}/{path}") or uuid.uuid4().hex  # A file that was just written is never cached.
        try:
            if lines := _search_file(_FileVersion(root, path, encoding, size, stamp), name):
                found[path] = lines
        except Unreadable as error:
            unsearched[path] = error.reason
    return found, unsearched


def _file_size(root: Path, path: str) -> int:
    try:
        return os.path.getsize(f"{root}/{path}")
    except OSError:
        return 0


class _FileVersion(NamedTuple):
    root: Path
    path: str
    encoding: str | None
    size: int
    stamp: str


@lru_cache(maxsize=4096)
def _search_file(file: _FileVersion, name: str) -> Lines:
    data = _read_cached(file)
    # Decoding is slow. Without NULs the text is in an encoding that writes an ASCII name as ASCII does.
    if name.isascii() and name.encode() not in data and b"\0" not in data:
        return ()
    return lines_with(name, _read_as_utf8(file))


@lru_cache(maxsize=_MAX_FILES_CACHED)
def _read_cached(file: _FileVersion) -> bytes:
    return read_bytes(file.root, file.path, file.size)


@lru_cache(maxsize=_MAX_FILES_CACHED)
def _read_as_utf8(file: _FileVersion) -> bytes:
    return decode(file.path, _read_cached(file), file.encoding).content.encode()
