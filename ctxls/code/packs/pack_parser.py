"""The one parser of a pack's text, for text that comes back from a host or from a model's history.

Whoever has the `Pack` itself uses its data instead. Hooks import this module, so it imports nothing slow.
"""

import re
from collections.abc import Iterable, Iterator

from ctxls.base.lazy_patterns import lazy
from ctxls.base.spans import Span

# The title line is the mark by which a pack is known: that of a region of code, of call paths or a question, or of
# a folder or changes.
_TITLE = lazy(
    r"""^\#\ (?:
      (?P<path>\S.{0,299}?):\d+-\d+\b.*\n
      (?=```|In\ \S|Too\ long|Also\ of|The\ file|This\ file|Line\ \d|Part\ of|\(Source|.*\n(?:Too\ long|\(Body))
    | (?:Call\ paths|Code\ for\ the\ question.{0,300}?):\ \S.*\n\n(?=\#\#?\ |\()
    | .{1,300}?:\ \d[\d,]*\ files?
      (?:\ \(\d|,\ (?:[\d,]+\ lines?|\+\d|on\ branch)|\b.*\n(?:.*\n){0,8}?\#\#\ (?:Central|Being|Structure|Changed))
    )""",
    re.MULTILINE | re.VERBOSE,
)
_BEFORE_TITLE = lazy(r"(?:# Task\n(?:.+\n)*\n)?(?:(?:Note: .*\n)+\n)?")
_PLAIN_PATH = lazy(r"[^\s:]*")
# The outer repeat is not possessive, since Python 3.11 fails on a captured group inside one that is.
_PARAGRAPH = lazy(r"(?:^(`{3,}+).*\n(?:(?!\1).*\n)*+.*\n?|^[^\S\n]*+\S.*\n?)+", re.MULTILINE)
_PARAGRAPH_OF_PACK = lazy(r"#|```|\(|\s|[^\s:]+:\d")
_FENCE = lazy(r"(`{3,})(\w*)")
_NUMBERED_LINE = lazy(r"(?s)(\d{1,9})\t(.*)")
_LOCATION = lazy(r"(?:# )?(\S.{0,299}?):(\d{1,9})-\d{1,9}(?: .*)?")
_LOCATION_OF_PART = lazy(r"Part of it, (.{1,300}):(\d{1,9})-\d{1,9}:")


def parse_source(text: str) -> dict[str, dict[int, str]]:
    """Return the source that the packs in the text show, by path and line number. A block that was cut is left out."""
    source: dict[str, dict[int, str]] = {}
    rows = iter(text.split("\n") if "```" in text else ())
    above: list[str] = []  # the lines since the last blank line or block of code
    for row in rows:
        if fence := _FENCE.fullmatch(row):
            code = _read_code_block(fence[1], rows)
            if code and fence[2] != "diff" and (location := _location_of_code(above)):
                source.setdefault(location[1], {}).update(_lines_by_number(code, int(location[2])))
        if fence or not row:
            above = []
        else:
            above.append(row)
    return source


def _read_code_block(fence: str, rows: Iterator[str]) -> list[str]:
    """Return the rows before the closing fence, or none if the text was cut before it."""
    code: list[str] = []
    for row in rows:
        if row.startswith(fence):
            return code
        code.append(row)
    return []


def _lines_by_number(rows: list[str], first: int) -> dict[int, str]:
    """Return the lines of a block of code. A pack from an earlier version, in an old history, has no numbers."""
    number, row = next(((number, row) for number, row in enumerate(rows, first) if row), (first, ""))
    if not row.startswith(f"{number}\t"):
        return dict(enumerate(rows, first))
    lines: dict[int, str] = {}
    expected: int | None = first  # None after a row that is not source, such as a host's mark of what it cut
    for row in rows:
        if numbered := _NUMBERED_LINE.fullmatch(row):
            lines[int(numbered[1])] = numbered[2]
            expected = int(numbered[1]) + 1
        elif not row and expected is not None:
            lines[expected] = ""
            expected += 1
        else:
            expected = None
    return lines


def _location_of_code(above: list[str]) -> re.Match[str] | None:
    """Match the path and first line of a block of code. Notes may stand between the title and the block."""
    if not above or above[-1].endswith(" reads:"):  # that is the saved file's text, under "On disk"
        return None
    title = next((row for row in reversed(above) if row.startswith("# ")), above[-1])
    return _LOCATION_OF_PART.fullmatch(above[-1]) or _LOCATION.fullmatch(title)


def is_pack(text: str) -> bool:
    """Return whether the text starts as a pack does."""
    before_title = _BEFORE_TITLE.match(text, 0, 20_000)
    return before_title is not None and _TITLE.match(text, before_title.end(), 20_000) is not None


def find_packs(text: str, other_starts: Iterable[int] = ()) -> list[Span]:
    """Return where packs stand among a user's words. Each ends before the first paragraph that no pack would hold.

    `other_starts` are the positions of other text that ctxls wrote and that may lead a pack, such as the task.
    A title whose path holds a space is passed over, as it may be a heading that the user typed.
    """
    titles = _TITLE.finditer(text) if "# " in text else ()
    starts = [title.start() for title in titles if _PLAIN_PATH.fullmatch(title["path"] or "")]
    spans: list[Span] = []
    end = 0
    for start in sorted([*starts, *other_starts]):
        if start < end:
            continue
        for paragraph in _PARAGRAPH.finditer(text, start):
            if paragraph.start() > start and not _PARAGRAPH_OF_PACK.match(paragraph[0]):
                break
            end = paragraph.end()
        spans.append((start, end))
    return spans
