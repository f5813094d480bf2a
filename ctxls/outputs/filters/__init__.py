"""Filters rank an output's lines, one filter for each family of programs. They go by content, so outputs may be mixed.

A filter claims only the lines that it knows exactly. Whatever none claims is data, and is only searched for failures.
"""

from ctxls.outputs.filters import (
    builds,
    cargo,
    diagnostics,
    diffs,
    go,
    installs,
    jest,
    node,
    other_programs,
    pytest,
    stack_traces,
    unittest,
)
from ctxls.outputs.filters.source_code import is_quoted_by_code, mark_source_code
from ctxls.outputs.ranking.ranked_output import Rank, RankedOutput

# What quotes other text goes first, and a test runner before the traces within its report.
_FILTERS = (diffs, pytest, unittest, node, jest, go, cargo, diagnostics, stack_traces, installs, builds)


def apply_filters(output: RankedOutput) -> None:
    for family in _FILTERS:
        family.mark(output)
    has_summary = Rank.SUMMARY in output.ranks
    output.has_known_program = output.has_known_program or has_summary
    code = mark_source_code(output)
    other_programs.mark_routine(output)
    output.data = [at for at in range(len(output.lines)) if _is_data(output, at)]
    other_programs.mark(output)
    if code and not has_summary:  # with a summary, a program did run
        output.failures = [failure for failure in output.failures if not is_quoted_by_code(code, output, failure)]


def _is_data(output: RankedOutput, at: int) -> bool:
    if output.ranks[at] is Rank.PLAIN:  # an empty line is shown only between two lines that are shown
        return bool(output.lines[at]) or output.display_lines[at].isspace()
    return output.ranks[at] is Rank.DATA or at in output.requested
