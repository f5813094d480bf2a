"""Compares two versions of a text line by line."""

from difflib import SequenceMatcher
from typing import NamedTuple

# difflib is quadratic. Past this many pairs of lines, a rewrite is reported as one hunk.
_MAX_PAIRS = 25_000_000
_MAX_EXACT_PAIRS = 1_000_000  # Past this many, difflib may ignore common lines, such as a lone brace.


class Hunk(NamedTuple):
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


class LineCounts(NamedTuple):
    added: int
    removed: int

    def __str__(self) -> str:
        return f"+{self.added} -{self.removed}"


def count_lines(hunks: list[Hunk]) -> LineCounts:
    return LineCounts(sum(len(each.new) for each in hunks), sum(len(each.old) for each in hunks))


def diff_lines(before: list[str], after: list[str]) -> list[Hunk]:
    shorter = min(len(before), len(after))
    # The equal lines at the start and at the end are set aside first.
    head = next((at for at in range(shorter) if before[at] != after[at]), shorter)
    tail = next((at for at in range(shorter - head) if before[-1 - at] != after[-1 - at]), shorter - head)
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
