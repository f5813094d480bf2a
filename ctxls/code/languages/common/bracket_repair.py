"""Closes the brackets that a person has not closed yet, so that the code below them still parses.

Indentation shows where an open bracket's contents end. Closing brackets go at the ends of lines, so every line keeps
its number.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tree_sitter import Node

_CLOSERS = {b"(": b")", b"[": b"]", b"{": b"}"}
_OPENERS = {closer: opener for opener, closer in _CLOSERS.items()}
_STRINGS = rb'"""(?s:.*?)"""|\'\'\'(?s:.*?)\'\'\'|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\''
_SLASH_COMMENTS = rb"//.*|/\*(?s:.*?)(?:\*/|\Z)|^[ \t]*\#(?!\[).*|`(?:\\.|[^`\\])*`"
_HASH_COMMENTS = rb"\#.*"
# These match lines that often stand left of the code around them, and blocks that are often not indented.
_OUTDENTED = re.compile(rb"(case\b|default\b|\w+:\s*$|where\b)")
_OPENS_BELOW = re.compile(rb"=>\s*$|\bnew\b")  # a lambda or an initialiser whose brace is on the next line
_FLAT_BLOCK = re.compile(rb"(inline\s+)?(namespace|extern)\b")


class _OpenBracket(NamedTuple):
    bracket: bytes
    row: int
    indent: int


def repaired_versions(
    source: bytes, hash_comments: bool, line_ending: Callable[[bytes], bytes], strings: bytes | None
) -> Iterator[bytes]:
    """Yield `source` with its open brackets closed, then with their lines emptied. Yield nothing if none is open."""
    hidden = (strings or _STRINGS) + b"|" + (_HASH_COMMENTS if hash_comments else _SLASH_COMMENTS)
    masked = re.sub(hidden, _mask, source, flags=re.MULTILINE).split(b"\n")
    unclosed = _find_unclosed(masked)
    if not unclosed:
        return
    closed, blanked = source.split(b"\n"), source.split(b"\n")
    for row, opens in unclosed.items():
        code = closed[row][: len(masked[row].rstrip())]
        ending = b"".join(_CLOSERS[each.bracket] for each in opens)
        closed[row] = code + ending + line_ending(closed[opens[-1].row].strip())
        blanked[opens[-1].row : row + 1] = [b""] * (row + 1 - opens[-1].row)
    yield b"\n".join(closed)
    yield b"\n".join(blanked)


def _mask(match: re.Match[bytes]) -> bytes:
    """Turn a comment into spaces. Turn a string's first line into a word, and its other lines into zero bytes."""
    lines = match[0].split(b"\n")
    if match[0][:1] in b"\"'`":
        return b"\n".join([b"x" * len(lines[0]), *(b"\0" * len(line) for line in lines[1:])])
    return b"\n".join(b" " * len(line) for line in lines)


def _find_unclosed(lines: list[bytes]) -> dict[int, list[_OpenBracket]]:
    """Return, for each row that lacks closing brackets, the brackets that should end there, innermost first."""
    counts = Counter(re.findall(rb"[][(){}]", b"".join(lines)))
    missing = {opener: counts[opener] - counts[closer] for opener, closer in _CLOSERS.items()}
    stack: list[_OpenBracket] = []
    found: dict[int, list[_OpenBracket]] = {}
    last = indent = 0
    in_bases = False

    def close() -> None:
        missing[stack[-1].bracket] -= 1
        found.setdefault(last, []).append(stack.pop())

    for row, line in enumerate(lines):
        code = line.lstrip()
        if not code:
            continue
        below_opener = code[:1] == b"{" and _OPENS_BELOW.search(lines[last])
        before = lines[last].rstrip()
        # A list of bases, in Kotlin.
        in_bases = (before.endswith(b" :") and b"?" not in before) or (in_bases and before.endswith(b","))
        if code[0] != 0 and not below_opener and not in_bases and not _OUTDENTED.match(code):
            indent = len(line) - len(code)
            while stack and missing[stack[-1].bracket] > 0 and _is_past(stack[-1], indent, code[:1]):
                close()
        for bracket in re.findall(rb"[][(){}]", code):
            if bracket in _CLOSERS:
                flat = _FLAT_BLOCK.match(code) or (code == b"{" and _FLAT_BLOCK.match(lines[last].lstrip()))
                stack.append(_OpenBracket(bracket, row, -1 if flat else indent))
            elif stack and stack[-1].bracket == _OPENERS[bracket]:
                opened = stack.pop()
                if bracket == b")":  # a block after a wrapped condition belongs to the line where that began
                    indent = min(indent, opened.indent)
        last = row
    while stack and missing[stack[-1].bracket] > 0:
        close()
    return found


def _is_past(bracket: _OpenBracket, indent: int, first: bytes) -> bool:
    """Say whether a line with this indent and first character lies beyond the bracket's contents."""
    return indent < bracket.indent or (indent == bracket.indent and first != _CLOSERS[bracket.bracket])


def first_error_line(root: Node) -> int:
    """Return the line of the first syntax error, in a tree that has one."""
    node = root
    while not node.is_error and (inner := next((child for child in node.children if child.has_error), None)):
        node = inner
    return node.start_point[0] + 1
