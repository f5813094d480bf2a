"""Chosen lines in their own order, with a mark at every gap. Logs and data are both cut through this alone."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate, pairwise

from ctxls.outputs.failure_patterns import clipped
from ctxls.outputs.ranking.ranked_output import RankedOutput

_SHORT_MARK = "[…]"
_NAMED_GAP = 10  # a gap of this many lines says which they are
_MOST_MISSES = 50  # lines that did not fit, after which no more are tried


class OutputLayout:
    def __init__(self, output: RankedOutput) -> None:
        self._output = output
        self._end = len(output.display_lines)
        self._chosen = [-1, self._end]  # in order, between two bounds that are no lines
        self._texts = {-1: "", self._end: ""}
        # Two lines have the same number here if they, and all between them, are equal.
        self._runs = [0, *accumulate(above != line for above, line in pairwise(output.display_lines))]
        self.size = len(self._between(-1, self._end))  # never less than the length of the text

    def __contains__(self, at: int) -> bool:
        return at in self._texts

    def add(self, at: int, room: int, width: int | None = None) -> bool:
        """Choose a line, shortened to `width`, if the text then stays within `room`. Tell whether it did."""
        text = self._output.display_lines[at] if width is None else clipped(self._output.display_lines[at], width)
        place = bisect_left(self._chosen, at)
        if at in self._texts:  # it may have been chosen in a shorter form
            cost = len(text) - len(self._texts[at])
            if cost <= 0:
                return True
        else:
            above, below = self._chosen[place - 1 : place + 1]
            gaps = len(self._between(above, at)) + len(self._between(at, below))
            cost = len(text) + gaps - len(self._between(above, below))
        if self.size + cost > room:
            return False
        if at not in self._texts:
            self._chosen.insert(place, at)
        self.size += cost
        self._texts[at] = text
        return True

    def add_run(self, lines: Iterable[int], room: int, width: int | None = None) -> bool:
        """Choose lines up to the first that does not fit. Tell whether all did."""
        return all(self.add(at, room, width) for at in lines)

    def fill(self, lines: Iterable[int], room: int, width: int | None = None) -> None:
        """Choose those of the lines that fit."""
        misses = 0
        for at in lines:
            if not self.add_run((self._output.requires.get(at, at), at), room, width):
                misses += 1
            if misses > _MOST_MISSES:
                return

    def text(self) -> str:
        parts = (self._between(above, at) + self._texts[at] for above, at in pairwise(self._chosen))
        return "".join(parts).removeprefix("\n").removesuffix("\n")

    def _between(self, above: int, below: int) -> str:
        """Return all that stands between two chosen lines, with the line feeds."""
        output = self._output
        left_out = range(above + 1, below)
        is_known = output.segment_of(above) == output.segment_of(below)  # the sample lacks no line between them
        if is_known and not left_out:
            return "" if below in output.continuations else "\n"
        cuts_above, cuts_below = above + 1 in output.continuations, below in output.continuations
        first, last = output.numbers_between(above, below)
        if cuts_above or cuts_below:
            return f"{'…' if cuts_above else ''}\n[… within lines {first}-{last}]\n{'…' if cuts_below else ''}"
        if is_known and len(left_out) <= 2 and not any(output.display_lines[at] for at in left_out):
            return "\n" * (len(left_out) + 1)
        if is_known and above >= 0 and len(left_out) > 2 and self._runs[above] == self._runs[below - 1]:
            return f"\n[… the same {len(left_out):,} more times]\n"
        return f"\n[… lines {first}-{last}]\n" if last - first + 1 >= _NAMED_GAP else f"\n{_SHORT_MARK}\n"


def within(lines: Iterable[str], room: int) -> list[str]:
    """Return the first of the lines, as many as fit in `room` with their line feeds."""
    taken = []
    for line in lines:
        room -= len(line) + 1
        if room < 0:
            break
        taken.append(line)
    return taken


def size_of(lines: Iterable[str]) -> int:
    return sum(len(line) + 1 for line in lines)
