"""Chooses which prompts stay when not all of them fit. None stays without the later ones that may change it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ctxls.task.prompt_record import Prompt
from ctxls.task.prompts import rule_keywords
from ctxls.task.prompts.sentences import sentences

_RECENT = 3  # prompts that stay whatever they say, as "yes, do that" needs those before it
_OPENING = 3  # prompts at the start, which usually say what the work is and how to go about it
_NEAR = 2  # prompts after one, within which "scrap that" is taken to mean it
_FIRST_MENTIONS = 2  # later prompts on a rule's subject that stay even if they show no sign of changing it


class _Traits(NamedTuple):
    is_rule: bool
    directs: bool
    changes: bool
    changes_any: bool
    subjects: frozenset[str]
    rule_subjects: frozenset[str]


@lru_cache(4096)
def _traits_of(text: str) -> _Traits:
    rules = " ".join(filter(rule_keywords.looks_like_a_rule, (text[start:end] for start, end in sentences(text))))
    changes = rule_keywords.may_change_earlier(text), rule_keywords.may_change_any(text)
    subjects = rule_keywords.subjects_of(text), rule_keywords.subjects_of(rules)
    return _Traits(bool(rules), rule_keywords.may_direct(text), *changes, *subjects)


class PromptLinks:
    """Knows which prompts may change which earlier ones. Prompts are named by their position in the record."""

    def __init__(self, record: Sequence[Prompt]) -> None:
        self.traits = [_traits_of(prompt.text) for prompt in record]
        self._changes_any = [at for at, each in enumerate(record) if each.kind == "gap" or self.traits[at].changes_any]
        self._mentions: dict[str, list[int]] = defaultdict(list)
        self._changes: dict[str, list[int]] = defaultdict(list)
        for at, trait in enumerate(self.traits):
            for subject in trait.subjects:
                self._mentions[subject].append(at)
                if trait.changes:
                    self._changes[subject].append(at)

    def changers_of(self, at: int, subjects: frozenset[str] | None = None) -> Iterator[int]:
        """Yield the later prompts that may change that one, or only what it says on `subjects`. Some come twice."""
        trait = self.traits[at]
        following = range(at + 1, min(at + 1 + _NEAR, len(self.traits)))
        yield from (each for each in following if self.traits[each].changes)
        yield from _after(self._changes_any, at)
        for subject in trait.subjects if subjects is None else subjects:
            yield from _after(self._changes[subject], at)
        for subject in trait.rule_subjects if subjects is None else subjects:
            mentions = _after(self._mentions[subject], at)
            yield from (*mentions[:_FIRST_MENTIONS], *mentions[-1:])


def _after(positions: list[int], at: int) -> list[int]:
    return positions[bisect_right(positions, at) :]


class _PromptSelection:
    def __init__(self, links: PromptLinks, sizes: Sequence[int], limit: int) -> None:
        self.kept: set[int] = set()
        self._links, self._sizes, self._left = links, sizes, limit
        self._too_large: set[int] = set()

    def add(self, group: Iterable[int]) -> None:
        """Keep all the prompts of the group if they fit together, and otherwise none."""
        new = set(group) - self.kept
        if (size := sum(self._sizes[at] for at in new)) <= self._left:
            self._left -= size
            self.kept |= new

    def add_with_changers(self, first: int) -> None:
        """Keep the prompt with those that may change it, those that may change them, and so on."""
        group, waiting, size = {first}, [first], 0
        while waiting:
            at = waiting.pop()
            size += 0 if at in self.kept else self._sizes[at]
            if size > self._left or at in self._too_large:
                self._too_large.add(first)
                return
            new = set(self._links.changers_of(at)) - group - self.kept
            group |= new
            waiting += new
        self.add(group)


def select_prompts(record: Sequence[Prompt], sizes: Sequence[int], limit: int, held: int = 0) -> set[int]:
    """Return the positions of the prompts that stay. The agent still has the last `held`, so those cost nothing."""
    links = PromptLinks(record)
    traits, newest_first = links.traits, range(len(record) - 1, -1, -1)
    selection = _PromptSelection(links, [*sizes, *[0] * held], limit)
    selection.add(newest_first[: max(1, held)])
    selection.add(newest_first[: max(_RECENT, held)])
    # The oldest rules are the ones that a summary has lost, so they come first.
    suggested = [at for at, prompt in enumerate(record) if prompt.suggested]
    for at in [*suggested, *(at for at, trait in enumerate(traits) if trait.is_rule)]:
        selection.add([at, *links.changers_of(at, traits[at].rule_subjects)])
    for at in range(min(_OPENING, len(record))):
        selection.add([at, *links.changers_of(at)])
    directing = [at for at in newest_first if traits[at].directs]
    for at in [*sorted(selection.kept, reverse=True), *directing, *newest_first]:
        selection.add_with_changers(at)
    return selection.kept
