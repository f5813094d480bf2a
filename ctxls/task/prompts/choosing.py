"""Which prompts stay when the record does not fit. None stays without the later ones that may change it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ctxls.task.prompts import cues
from ctxls.task.prompts.record import Prompt
from ctxls.task.prompts.sentences import sentences

_RECENT = 3  # prompts that stay whatever they say, as "yes, do that" needs those before it
_OPENING = 3  # prompts at the start, which usually say what the work is and how to go about it
_NEAR = 2  # prompts after one, within which "scrap that" is taken to mean it
_FIRST_MENTIONS = 2  # later prompts on a rule's subject that stay even if they show no sign of changing it


class _Reading(NamedTuple):
    is_rule: bool
    directs: bool
    changes: bool
    changes_any: bool
    subjects: frozenset[str]
    rule_subjects: frozenset[str]


@lru_cache(4096)
def _reading(text: str) -> _Reading:
    rules = " ".join(filter(cues.looks_like_a_rule, (text[start:end] for start, end in sentences(text))))
    changes = cues.may_change_earlier(text), cues.may_change_any(text)
    return _Reading(bool(rules), cues.may_direct(text), *changes, cues.subjects_of(text), cues.subjects_of(rules))


class Bearing:
    """Which prompts of a record may change which. Prompts are named by their position in it."""

    def __init__(self, record: Sequence[Prompt]) -> None:
        self.readings = [_reading(prompt.text) for prompt in record]
        self._on_anything = [
            at for at, each in enumerate(record) if each.kind == "gap" or self.readings[at].changes_any
        ]
        self._mentions: dict[str, list[int]] = defaultdict(list)
        self._changes: dict[str, list[int]] = defaultdict(list)
        for at, reading in enumerate(self.readings):
            for subject in reading.subjects:
                self._mentions[subject].append(at)
                if reading.changes:
                    self._changes[subject].append(at)

    def later(self, at: int, subjects: frozenset[str] | None = None) -> Iterator[int]:
        """Yield those that may change that one, or only what it says on `subjects`. Some come twice."""
        reading = self.readings[at]
        following = range(at + 1, min(at + 1 + _NEAR, len(self.readings)))
        yield from (each for each in following if self.readings[each].changes)
        yield from _after(self._on_anything, at)
        for subject in reading.subjects if subjects is None else subjects:
            yield from _after(self._changes[subject], at)
        for subject in reading.rule_subjects if subjects is None else subjects:
            mentions = _after(self._mentions[subject], at)
            yield from (*mentions[:_FIRST_MENTIONS], *mentions[-1:])


def _after(positions: list[int], at: int) -> list[int]:
    return positions[bisect_right(positions, at) :]


class _Choice:
    def __init__(self, bearing: Bearing, sizes: Sequence[int], room: int) -> None:
        self.kept: set[int] = set()
        self._bearing, self._sizes, self._room = bearing, sizes, room
        self._too_large: set[int] = set()

    def add(self, group: Iterable[int]) -> None:
        """Take all of them, or none."""
        new = set(group) - self.kept
        if (size := sum(self._sizes[at] for at in new)) <= self._room:
            self._room -= size
            self.kept |= new

    def add_with_all_that_follow(self, first: int) -> None:
        group, waiting, size = {first}, [first], 0
        while waiting:
            at = waiting.pop()
            size += 0 if at in self.kept else self._sizes[at]
            if size > self._room or at in self._too_large:
                self._too_large.add(first)
                return
            new = set(self._bearing.later(at)) - group - self.kept
            group |= new
            waiting += new
        self.add(group)


def chosen(record: Sequence[Prompt], sizes: Sequence[int], room: int, held: int = 0) -> set[int]:
    """Return the positions of those that stay. The agent still has the last `held`, which take no room."""
    bearing = Bearing(record)
    readings, newest_first = bearing.readings, range(len(record) - 1, -1, -1)
    choice = _Choice(bearing, [*sizes, *[0] * held], room)
    choice.add(newest_first[: max(1, held)])
    choice.add(newest_first[: max(_RECENT, held)])
    # The oldest rules are the ones that a summary has lost, so they come first.
    suggested = [at for at, prompt in enumerate(record) if prompt.suggested]
    for at in [*suggested, *(at for at, reading in enumerate(readings) if reading.is_rule)]:
        choice.add([at, *bearing.later(at, readings[at].rule_subjects)])
    for at in range(min(_OPENING, len(record))):
        choice.add([at, *bearing.later(at)])
    directing = [at for at in newest_first if readings[at].directs]
    for at in [*sorted(choice.kept, reverse=True), *directing, *newest_first]:
        choice.add_with_all_that_follow(at)
    return choice.kept
