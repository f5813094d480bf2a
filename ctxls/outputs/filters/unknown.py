"""What no other filter claimed: verdicts and failures in any program's words, and an application's routine log."""

from collections import Counter, defaultdict

from ctxls.base.lazy_patterns import lazy
from ctxls.outputs.sheet import Rank, Sheet
from ctxls.outputs.signs import CUES, STATED, SUSPECT, WEAK_CUES, cued, shape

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


def mark_routine(sheet: Sheet) -> None:
    """What the code under test logs as it runs belongs to the log, unless a flag asked for it."""
    origin = sheet.origin
    if origin.writes_log and not origin.prints_data and not any(map(_asks_for_prints, origin.flags)):
        routine = [at for at, line in enumerate(sheet.shown) if sheet.free(at) and _ROUTINE.match(line)]
        sheet.mark(reversed(routine), Rank.CONTEXT)


def _asks_for_prints(flag: str) -> bool:
    return flag in _ASKING_FOR_PRINTS or "log" in flag.lower().partition("=")[0]


def mark(sheet: Sheet) -> None:
    sheet.mark_all(_VERDICT, Rank.SUMMARY)
    stated: dict[str, list[int]] = defaultdict(list)
    suspects = []
    for at, line in cued("\n".join(sheet.shown), (*CUES, *WEAK_CUES)):
        if sheet.ranks[at] not in (Rank.PLAIN, Rank.CONTEXT):
            continue
        if at in sheet.quoted and (sheet.ranks[at] is not Rank.PLAIN or line[:1].isspace()):
            continue
        if STATED.match(sheet.lines[at]):
            stated[shape(sheet.lines[at])].append(at)
        elif sheet.free(at) and SUSPECT.search(line):
            suspects.append(at)
    for at in sorted(at for alike in stated.values() for at in (alike if len(alike) <= _FLOOD else alike[:1])):
        _state(sheet, at)
    seen: Counter[str] = Counter()
    floods = [at for alike in stated.values() for at in alike if sheet.ranks[at] is not Rank.KEY]
    for at in sorted(suspects + floods):  # one of each shape comes before a second of any
        form = shape(sheet.lines[at])
        if sheet.ranks[at] <= Rank.CONTEXT:
            sheet.ranks[at], sheet.turns[at] = Rank.WARNING, seen[form]
        if not seen[form]:
            _surround(sheet, at)
        seen[form] += 1
    for failure in sheet.failures:  # an unknown program's name for it stands above, and a message may go on below
        _surround(sheet, min(failure.lines))
        _surround(sheet, max(failure.lines))


def _state(sheet: Sheet, at: int) -> None:
    """Its message may go on in the indented lines below, and its location stand there or just above."""
    below = range(at + 1, min(at + 7, len(sheet.lines)))
    below = below[: next((n for n, line in enumerate(below) if not _continues(sheet, line)), len(below))]
    near = [line for line in (*below, at + 1, at - 1) if 0 <= line < len(sheet.lines) and sheet.free(line)]
    places = [] if _PLACE.search(sheet.lines[at]) else [line for line in near if _PLACE.search(sheet.lines[line])]
    places = [line for line in places if not STATED.match(sheet.lines[line])][:1]
    words = [line for line in below if line not in places][:1]
    if sheet.fail(message=sheet.part(at, *words), place=sheet.part(*places)):
        sheet.mark(below, Rank.DETAIL)


def _continues(sheet: Sheet, at: int) -> bool:
    return sheet.free(at) and bool(_INDENTED.match(sheet.lines[at])) and not STATED.match(sheet.lines[at])


def _surround(sheet: Sheet, at: int) -> None:
    for turn, line in enumerate((at + 1, at - 1, at + 2, at - 2, at - 3)):
        if 0 <= line < len(sheet.lines) and sheet.free(line) and sheet.lines[line]:
            located = _PLACE.search(sheet.lines[line]) or (line > at and _INDENTED.match(sheet.lines[line]))
            sheet.ranks[line], sheet.turns[line] = Rank.WARNING if located else Rank.CONTEXT, turn
