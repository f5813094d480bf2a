"""Turns a sample into the lines that the filters see: as a terminal shows them, and very long ones in parts."""

from collections.abc import Iterator
from typing import NamedTuple

from ctxls.base.lazy_patterns import lazy
from ctxls.outputs.numbered_lines import LONGEST_LINE, escape_controls, to_bytes
from ctxls.outputs.progress_bars import clean_terminal_output
from ctxls.outputs.ranking.sampling import Sample

# A part ends after a record of JSON or a line within one of its strings; failing that, between two words.
_PART = lazy(r".{30,600}?(?:[}\]],|\\n)|.{1,600}$|.{300,600}[ ,;>]|.{600}")


class DisplayLine(NamedTuple):
    number: int  # of the line in which it starts, as a page of the original counts them
    text: str
    continues: bool  # it is not the start of a line
    follows_gap: bool  # the sample lacks the line before it


def display_lines_of(sample: Sample) -> Iterator[DisplayLine]:
    previous = 0
    for first, last in _whole_lines(sample):
        line = sample.lines[first] if first == last else "".join(sample.lines[at] for at in range(first, last + 1))
        continues, follows_gap, previous = first - 1 in sample.unfinished, first > previous + 1, last
        if first == last and line.isprintable():
            yield DisplayLine(first, line, continues, follows_gap)
            continue
        offset = 0  # in bytes
        for state in escape_controls(clean_terminal_output(line)).removeprefix("\ufeff").strip("\r").split("\r"):
            for part in _PART.findall(state) if len(to_bytes(state)) > LONGEST_LINE else [state]:
                yield DisplayLine(min(last, first + offset // LONGEST_LINE), part, continues, follows_gap)
                offset += len(to_bytes(part))
                continues, follows_gap = True, False
            continues = False
            offset += 1


def _whole_lines(sample: Sample) -> Iterator[tuple[int, int]]:
    """Yield the numbers of the first and the last piece of each line."""
    first = 0
    for number in sorted(sample.lines):
        first = first or number
        if number not in sample.unfinished or number + 1 not in sample.lines:
            yield first, number
            first = 0
