"""Chooses the parts of a long definition to show: the lines around one call, or those that bear on a question."""

import re
from collections.abc import Iterable, Mapping, Sequence

from ctxls.code.files.file_text import Text
from ctxls.code.packs.pack import LineRange

_MAX_LINES_OF_STATEMENT = 5
_LINES_BEFORE, _LINES_AFTER = 2, 5  # a line that matters
_MAX_GAP = 3  # Showing this many lines costs no more than starting another excerpt.
_PROSE_SHARE = 0.3  # of its weight, for a line of a comment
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


def best_ranges(
    text: Text, weights: Mapping[int, float], first: int, needed: Sequence[int], max_lines: int
) -> list[LineRange]:
    """Return the signature at `first`, and the lines around the `needed` and then the weightiest ones.

    Only lines that have a weight are shown. Comments repeat a question's words more than code does, and count less.
    """
    prose = _prose_lines(text, sorted(weights))
    scaled = {line: weight * (_PROSE_SHARE if line in prose else 1) for line, weight in weights.items() if weight}
    chosen = {line for line in _statement(text.lines, first) if line in weights}
    anchors = [*needed, *sorted(scaled, key=lambda line: (-scaled[line], line))]
    for anchor in [each for each in anchors if each != first] or [first]:
        window = range(anchor - _LINES_BEFORE, anchor + _LINES_AFTER + 1)
        more = {line for line in window if line in weights and (anchor in prose or line not in prose)}
        if len(chosen | more) > max_lines:
            break
        chosen |= more
    ranges: list[LineRange] = []
    for line in sorted(each for each in chosen if text.lines[each - 1].strip()):
        gap = range(ranges[-1].end + 1, line) if ranges else None
        if gap is not None and len(gap) <= _MAX_GAP and all(each in weights for each in gap):
            ranges[-1] = ranges[-1]._replace(end=line)
        else:
            ranges.append(LineRange(text.path, line, line))
    return ranges


def _prose_lines(text: Text, numbers: Iterable[int]) -> set[int]:
    """Return those of the lines that are comments, or part of a string in triple quotes."""
    found, is_in_string = set(), False
    for number in numbers:
        code = text.lines[number - 1].strip()
        quotes = code.count('"""')
        if is_in_string or quotes or (code and _NOT_CODE.match(code)):
            found.add(number)
        if quotes % 2:
            is_in_string = not is_in_string
    return found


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
