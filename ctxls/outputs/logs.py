"""Cutting a log. Its verdict and its failures come first, and then what explains them.

Only lines that a filter knows are left out. The others are data, and have room of their own.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from ctxls.outputs.failure_summary import summary_of
from ctxls.outputs.layout import OutputLayout, size_of, within
from ctxls.outputs.results import joined
from ctxls.outputs.sheet import Rank, Sheet

_WIDTHS = (1_000, 300)  # of a verdict and of a failure's lines, tried in turn
_WIDTH = 300  # of any other line
_STRAY = 1_000  # characters: data up to this size shares the log's room
_FIRST_WARNINGS = 10
_GROWTH = 2  # times its room may be added to list every failure: fetching the rest would cost the agent about as much


def cut_log(sheet: Sheet, log_room: int, data_room: int) -> str | None:
    """Return at most `log_room` characters of the log, and all the data in it. None if that passes `data_room`.

    It takes more only to list every failure.
    """
    layout = OutputLayout(sheet)
    if not layout.add_run(sheet.data, data_room - log_room // 2):
        return None
    room = min(data_room, log_room + layout.size) if layout.size > _STRAY else log_room
    notes = within(sheet.totals + sheet.sample.notes(), (room - layout.size) // 2)
    whole_room, room = room, room - size_of(notes)
    ranked: dict[Rank, list[int]] = defaultdict(list)
    for at in sorted(range(len(sheet.ranks)), key=lambda at: sheet.turns.get(at, 0)):
        ranked[sheet.ranks[at]].append(at)
    if layout.add_run((at for at, rank in enumerate(sheet.ranks) if rank > Rank.PLAIN), room):
        return joined(*notes, layout.text())
    longest_note = size_of(_warnings_note(len(sheet.warnings)))
    room -= longest_note if longest_note < log_room // 8 else 0
    for width in _WIDTHS:
        layout = _with_verdicts(sheet, room, width)
        if layout.add_run(ranked[Rank.KEY], room, width):
            layout.fill(_by_worth(ranked), room, _WIDTH)
            failures = []
            break
    else:
        layout = _with_verdicts(sheet, room, _WIDTH)
        left = room - layout.size
        left_for_all = left + min(_GROWTH * log_room, data_room - whole_room)
        failures = within(summary_of(sheet, left, left_for_all), left_for_all)
    if longest_note < log_room // 8:
        notes += _warnings_note(sum(at not in layout for at in sheet.warnings))
    return joined(*notes, *failures, layout.text())


def _with_verdicts(sheet: Sheet, room: int, width: int) -> OutputLayout:
    layout = OutputLayout(sheet)
    layout.add_run(sheet.data, room)
    layout.fill(sheet.verdicts(), layout.size + (room - layout.size) // 3, width)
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
