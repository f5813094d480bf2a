"""Finding a file's lines in a tool's result."""

import re
from collections.abc import Iterator

from ctxls.activity.file_actions import located
from ctxls.base.lazy_patterns import lazy
from ctxls.memory.messages import FileAction

Lines = dict[int, str]  # by number

_NUMBERED = lazy(r" *(\d{1,9})(?:→|\t|: |\| ?)(.*)")
_GREPPED = lazy(r"(\d{1,9})[:-](.*)")
_HIT = lazy(r"([^\s:]{1,300}?\.\w{1,10})([:-])(\d{1,9})\2(.*)")
_SEARCH_HIT = lazy(r"([^\s:][^:]{0,299}?\.\w{1,10})([:-])(\d{1,9})\2(.*)")  # only a search's path may hold spaces
_SEARCH = lazy(r"\b(grep|rg|ag)\b")
_SEARCH_TOOL = lazy(r"\S*(grep|search)", re.IGNORECASE)
_FENCE = lazy(r"(`{3,})(\w*)")
_PLACE = lazy(r"(?:# )?(\S.{0,299}?):(\d{1,9})-\d{1,9}(?: .*)?")
_PART = lazy(r"Part of it, (.{1,300}):(\d{1,9})-\d{1,9}:")
_WRAPPED = lazy(r"(?>.*?<output>\n)(.*)</output>", re.DOTALL)
_FILE_AT_END = lazy(r"""\bgrep\b.* ([\w./-]+\.\w+|'[^']+\.\w+'|"[^"]+\.\w+")(?: *\|.*)?$""")
_LONGEST_COMMAND = 1000


def shown_lines(action: FileAction, text: str) -> dict[str, Lines]:
    """By path."""
    if text.startswith("<returncode>"):
        text = match[1] if (match := _WRAPPED.match(text)) else ""
    rows = text.removesuffix("\n").split("\n")
    path = action.reads
    if not path and len(action.command) < _LONGEST_COMMAND and (match := _FILE_AT_END.search(action.command)):
        path = located(action, match[1].strip("'\""))
    if path:
        form = _NUMBERED if action.reads else _GREPPED
        numbered = {int(match[1]): match[2] for row in rows if (match := form.match(row))}
        if numbered and len(numbered) >= len(rows) / 2:
            return {path: numbered}
    if action.reads:
        return {path: dict(enumerate(rows, action.first_line))} if text else {}
    found: dict[str, Lines] = {}
    searching = _SEARCH.search(action.command) if action.command else _SEARCH_TOOL.match(action.label)
    for row in rows if searching or not action.command else ():
        if hit := (_SEARCH_HIT if searching else _HIT).match(row):
            found.setdefault(located(action, hit[1]), {})[int(hit[3])] = hit[4]
    return found | packed_lines(text)


def packed_lines(text: str) -> dict[str, Lines]:
    """The source in a pack."""
    found: dict[str, Lines] = {}
    rows = iter(text.split("\n") if "```" in text else ())
    above: list[str] = []  # the lines since the last blank line or block of code
    for row in rows:
        if fence := _FENCE.fullmatch(row):
            code = _up_to(fence[1], rows)
            if code and above and fence[2] != "diff" and (place := _place_of_code(above)):
                found.setdefault(place[1], {}).update(enumerate(code, int(place[2])))
        if fence or not row:
            above = []
        else:
            above.append(row)
    return found


def _up_to(fence: str, rows: Iterator[str]) -> list[str]:
    """Return the rows before the closing fence, or none if the text was cut before it."""
    code: list[str] = []
    for row in rows:
        if row.startswith(fence):
            return code
        code.append(row)
    return []


def _place_of_code(above: list[str]) -> re.Match[str] | None:
    """Notes may stand between a title and its code. Under "On disk" stands other text than the pack's source."""
    if above[-1].endswith(" reads:"):
        return None
    title = next((row for row in reversed(above) if row.startswith("# ")), above[-1])
    return _PART.fullmatch(above[-1]) or _PLACE.fullmatch(title)
