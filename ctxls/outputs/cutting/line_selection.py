"""Holds the lines chosen from an output, and writes them in order with a mark at every gap."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate, pairwise

from ctxls.outputs.failure_patterns import clip_line
from ctxls.outputs.ranking.ranked_output import RankedOutput

_NAMED_GAP = 10  # the mark of a gap of this many lines gives their numbers
_MOST_MISSES = 50  # lines that did not fit, after which no more are tried


class LineSelection:
    def __init__(self, output: RankedOutput) -> None:
        self._output = output
        self._end = len(output.display_lines)
        self._chosen = [-1, self._end]  # in order, with a sentinel at each end
        self._texts = {-1: "", self._end: ""}
        # Two lines have the same number here if they, and all between them, are equal.
        self._runs = [0, *accumulate(above != line for above, line in pairwise(output.display_lines))]
        self.size = len(self._between(-1, self._end))  # never less than the length of the text

    def __contains__(self, at: int) -> bool:
        return at in self._texts

    def add(self, at: int, limit: int, width: int | None = None) -> bool:
        """Choose a line, shortened to `width`, if the text then stays within `limit`. Say whether it did."""
        text = self._output.display_lines[at] if width is None else clip_line(self._output.display_lines[at], width)
        place = bisect_left(self._chosen, at)
        if at in self._texts:  # it may have been chosen in a shorter form
            cost = len(text) - len(self._texts[at])
            if cost <= 0:
                return True
        else:
            above, below = self._chosen[place - 1 : place + 1]
            gaps = len(self._between(above, at)) + len(self._between(at, below))
            cost = len(text) + gaps - len(self._between(above, below))
        if self.size + cost > limit:
            return False
        if at not in self._texts:
            self._chosen.insert(place, at)
        self.size += cost
        self._texts[at] = text
        return True

    def add_until_full(self, lines: Iterable[int], limit: int, width: int | None = None) -> bool:
        """Choose lines up to the first that does not fit. Say whether all did."""
        return all(self.add(at, limit, width) for at in lines)

    def add_all_that_fit(self, lines: Iterable[int], limit: int, width: int | None = None) -> None:
        misses = 0
        for at in lines:
            if not self.add_until_full((self._output.requires.get(at, at), at), limit, width):
                misses += 1
            if misses > _MOST_MISSES:
                return

    def first_missing(self, lines: Iterable[int]) -> int:
        return next((at for at in lines if at not in self), 0)

    def text(self) -> str:
        parts = (self._between(above, at) + self._texts[at] for above, at in pairwise(self._chosen))
        return "".join(parts).removeprefix("\n").removesuffix("\n")

    def _between(self, above: int, below: int) -> str:
        """Return all that stands between two chosen lines, with the line feeds."""
        output = self._output
        left_out = range(above + 1, below)
        is_sampled = output.is_sampled_between(above, below)
        if is_sampled and not left_out:
            return "" if below in output.continuations else "\n"
        cuts_above, cuts_below = above + 1 in output.continuations, below in output.continuations
        first, last = output.numbers_between(above, below)
        if cuts_above or cuts_below:
            return f"{'…' if cuts_above else ''}\n[… within lines {first}-{last}]\n{'…' if cuts_below else ''}"
        if is_sampled and len(left_out) <= 2 and not any(output.display_lines[at] for at in left_out):
            return "\n" * (len(left_out) + 1)
        if is_sampled and above >= 0 and len(left_out) > 2 and self._runs[above] == self._runs[below - 1]:
            return f"\n[… the same {len(left_out):,} more times]\n"
        return f"\n[… lines {first}-{last}]\n" if last - first + 1 >= _NAMED_GAP else "\n[…]\n"


def lines_that_fit(lines: list[str], limit: int) -> list[str]:
    """Return the first of the lines, as many as fit in `limit` with their line feeds."""
    ends = list(accumulate(len(line) + 1 for line in lines))
    return lines[: bisect_right(ends, limit)]


def joined_length(lines: Iterable[str]) -> int:
    return sum(len(line) + 1 for line in lines)
