"""Cuts a log. Its summary and its failures are kept first, and then the lines that explain them.

Only lines that a filter recognises are left out. The others are data, which has a limit of its own.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, zip_longest

from ctxls.outputs.cutting.failure_summary import summarise_failures
from ctxls.outputs.cutting.line_selection import LineSelection, joined_length, lines_that_fit
from ctxls.outputs.numbered_lines import join_lines
from ctxls.outputs.ranking.ranked_output import Rank, RankedOutput

_KEY_WIDTHS = (1_000, 300)  # of the summary's and the failures' lines, tried in turn
_WIDTH = 300  # of any other line
_SMALL_DATA = 1_000  # data of up to this many characters counts against the log's limit
_FIRST_WARNINGS = 10
# A log may grow by this many times its limit to list every failure, as fetching the rest would cost about as much.
_GROWTH = 2


def cut_log(output: RankedOutput, log_limit: int, data_limit: int) -> str | None:
    """Return all the data in the output and at most `log_limit` characters of its log, or more to list every failure.

    Return None if the data does not fit in `data_limit`.
    """
    chosen = LineSelection(output)
    if not chosen.add_until_full(output.data, data_limit - log_limit // 2):
        return None
    whole_limit = min(data_limit, log_limit + chosen.size) if chosen.size > _SMALL_DATA else log_limit
    notes = list(output.totals)
    if skipped := output.sample.skipped_failures:
        notes.append(f"[{skipped:,} more lines look like failures, and are only in the original]")
    notes = lines_that_fit(notes, (whole_limit - chosen.size) // 2)
    limit = whole_limit - joined_length(notes)
    if chosen.add_until_full((at for at, rank in enumerate(output.ranks) if rank > Rank.PLAIN), limit):
        return join_lines(*notes, chosen.text())
    by_rank: dict[Rank, list[int]] = defaultdict(list)
    for at in sorted(range(len(output.ranks)), key=lambda at: output.order.get(at, 0)):
        by_rank[output.ranks[at]].append(at)
    note_length = joined_length(_warnings_note(len(output.warnings)))
    if notes_warnings := note_length < log_limit // 8:
        limit -= note_length
    for width in _KEY_WIDTHS:
        chosen = _select_data_and_summary(output, limit, width)
        if chosen.add_until_full(by_rank[Rank.KEY], limit, width):
            chosen.add_all_that_fit(_most_useful_first(by_rank), limit, _WIDTH)
            failures = []
            break
    else:
        chosen = _select_data_and_summary(output, limit, _WIDTH)
        left = limit - chosen.size
        left_for_all = left + min(_GROWTH * log_limit, data_limit - whole_limit)
        failures = lines_that_fit(summarise_failures(output, left, left_for_all), left_for_all)
    if notes_warnings:
        notes += _warnings_note(sum(at not in chosen for at in output.warnings))
    return join_lines(*notes, *failures, chosen.text())


def _select_data_and_summary(output: RankedOutput, limit: int, width: int) -> LineSelection:
    chosen = LineSelection(output)
    chosen.add_until_full(output.data, limit)
    chosen.add_all_that_fit(output.summary_lines(), chosen.size + (limit - chosen.size) // 3, width)
    return chosen


def _warnings_note(count: int) -> list[str]:
    return [f"[Lines with a warning that are only in the original: {count:,}]"] if count else []


def _most_useful_first(by_rank: dict[Rank, list[int]]) -> Iterator[int]:
    """Yield the details in alternation with the first warnings, and then the lines of the other ranks."""
    for pair in zip_longest(by_rank[Rank.DETAIL], by_rank[Rank.WARNING][:_FIRST_WARNINGS]):
        yield from (at for at in pair if at is not None)
    yield from chain(by_rank[Rank.SUMMARY], by_rank[Rank.WARNING], by_rank[Rank.CONTEXT])
