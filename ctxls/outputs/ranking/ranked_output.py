"""Holds an output's lines, on which the filters record what each is worth and which failures they report."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from enum import IntEnum
from functools import cached_property
from itertools import compress, count
from typing import NamedTuple

from ctxls.outputs.command_kinds import CommandKind
from ctxls.outputs.failure_patterns import line_shape, rarest_first, strip_prefix
from ctxls.outputs.ranking.display_lines import display_lines_of
from ctxls.outputs.ranking.rare_lines import find_rare_lines
from ctxls.outputs.ranking.sampling import Sample

_SKIPS_SHOWN = 3  # for each reason


class Rank(IntEnum):
    NOISE = 0  # never shown in a log that is cut, so only for lines that a filter recognises exactly
    PLAIN = 1  # no filter has claimed it, so it is data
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
    """A failure's name, message or place, and the lines that say it."""

    text: str = ""
    at: tuple[int, ...] = ()


UNKNOWN = FailurePart()


class Failure(NamedTuple):
    name: FailurePart
    message: FailurePart
    place: FailurePart

    @property
    def lines(self) -> tuple[int, ...]:
        """Return its lines, the most informative first."""
        return (*self.message.at[:1], *self.name.at, *self.place.at, *self.message.at[1:])


class RankedOutput:
    def __init__(self, sample: Sample, command: CommandKind) -> None:
        self.sample = sample
        self.command = command
        rows = list(display_lines_of(sample))
        self.line_numbers = [row.number for row in rows]  # in the original
        self.display_lines = [row.text for row in rows]
        self.continuations = {at for at, row in enumerate(rows) if row.continues}  # the later parts of long lines
        self._segment_starts = [at for at, row in enumerate(rows) if row.follows_gap]
        self.lines = [strip_prefix(line) for line in self.display_lines]  # what patterns are matched against
        self.text = "\n".join(self.lines)
        self.ranks = [Rank.PLAIN] * len(self.lines)
        self.order: dict[int, int] = {}  # within a rank, lines with a lower number are chosen first
        self.requires: dict[int, int] = {}  # a line is picked only with this other, which says what it is about
        self.source_code: set[int] = set()  # words such as `error` in these lines report no failure
        self.requested: set[int] = set()  # lines of the log that a flag asked for, whatever their rank
        self.data: list[int] = []  # the lines that are not part of a log; set once the filters have run
        self.failures: list[Failure] = []
        self.warnings: list[int] = []
        self.totals: list[str] = []  # notes with counts that a filter has made itself
        self.sections: list[OutputSection] = []
        self.kinds: list[str] = []  # the programs whose logs it holds
        self.has_known_program = False  # it holds a line that only one of those programs writes
        self._seen_failures: set[tuple[str, ...]] = set()
        self._skips: Counter[str] = Counter()

    def is_sampled_between(self, above: int, below: int) -> bool:
        """Say whether the sample has every line between these two."""
        return bisect_right(self._segment_starts, above) == bisect_right(self._segment_starts, below)

    def numbers_between(self, above: int, below: int) -> tuple[int, int]:
        """Return the original's numbers of the first and the last line between these two."""
        numbers = self.line_numbers
        first = min(numbers[above] + 1, numbers[above + 1]) if 0 <= above < len(numbers) - 1 else 1
        last = max(numbers[below] - 1, numbers[below - 1]) if 0 < below < len(numbers) else self.sample.total
        return first, last

    @cached_property
    def rare_lines(self) -> list[int]:
        return find_rare_lines(self.display_lines)

    def lines_ranked(self, rank: Rank) -> list[int]:
        return [at for at, each in enumerate(self.ranks) if each is rank]

    def summary_lines(self) -> list[int]:
        """Return the summary lines: the last first, and one of each wording before a second of any."""
        lines = self.lines_ranked(Rank.SUMMARY)[::-1]
        return [lines[index] for index in rarest_first([line_shape(self.lines[at]) for at in lines])]

    def contains_any(self, *texts: str) -> bool:
        return any(text in self.text for text in texts)

    def add_kind(self, kind: str) -> None:
        if kind not in self.kinds:
            self.kinds.append(kind)

    def is_unclaimed(self, at: int) -> bool:
        return self.ranks[at] is Rank.PLAIN and at not in self.source_code

    def unclaimed_matches(self, pattern: re.Pattern[str]) -> Iterator[tuple[int, re.Match[str]]]:
        """Yield the lines that start with `pattern` and are still unclaimed when their turn comes."""
        for at in compress(count(), map(pattern.match, self.lines)):
            if self.is_unclaimed(at) and (found := pattern.match(self.lines[at])):
                yield at, found

    def lines_until(self, start: int, stop: re.Pattern[str], max_lines: int | None = None) -> range:
        """Return the lines from `start` to just before the next that starts with `stop`."""
        end = len(self.lines) if max_lines is None else min(len(self.lines), start + max_lines)
        return range(start, next((at for at in range(start, end) if stop.match(self.lines[at])), end))

    def lines_while(self, start: int, pattern: re.Pattern[str]) -> range:
        """Return the unclaimed lines from `start` on, for as long as they start with `pattern`."""
        end = start
        while end < len(self.lines) and self.is_unclaimed(end) and pattern.match(self.lines[end]):
            end += 1
        return range(start, end)

    def mark(self, lines: int | Iterable[int], rank: Rank) -> None:
        """Rank the lines and number them, so that every failure's first line is chosen before any failure's tenth."""
        for position, at in enumerate([lines] if isinstance(lines, int) else lines):
            if self.ranks[at] is not Rank.KEY:
                self.ranks[at] = rank if self.lines[at] or rank is Rank.DATA else Rank.NOISE
                self.order[at] = position

    def mark_all(self, pattern: re.Pattern[str], rank: Rank) -> list[int]:
        """Rank the unclaimed lines that start with `pattern`, and return them."""
        found = [at for at, _ in self.unclaimed_matches(pattern)]
        for at in found:
            self.ranks[at] = rank
        return found

    def mark_skipped(self, lines: Iterable[int], reason: str) -> None:
        """Mark the lines that say why a test was skipped. Only the first few for each reason are shown."""
        self._skips[line_shape(reason)] += 1
        self.mark(lines, Rank.DATA if self._skips[line_shape(reason)] <= _SKIPS_SHOWN else Rank.NOISE)

    def mark_all_skipped(self, pattern: re.Pattern[str]) -> None:
        """Mark the lines that name a skipped test. The first group of `pattern` is the reason."""
        for at, found in self.unclaimed_matches(pattern):
            self.mark_skipped([at], found[1] or "")

    def failure_part(self, *lines: int, text: str | None = None) -> FailurePart:
        return FailurePart(" ".join(" ".join(self.lines[at].split()) for at in lines) if text is None else text, lines)

    def add_failure(
        self, name: FailurePart = UNKNOWN, message: FailurePart = UNKNOWN, place: FailurePart = UNKNOWN
    ) -> bool:
        """Record a failure, and rank its lines as key. Return False if it only repeats an earlier one."""
        failure = Failure(name, message, place)
        # Matching sees only the start of a long line, and two may differ after it.
        identity = (*(part.text for part in failure), *(self.display_lines[at][1000:] for at in message.at[:1]))
        if identity in self._seen_failures:
            return False
        self._seen_failures.add(identity)
        self.failures.append(failure)
        for at in failure.lines:
            self.ranks[at] = Rank.KEY
        return True

    def add_unreported_failures(self, pattern: re.Pattern[str], reported: Collection[str]) -> None:
        """Record the failed tests that progress lines name, in the last group of `pattern`, unless `reported`."""
        for at, found in self.unclaimed_matches(pattern):
            name = found[found.lastindex or 0]
            if name in reported or not self.add_failure(self.failure_part(at, text=name)):
                self.mark(at, Rank.NOISE)
