"""Ranks what no other filter claimed: summaries and failures in any program's words, and an application's log."""

from collections import Counter, defaultdict
from functools import partial
from itertools import takewhile

from ctxls.base.lazy_patterns import lazy
from ctxls.outputs.failure_patterns import FAILURE_HINT, FAILURE_LINE, HINT_WORDS, line_shape, lines_with_keywords
from ctxls.outputs.ranking.ranked_output import Rank, RankedOutput

_ROUTINE = lazy(r"(?:time=|\{\"time\":)?[\[\"]?\d[\d/:.,TZ +-]{7,40}.{0,40}?\b(?:INFO|DEBUG|TRACE)\b")
_ASKING_FOR_PRINTS = frozenset(
    "-s -v --verbose --capture=no --nocapture --no-capture --show-output --debug --info".split()
)
_SUMMARY = lazy(
    r"(?:\[[A-Z]++\])?\s*+(?:OK \(\d|OK, but |FAILURES!|Tests(?: run)?: ++\d|No tests |BUILD (?:SUCCESS|FAIL)|Plan: \d"
    r"|Build (?:succeeded|FAILED)|(?:Passed|Failed)! |\d++% tests passed"
    r"|\d++ (?:passed|failed|skipped|flaky|passing|failing|pending|examples?,|tests?,? |runs, |Error\(s\)))"
)
_PLACE = lazy(r"[\w/\\-]\.[a-z]{1,5}(?::\d|\(\d|\", line \d)|\bline \d")
_INDENTED = lazy(r"\s++\S")
_MAX_ALIKE = 30  # if more failures than this have one shape, they are routine, and only the first is recorded


def mark_routine(output: RankedOutput) -> None:
    """What the code under test logs as it runs belongs to the log, unless a flag asked for it."""
    command = output.command
    if command.writes_log and not command.prints_data and not any(map(_asks_for_prints, command.flags)):
        routine = [at for at, line in enumerate(output.display_lines) if _ROUTINE.match(line)]
        output.mark(filter(output.is_unclaimed, reversed(routine)), Rank.CONTEXT)


def _asks_for_prints(flag: str) -> bool:
    return flag in _ASKING_FOR_PRINTS or "log" in flag.lower().partition("=")[0]


def mark(output: RankedOutput) -> None:
    output.mark_all(_SUMMARY, Rank.SUMMARY)
    failures: dict[str, list[int]] = defaultdict(list)
    hints = []
    for at, line in lines_with_keywords("\n".join(output.display_lines), HINT_WORDS):
        if output.ranks[at] not in (Rank.PLAIN, Rank.CONTEXT):
            continue
        if at in output.source_code and (output.ranks[at] is not Rank.PLAIN or line[:1].isspace()):
            continue
        if FAILURE_LINE.match(output.lines[at]):
            failures[line_shape(output.lines[at])].append(at)
        elif output.is_unclaimed(at) and FAILURE_HINT.search(line):
            hints.append(at)
    for at in sorted(at for alike in failures.values() for at in (alike if len(alike) <= _MAX_ALIKE else alike[:1])):
        _add_failure(output, at)
    seen: Counter[str] = Counter()
    repeats = [at for alike in failures.values() for at in alike if output.ranks[at] is not Rank.KEY]
    for at in sorted(hints + repeats):  # one of each shape comes before a second of any
        form = line_shape(output.lines[at])
        if output.ranks[at] <= Rank.CONTEXT:
            output.ranks[at], output.order[at] = Rank.WARNING, seen[form]
        if not seen[form]:
            _mark_neighbours(output, at)
        seen[form] += 1
    for failure in output.failures:  # an unknown program's name for it stands above, and a message may go on below
        _mark_neighbours(output, min(failure.lines))
        _mark_neighbours(output, max(failure.lines))


def _add_failure(output: RankedOutput, at: int) -> None:
    """Record the failure at `at`. Its message may go on in indented lines, and its place be there or just above."""
    below = list(takewhile(partial(_continues, output), range(at + 1, min(at + 7, len(output.lines)))))
    near = [line for line in (*below, at + 1, at - 1) if 0 <= line < len(output.lines) and output.is_unclaimed(line)]
    places = [] if _PLACE.search(output.lines[at]) else [line for line in near if _PLACE.search(output.lines[line])]
    places = [line for line in places if not FAILURE_LINE.match(output.lines[line])][:1]
    words = [line for line in below if line not in places][:1]
    if output.add_failure(message=output.failure_part(at, *words), place=output.failure_part(*places)):
        output.mark(below, Rank.DETAIL)


def _continues(output: RankedOutput, at: int) -> bool:
    line = output.lines[at]
    return output.is_unclaimed(at) and bool(_INDENTED.match(line)) and not FAILURE_LINE.match(line)


def _mark_neighbours(output: RankedOutput, at: int) -> None:
    for position, line in enumerate((at + 1, at - 1, at + 2, at - 2, at - 3)):
        if 0 <= line < len(output.lines) and output.is_unclaimed(line) and output.lines[line]:
            located = _PLACE.search(output.lines[line]) or (line > at and _INDENTED.match(output.lines[line]))
            output.ranks[line], output.order[line] = Rank.WARNING if located else Rank.CONTEXT, position
