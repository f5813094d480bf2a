"""Finds which lines of which files a tool's result shows."""

from ctxls.activity.file_actions import FileAction
from ctxls.base.lazy_patterns import lazy
from ctxls.code.packs.pack_parser import parse_source

Lines = dict[int, str]  # by number

_NUMBERED = lazy(r" *(\d{1,9})(?:→|\t|: |\| ?)(.*)")
_GREPPED = lazy(r"(\d{1,9})[:-](.*)")
_HIT = lazy(r"([^\s:]{1,300}?\.\w{1,10})([:-])(\d{1,9})\2(.*)")
_SEARCH_HIT = lazy(r"([^\s:][^:]{0,299}?\.\w{1,10})([:-])(\d{1,9})\2(.*)")  # only a search's path may hold spaces
_SEARCH_COMMAND = lazy(r"\b(grep|rg|ag)\b")
_SEARCH_TOOL = lazy(r"(?i)\S*(grep|search)")
_WRAPPED_OUTPUT = lazy(r"(?s)(?>.*?<output>\n)(.*)</output>")
_GREPPED_FILE = lazy(r"""\bgrep\b.* ([\w./-]+\.\w+|'[^']+\.\w+'|"[^"]+\.\w+")(?: *\|.*)?$""")
_LONGEST_COMMAND = 1000


def shown_lines(action: FileAction, text: str) -> dict[str, Lines]:
    """Return the lines that `text`, the result of `action`, shows of each path."""
    if text.startswith("<returncode>"):
        text = match[1] if (match := _WRAPPED_OUTPUT.match(text)) else ""
    rows = text.removesuffix("\n").split("\n")
    path = action.reads
    if not path and len(action.command) < _LONGEST_COMMAND and (match := _GREPPED_FILE.search(action.command)):
        path = action.locate(match[1].strip("'\""))
    if path:
        pattern = _NUMBERED if action.reads else _GREPPED
        numbered = {int(match[1]): match[2] for row in rows if (match := pattern.match(row))}
        if numbered and len(numbered) >= len(rows) / 2:
            return {path: numbered}
    if action.reads:
        return {path: dict(enumerate(rows, action.first_line))} if text else {}
    found: dict[str, Lines] = {}
    is_search = _SEARCH_COMMAND.search(action.command) if action.command else _SEARCH_TOOL.match(action.label)
    if is_search or not action.command:
        for hit in filter(None, map((_SEARCH_HIT if is_search else _HIT).match, rows)):
            found.setdefault(action.locate(hit[1]), {})[int(hit[3])] = hit[4]
    return found | parse_source(text)
