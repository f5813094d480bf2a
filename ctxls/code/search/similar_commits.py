"""Votes for the files that were changed by past commits whose subjects are like the query."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache

from ctxls.code.files.git import Repository
from ctxls.code.graph.index.search_terms import terms_in

_COMMITS = 1000
_MOST_FILES = 20  # a commit that changes more is about none of them
_VOTERS = 30


@lru_cache(maxsize=4)
def _read_commits(repository: Repository, stamp: object) -> list[tuple[set[bytes], frozenset[str]]]:
    """Return the terms of each recent commit's subject, and its paths. Git is asked once for each `stamp`."""
    commits = repository.recent_commits(_COMMITS)
    return [(terms_in(each.subject), each.paths) for each in commits if len(each.paths) <= _MOST_FILES]


def vote_for_files(
    repository: Repository, weight_of: Callable[[Iterable[bytes]], float], priors: Mapping[str, float]
) -> dict[str, float]:
    """Let each of the commits most like the query share a vote among its source files. Of equals, the newer votes."""
    alike = [
        (weight, sources)
        for terms, paths in _read_commits(repository, repository.stamp())
        if (weight := weight_of(terms)) and (sources := [path for path in paths if priors.get(path) == 1])
    ]
    votes: dict[str, float] = defaultdict(float)
    for weight, sources in heapq.nlargest(_VOTERS, alike, lambda each: each[0]):
        for path in sources:
            votes[path] += weight * weight / len(sources)
    return votes
