"""One module for each family of programs. Each finds its own lines by their content, so outputs may be mixed.

A filter drops only the lines that it knows exactly. Whatever none claims is searched for failures at the end.
"""

from ctxls.outputs.filters import (
    cargo,
    diagnostics,
    diffs,
    git,
    go,
    installs,
    jest,
    listings,
    node,
    pytest,
    traces,
    unittest,
    unknown,
)
from ctxls.outputs.sheet import Rank, Sheet
from ctxls.outputs.source import is_within, quote_source

# What quotes other text goes first, and a test runner before the traces within its report.
_FILTERS = (diffs, git, pytest, unittest, node, jest, go, cargo, diagnostics, traces, installs, listings)


def apply_filters(sheet: Sheet) -> None:
    for family in _FILTERS:
        family.mark(sheet)
    code = quote_source(sheet)
    unknown.mark(sheet)
    if code:
        sheet.saw("source")
        sheet.after_code = range(code[-1] + 1, len(sheet.lines))
    if code and Rank.SUMMARY not in sheet.ranks:  # with a summary, a program did run
        sheet.failures = [failure for failure in sheet.failures if not is_within(code, sheet, failure)]
