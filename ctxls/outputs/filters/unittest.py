"""Python's unittest, and so Django's test runner."""

from ctxls.base.lazy_patterns import lazy
from ctxls.outputs.filters.stack_traces import TRACEBACK, python_trace
from ctxls.outputs.ranking.ranked_output import UNKNOWN, Rank, RankedOutput

_SUMMARY = lazy(r"Ran \d++ tests? in \d|OK(?: \(.*\))?$|FAILED \(\w++.*\)$")
_RAN = lazy(r"\nRan \d++ tests? in \d")
_TITLE = lazy(r"(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S++ \(.*)")
_RULE = lazy(r"={70}$|-{70}$")
_END = lazy(rf"={{70}}$|{_TITLE.pattern}|Ran \d++ tests? in \d|Slowest test durations")
_SKIPPED = lazy(r".* \.\.\. skipped (.*)")
_FINE = lazy(r".* \.\.\. (?:ok|expected failure)$|[.sxFE]{4,}$")
_TEST = lazy(r"\w++ \([\w.]++\)$")
_LIVE = lazy(r"(.+) \.\.\. (?:FAIL|ERROR)$")


def mark(output: RankedOutput) -> None:
    if not _RAN.search(output.text) and not output.contains_any("=\nFAIL: ", "=\nERROR: "):
        return
    lines, reported = output.lines, set()
    for at, title in output.unclaimed_matches(_TITLE):
        block = output.lines_until(at + 1, _END)
        reported |= {title[1], *lines[at + 1 : at + 2]}  # with -v, a test may go by its docstring
        start = next((line for line in reversed(block) if TRACEBACK.match(lines[line])), None)
        end, message, place = (at + 1, UNKNOWN, UNKNOWN) if start is None else python_trace(output, start)
        rest = [line for line in range(end, block.stop) if lines[line] and not _RULE.match(lines[line])]
        output.mark(rest[:40], Rank.CONTEXT)
        output.add_failure(output.failure_part(at, text=title[1]), message, place)
    for at, found in output.unclaimed_matches(_LIVE):
        if found[1] in reported or not output.add_failure(output.failure_part(at, text=found[1])):
            output.mark(at, Rank.NOISE)
    for at, skipped in output.unclaimed_matches(_SKIPPED):
        output.mark_skipped([at], skipped[1])
    if output.mark_all(_SUMMARY, Rank.SUMMARY) + output.mark_all(_FINE, Rank.NOISE) or reported:
        output.add_kind("unittest")
        output.mark_all(_RULE, Rank.NOISE)
        for at, _ in output.unclaimed_matches(_TEST):
            if output.ranks[at + 1 : at + 2] == [Rank.NOISE] and " ... " in lines[at + 1]:
                output.mark(at, Rank.NOISE)
