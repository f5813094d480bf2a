"""Cuts data that is too long down to its start, its rare lines and its end, with its size and a map of the rest."""

import json
from contextlib import suppress

from ctxls.outputs.cutting.line_selection import LineSelection, joined_length, lines_that_fit
from ctxls.outputs.cutting.section_map import render_map, sections_of
from ctxls.outputs.failure_patterns import line_shape, rarest_first
from ctxls.outputs.numbered_lines import join_lines
from ctxls.outputs.ranking.ranked_output import Rank, RankedOutput

# The largest share of the limit that each part may take. The start of the data gets all that they leave.
_END, _SUMMARY, _FAILURES, _RARE, _WARNINGS, _SURROUNDINGS, _MAP = 0.1, 0.1, 0.4, 0.15, 0.05, 0.05, 0.2
_WIDTH = 1_000  # of a line that is picked from the middle
_SHORTEST_END = 400  # characters, for a small limit
_GAP_MARK_LENGTH = 40  # at most
_NEIGHBOURS = (-1, 1, -2, 2, -3)  # these often say what a line belongs to, as the name above a status does


def cut_data(output: RankedOutput, limit: int, *, without_noise: bool) -> str:
    """Return at most `limit` characters. `without_noise` spends none on the passing tests of a log among the data."""
    lines = [at for at, rank in enumerate(output.ranks) if not (without_noise and rank is Rank.NOISE)]
    totals, sample = _totals(output), output.sample
    longest_notes = _notes(totals, sample.total, len(output.failures) + sample.skipped_failures)
    notes_limit = joined_length(lines_that_fit(longest_notes, limit // 3))
    limit -= notes_limit
    chosen = LineSelection(output)
    if chosen.size > limit:
        return ""
    chosen.add_until_full(reversed(lines), chosen.size + max(int(limit * _END), min(limit // 4, _SHORTEST_END)))
    end = chosen.first_missing(reversed(lines))
    _add_notable(output, chosen, limit)
    sections, map_limit = sections_of(output), int(limit * _MAP)
    chosen.add_until_full(lines, limit - map_limit)
    map_limit = joined_length(render_map(output, sections, range(chosen.first_missing(lines), end + 1), map_limit))
    chosen.add_until_full(lines, limit - map_limit)
    start = chosen.first_missing(lines)
    width = limit - map_limit - chosen.size - _GAP_MARK_LENGTH
    if start == 0 and width > _GAP_MARK_LENGTH:  # the first line alone is too long
        chosen.add(start, limit - map_limit, width)
    section_map = render_map(output, sections, range(start, end + 1), map_limit)
    chosen.add_until_full(reversed(lines), limit - joined_length(section_map))  # use what a long line has left over
    unseen = sum(failure.lines[0] not in chosen for failure in output.failures) + sample.skipped_failures
    notes = _notes(totals, output.numbers_between(start - 1, start + 1)[0], unseen)
    return join_lines(chosen.text(), *lines_that_fit(notes, notes_limit), *section_map)


def _add_notable(output: RankedOutput, chosen: LineSelection, limit: int) -> None:
    shapes = [line_shape(failure.message.text) for failure in output.failures]
    # Many repeats of one failure must not crowd out the others, so only the first few are taken.
    first_few = rarest_first(shapes)[: len(set(shapes)) * 3 + 20]
    failures = [at for index in first_few for at in output.failures[index].lines]
    warnings = [at for at in output.lines_ranked(Rank.WARNING) if not output.order.get(at)]
    if len(output.source_code) * 4 > len(output.lines):  # source code speaks of errors all the time
        warnings = []
    details = [at for at in output.lines_ranked(Rank.DETAIL) if output.order.get(at, 0) < 6]
    notable = [*failures[:30], *output.rare_lines[:30]]
    neighbours = [at + step for step in _NEIGHBOURS for at in notable if 0 <= at + step < len(output.lines)]
    for lines, share in (
        (output.summary_lines(), _SUMMARY),
        (failures, _FAILURES),
        (output.rare_lines, _RARE),
        (warnings, _WARNINGS),
        (details[:30] + neighbours, _SURROUNDINGS),
    ):
        chosen.add_all_that_fit(lines, min(limit - int(limit * _MAP), chosen.size + int(limit * share)), _WIDTH)


def _totals(output: RankedOutput) -> list[str]:
    sample = output.sample
    count = sample.total - len(sample.unfinished - {sample.total})
    size = f"{count:,} line{'' if count == 1 else 's'}, {sample.size:,} bytes"
    if count < sample.total:
        size += f", numbered as {sample.total:,} lines because long ones are split"
    if sample.complete and output.text.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            size += f"; a JSON array of {len(json.loads(''.join(output.display_lines))):,} items"
    return [f"[Not all is shown. In all: {size}]", *output.totals]


def _notes(totals: list[str], offset: int, unseen_failures: int) -> list[str]:
    notes = [*totals, f"[Read on with --offset {offset}, or search with --grep PATTERN]"]
    if unseen_failures:
        notes.append(f"[At least {unseen_failures:,} more lines look like failures, and are only in the original]")
    return notes
