"""Tells what the user typed from what they pasted: code, logs, diffs, quotes and plans."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ctxls.tasks.rules.hosted import Span, blanked

_FENCED = re.compile(r'(```++|~~~++|""")(?:.*?\1|(?=[\w+-]*\r?\n).*)', re.DOTALL)
_LINE = re.compile(r"^([^\S\n]*+)(\S(?:.*\S)?)", re.MULTILINE)
_MARKER = re.compile(r"(?:[-*•·–]\s+(?:\[[ xX]\]\s+)?|\(?\d{1,2}[.)]\s+|[（(]?\d{1,2}[、）]\s*|\d{1,2}\.(?=[^\d\s]))")
_MACHINE = re.compile(
    r"""[>|│┃╭╰├└⎿⏺●✓✔✗✘×❯➜$%{}+@]\s | [>|│{}⎿⏺] | // | /\* | \*/ | \#! | <[/!?]?\w[^>]{0,200}>$ | --\ | E\ {3}
    | \[?\d{2,4}[-/:]\d\d[-/:]\d\d | \[[\w:. -]{1,30}\][ :] | \d+(?:→|\ *\||\t)
    | (?:[\w.]*(?:Error|Exception|Warning)|[Ee]rror|[Ww]arning|fatal|hint|help|note|panic|remote|usage|错误|警告)
      (?:\[\w+\]|\ TS\d+)?[:：]
    | (?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL|FAIL|FAILED|PASS|TRACE|Uncaught|Traceback)\b | npm\ (?:ERR|WARN|warn|error)
    | File\ " | at\ \S+\ \( | \S{1,200}?[:(]\d+[:,)] | \d+:\d+\s
    | (?:def|class|func|fn|function)\ \w+\ ?[(:{<] | (?:const|let|var)\ \w+\ ?[=:] | from\ [\w.]+\ import\b
    | (?:raise|throw|assert|return)\ .*[("=] | [\w.\[\]]+\ ?[-+:]?=\  | [\w.]+\(.*\);?$ | "[^"]*":\  """,
    re.VERBOSE,
)
_DIFF = re.compile(r"^(?:diff --git |@@ -\d|--- a/).*(?:\n(?:[-+ @\\]|index |diff |new file).*)*+", re.MULTILINE)
_PLAN = re.compile(r"^#{1,3} (?:.{0,80}\bPlan\b|.{0,40}(?:计划|方案))", re.MULTILINE)
_STRUCTURED = re.compile(r"^(?:#{1,6} .*\s*.*|[ \t]*+(?:[-*|]|\d+\.) .*)", re.MULTILINE)
_WRAPPED_FROM = 55  # characters: a shorter line ended because its writer ended it
_LEAVES_OPEN = re.compile(r"(?:[,，、]|\b(?:the|a|an|to|of|in|and|or|not|never|don't|with|for|any|that))$")


class Passage(NamedTuple):
    """A line, or several that were hard-wrapped."""

    start: int
    end: int
    is_item: bool


def _plan(text: str) -> list[Span]:
    """A plan runs from its title to its last heading or list."""
    title = _PLAN.search(text)
    return [(title.start(), max(part.end() for part in _STRUCTURED.finditer(text, title.start())))] if title else []


def _continues(previous: str, line: str, is_indented_item: bool) -> bool:
    if previous[-1] in ".!?:。！？：" or previous[0] == "#":
        return False
    if is_indented_item or _LEAVES_OPEN.search(previous[-8:]):
        return True
    return _WRAPPED_FROM <= len(previous) <= 120 and line[0].islower()


def own_passages(text: str) -> Iterator[Passage]:
    text = blanked(text, [fence.span() for fence in _FENCED.finditer(text) if "\n" in fence[0]])
    text = blanked(text, [diff.span() for diff in _DIFF.finditer(text)] + _plan(text))
    passage: Passage | None = None
    previous, in_paste, last_end = "", False, -9
    for match in _LINE.finditer(text):
        indent, line = match.groups()
        start, end = match.span(2)
        is_adjacent = text.count("\n", max(last_end, 0), start) == 1
        last_end = end
        marker = _MARKER.match(line)
        in_paste = bool(
            (in_paste and (indent or (is_adjacent and line[0] == "#")))
            or _MACHINE.match(line[:300])
            or line.endswith(("{", ");", "},", '",'))
        )
        if passage and is_adjacent and not in_paste and not marker:
            if _continues(previous, line, passage.is_item and bool(indent)):
                passage, previous = passage._replace(end=end), line
                continue
        if passage:
            yield passage
        passage = None if in_paste else Passage(start + (marker.end() if marker else 0), end, bool(marker))
        previous = line
    if passage:
        yield passage
