"""Jest and Vitest."""

import re

from ctxls.base.lazy_patterns import lazy
from ctxls.outputs.filters.traces import explain
from ctxls.outputs.sheet import Rank, Sheet

_SUMMARY = lazy(r"(?:Test Suites|Tests): ++\d.* total$| *+(?:Test Files|Tests|Errors) {2,}(?:\d|no tests)")
_JEST_TITLE = lazy(r" {1,4}● (?!Console$)(.+)")
_JEST_END = lazy(r" ?\S| {1,4}● |  console\.\w++$")
_VITEST_TITLE = lazy(r" FAIL  (.+(?: > | \[ ).+)")
_VITEST_END = lazy(r" FAIL  |⎯{3}| *+Test Files  ")
_SUITE_FAILED = lazy(r"^ ?FAIL ++\S+\.[cm]?[jt]sx?\b", re.MULTILINE)
_FILE = lazy(r" ?FAIL ++\S")
_LIVE = lazy(r" ++[✕×] (.+?)(?: \(\d++ m?s\)| \d++m?s)?$")
_SKIPPED = lazy(r" *+↓ [^\[]*+(.*)| ++[○✎] (?:skipped|todo) ")
_REASON = lazy(r" ++→ ")
_NOISE = lazy(
    r"(?: ?PASS ++\S| *+[✓√] )(?!.* MB heap )|Snapshots: ++0 total|Time: ++\d|Ran all test suites| RUN  v\d"
    r"| ++(?:Start at|Duration)  \d|⎯++(?:\[\d++/\d++\]⎯)?$"
)
_CONSOLE = lazy(r" {2,4}console\.(?:warn|error)$")
_CONSOLE_BODY = lazy(r"    (?! *+console\.\w++$)|$")
_GROUP = lazy(r"(?:  )++\S")
_CHECK = lazy(r" ++[✓√○✕] ")


def mark(sheet: Sheet) -> None:
    vitest = sheet.holds(" Test Files  ", " RUN  v", "⎯⎯⎯")
    if not vitest and not sheet.holds("Test Suites: ", "\nTests: ", "  ● ", "\nPASS ", " PASS  "):
        return
    if not sheet.mark_all(_SUMMARY, Rank.SUMMARY) and not (sheet.holds(" RUN  v") or _SUITE_FAILED.search(sheet.text)):
        return  # many a script prints PASS or a tick before its lines
    sheet.saw("vitest" if vitest else "jest")
    before = len(sheet.failures)
    names = set()
    for title, end in ((_VITEST_TITLE, _VITEST_END), (_JEST_TITLE, _JEST_END)):
        for at, found in sheet.each(title):
            block = sheet.until(at + 1, end)
            message, place = explain(sheet, block)
            if not sheet.fail(sheet.part(at, text=found[1]), message, place):  # Jest's summary repeats them
                sheet.mark([at, *(line for line in block if sheet.lines[line].startswith(" "))], Rank.NOISE)
            steps = re.split(" [›>] ", found[1])
            names |= {" > ".join(steps[start:]) for start in range(len(steps))}
    for at, found in sheet.each(_LIVE):
        reason = sheet.run(at + 1, _REASON)
        if found[1] in names or not sheet.fail(sheet.part(at, text=found[1]), sheet.part(*reason)):
            sheet.mark([at, *reason], Rank.NOISE)
    if len(sheet.failures) > before:
        sheet.mark_all(_FILE, Rank.DETAIL)
    for at, _ in sheet.each(_GROUP):  # the name of a `describe`, between a file's line and its checks
        above, below = sheet.lines[at - 1], "".join(sheet.lines[at + 1 : at + 2])
        if _CHECK.match(below) and not _CHECK.match(sheet.lines[at]) and (_CHECK.match(above) or "PASS " in above[:6]):
            sheet.mark(at, Rank.NOISE)
    for at, _ in sheet.each(_CONSOLE):  # a library's warnings; what `console.log` prints is data
        words = sheet.run(at + 1, _CONSOLE_BODY)
        sheet.mark([at, *words], Rank.CONTEXT)
        sheet.mark(words[:1], Rank.WARNING)
        sheet.warnings += words[:1]
    for at, skipped in sheet.each(_SKIPPED):
        sheet.skip([at], skipped[1] or "")
    sheet.mark_all(_NOISE, Rank.NOISE)
