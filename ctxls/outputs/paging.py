"""Writes one page of a stored output, with the command that gives the next page."""

import shlex
from collections.abc import Iterator
from typing import BinaryIO

from ctxls.base.errors import CtxlsError
from ctxls.outputs.numbered_lines import LONGEST_LINE, chunks, escape_controls, strip_colour

_SECONDS_A_LINE = 1
PAGE_CHARACTERS = 20_000
_HIT_WIDTH = 500  # characters shown of a line that matches
_OVERLAP = 200  # a match this long is found even across two pieces of one line


def check_page(offset: int, limit: int) -> None:
    if offset < 1 or limit < 1:
        raise CtxlsError(f"offset and limit must be 1 or more, not {offset} and {limit}.")


def render_page(
    file: BinaryIO, ref: str, offset: int, limit: int, pattern: str | None, max_characters: int | None, program: str
) -> str:
    """Without `max_characters`, a page holds at least one line, however long that is once its bytes are escaped."""
    check_page(offset, limit)
    total = sum(chunk.size for chunk in chunks(file))
    if offset > max(total, 1):
        raise CtxlsError(f"{ref} has {total:,} lines, so there is none at offset {offset}.")
    lines = _matches(file, offset, pattern) if pattern else _lines(file, offset)
    shown: list[str] = []
    left, next_offset = max_characters or PAGE_CHARACTERS, None
    for number, line in lines:
        if len(shown) == limit or (len(line) > left and (shown or max_characters)):
            next_offset = number
            break
        shown.append(line)
        left -= len(line)
    text = "".join(shown)
    if pattern:
        if next_offset:
            return f"{text}[More matches: {program} ref {ref} --grep {shlex.quote(pattern)} --offset {next_offset}]"
        return text or f"[No match in lines {offset}-{total} of {ref}.]"
    if offset == 1 and not next_offset:
        return text
    extent = f"Lines {offset}-{offset + len(shown) - 1} of {total}" if shown else f"{total} lines"
    if not text.endswith("\n") and shown:
        text += "\n"
        extent += f"; a line goes on after {LONGEST_LINE:,} bytes" if next_offset else ""
    return f"{text}[{extent}. " + (f"More: {program} ref {ref} --offset {next_offset}]" if next_offset else "The end.]")


def has_match(file: BinaryIO, pattern: str) -> bool:
    return any(_matches(file, 1, pattern))


def _lines(file: BinaryIO, offset: int) -> Iterator[tuple[int, str]]:
    for chunk in chunks(file):
        if chunk.first + chunk.size > offset:
            ending = "\n" if chunk.data.endswith(b"\n") else ""
            yield from ((number, escape_controls(line) + ending) for number, line in chunk.lines() if number >= offset)


def _matches(file: BinaryIO, offset: int, pattern: str) -> Iterator[tuple[int, str]]:
    """A pattern that is not a regular expression, such as `total(`, is searched for as plain text."""
    import regex  # unlike `re`, it can be given a time limit

    try:
        compiled = regex.compile(pattern, regex.MULTILINE)
    except (regex.error, OverflowError, RecursionError):
        compiled = regex.compile(regex.escape(pattern))
    carried = ""  # the end of the previous piece of the same line
    for chunk in chunks(file):
        whole = chunk.data.endswith(b"\n")
        if chunk.first + chunk.size < offset:
            continue
        for number, line in chunk.lines():
            line = carried + strip_colour(line).removesuffix("\r")
            try:
                found = compiled.search(line, timeout=_SECONDS_A_LINE)
            except TimeoutError:
                raise CtxlsError("That pattern takes too long to match. Give a simpler one.") from None
            carried = "" if whole else line[max(found.end() if found else 0, len(line) - _OVERLAP) :]
            if found and number >= offset:
                start = max(0, min(found.start() - _HIT_WIDTH // 4, len(line) - _HIT_WIDTH))
                before, after = "…" if start else "", "…" if start + _HIT_WIDTH < len(line) else ""
                yield number, f"{number}:{before}{escape_controls(line[start : start + _HIT_WIDTH])}{after}\n"
