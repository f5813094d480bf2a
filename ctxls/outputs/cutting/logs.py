"""Cutting a log. Its verdict and its failures come first, and then what explains them.

Only lines that a filter knows are left out. The others are data, and have room of their own.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from ctxls.outputs.cutting.failure_summary import summary_of
from ctxls.outputs.cutting.line_selection import OutputLayout, size_of, within
from ctxls.outputs.numbered_lines import join_lines
from ctxls.outputs.ranking.ranked_output import Rank, RankedOutput

_WIDTHS = (1_000, 300)  # of a verdict and of a failure's lines, tried in turn
_WIDTH = 300  # of any other line
_STRAY = 1_000  # characters: data up to this size shares the log's room
_FIRST_WARNINGS = 10
_GROWTH = 2  # times its room may be added to list every failure: fetching the rest would cost the agent about as much


def cut_log(output: RankedOutput, log_room: int, data_room: int) -> str | None:
    """Return at most `log_room` characters of the log, and all the data in it. None if that passes `data_room`.

    It takes more only to list every failure.
    """
    layout = OutputLayout(output)
    if not layout.add_run(output.data, data_room - log_room // 2):
        return None
    room = min(data_room, log_room + layout.size) if layout.size > _STRAY else log_room
    notes = within(output.totals + output.sample.notes(), (room - layout.size) // 2)
    whole_room, room = room, room - size_of(notes)
    ranked: dict[Rank, list[int]] = defaultdict(list)
    for at in sorted(range(len(output.ranks)), key=lambda at: output.order.get(at, 0)):
        ranked[output.ranks[at]].append(at)
    if layout.add_run((at for at, rank in enumerate(output.ranks) if rank > Rank.PLAIN), room):
        return join_lines(*notes, layout.text())
    longest_note = size_of(_warnings_note(len(output.warnings)))
    room -= longest_note if longest_note < log_room // 8 else 0
    for width in _WIDTHS:
        layout = _with_verdicts(output, room, width)
        if layout.add_run(ranked[Rank.KEY], room, width):
            layout.fill(_by_worth(ranked), room, _WIDTH)
            failures = []
            break
    else:
        layout = _with_verdicts(output, room, _WIDTH)
        left = room - layout.size
        left_for_all = left + min(_GROWTH * log_room, data_room - whole_room)
        failures = within(summary_of(output, left, left_for_all), left_for_all)
    if longest_note < log_room // 8:
        notes += _warnings_note(sum(at not in layout for at in output.warnings))
    return join_lines(*notes, *failures, layout.text())


def _with_verdicts(output: RankedOutput, room: int, width: int) -> OutputLayout:
    layout = OutputLayout(output)
    layout.add_run(output.data, room)
    layout.fill(output.summary_lines(), layout.size + (room - layout.size) // 3, width)
    return layout


def _warnings_note(count: int) -> list[str]:
    return [f"[Lines with a warning that are only in the original: {count:,}]"] if count else []


def _alternating(*groups: Iterable[int]) -> Iterator[int]:
    return (at for row in zip_longest(*groups) for at in row if at is not None)


def _by_worth(ranked: dict[Rank, list[int]]) -> Iterator[int]:
    yield from _alternating(ranked[Rank.DETAIL], ranked[Rank.WARNING][:_FIRST_WARNINGS])
    yield from ranked[Rank.SUMMARY]
    yield from ranked[Rank.WARNING]
    yield from ranked[Rank.CONTEXT]
