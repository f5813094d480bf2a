"""Ranks symbols by how central they are: PageRank over the files, passed on to the definitions that they use."""

import math
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from ctxls.code.files.file_roles import Role
from ctxls.code.graph.index.reader import IndexReader
from ctxls.code.graph.resolution.fact_source import home_of
from ctxls.code.graph.resolution.linker import ANY_MEMBER, Edge, Target
from ctxls.code.languages import Definition, language_of, rules_for
from ctxls.code.languages.facts import CLASSES, CONTAINERS, EXTENSION, FUNCTIONS, IMPORTS

# Rank that is passed on for long collects in small helpers, which say little of what a project is.
_DAMPING = 0.5
_ROUNDS = 8
_FOCUS_SHARE = 0.4  # of the starting rank, for the files that the user is working on
_ROLE_WEIGHTS = {Role.SOURCE: 1.0, Role.TEST: 0.5, Role.EXAMPLE: 0.3}
_MOST_GUESSES = 4  # a name match that could mean more definitions than this means none


class RankedSymbol(NamedTuple):
    path: str
    definition: Definition
    score: float


class Ranking:
    """It holds for one generation of the index."""

    def __init__(self, index: IndexReader) -> None:
        files = {file.path: file for file in index.files() if not file.role.is_foreign}
        # Tests pass rank to the source, but are ranked themselves only where there is nothing else.
        own = [
            path
            for path, file in files.items()
            if file.role == Role.SOURCE and language_of(path) and index.definitions(path)
        ]
        self._symbols = [(path, each) for path in own or files for each in index.definitions(path)]
        self._by_target: dict[Target, int] = {}  # a symbol is known by its position in `_symbols`
        self._methods: dict[str, list[int]] = defaultdict(list)
        for at, (path, each) in enumerate(self._symbols):
            if each.has_body or (home_of(path, each.key), each.key) not in self._by_target:
                self._by_target[home_of(path, each.key), each.key] = at
            if each.kind == "method":
                self._methods[each.name].append(at)
        self._shares = {path: self._share_out(path, edges) for path, edges in index.all_outgoing() if path in files}
        self._start = {path: _ROLE_WEIGHTS[files[path].role] * math.sqrt(files[path].lines) for path in self._shares}

    def _share_out(self, path: str, edges: dict[Edge, list[int]]) -> dict[int, float]:
        """Return the share of a file's rank that it passes to each symbol that it uses."""
        weights: dict[int, float] = defaultdict(float)
        for (home, key, kind, _), lines in edges.items():
            if (known := self._by_target.get((home, key))) is not None:
                targets, certainty = [known], 1.0
            elif home == ANY_MEMBER and 0 < len(targets := self._methods.get(key, [])) <= _MOST_GUESSES:
                certainty = 0.5 / len(targets)
            else:
                continue
            weight = math.sqrt(len(lines)) * (0.5 if kind == IMPORTS else 1) * certainty
            for at in targets:
                weights[at] += weight * (0.1 if self._symbols[at][0] == path else 1)
        total = sum(weights.values())
        # A file that uses one thing is weaker evidence for it than a file that uses many.
        return {at: weight / (total + 5) for at, weight in weights.items()}

    def symbols(self, focus: Collection[str] = ()) -> list[RankedSymbol]:
        """Return the symbols, most central first. A class also has the rank of its members."""
        received = self._page_rank(focus)
        scores = [0.0] * len(self._symbols)
        first_of_file = 0
        for at, (path, each) in enumerate(self._symbols):
            if at and path != self._symbols[at - 1][0]:
                first_of_file = at
            scores[at] += received.get(at, 0.0)
            if each.parent >= 0 and self._symbols[first_of_file + each.parent][1].kind in CONTAINERS:
                scores[first_of_file + each.parent] += received.get(at, 0.0)
        ranked = [
            RankedSymbol(path, each, (score + 1e-9) * _importance(path, each))
            for (path, each), score in zip(self._symbols, scores, strict=True)
            if each.kind not in ("heading", "test", "namespace", EXTENSION)
        ]
        return sorted(ranked, key=lambda each: -each.score)

    def _page_rank(self, focus: Collection[str]) -> dict[int, float]:
        focused = [path for path in focus if path in self._start]
        total = sum(self._start.values()) or 1
        unfocused_share = 1 - _FOCUS_SHARE if focused else 1
        start = {path: weight / total * unfocused_share for path, weight in self._start.items()}
        for path in focused:
            start[path] += _FOCUS_SHARE / len(focused)
        rank, received = start, dict[int, float]()
        for _ in range(_ROUNDS):
            received = defaultdict(float)
            for path, shares in self._shares.items():
                file_rank = rank[path]
                for at, share in shares.items():
                    received[at] += file_rank * share
            rank = defaultdict(float, {path: (1 - _DAMPING) * weight for path, weight in start.items()})
            for at, amount in received.items():
                rank[self._symbols[at][0]] += _DAMPING * amount
        return received


def _importance(path: str, definition: Definition) -> float:
    size = math.sqrt(min(definition.end - definition.start + 1, 1000))
    kind = 1 if definition.kind in CLASSES or definition.kind in FUNCTIONS or definition.kind == "type" else 0.3
    return size * kind * (0.1 if rules_for(path).is_private(definition.name) else 1)
