"""Compares two versions of a text line by line."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

# difflib is quadratic. Past this many pairs of lines, a rewrite is reported as one hunk.
_MAX_PAIRS = 25_000_000
_MAX_EXACT_PAIRS = 1_000_000  # Past this many, difflib may ignore common lines, such as a lone brace.


@dataclass(frozen=True)
class Hunk:
    """The lines `old`, from line `old_start`, became the lines `new`, from `new_start`. Either may be empty."""

    old_start: int
    old: tuple[str, ...]
    new_start: int
    new: tuple[str, ...]

    @property
    def new_end(self) -> int:
        return self.new_start + len(self.new) - 1

    def touches(self, start: int, end: int) -> bool:
        """Return whether this hunk changed lines `start` to `end` of the new version."""
        if self.new:
            return self.new_start <= end and self.new_end >= start
        removed_end_of_block = self.new_start == end + 1 and self.old[0][:1] in (" ", "\t")
        return start < self.new_start <= end or removed_end_of_block or self.new_start == start == 1


def diff_lines(before: Sequence[str], after: Sequence[str]) -> list[Hunk]:
    head = tail = 0  # the numbers of equal lines at the start and at the end
    shorter = min(len(before), len(after))
    while head < shorter and before[head] == after[head]:
        head += 1
    while tail < shorter - head and before[-1 - tail] == after[-1 - tail]:
        tail += 1
    before, after = before[head : len(before) - tail], after[head : len(after) - tail]
    if len(before) * len(after) > _MAX_PAIRS:
        return [Hunk(head + 1, tuple(before), head + 1, tuple(after))]
    matcher = SequenceMatcher(None, before, after, autojunk=len(before) * len(after) > _MAX_EXACT_PAIRS)
    return [
        Hunk(head + a + 1, tuple(before[a:a_end]), head + b + 1, tuple(after[b:b_end]))
        for tag, a, a_end, b, b_end in matcher.get_opcodes()
        if tag != "equal"
    ]


def span_before(hunks: list[Hunk], start: int, end: int) -> tuple[int, int]:
    """Return where those lines of the new version stood in the old one. If all are new, the span is empty."""
    old_start, old_end = start, end
    for hunk in hunks:
        after_old = hunk.old_start + len(hunk.old)
        if hunk.new_start <= start:
            old_start = hunk.old_start if start <= hunk.new_end else after_old + start - hunk.new_end - 1
        if hunk.new_start <= end:
            old_end = after_old - 1 + max(0, end - hunk.new_end)
    return old_start, old_end
