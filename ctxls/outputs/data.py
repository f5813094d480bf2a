"""Cutting data that is too long, to its start, unusual lines and end, its size and a map of the rest."""

import json
from collections.abc import Iterator

from ctxls.outputs.layout import OutputLayout, size_of, within
from ctxls.outputs.outline import map_of, sections_of
from ctxls.outputs.results import joined
from ctxls.outputs.sheet import Rank, Sheet
from ctxls.outputs.signs import rarest_first, shape

# The most that each part may take of the room. The start has all that they leave.
_END, _VERDICTS, _FAILURES, _UNUSUAL, _SUSPECTS, _SURROUNDINGS, _MAP = 0.1, 0.1, 0.4, 0.15, 0.05, 0.05, 0.2
_WIDTH = 1_000  # of a line that is picked from the middle
_LEAST_END = 400  # characters, where the room is small
_MARK = 40  # characters that a mark of a gap may take
_NEIGHBOURS = (-1, 1, -2, 2, -3)


def cut_data(sheet: Sheet, room: int, *, without_noise: bool) -> str:
    """Return at most `room` characters. `without_noise` spends none on the passing tests of a log among the data."""
    lines = [at for at, rank in enumerate(sheet.ranks) if not (without_noise and rank is Rank.NOISE)]
    totals = _totals(sheet)
    longest_notes = _notes(totals, sheet.sample.total, len(sheet.failures) + sheet.sample.passed_over)
    notes_room = size_of(within(longest_notes, room // 3))
    room -= notes_room
    layout = OutputLayout(sheet)
    if layout.size > room:
        return ""
    layout.add_run(reversed(lines), layout.size + max(int(room * _END), min(room // 4, _LEAST_END)))
    end = next((at for at in reversed(lines) if at not in layout), 0)
    _add_notable(sheet, layout, room)
    sections = sections_of(sheet)
    layout.add_run(lines, room - int(room * _MAP))
    map_room = size_of(map_of(sheet, sections, range(_first_missing(lines, layout), end + 1), int(room * _MAP)))
    layout.add_run(lines, room - map_room)
    start = _first_missing(lines, layout)
    if start == 0 and (spare := room - map_room - layout.size - _MARK) > _MARK:  # the first line alone is too long
        layout.add(start, room - map_room, spare)
    outline = map_of(sheet, sections, range(start, end + 1), map_room)
    layout.add_run(reversed(lines), room - size_of(outline))  # what a long line has left unused
    unseen = sum(failure.lines[0] not in layout for failure in sheet.failures) + sheet.sample.passed_over
    notes = within(_notes(totals, sheet.span(start - 1, start + 1)[0], unseen), notes_room)
    return joined(layout.text(), *notes, *outline)


def _first_missing(lines: list[int], layout: OutputLayout) -> int:
    return next((at for at in lines if at not in layout), 0)


def _add_notable(sheet: Sheet, layout: OutputLayout, room: int) -> None:
    failures = [sheet.failures[index] for index in rarest_first([shape(each.message.text) for each in sheet.failures])]
    # A flood of one failure must not crowd out the rest, so its repeats come last.
    firsts = len({shape(each.message.text) for each in failures}) * 3 + 20
    told = [at for failure in failures[:firsts] for at in failure.lines]
    suspects = [at for at, rank in enumerate(sheet.ranks) if rank is Rank.WARNING and not sheet.turns.get(at)]
    if len(sheet.quoted) * 4 > len(sheet.shown):  # source code speaks of errors all the time
        suspects = []
    details = [at for at, rank in enumerate(sheet.ranks) if rank is Rank.DETAIL and sheet.turns.get(at, 0) < 6]
    for lines, share in (
        (sheet.verdicts(), _VERDICTS),
        (told, _FAILURES),
        (sheet.unusual, _UNUSUAL),
        (suspects, _SUSPECTS),
        (_around(sheet, [*told[:30], *sheet.unusual[:30]], details[:30]), _SURROUNDINGS),
    ):
        layout.fill(lines, min(room - int(room * _MAP), layout.size + int(room * share)), _WIDTH)


def _around(sheet: Sheet, lines: list[int], details: list[int]) -> Iterator[int]:
    """Yield what tells whose an odd line is, such as the name above a status."""
    yield from details
    for step in _NEIGHBOURS:
        yield from (at + step for at in lines if 0 <= at + step < len(sheet.shown))


def _totals(sheet: Sheet) -> list[str]:
    sample = sheet.sample
    count = sample.total - len(sample.unfinished - {sample.total})
    size = f"{count:,} line{'' if count == 1 else 's'}, {sample.size:,} bytes"
    if count < sample.total:
        size += f", numbered as {sample.total:,} lines because long ones are split"
    if (items := _json_items(sheet)) is not None:
        size += f"; a JSON array of {items:,} items"
    return [f"[Not all is shown. In all: {size}]", *sheet.totals]


def _json_items(sheet: Sheet) -> int | None:
    if not sheet.sample.complete or not sheet.text.lstrip().startswith("["):
        return None
    try:
        return len(json.loads("".join(sheet.shown)))
    except (ValueError, RecursionError):
        return None


def _notes(totals: list[str], offset: int, unseen_failures: int) -> list[str]:
    notes = [*totals, f"[Read on with --offset {offset}, or search with --grep PATTERN]"]
    if unseen_failures:
        notes.append(f"[At least {unseen_failures:,} more lines look like failures, and are only in the original]")
    return notes
