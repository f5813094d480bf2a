"""Cutting data that is too long, to its start, unusual lines and end, its size and a map of the rest."""

import json
from collections.abc import Iterator

from ctxls.outputs.cutting.line_selection import OutputLayout, size_of, within
from ctxls.outputs.cutting.section_map import map_of, sections_of
from ctxls.outputs.failure_patterns import rarest_first, shape
from ctxls.outputs.numbered_lines import join_lines
from ctxls.outputs.ranking.ranked_output import Rank, RankedOutput

# The most that each part may take of the room. The start has all that they leave.
_END, _VERDICTS, _FAILURES, _UNUSUAL, _SUSPECTS, _SURROUNDINGS, _MAP = 0.1, 0.1, 0.4, 0.15, 0.05, 0.05, 0.2
_WIDTH = 1_000  # of a line that is picked from the middle
_LEAST_END = 400  # characters, where the room is small
_MARK = 40  # characters that a mark of a gap may take
_NEIGHBOURS = (-1, 1, -2, 2, -3)


def cut_data(output: RankedOutput, room: int, *, without_noise: bool) -> str:
    """Return at most `room` characters. `without_noise` spends none on the passing tests of a log among the data."""
    lines = [at for at, rank in enumerate(output.ranks) if not (without_noise and rank is Rank.NOISE)]
    totals = _totals(output)
    longest_notes = _notes(totals, output.sample.total, len(output.failures) + output.sample.passed_over)
    notes_room = size_of(within(longest_notes, room // 3))
    room -= notes_room
    layout = OutputLayout(output)
    if layout.size > room:
        return ""
    layout.add_run(reversed(lines), layout.size + max(int(room * _END), min(room // 4, _LEAST_END)))
    end = next((at for at in reversed(lines) if at not in layout), 0)
    _add_notable(output, layout, room)
    sections = sections_of(output)
    layout.add_run(lines, room - int(room * _MAP))
    map_room = size_of(map_of(output, sections, range(_first_missing(lines, layout), end + 1), int(room * _MAP)))
    layout.add_run(lines, room - map_room)
    start = _first_missing(lines, layout)
    if start == 0 and (spare := room - map_room - layout.size - _MARK) > _MARK:  # the first line alone is too long
        layout.add(start, room - map_room, spare)
    outline = map_of(output, sections, range(start, end + 1), map_room)
    layout.add_run(reversed(lines), room - size_of(outline))  # what a long line has left unused
    unseen = sum(failure.lines[0] not in layout for failure in output.failures) + output.sample.passed_over
    notes = within(_notes(totals, output.numbers_between(start - 1, start + 1)[0], unseen), notes_room)
    return join_lines(layout.text(), *notes, *outline)


def _first_missing(lines: list[int], layout: OutputLayout) -> int:
    return next((at for at in lines if at not in layout), 0)


def _add_notable(output: RankedOutput, layout: OutputLayout, room: int) -> None:
    failures = [
        output.failures[index] for index in rarest_first([shape(each.message.text) for each in output.failures])
    ]
    # A flood of one failure must not crowd out the rest, so its repeats come last.
    firsts = len({shape(each.message.text) for each in failures}) * 3 + 20
    told = [at for failure in failures[:firsts] for at in failure.lines]
    suspects = [at for at, rank in enumerate(output.ranks) if rank is Rank.WARNING and not output.order.get(at)]
    if len(output.source_code) * 4 > len(output.display_lines):  # source code speaks of errors all the time
        suspects = []
    details = [at for at, rank in enumerate(output.ranks) if rank is Rank.DETAIL and output.order.get(at, 0) < 6]
    for lines, share in (
        (output.summary_lines(), _VERDICTS),
        (told, _FAILURES),
        (output.rare_lines, _UNUSUAL),
        (suspects, _SUSPECTS),
        (_around(output, [*told[:30], *output.rare_lines[:30]], details[:30]), _SURROUNDINGS),
    ):
        layout.fill(lines, min(room - int(room * _MAP), layout.size + int(room * share)), _WIDTH)


def _around(output: RankedOutput, lines: list[int], details: list[int]) -> Iterator[int]:
    """Yield what tells whose an odd line is, such as the name above a status."""
    yield from details
    for step in _NEIGHBOURS:
        yield from (at + step for at in lines if 0 <= at + step < len(output.display_lines))


def _totals(output: RankedOutput) -> list[str]:
    sample = output.sample
    count = sample.total - len(sample.unfinished - {sample.total})
    size = f"{count:,} line{'' if count == 1 else 's'}, {sample.size:,} bytes"
    if count < sample.total:
        size += f", numbered as {sample.total:,} lines because long ones are split"
    if (items := _json_items(output)) is not None:
        size += f"; a JSON array of {items:,} items"
    return [f"[Not all is shown. In all: {size}]", *output.totals]


def _json_items(output: RankedOutput) -> int | None:
    if not output.sample.complete or not output.text.lstrip().startswith("["):
        return None
    try:
        return len(json.loads("".join(output.display_lines)))
    except (ValueError, RecursionError):
        return None


def _notes(totals: list[str], offset: int, unseen_failures: int) -> list[str]:
    notes = [*totals, f"[Read on with --offset {offset}, or search with --grep PATTERN]"]
    if unseen_failures:
        notes.append(f"[At least {unseen_failures:,} more lines look like failures, and are only in the original]")
    return notes
