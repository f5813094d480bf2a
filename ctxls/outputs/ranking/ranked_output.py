"""An output's lines, on which the filters note what each is worth."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cached_property
from itertools import compress, count
from typing import NamedTuple

from ctxls.outputs.command_kinds import OutputOrigin
from ctxls.outputs.failure_patterns import bare, rarest_first, shape
from ctxls.outputs.ranking.display_lines import rows_of
from ctxls.outputs.ranking.rare_lines import unusual_lines
from ctxls.outputs.ranking.sampling import Sample

_SKIPS_SHOWN = 3  # for each reason


class Rank(IntEnum):
    NOISE = 0  # left out of a log even if there is room, so only for lines that a filter knows exactly
    PLAIN = 1  # no filter knows it, so it is data
    CONTEXT = 2
    WARNING = 3
    DETAIL = 4  # explains a failure
    KEY = 5  # a failure's name, message or location
    SUMMARY = 6
    DATA = 7  # a filter knows that it was asked for


class OutputSection(NamedTuple):
    at: int  # its first line
    title: str


class FailurePart(NamedTuple):
    """Some of what is known of a failure, and the lines that say it."""

    text: str = ""
    at: tuple[int, ...] = ()


UNKNOWN = FailurePart()


class Failure(NamedTuple):
    name: FailurePart
    message: FailurePart
    place: FailurePart

    @property
    def lines(self) -> tuple[int, ...]:
        """The most telling first."""
        return (*self.message.at[:1], *self.name.at, *self.place.at, *self.message.at[1:])


class RankedOutput:
    def __init__(self, sample: Sample, origin: OutputOrigin) -> None:
        self.sample = sample
        self.origin = origin
        rows = list(rows_of(sample))
        self.line_numbers = [row.number for row in rows]  # in the original
        self.display_lines = [row.text for row in rows]
        self.continuations = {at for at, row in enumerate(rows) if row.continues}  # the later parts of long lines
        self._after_holes = [at for at, row in enumerate(rows) if row.follows_hole]
        self.lines = [bare(line) for line in self.display_lines]  # what patterns are matched against
        self.text = "\n".join(self.lines)
        self.ranks = [Rank.PLAIN] * len(self.lines)
        self.order: dict[int, int] = {}  # within a rank, lines of a lower turn get room first
        self.requires: dict[int, int] = {}  # a line is picked only with this other, which says what it is about
        self.source_code: set[int] = set()  # source code, whose words tell of no failure
        self.requested: set[int] = set()  # lines of the log that a flag asked for, whatever their rank
        self.data: list[int] = []  # the lines that are no part of a log; set once the filters have run
        self.failures: list[Failure] = []
        self.warnings: list[int] = []
        self.totals: list[str] = []  # what a filter has counted itself
        self.sections: list[OutputSection] = []
        self.kinds: list[str] = []  # the programs whose logs it holds
        self.has_known_program = False  # it holds a line that only such a program writes
        self._known: set[tuple[str, ...]] = set()
        self._skips: Counter[str] = Counter()

    def segment_of(self, at: int) -> int:
        """Return a number that two lines share if the sample lacks none between them."""
        return bisect_right(self._after_holes, at)

    def numbers_between(self, above: int, below: int) -> tuple[int, int]:
        """Return the original's numbers of the first and the last line between these two."""
        numbers = self.line_numbers
        first = min(numbers[above] + 1, numbers[above + 1]) if 0 <= above < len(numbers) - 1 else 1
        last = max(numbers[below] - 1, numbers[below - 1]) if 0 < below < len(numbers) else self.sample.total
        return first, last

    @cached_property
    def rare_lines(self) -> list[int]:
        return unusual_lines(self.display_lines)

    def summary_lines(self) -> list[int]:
        """Return the summary lines: the last first, and one of each wording before a second of any."""
        lines = [at for at, rank in enumerate(self.ranks) if rank is Rank.SUMMARY][::-1]
        return [lines[index] for index in rarest_first([shape(self.lines[at]) for at in lines])]

    def contains_any(self, *cues: str) -> bool:
        return any(cue in self.text for cue in cues)

    def add_kind(self, kind: str) -> None:
        if kind not in self.kinds:
            self.kinds.append(kind)

    def is_unclaimed(self, at: int) -> bool:
        return self.ranks[at] is Rank.PLAIN and at not in self.source_code

    def unclaimed_matches(self, pattern: re.Pattern[str]) -> Iterator[tuple[int, re.Match[str]]]:
        """The lines that start with `pattern`, and that no filter has claimed by the time they come up."""
        for at in compress(count(), map(pattern.match, self.lines)):
            if self.is_unclaimed(at) and (found := pattern.match(self.lines[at])):
                yield at, found

    def lines_until(self, start: int, stop: re.Pattern[str], most: int | None = None) -> range:
        """The lines from `start` to just before the next that starts with `stop`."""
        end = len(self.lines) if most is None else min(len(self.lines), start + most)
        return range(start, next((at for at in range(start, end) if stop.match(self.lines[at])), end))

    def lines_while(self, start: int, pattern: re.Pattern[str]) -> range:
        """The unclaimed lines from `start` on, for as long as they start with `pattern`."""
        end = start
        while end < len(self.lines) and self.is_unclaimed(end) and pattern.match(self.lines[end]):
            end += 1
        return range(start, end)

    def mark(self, lines: int | Iterable[int], rank: Rank) -> None:
        """Several lines take turns, so that every failure gets its first before any gets its tenth."""
        for turn, at in enumerate([lines] if isinstance(lines, int) else lines):
            if self.ranks[at] is not Rank.KEY:
                self.ranks[at] = rank if self.lines[at] or rank is Rank.DATA else Rank.NOISE
                self.order[at] = turn

    def mark_all(self, pattern: re.Pattern[str], rank: Rank) -> int:
        found = [at for at, _ in self.unclaimed_matches(pattern)]
        for at in found:
            self.ranks[at] = rank
        return len(found)

    def mark_skipped(self, lines: Iterable[int], reason: str) -> None:
        """Note the lines that say why a test was skipped. A few stay for each reason."""
        self._skips[shape(reason)] += 1
        self.mark(lines, Rank.DATA if self._skips[shape(reason)] <= _SKIPS_SHOWN else Rank.NOISE)

    def failure_part(self, *lines: int, text: str | None = None) -> FailurePart:
        return FailurePart(" ".join(" ".join(self.lines[at].split()) for at in lines) if text is None else text, lines)

    def add_failure(
        self, name: FailurePart = UNKNOWN, message: FailurePart = UNKNOWN, place: FailurePart = UNKNOWN
    ) -> bool:
        """False if it only repeats an earlier failure."""
        failure = Failure(name, message, place)
        # Matching sees only the start of a long line, and two may differ after it.
        identity = (*(part.text for part in failure), *(self.display_lines[at][1000:] for at in message.at[:1]))
        if identity in self._known:
            return False
        self._known.add(identity)
        self.failures.append(failure)
        for at in failure.lines:
            self.ranks[at] = Rank.KEY
        return True
