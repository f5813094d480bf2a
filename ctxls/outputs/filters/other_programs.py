"""What no other filter claimed: verdicts and failures in any program's words, and an application's routine log."""

from collections import Counter, defaultdict

from ctxls.base.lazy_patterns import lazy
from ctxls.outputs.failure_patterns import CUES, STATED, SUSPECT, WEAK_CUES, cued, shape
from ctxls.outputs.ranking.ranked_output import Rank, RankedOutput

_ROUTINE = lazy(r"(?:time=|\{\"time\":)?[\[\"]?\d[\d/:.,TZ +-]{7,40}.{0,40}?\b(?:INFO|DEBUG|TRACE)\b")
_ASKING_FOR_PRINTS = frozenset(
    "-s -v --verbose --capture=no --nocapture --no-capture --show-output --debug --info".split()
)
_VERDICT = lazy(
    r"(?:\[[A-Z]++\])?\s*+(?:OK \(\d|OK, but |FAILURES!|Tests(?: run)?: ++\d|No tests |BUILD (?:SUCCESS|FAIL)|Plan: \d"
    r"|Build (?:succeeded|FAILED)|(?:Passed|Failed)! |\d++% tests passed"
    r"|\d++ (?:passed|failed|skipped|flaky|passing|failing|pending|examples?,|tests?,? |runs, |Error\(s\)))"
)
_PLACE = lazy(r"[\w/\\-]\.[a-z]{1,5}(?::\d|\(\d|\", line \d)|\bline \d")
_INDENTED = lazy(r"\s++\S")
_FLOOD = 30  # more stated failures of one shape than this are a log's routine


def mark_routine(output: RankedOutput) -> None:
    """What the code under test logs as it runs belongs to the log, unless a flag asked for it."""
    origin = output.origin
    if origin.writes_log and not origin.prints_data and not any(map(_asks_for_prints, origin.flags)):
        routine = [
            at for at, line in enumerate(output.display_lines) if output.is_unclaimed(at) and _ROUTINE.match(line)
        ]
        output.mark(reversed(routine), Rank.CONTEXT)


def _asks_for_prints(flag: str) -> bool:
    return flag in _ASKING_FOR_PRINTS or "log" in flag.lower().partition("=")[0]


def mark(output: RankedOutput) -> None:
    output.mark_all(_VERDICT, Rank.SUMMARY)
    stated: dict[str, list[int]] = defaultdict(list)
    suspects = []
    for at, line in cued("\n".join(output.display_lines), (*CUES, *WEAK_CUES)):
        if output.ranks[at] not in (Rank.PLAIN, Rank.CONTEXT):
            continue
        if at in output.source_code and (output.ranks[at] is not Rank.PLAIN or line[:1].isspace()):
            continue
        if STATED.match(output.lines[at]):
            stated[shape(output.lines[at])].append(at)
        elif output.is_unclaimed(at) and SUSPECT.search(line):
            suspects.append(at)
    for at in sorted(at for alike in stated.values() for at in (alike if len(alike) <= _FLOOD else alike[:1])):
        _state(output, at)
    seen: Counter[str] = Counter()
    floods = [at for alike in stated.values() for at in alike if output.ranks[at] is not Rank.KEY]
    for at in sorted(suspects + floods):  # one of each shape comes before a second of any
        form = shape(output.lines[at])
        if output.ranks[at] <= Rank.CONTEXT:
            output.ranks[at], output.order[at] = Rank.WARNING, seen[form]
        if not seen[form]:
            _surround(output, at)
        seen[form] += 1
    for failure in output.failures:  # an unknown program's name for it stands above, and a message may go on below
        _surround(output, min(failure.lines))
        _surround(output, max(failure.lines))


def _state(output: RankedOutput, at: int) -> None:
    """Its message may go on in the indented lines below, and its location stand there or just above."""
    below = range(at + 1, min(at + 7, len(output.lines)))
    below = below[: next((n for n, line in enumerate(below) if not _continues(output, line)), len(below))]
    near = [line for line in (*below, at + 1, at - 1) if 0 <= line < len(output.lines) and output.is_unclaimed(line)]
    places = [] if _PLACE.search(output.lines[at]) else [line for line in near if _PLACE.search(output.lines[line])]
    places = [line for line in places if not STATED.match(output.lines[line])][:1]
    words = [line for line in below if line not in places][:1]
    if output.add_failure(message=output.failure_part(at, *words), place=output.failure_part(*places)):
        output.mark(below, Rank.DETAIL)


def _continues(output: RankedOutput, at: int) -> bool:
    return output.is_unclaimed(at) and bool(_INDENTED.match(output.lines[at])) and not STATED.match(output.lines[at])


def _surround(output: RankedOutput, at: int) -> None:
    for turn, line in enumerate((at + 1, at - 1, at + 2, at - 2, at - 3)):
        if 0 <= line < len(output.lines) and output.is_unclaimed(line) and output.lines[line]:
            located = _PLACE.search(output.lines[line]) or (line > at and _INDENTED.match(output.lines[line]))
            output.ranks[line], output.order[line] = Rank.WARNING if located else Rank.CONTEXT, turn
