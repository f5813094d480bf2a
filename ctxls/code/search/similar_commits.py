"""Votes for the files that were changed by past commits whose subjects are like the query."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ctxls.code.files.git_history import GitHistory
from ctxls.code.graph.index.search_terms import terms_in

_COMMITS = 1000
_MOST_FILES = 20  # a commit that changes more is about none of them
_VOTERS = 30


class PastCommit(NamedTuple):
    terms: set[bytes]  # of its subject
    paths: frozenset[str]


_cache: WeakKeyDictionary[GitHistory, list[PastCommit]] = WeakKeyDictionary()


def read_past_commits(history: GitHistory) -> list[PastCommit]:
    """Return the recent commits, newest first. Git is asked once for each state of the repository."""
    if history not in _cache:
        commits = history.repository.recent_commits(_COMMITS)
        _cache[history] = [
            PastCommit(terms_in(each.subject), each.paths) for each in commits if len(each.paths) <= _MOST_FILES
        ]
    return _cache[history]


def vote_for_files(
    commits: Iterable[PastCommit], weight_of: Callable[[Iterable[bytes]], float], priors: Mapping[str, float]
) -> dict[str, float]:
    """Let each of the commits most like the query share a vote among its source files. Of equals, the newer votes."""
    alike = [
        (weight, sources)
        for terms, paths in commits
        if (weight := weight_of(terms)) and (sources := [path for path in paths if priors.get(path) == 1])
    ]
    votes: dict[str, float] = defaultdict(float)
    for weight, sources in heapq.nlargest(_VOTERS, alike, lambda each: each[0]):
        for path in sources:
            votes[path] += weight * weight / len(sources)
    return votes
