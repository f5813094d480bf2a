"""What was changed when the words of a report came up before."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ctxls.code.files.history import GitHistory
from ctxls.code.graph.index.search_terms import terms_in

_COMMITS = 1000
_SWEEPING = 20  # files: a commit that changes more is about none of them
_NEAREST = 30


class Precedent(NamedTuple):
    terms: set[bytes]  # of a commit's subject
    paths: frozenset[str]


_known: WeakKeyDictionary[GitHistory, list[Precedent]] = WeakKeyDictionary()


def precedents_in(history: GitHistory) -> list[Precedent]:
    """Newest first. Git is asked once for each state of the repository."""
    if history not in _known:
        commits = history.repository.recent_commits(_COMMITS)
        _known[history] = [
            Precedent(terms_in(each.subject), each.paths) for each in commits if len(each.paths) <= _SWEEPING
        ]
    return _known[history]


def changed_for(
    precedents: Iterable[Precedent], worth_of: Callable[[Iterable[bytes]], float], priors: Mapping[str, float]
) -> dict[str, float]:
    """The commits most like the query each share a vote among their source files. Of equals, the newer vote."""
    alike = [
        (worth, sources)
        for terms, paths in precedents
        if (worth := worth_of(terms)) and (sources := [path for path in paths if priors.get(path) == 1])
    ]
    votes: dict[str, float] = defaultdict(float)
    for worth, sources in heapq.nlargest(_NEAREST, alike, lambda each: each[0]):
        for path in sources:
            votes[path] += worth * worth / len(sources)
    return votes
