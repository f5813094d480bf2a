"""Finds the parts of a prompt that were pasted: code, logs, diffs and quotations."""

import re

from ctxls.base.lazy_patterns import lazy
from ctxls.base.spans import Span, merge_spans
from ctxls.task.prompts.host_text import find_elements

_FENCED = lazy(r'(```|~~~|""")(?<![`~]{4})[`~]*+(?:.*?\1[`~]*+|(?<!")(?=[\w+-]*+\r?\n).*)', re.DOTALL)
_DIFF = lazy(r"^(?:diff --git |@@ -\d|--- a/).*(?:\n(?:[-+ @\\]|index |diff |new file).*)*+", re.MULTILINE)
_LINE = lazy(r"^([^\S\n]*+)(\S(?:.*\S)?)", re.MULTILINE)
_LIST_ITEM = lazy(r"(?:[-*•]|\d\d?[.)])\s")
_MARKS = tuple(">|│┃╭╰├└⎿⏺●✓✔✗✘×⨯❯➜{}")
_CODE_ENDINGS = ("{", ");", "},", '",')
_MACHINE = lazy(
    r"""[$%+]\s | // | /\* | \#! | <[/!?]?\w.*>$ | E\ {3} | === | "[^"]*":\s    # a shell, a comment, markup or JSON
    | (?:\[|\w{3}\ +\d+\ )?\d{2,4}[-/:]\d\d[-/:]\d\d                           # a time
    | \d++(?:→|\ *\||\t) | (?:\w:)?[^\s:(]++[:(]\d+[:,)] | File\ " | at\ \S+\ \(    # a line's number, or a place
    | [\w.]*(?:Error|Exception|Warning|error|warning|fatal|hint|panic|remote|错误|警告)(?:\[\w+\]|\ TS\d+)?[:：]
    | \[?(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL|FAIL(?:ED)?|PASS|TRACE|Traceback)\b | npm\ (?i:err|warn)
    | (?:def|class|func|fn|function)\ \w+\ ?[(:{<] | (?:const|let|var)\ \w+\ ?[=:] | [\w.\[\]]++\ ?[-+:]?=\s""",
    re.VERBOSE,
)
_MATCHED_LENGTH = 300  # only this many characters at the start of a line are looked at


def _is_machine_written(line: str) -> bool:
    if line.startswith(("rule:", "规则")):
        return False
    return line.startswith(_MARKS) or line.endswith(_CODE_ENDINGS) or bool(_MACHINE.match(line[:_MATCHED_LENGTH]))


def _machine_lines(text: str) -> list[Span]:
    """Return the runs of lines that a program wrote. A line of prose ends a run, and counts as typed."""
    runs: list[Span] = []
    in_run = False
    for match in _LINE.finditer(text):
        indent, line = match[1].expandtabs(4), match[2]
        is_indented = len(indent) >= (1 if in_run else 4) and not _LIST_ITEM.match(line)
        is_pasted = is_indented or _is_machine_written(line)
        if is_pasted:
            runs.append((runs.pop()[0] if in_run else match.start(), match.end()))
        in_run = is_pasted
    return runs


def pastes_in(text: str) -> list[Span]:
    quoted = find_elements(text).quoted
    if "\n" not in text:
        return quoted
    fenced = [fence.span() for fence in _FENCED.finditer(text) if "\n" in fence[0]]
    diffs = [diff.span() for diff in _DIFF.finditer(text)]
    return merge_spans([*fenced, *diffs, *quoted, *_machine_lines(text)])
