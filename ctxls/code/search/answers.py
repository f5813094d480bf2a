"""Ranks whole definitions as answers to a question.

A search spreads its hits over many files, but an answer often stands in several functions of one. So search only picks
the files here, and all their definitions are then compared with each other.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ctxls.base.stems import prefix_of, stem_of
from ctxls.code.graph.index.search_terms import terms_in
from ctxls.code.graph.queries import Symbol
from ctxls.code.languages import Definition, language_of
from ctxls.code.languages.facts import FUNCTIONS
from ctxls.code.search.file_scores import half_saturation
from ctxls.code.search.passages import Passage, passages_of
from ctxls.code.search.query import SearchQuery, parse_query
from ctxls.code.search.searcher import Searcher
from ctxls.code.snapshot import Snapshot
from ctxls.protocol.code_records import Hit

_HITS = 30
_FILES = 10
_USUAL_DEFINITION = 200  # words
_IN_NAME = 0.5  # what the question's words count in a name, beside their count in the text
_AS_HIT = 0.25  # what it counts to be search's best hit. For a name, an exact string or a report, that counts 1.
_OF_FILE = 0.4  # the share of a score that depends on the file's best hit
_NOT_FUNCTION = 0.75  # what a type, a variable or a function of a line or two keeps
_PROSE_OR_TEST = 0.5  # These repeat a question's words without answering it.
# These words make a sentence a question. They are rare in code, so they would weigh much.
_ASKING_WORDS = re.compile(
    r"\b(?:happens?|works?|handled|implemented|determined|decided|defined|done|used|gets|behind|exactly|actually|"
    r"explain|responsible|code|codebase|logic)\b(?![-_.(`'\"])"
)


class Candidate(NamedTuple):
    """A definition that may answer the question, or a stretch of lines that is in none."""

    path: str
    start: int
    end: int
    symbol: Symbol | None
    score: float = 0
    stems: frozenset[str] = frozenset()  # those of the question that it holds


class Area(NamedTuple):
    """The code in which to look."""

    holds: Callable[[str, int], bool]  # takes a path and a line
    paths: Sequence[str]  # its files


def parse_question(question: str) -> SearchQuery:
    query = parse_query(question)
    if query.is_name or query.is_report or not _ASKING_WORDS.search(question):
        return query
    rest = _ASKING_WORDS.sub(" ", question)
    kept = stems_in(query, rest)
    return query._replace(terms={stem: weight for stem, weight in query.terms.items() if stem in kept} or query.terms)


def stems_in(query: SearchQuery, text: str) -> set[str]:
    """Return the question's stems of which the text holds a form."""
    return _stems_among(query, b" ".join(terms_in(text)))


def _stems_among(query: SearchQuery, terms: bytes) -> set[str]:
    spaced = b" " + terms
    found = set()
    for stem in query.terms:
        if (start := b" " + prefix_of(stem).encode()) in spaced:
            words = re.findall(re.escape(start) + rb"\S*", spaced)
            if any(stem_of(word[1:].decode()) == stem for word in words):
                found.add(stem)
    return found


def rank_answers(snapshot: Snapshot, query: SearchQuery, area: Area | None) -> list[Candidate]:
    """Return the candidates that hold any of the question's words or a hit, best first."""
    searcher = Searcher(snapshot, query, set(area.paths).__contains__ if area else None)
    hits = searcher.hits(_HITS)
    hits = [hit for hit in hits if area is None or area.holds(hit.path, hit.line)]
    best_hit = max((hit.score for hit in hits), default=0) or 1
    files = {hit.path: hit.score / best_hit for hit in reversed(hits)}
    paths = list(dict.fromkeys([*(hit.path for hit in hits), *(area.paths if area else ())]))[:_FILES]
    pool = {each: parts for path in paths for each, parts in _passages_by_candidate(snapshot, path).items()}
    if area:
        pool = {each: parts for each, parts in pool.items() if area.holds(each.path, _line_of(each))}
    held = {each: _stems_among(query, b" ".join(part.terms for part in parts)) for each, parts in pool.items()}
    holders = Counter(stem for stems in held.values() for stem in stems)
    weights = {stem: query.terms[stem] * math.log(1 + len(pool) / count) for stem, count in sorted(holders.items())}
    whole = math.fsum(weights.values()) or 1
    as_hit = 1 if query.is_name or query.is_report or searcher.exact_lines else _AS_HIT
    ranked = []
    for each, parts in pool.items():
        stems, own_hit = held[each], _best_hit_in(hits, each.path, parts)
        if stems or own_hit:
            named = stems_in(query, each.symbol.definition.qualname) if each.symbol else set()
            in_name = math.fsum(weights.get(stem, 0) for stem in named)
            score = (_text_score(parts, {stem: weights[stem] for stem in stems}) + _IN_NAME * in_name) / whole
            score = (score + as_hit * own_hit / best_hit) * (1 - _OF_FILE + _OF_FILE * files.get(each.path, 0))
            stems = stems | stems_in(query, each.path)
            ranked.append(each._replace(score=score * _prior(snapshot, query, each), stems=frozenset(stems)))
    return sorted(ranked, key=lambda each: (-each.score, each.path, each.start))


def _line_of(candidate: Candidate) -> int:
    return candidate.symbol.definition.line if candidate.symbol else candidate.start


def _best_hit_in(hits: Sequence[Hit], path: str, passages: Sequence[Passage]) -> float:
    return next((hit.score for hit in hits if hit.path == path and any(each.holds(hit.line) for each in passages)), 0)


def _text_score(passages: Sequence[Passage], weights: Mapping[str, float]) -> float:
    """A word counts more the more often it stands in the text, up to its weight."""
    words = b" ".join(each.words for each in passages)
    half = half_saturation(sum(each.length for each in passages), _USUAL_DEFINITION)
    counts = {stem: max(1, words.count(prefix_of(stem).encode())) for stem in weights}
    return math.fsum(weights[stem] * count / (count + half) for stem, count in counts.items())


def _prior(snapshot: Snapshot, query: SearchQuery, candidate: Candidate) -> float:
    is_test = "test" not in query.terms and snapshot.graph.is_test(candidate.path, candidate.start)
    if is_test or language_of(candidate.path) is None:
        return _PROSE_OR_TEST
    definition = candidate.symbol.definition if candidate.symbol else None
    return 1 if definition and definition.kind in FUNCTIONS and definition.end - definition.line > 2 else _NOT_FUNCTION


def _passages_by_candidate(snapshot: Snapshot, path: str) -> dict[Candidate, list[Passage]]:
    definitions = snapshot.graph.definitions(path)
    found: dict[Candidate, list[Passage]] = {}
    for passage in passages_of(snapshot.text(path), tuple(definitions)):
        owner = _owner_of(passage.definition, definitions) if passage.definition else None
        if owner is None or owner.kind == "namespace":
            candidate = Candidate(path, *passage.spans[0], None)
        else:
            candidate = Candidate(path, owner.start, owner.end, Symbol(path, owner))
        found.setdefault(candidate, []).append(passage)
    return found


def _owner_of(definition: Definition, definitions: Sequence[Definition]) -> Definition:
    """A field counts for its type, and all that is inside a function for that function."""
    owner = definitions[definition.parent] if definition.kind == "field" and definition.parent >= 0 else definition
    while definition.parent >= 0:
        definition = definitions[definition.parent]
        if definition.kind in FUNCTIONS:
            owner = definition
    return owner
