"""Ranks the output of Jest and Vitest."""

import re

from ctxls.base.lazy_patterns import lazy
from ctxls.outputs.filters.stack_traces import mark_report
from ctxls.outputs.ranking.ranked_output import Rank, RankedOutput

_SUMMARY = lazy(r"(?:Test Suites|Tests): ++\d.* total$| *+(?:Test Files|Tests|Errors) {2,}(?:\d|no tests)")
_JEST_TITLE = lazy(r" {1,4}● (?!Console$)(.+)")
_JEST_END = lazy(r" ?\S| {1,4}● |  console\.\w++$")
_VITEST_TITLE = lazy(r" FAIL  (.+(?: > | \[ ).+)")
_VITEST_END = lazy(r" FAIL  |⎯{3}| *+Test Files  ")
_SUITE_FAILED = lazy(r"^ ?FAIL ++\S+\.[cm]?[jt]sx?\b", re.MULTILINE)
_FILE = lazy(r" ?FAIL ++\S")
_FAILED_IN_PROGRESS = lazy(r" ++[✕×] (.+?)(?: \(\d++ m?s\)| \d++m?s)?$")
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


def mark(output: RankedOutput) -> None:
    vitest = output.contains_any(" Test Files  ", " RUN  v", "⎯⎯⎯")
    if not vitest and not output.contains_any("Test Suites: ", "\nTests: ", "  ● ", "\nPASS ", " PASS  "):
        return
    has_summary = output.mark_all(_SUMMARY, Rank.SUMMARY)
    if not has_summary and not output.contains_any(" RUN  v") and not _SUITE_FAILED.search(output.text):
        return  # many a script prints PASS or a tick before its lines
    output.add_kind("vitest" if vitest else "jest")
    before = len(output.failures)
    names = set()
    for title, end in ((_VITEST_TITLE, _VITEST_END), (_JEST_TITLE, _JEST_END)):
        for at, found in output.unclaimed_matches(title):
            block = output.lines_until(at + 1, end)
            message, place = mark_report(output, block)
            name = output.failure_part(at, text=found[1])
            if not output.add_failure(name, message, place):  # Jest's summary repeats them
                output.mark([at, *(line for line in block if output.lines[line].startswith(" "))], Rank.NOISE)
            steps = re.split(" [›>] ", found[1])
            names |= {" > ".join(steps[start:]) for start in range(len(steps))}
    for at, found in output.unclaimed_matches(_FAILED_IN_PROGRESS):
        name, reason = output.failure_part(at, text=found[1]), output.lines_while(at + 1, _REASON)
        if name.text in names or not output.add_failure(name, output.failure_part(*reason)):
            output.mark([at, *reason], Rank.NOISE)
    if len(output.failures) > before:
        output.mark_all(_FILE, Rank.DETAIL)
    for at, _ in output.unclaimed_matches(_GROUP):  # the name of a `describe`, between a file's line and its checks
        above, below = output.lines[at - 1], "".join(output.lines[at + 1 : at + 2])
        if _CHECK.match(below) and not _CHECK.match(output.lines[at]) and (_CHECK.match(above) or "PASS " in above[:6]):
            output.mark(at, Rank.NOISE)
    for at, _ in output.unclaimed_matches(_CONSOLE):  # a library's warnings; what `console.log` prints is data
        words = output.lines_while(at + 1, _CONSOLE_BODY)
        output.mark([at, *words], Rank.CONTEXT)
        output.mark(words[:1], Rank.WARNING)
        output.warnings += words[:1]
    output.mark_all_skipped(_SKIPPED)
    output.mark_all(_NOISE, Rank.NOISE)
