"""Which files and symbols are central: PageRank over the files, passed on to the definitions they use."""

import math
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from ctxls.code.files.roles import Role
from ctxls.code.graph.index.stored import StoredIndex
from ctxls.code.graph.resolution.fact_source import home_of
from ctxls.code.graph.resolution.linker import ANY_MEMBER, Target
from ctxls.code.languages import Definition, language_of, rules_for
from ctxls.code.languages.facts import CLASSES, EXTENSION, FUNCTIONS, HOLDERS, IMPORTS

# Rank that is passed on for long collects in small helpers, which say little of what a project is.
_DAMPING = 0.5
_ROUNDS = 8
_FOCUS_SHARE = 0.4  # of the starting rank, for the files that the user is working on
_START = {Role.SOURCE: 1.0, Role.TEST: 0.5, Role.EXAMPLE: 0.3}
_MOST_NAMESAKES = 4  # a name match that could mean more definitions than this means none


class Ranked(NamedTuple):
    path: str
    definition: Definition
    score: float


class Ranking:
    """Good for one generation of the index."""

    def __init__(self, stored: StoredIndex) -> None:
        files = {file.path: file for file in stored.files() if not file.role.foreign}
        # Tests vouch for source. They are ranked themselves only where there is nothing else.
        own = [
            path
            for path, file in files.items()
            if file.role == Role.SOURCE and language_of(path) and stored.definitions(path)
        ]
        self._symbols = [(path, each) for path in own or files for each in stored.definitions(path)]
        by_target: dict[Target, int] = {}
        by_name: dict[str, list[int]] = defaultdict(list)
        for at, (path, each) in enumerate(self._symbols):
            if each.has_body or (home_of(path, each.key), each.key) not in by_target:
                by_target[home_of(path, each.key), each.key] = at
            if each.kind == "method":
                by_name[each.name].append(at)
        self._shares: dict[str, dict[int, float]] = {}
        self._start: dict[str, float] = {}
        for path, edges in stored.all_outgoing():
            if path not in files:
                continue
            weights: dict[int, float] = defaultdict(float)
            for (where, key, kind, _), lines in edges.items():
                guesses = by_name.get(key, ()) if where == ANY_MEMBER else ()
                known = by_target.get((where, key))
                targets = [known] if known is not None else guesses if len(guesses) <= _MOST_NAMESAKES else ()
                for at in targets:
                    weight = math.sqrt(len(lines)) * (0.5 if kind == IMPORTS else 1)
                    if known is None:
                        weight *= 0.5 / len(guesses)
                    weights[at] += weight * (0.1 if self._symbols[at][0] == path else 1)
            total = sum(weights.values())
            # A file that uses one thing is not as strong a witness for it as a file that uses many.
            self._shares[path] = {at: weight / (total + 5) for at, weight in weights.items()}
            self._start[path] = _START[files[path].role] * math.sqrt(files[path].lines)

    def symbols(self, focus: Collection[str] = ()) -> list[Ranked]:
        """Best first. A class also has the rank of its members."""
        received = self._received(focus)
        scores = [0.0] * len(self._symbols)
        first_of_file = 0
        for at, (path, each) in enumerate(self._symbols):
            if at and path != self._symbols[at - 1][0]:
                first_of_file = at
            scores[at] += received.get(at, 0.0)
            if each.parent >= 0 and self._symbols[first_of_file + each.parent][1].kind in HOLDERS:
                scores[first_of_file + each.parent] += received.get(at, 0.0)
        ranked = [
            Ranked(path, each, (score + 1e-9) * _substance(path, each))
            for (path, each), score in zip(self._symbols, scores, strict=True)
            if each.kind not in ("heading", "test", "namespace", EXTENSION)
        ]
        return sorted(ranked, key=lambda each: -each.score)

    def _received(self, focus: Collection[str]) -> dict[int, float]:
        focused = [path for path in focus if path in self._start]
        total = sum(self._start.values()) or 1
        start = {path: weight / total * (1 - _FOCUS_SHARE * bool(focused)) for path, weight in self._start.items()}
        for path in focused:
            start[path] += _FOCUS_SHARE / len(focused)
        rank, received = start, dict[int, float]()
        for _ in range(_ROUNDS):
            received = defaultdict(float)
            for path, shares in self._shares.items():
                given = rank[path]
                for at, share in shares.items():
                    received[at] += given * share
            rank = defaultdict(float, {path: (1 - _DAMPING) * weight for path, weight in start.items()})
            for at, amount in received.items():
                rank[self._symbols[at][0]] += _DAMPING * amount
        return received


def _substance(path: str, definition: Definition) -> float:
    size = math.sqrt(min(definition.end - definition.start + 1, 1000))
    kind = 1 if definition.kind in CLASSES or definition.kind in FUNCTIONS or definition.kind == "type" else 0.3
    return size * kind * (0.1 if rules_for(path).is_private(definition.name) else 1)
