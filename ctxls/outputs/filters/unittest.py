"""Ranks the output of Python's unittest, and so of Django's test runner."""

from ctxls.base.lazy_patterns import lazy
from ctxls.outputs.filters.stack_traces import TRACEBACK, mark_traceback
from ctxls.outputs.ranking.ranked_output import UNKNOWN, Rank, RankedOutput

_SUMMARY = lazy(r"Ran \d++ tests? in \d|OK(?: \(.*\))?$|FAILED \(\w++.*\)$")
_RAN = lazy(r"\nRan \d++ tests? in \d")
_TITLE = lazy(r"(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S++ \(.*)")
_DIVIDER = lazy(r"={70}$|-{70}$")
_END = lazy(rf"={{70}}$|{_TITLE.pattern}|Ran \d++ tests? in \d|Slowest test durations")
_SKIPPED = lazy(r".* \.\.\. skipped (.*)")
_PASSED = lazy(r".* \.\.\. (?:ok|expected failure)$|[.sxFE]{4,}$")
_TEST = lazy(r"\w++ \([\w.]++\)$")
_FAILED_IN_PROGRESS = lazy(r"(.+) \.\.\. (?:FAIL|ERROR)$")


def mark(output: RankedOutput) -> None:
    if not _RAN.search(output.text) and not output.contains_any("=\nFAIL: ", "=\nERROR: "):
        return
    lines, reported = output.lines, set()
    for at, title in output.unclaimed_matches(_TITLE):
        block = output.lines_until(at + 1, _END)
        reported |= {title[1], *lines[at + 1 : at + 2]}  # with -v, a test may go by its docstring
        start = next((line for line in reversed(block) if TRACEBACK.match(lines[line])), None)
        end, message, place = (at + 1, UNKNOWN, UNKNOWN) if start is None else mark_traceback(output, start)
        rest = [line for line in range(end, block.stop) if lines[line] and not _DIVIDER.match(lines[line])]
        output.mark(rest[:40], Rank.CONTEXT)
        output.add_failure(output.failure_part(at, text=title[1]), message, place)
    output.add_unreported_failures(_FAILED_IN_PROGRESS, reported)
    output.mark_all_skipped(_SKIPPED)
    if output.mark_all(_SUMMARY, Rank.SUMMARY) + output.mark_all(_PASSED, Rank.NOISE) or reported:
        output.add_kind("unittest")
        output.mark_all(_DIVIDER, Rank.NOISE)
        for at, _ in output.unclaimed_matches(_TEST):
            if output.ranks[at + 1 : at + 2] == [Rank.NOISE] and " ... " in lines[at + 1]:
                output.mark(at, Rank.NOISE)
