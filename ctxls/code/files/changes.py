"""Line differences between two versions of a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from ctxls.code.files.text import Text

# difflib is quadratic. Past this many pairs of lines, a rewrite is reported as one hunk.
_MOST_PAIRS = 25_000_000
_MOST_EXACT_PAIRS = 1_000_000  # past which it may pass over common lines, such as a lone brace


@dataclass(frozen=True)
class Hunk:
    """`old` stood from line `old_start`; `new` stands from line `new_start`. Either may be empty."""

    old_start: int
    old: tuple[str, ...]
    new_start: int
    new: tuple[str, ...]

    @property
    def new_end(self) -> int:
        return self.new_start + len(self.new) - 1

    def touches(self, start: int, end: int) -> bool:
        """Whether it changed lines `start` to `end` of the new version."""
        if self.new:
            return self.new_start <= end and self.new_end >= start
        indented_tail = self.new_start == end + 1 and self.old[0][:1] in (" ", "\t")
        return start < self.new_start <= end or indented_tail or self.new_start == start == 1


def hunks(old: Text, new: Text) -> list[Hunk]:
    return hunks_between(old.lines, new.lines)


def hunks_between(before: Sequence[str], after: Sequence[str]) -> list[Hunk]:
    head = 0
    shorter = min(len(before), len(after))
    while head < shorter and before[head] == after[head]:
        head += 1
    tail = 0
    while tail < shorter - head and before[-1 - tail] == after[-1 - tail]:
        tail += 1
    before, after = before[head : len(before) - tail], after[head : len(after) - tail]
    if len(before) * len(after) > _MOST_PAIRS:
        return [Hunk(head + 1, tuple(before), head + 1, tuple(after))]
    matcher = SequenceMatcher(None, before, after, autojunk=len(before) * len(after) > _MOST_EXACT_PAIRS)
    return [
        Hunk(head + a + 1, tuple(before[a:a_end]), head + b + 1, tuple(after[b:b_end]))
        for tag, a, a_end, b, b_end in matcher.get_opcodes()
        if tag != "equal"
    ]


def span_before(changes: list[Hunk], start: int, end: int) -> tuple[int, int]:
    """Where lines `start` to `end` of the new version stood in the old one. Empty if they are all new."""
    old_start, old_end = start, end
    for hunk in changes:
        after_old = hunk.old_start + len(hunk.old)
        if hunk.new_start <= start:
            old_start = hunk.old_start if start <= hunk.new_end else after_old + start - hunk.new_end - 1
        if hunk.new_start <= end:
            old_end = after_old - 1 + max(0, end - hunk.new_end)
    return old_start, old_end
