"""Python's unittest, and so Django's test runner."""

from ctxls.base.lazy_patterns import lazy
from ctxls.outputs.filters.traces import TRACEBACK, python_trace
from ctxls.outputs.sheet import UNKNOWN, Rank, Sheet

_SUMMARY = lazy(r"Ran \d++ tests? in \d|OK(?: \(.*\))?$|FAILED \(\w++.*\)$")
_RAN = lazy(r"\nRan \d++ tests? in \d")
_TITLE = lazy(r"(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S++ \(.*)")
_RULE = lazy(r"={70}$|-{70}$")
_END = lazy(rf"={{70}}$|{_TITLE.pattern}|Ran \d++ tests? in \d|Slowest test durations")
_SKIPPED = lazy(r".* \.\.\. skipped (.*)")
_FINE = lazy(r".* \.\.\. (?:ok|expected failure)$|[.sxFE]{4,}$")
_TEST = lazy(r"\w++ \([\w.]++\)$")
_LIVE = lazy(r"(.+) \.\.\. (?:FAIL|ERROR)$")


def mark(sheet: Sheet) -> None:
    if not _RAN.search(sheet.text) and not sheet.holds("=\nFAIL: ", "=\nERROR: "):
        return
    lines, reported = sheet.lines, set()
    for at, title in sheet.each(_TITLE):
        block = sheet.until(at + 1, _END)
        reported |= {title[1], *lines[at + 1 : at + 2]}  # with -v, a test may go by its docstring
        start = next((line for line in reversed(block) if TRACEBACK.match(lines[line])), None)
        end, message, place = (at + 1, UNKNOWN, UNKNOWN) if start is None else python_trace(sheet, start)
        rest = [line for line in range(end, block.stop) if lines[line] and not _RULE.match(lines[line])]
        sheet.mark(rest[:40], Rank.CONTEXT)
        sheet.fail(sheet.part(at, text=title[1]), message, place)
    for at, found in sheet.each(_LIVE):
        if found[1] in reported or not sheet.fail(sheet.part(at, text=found[1])):
            sheet.mark(at, Rank.NOISE)
    for at, skipped in sheet.each(_SKIPPED):
        sheet.skip([at], skipped[1])
    if sheet.mark_all(_SUMMARY, Rank.SUMMARY) + sheet.mark_all(_FINE, Rank.NOISE) or reported:
        sheet.saw("unittest")
        sheet.mark_all(_RULE, Rank.NOISE)
        for at, _ in sheet.each(_TEST):
            if sheet.ranks[at + 1 : at + 2] == [Rank.NOISE] and " ... " in lines[at + 1]:
                sheet.mark(at, Rank.NOISE)
