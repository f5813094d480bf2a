"""Chooses the lines that let one line of a function be understood: its statement, and the blocks around it."""

import re
from collections.abc import Iterable, Sequence

from ctxls.code.files.file_text import Text

_MAX_LINES_OF_STATEMENT = 5
_MAX_LINE_CHARACTERS = 300
_LATER_BRANCH = re.compile(r"\}?\s*(?:else|elif|elsif|elseif|except|catch|rescue|finally|ensure)\b")
_CASE = re.compile(r"(?:case|when|default)\b")
_END_OF_HEAD = re.compile(r"[)\]}{]")  # as in the `) {` after a condition of several lines
_NOT_CODE = re.compile(r"$|#|//|/?\*")


def lines_around(text: Text, line: int, first: int) -> set[int]:
    """Return the line's statement, and the head of each block that holds it below the line `first`.

    Blocks are told by their indentation, which serves in every language. An `else` comes with its `if`.
    """
    lines = text.lines
    if not 0 < line <= len(lines):
        return set()
    chosen = set(_statement(lines, line))
    margin, depth = _indentation(lines[min(first, line) - 1]), _indentation(lines[line - 1])
    below = lines[line - 1].strip()  # the last line that was chosen
    for number in range(line - 1, first, -1):
        row = lines[number - 1]
        code, indentation = row.strip(), _indentation(row)
        # A line as far left as the function's name is the end of its signature, a label or the text of a string.
        if not margin < indentation <= depth or _NOT_CODE.match(code):
            continue
        if indentation == depth:
            is_earlier_case = _CASE.match(below) and _CASE.match(code)
            if is_earlier_case or not (_CASE.match(below) or _LATER_BRANCH.match(below) or _END_OF_HEAD.match(below)):
                continue
            if code == "}" or (code == "{" and not _END_OF_HEAD.match(below)):
                continue
        if code != "{":
            chosen.update(_statement(lines, number, stop=line))
        depth, below = indentation, code
    return chosen


def _indentation(row: str) -> int:
    return len(row) - len(row.lstrip())


def _statement(lines: Sequence[str], start: int, stop: int | None = None) -> range:
    """Return the line and those that close its round and square brackets, if they are few."""
    unclosed = 0
    for number in range(start, min(start + _MAX_LINES_OF_STATEMENT, (stop or len(lines)) + 1)):
        row = lines[number - 1]
        unclosed += row.count("(") + row.count("[") - row.count(")") - row.count("]")
        if unclosed <= 0:
            return range(start, number + 1)
    return range(start, start + 1)


def quote_numbered(text: Text, numbers: Iterable[int]) -> list[str]:
    """Return those lines, each after its number and a tab, without the indentation that all of them have."""
    rows = {number: text.lines[number - 1].rstrip() for number in sorted(numbers)}
    margin = min((_indentation(row) for row in rows.values() if row), default=0)
    return [
        f"{number}\t{row[margin:] if len(row) <= _MAX_LINE_CHARACTERS else '(too long to quote)'}"
        for number, row in rows.items()
        if row
    ]
