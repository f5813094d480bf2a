"""Finds the body of a private key, as a file, a string in code or JSON, a diff or numbered lines show it.

Either marker is enough, since output is often cut short. Code that only mentions a marker has no body beside it.
"""

import re
from collections.abc import Iterable, Iterator

from ctxls.base.lazy_patterns import lazy
from ctxls.base.spans import Span

_LONGEST_KEY = 16_000  # characters: an RSA key of 16,384 bits takes 12,700
_MARKER = lazy(r"(?:(BEGIN)|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d+")
_BREAK = r"(?:\r?\n|\\++[rn]|&#\w{2,3};|<br ?/?>)"
# A line's last run of base64, with what a quoted, joined or coloured line may have after it.
_LINE = lazy(
    r"(?<![A-Za-z0-9+/\\\[])((?:[A-Za-z0-9+/]|\\/)++={0,2})(?:\x1b\[[0-9;]*m|\\++[rn]|[ \t\"'`+,.;)\\$|…])*+$",
)
_BREAKS = lazy(rf"{_BREAK}|(?<=[A-Za-z0-9+/=]{{16}}) (?=[A-Za-z0-9+/])")
_HEADER = lazy(r"\b(?:Proc-Type|DEK-Info|Version|Comment): |^\W*$|^[^A-Za-z]*\d+[\s:|→-]+$|^\S+[:-]\d+[:-]$")
_FULL_LINE = 16  # characters of base64 that make a line part of a key, unless it is the last


def find_private_keys(text: str) -> Iterator[Span]:
    if "PRIVATE KEY" not in text and "Private-Lines: " not in text:
        return
    markers = list(_MARKER.finditer(text))
    starts = [*(_start_of(text, each) for each in markers), len(text)]
    for number, marker in enumerate(markers):
        before = markers[number - 1] if number else None
        if _is_opening(marker):
            end = min(starts[number + 1], marker.end() + _LONGEST_KEY)
            closed = end == starts[number + 1] < len(text) and not _is_opening(markers[number + 1])
            yield from _lines_after_marker(text, _lines(text, marker.end(), end), closed)
        else:
            start = max(before.end() if before else 0, starts[number] - _LONGEST_KEY)
            yield from _lines_before_marker(text, _lines(text, start, starts[number]))


def _is_opening(marker: re.Match[str]) -> bool:
    return not marker[0].startswith("END")


def _start_of(text: str, marker: re.Match[str]) -> int:
    before = text[max(0, marker.start() - 5) : marker.start()]
    return marker.start() - len(before) + len(before.rstrip("- "))


def _lines(text: str, start: int, end: int) -> list[Span]:
    """Return the lines that are neither empty nor a key's headers. They may end in an escape, or in a space."""
    lines = []
    for found in _BREAKS.finditer(text, start, max(start, end)):
        lines.append((start, found.start()))
        start = found.end()
    return [(start, end) for start, end in [*lines, (start, end)] if not _HEADER.search(text[start:end][:200])]


def _base64(text: str, line: Span) -> Span | None:
    found = _LINE.search(text[line[0] : line[1]])
    if found is None:
        return None
    start, end = (line[0] + at for at in found.span(1))
    if start == line[0] and text[start] == "+":  # the sign may be a diff's
        start += 1
    return start, end


def _is_full(span: Span) -> bool:
    return span[1] - span[0] >= _FULL_LINE


def _lines_after_marker(text: str, lines: Iterable[Span], closed: bool) -> Iterator[Span]:
    """Yield the lines of base64 that follow a marker. A short one is the last, and counts only if it stands alone."""
    has_begun = False
    for line in lines:
        span = _base64(text, line)
        if span is None:
            return
        if _is_full(span):
            has_begun = True
        elif not (has_begun or closed) or any(map(str.isalpha, text[line[0] : span[0]])):
            return
        yield span


def _lines_before_marker(text: str, lines: list[Span]) -> Iterator[Span]:
    """Yield the lines of base64 before a closing marker. The last two may be short, the very last being a checksum."""
    spans: list[Span] = []
    for line in reversed(lines):
        span = _base64(text, line)
        may_be_short = not spans or (len(spans) == 1 and text[spans[0][0] - 1] == "=")
        if span is None or not (_is_full(span) or may_be_short):
            break
        spans.append(span)
    if any(end - start >= 2 * _FULL_LINE for start, end in spans):
        yield from spans
