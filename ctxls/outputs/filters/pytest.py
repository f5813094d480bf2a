"""Ranks the output of pytest, in any traceback style and verbosity, with or without xdist."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator

from ctxls.base.lazy_patterns import lazy
from ctxls.outputs.filters.stack_traces import CARETS, LIBRARY_PATH, TRACEBACK, mark_traceback
from ctxls.outputs.ranking.ranked_output import UNKNOWN, FailurePart, Rank, RankedOutput

_KEYWORDS = ("test session starts", " passed", " failed", " error in ", " errors in ", "%]", "= FAILURES =")
_TOTALS = (
    r"(?:=++ )?(?:\d++ (?:passed|failed|skipped|deselected|errors?|xfailed|xpassed|warnings?)\b.*|no tests ran) in \d"
)
_SUMMARY = lazy(rf"{_TOTALS}|!{{3,}} .* !{{3,}}$")
_TITLE = lazy(r"_++ (?!_ )(.+) _++$")
_SECTION = lazy(r"={3,} (.*) ={3,}$|-{3,} (coverage|benchmark|generated \w++ file|Generated html report)\b.* -{3,}$")
_SECTION_END = lazy(rf"{_SECTION.pattern}|{_TOTALS}")
_END = lazy(rf"{_TITLE.pattern}|{_SECTION_END.pattern}")
_USUAL_SECTIONS = ("test session starts", "FAILURES", "ERRORS", "short test summary info")
_ASKING_FOR_REPORTS = frozenset({"-l", "--showlocals", "-vv", "--tb=long", "--full-trace"})
_CAPTURED = lazy(r"-{3,} Captured ")
_PLACE = lazy(r"(\S+:\d++):(?: in \S++| [\w.]++)?$")
_TEST = r"\S+::[^\s\[]++(?:\[.*\])?"
_STARTED = lazy(rf"{_TEST}$")  # as xdist announces a test
_SKIPPED = lazy(rf"{_TEST} (?:SKIPPED|XFAIL|XPASS)( \(.*\))?(?: ++\[ *+\d++%\])?$")
_NOISE = lazy(
    rf"{_TEST} PASSED(?: ++\[ *+\d++%\])?$|\[gw\d++\] \[ *+\d++%\] (?:PASSED|SKIPPED|XFAIL|XPASS) \S+::"
    r"|PASSED(?: ++\[ *+\d++%\])?$"
    r"|(?:\S+\.py )?[.sxXFE]++ ++\[ *+\d++%\]$|\S+\.py [.sxX]++$|(?:collecting \.\.\. )?collected \d++ items?$"
    r"|platform \S++ -- Python|hypothesis profile |-- Docs: "
    r"|(?:cachedir|rootdir|configfile|plugins|testpaths|asyncio): "
)
_NAMED = lazy(r"(?:FAILED|ERROR) ([^\s:]+\.\w++(?:::\S.*?)?)(?: - (.*))?$")
_FAILED_IN_PROGRESS = lazy(
    r"(\S+::\S.*?) (?:FAILED|ERROR)(?: ++\[ *+\d++%\])?$|\[gw\d++\] \[ *+\d++%\] (?:FAILED|ERROR) (.+)"
)
_STAGE = lazy(r"ERROR at \w++ of ")


def mark(output: RankedOutput) -> None:
    if not output.contains_any(*_KEYWORDS):
        return
    has_summary = output.mark_all(_SUMMARY, Rank.SUMMARY)
    if not has_summary and not output.contains_any("session starts =", "= FAILURES =", ".py::"):
        return
    output.add_kind("pytest")
    _mark_sections(output)
    named: dict[str, deque[tuple[int, re.Match[str]]]] = defaultdict(deque)
    for at, found in output.unclaimed_matches(_NAMED):
        named[found[1].split("::", 1)[-1].replace("::", ".")].append((at, found))
    reported = {found[1] for entries in named.values() for _, found in entries}
    for at, title in output.unclaimed_matches(_TITLE) if output.contains_any("= FAILURES =", "= ERRORS =") else ():
        block = output.lines_until(at + 1, _END)
        message, place = _mark_report(output, block)
        if output.command.flags & _ASKING_FOR_REPORTS:
            output.requested.update([at, *block])
        name = title[1].removeprefix("ERROR collecting ")
        if entries := named.get(_STAGE.sub("", name).replace("::", ".")):
            line, found = entries.popleft()
            name = found[1]
            output.mark(line, Rank.DETAIL)
        if not output.add_failure(output.failure_part(at, text=name), message, place):
            output.mark(at, Rank.CONTEXT)
    for entries in named.values():
        for at, found in entries:
            output.add_failure(output.failure_part(at, text=found[1]), FailurePart(found[2] or ""))
    output.add_unreported_failures(_FAILED_IN_PROGRESS, reported)
    output.mark_all_skipped(_SKIPPED)
    output.mark_all(_NOISE, Rank.NOISE)
    if output.contains_any("[gw0] "):
        output.mark_all(_STARTED, Rank.NOISE)


def _mark_sections(output: RankedOutput) -> None:
    """A section that pytest does not print by itself, such as coverage or durations, was asked for."""
    for at, section in output.unclaimed_matches(_SECTION):
        if section[1] in _USUAL_SECTIONS:
            output.mark(at, Rank.NOISE if section[1].islower() else Rank.CONTEXT)
            continue
        lines = range(at, output.lines_until(at + 1, _SECTION_END).stop)
        is_unasked = section[1] == "warnings summary" and "-W" not in output.command.flags
        output.mark(lines, Rank.CONTEXT if is_unasked else Rank.DATA)
        if is_unasked:
            output.mark([line for line in lines if "Warning: " in output.lines[line]], Rank.WARNING)


def _mark_report(output: RankedOutput, block: range) -> tuple[FailurePart, FailurePart]:
    lines = output.lines
    body = output.lines_until(block.start, _CAPTURED, len(block))
    output.mark(reversed(range(body.stop, block.stop)), Rank.CONTEXT)
    errors = [at for at in body if lines[at].startswith("E  ") or lines[at] == "E"]
    if not errors:
        start = next((at for at in reversed(body) if TRACEBACK.match(lines[at])), None)
        if start is not None:
            return mark_traceback(output, start)[1:]
        words = [at for at in body if lines[at]]
        output.mark(words, Rank.CONTEXT)
        return output.failure_part(*words[:1]), _mark_places(output, body)
    raising = [at for at in body if lines[at].startswith(">")]
    leading_up = {at - back for at in raising for back in (1, 2, 3)}
    for at in body:
        line = lines[at]
        if line.startswith("_ _ _") or line == "E" or CARETS.match(line):
            output.mark(at, Rank.NOISE)
        elif line.startswith("    "):  # the function's source, up to the line that raised
            under_place = _PLACE.match(lines[at - 1]) and not LIBRARY_PATH.search(lines[at - 1])
            output.mark(at, Rank.CONTEXT if under_place or at in leading_up else Rank.NOISE)
        else:
            output.mark(at, Rank.CONTEXT)
    output.mark(_library_frames(output, body), Rank.NOISE)
    errors = [at for at in errors if lines[at] != "E"]
    output.mark([*raising[-1:], *errors[:15], *raising[:1]], Rank.DETAIL)
    # Of chained exceptions the last is the failure. A syntax error's message comes after its excerpt.
    last = [at for at in errors if not lines[at - 1].startswith("E")][-1:]
    if last and lines[last[0]][1:].lstrip().startswith('File "'):
        last.append(errors[-1])
    return output.failure_part(*last, text=" ".join(lines[at][1:].strip() for at in last)), _mark_places(output, body)


def _library_frames(output: RankedOutput, body: range) -> Iterator[int]:
    """Yield the lines of library frames that were only passed through, and the source of one that raised."""
    start = body.start
    for at in body:
        line = output.lines[at]
        if line.startswith("_ _ _"):
            start = at
        elif _PLACE.match(line):
            if LIBRARY_PATH.search(line) and ": in " in line:
                yield at
            elif LIBRARY_PATH.search(line):
                yield from (each for each in range(start, at) if output.lines[each].startswith(("    ", "self = ")))
            start = at + 1


def _mark_places(output: RankedOutput, body: range) -> FailurePart:
    """Return where it was raised in the project's own code, and the line of the test that led there."""
    places = [at for at in body if _PLACE.match(output.lines[at])]
    own = [at for at in places if not LIBRARY_PATH.search(output.lines[at])] or places
    if not own:
        return UNKNOWN
    output.mark([at for at in places if output.ranks[at] is Rank.CONTEXT], Rank.DETAIL)  # not separate failures
    output.mark(reversed(own), Rank.DETAIL)
    return output.failure_part(*dict.fromkeys([own[-1], own[0]]), text=output.lines[own[-1]].rpartition(":")[0])
