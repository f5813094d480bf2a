"""A sample's lines as the filters see them: as a terminal leaves them, and a very long one in parts."""

from collections.abc import Iterator
from typing import NamedTuple

from ctxls.base.lazy_patterns import lazy
from ctxls.outputs.numbered_lines import LONGEST, encoded, printable
from ctxls.outputs.progress_bars import as_seen
from ctxls.outputs.ranking.sampling import Sample

# A part ends after a record of JSON or a line within one of its strings; failing that, between two words.
_PART = lazy(r".{30,600}?(?:[}\]],|\\n)|.{1,600}$|.{300,600}[ ,;>]|.{600}")


class Row(NamedTuple):
    number: int  # of the line in which it starts, as a page of the original counts them
    text: str
    continues: bool  # it is not the start of a line
    follows_hole: bool  # the sample lacks the line before it


def rows_of(sample: Sample) -> Iterator[Row]:
    previous = 0
    for first, last in _whole_lines(sample):
        line = sample.lines[first] if first == last else "".join(sample.lines[at] for at in range(first, last + 1))
        continues, follows_hole, previous = first - 1 in sample.unfinished, first > previous + 1, last
        if first == last and line.isprintable():
            yield Row(first, line, continues, follows_hole)
            continue
        offset = 0  # in bytes
        for state in printable(as_seen(line)).removeprefix("\ufeff").strip("\r").split("\r"):
            for part in _PART.findall(state) if len(encoded(state)) > LONGEST else [state]:
                yield Row(min(last, first + offset // LONGEST), part, continues, follows_hole)
                offset += len(encoded(part))
                continues, follows_hole = True, False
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
