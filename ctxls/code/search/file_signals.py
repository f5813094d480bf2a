"""Weighs what says that a whole file is about a topic: its name, the sum of its passages, and how many files use it."""

import json
import math
import posixpath
from collections.abc import Collection, Mapping

from ctxls.base.stems import stem_of
from ctxls.code.graph.index.reader import IndexReader
from ctxls.code.graph.index.schema import hash_name
from ctxls.code.graph.index.search_terms import terms_of, words_of
from ctxls.code.graph.queries import log_query
from ctxls.code.graph.resolution.fact_source import home_of

_NAME_WEIGHT = _PASSAGES_WEIGHT = _CENTRALITY_WEIGHT = 0.5  # beside those of `Signals`
_SHORTEST_ABBREVIATION = 3  # letters
_USER_COUNT = """SELECT count(DISTINCT file) FROM incoming
    WHERE target IN (SELECT value FROM json_each(?)) AND file != (SELECT id FROM files WHERE path = ?)"""


def weigh_files(
    index: IndexReader, stems: Collection[str], passage_sums: Mapping[str, float], priors: Mapping[str, float]
) -> dict[str, float]:
    """Return what each file gains, given the stems of the query and the summed scores of each file's passages."""
    passages = _scale_to_best({path: priors[path] * total for path, total in passage_sums.items()})
    centrality = _scale_to_best({path: priors[path] * math.log1p(_count_users(index, path)) for path in passage_sums})
    return {
        path: _NAME_WEIGHT * priors[path] * _share_of_name(path, stems)
        + _PASSAGES_WEIGHT * passages[path]
        + _CENTRALITY_WEIGHT * centrality[path]
        for path in passage_sums
    }


def _scale_to_best(scores: Mapping[str, float]) -> dict[str, float]:
    best = max(scores.values(), default=0) or 1
    return {path: score / best for path, score in scores.items()}


def _share_of_name(path: str, stems: Collection[str]) -> float:
    """Return the share of the parts of the file's name that the query has."""
    name = posixpath.basename(path).lstrip(".").partition(".")[0]
    if stem_of(name.lower()) in stems:
        return 1
    terms = set(terms_of(words_of(name)).decode().split())
    parts = {stem_of(term) for term in terms - {word.decode() for word in words_of(name.lower())} or terms}
    return sum(1 for part in parts if any(_is_same_word(part, stem) for stem in stems)) / max(1, len(parts))


def _is_same_word(one: str, other: str) -> bool:
    """Say whether two stems are equal, or one abbreviates the other, as `config` does `configur`."""
    shorter, longer = sorted((one, other), key=len)
    return one == other or (len(shorter) >= _SHORTEST_ABBREVIATION and longer.startswith(shorter))


@log_query
def _count_users(index: IndexReader, path: str) -> int:
    """Count the other files that use an outermost definition of the saved file. Unlike PageRank, this reads little."""
    definitions = index.definitions(path)
    keys = {each.key for each in definitions if each.parent < 0 or definitions[each.parent].kind == "namespace"}
    targets = [hash_name(home_of(path, key), key) for key in keys]
    return int(index.execute(_USER_COUNT, (json.dumps(targets), path)).fetchone()[0])
