"""Finds the definitions that a query names or points at, and those that they use."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ctxls.base.stems import stem_of
from ctxls.code.graph.queries import Graph
from ctxls.code.graph.resolution.linker import ANY_MEMBER, ANY_NAME, Target
from ctxls.code.languages.facts import IMPORTS
from ctxls.code.search.file_scores import Corpus
from ctxls.code.search.query import SearchQuery
from ctxls.code.search.query_locations import QueryLocation, find_locations

WHOLE_FILE = -1
_MOST_DEFINING_FILES = 50  # a name that more files define says nothing, unless it is the whole query
_SEEDS = 8  # the strongest definitions, whose calls are followed
_MOST_USED = 40  # a definition that uses more says nothing of any
_STEPS = 3  # of calls, down from what a report names
_DECAY = 0.6  # the share of its weight that a definition hands on
_MODULE_WEIGHT = 0.5  # a dotted path is often only an import in an example

Weights = dict[str, dict[int, float]]  # by path, then by the position of a definition or WHOLE_FILE
Seed = tuple[float, str, int]  # a weight, a path and a position


class _NamedDefinition(NamedTuple):
    path: str
    position: int
    weight: float
    is_whole_name: bool  # it fits the name's qualifier too, if there is one


def _no_weights() -> Weights:
    return defaultdict(lambda: defaultdict(float))


class GraphEvidence:
    def __init__(self, graph: Graph, corpus: Corpus, query: SearchQuery) -> None:
        self._graph = graph
        self._corpus = corpus
        self.named = _no_weights()  # what the query names. These three have weights from 0 to 1.
        self.pointed = _no_weights()  # what its paths and frames point at
        self.used = _no_weights()  # what those use
        self.reached: dict[str, float] = defaultdict(float)  # files further down a report's calls, on no set scale
        self.lines: dict[str, list[tuple[int, float]]] = defaultdict(list)  # those pointed at, weightiest first
        self.is_defined = False  # a definition has the whole of a name in the query, with its qualifier
        self.locations = find_locations(graph, query.locations)
        for path, location in self.locations:
            self._weigh_location(path, location)
        self._weigh_names(query)
        seeds = self._weigh_callees()
        if query.is_report:
            self._weigh_deeper_callees(seeds)

    def lines_using_named(self, path: str) -> list[int]:
        """Return the lines of a file that use a named definition, or possibly do. An import does not count."""
        edges = self._graph.outgoing(path).items()
        return sorted(n for edge, lines in edges if edge[:2] in self._wanted and edge[2] != IMPORTS for n in lines)

    @cached_property
    def _wanted(self) -> set[Target]:
        if self.locations:  # `cart.py` asks for the file, not for what uses a `cart`
            return set()
        symbols = [self._graph.symbol(path, at) for path, inside in self.named.items() for at in inside]
        by_name = {(home, each.definition.name) for each in symbols for home in (ANY_MEMBER, ANY_NAME)}
        return by_name | {each.target for each in symbols}

    def _weigh_location(self, path: str, location: QueryLocation) -> None:
        """Weigh a location. A report may be of another version, so a frame's function is believed before its line."""
        file, definitions = self._graph.file(path), self._graph.definitions(path)
        line = location.line if file and location.line <= file.lines else 0
        around = [at for at, each in enumerate(definitions) if each.start <= line <= each.end]
        by_name = [at for at, each in enumerate(definitions) if each.name == location.function]
        if by_name and not set(around) & set(by_name):
            around, line = [min(by_name, key=lambda at: abs(definitions[at].line - location.line))], 0
        for at in (WHOLE_FILE, *around[-1:]):
            self.pointed[path][at] = max(self.pointed[path][at], location.weight)
        if line:
            self.lines[path].append((line, location.weight))

    def _weigh_names(self, query: SearchQuery) -> None:
        best: dict[tuple[str, int], float] = {}
        for names, weight in query.names.items():
            for end in range(len(names), 0, -1):
                if query.is_name and best:  # the name's owners were not asked for
                    break
                share = 1 if end == len(names) else 0.5
                for path, at, score, is_whole_name in self._definitions(names[:end], query.is_name):
                    self.is_defined |= is_whole_name and end == len(names)
                    best[path, at] = max(best.get((path, at), 0), share * weight * score)
                modules = self._corpus.modules(names[:end]) if end > 1 else []
                for path in modules:
                    pointed = self.pointed[path]
                    pointed[WHOLE_FILE] = max(pointed[WHOLE_FILE], _MODULE_WEIGHT / len(modules))
        top = max(best.values(), default=1)
        for (path, at), weight in best.items():
            self.named[path][at] = weight / top

    def _definitions(self, names: tuple[str, ...], is_whole_query: bool) -> Iterator[_NamedDefinition]:
        """Yield the name's definitions, each with a weight that falls with the files that define or use the name."""
        *owners, name = names
        priors = self._corpus.priors
        found = [each for each in self._graph.definitions_named(name) if each[0] in priors]
        qualified = [
            (path, at, qualname)
            for path, at, qualname in (found if owners else ())
            if f".{qualname}".endswith(f".{owners[-1]}.{name}")
            or (qualname == name and owners[-1] in path.replace(".", "/").split("/"))
        ]
        files = {path for path, _, _ in qualified or found}
        if not files or (len(files) > _MOST_DEFINING_FILES and not is_whole_query):
            return
        rarity = self._corpus.rarity
        rare = max(rarity.get(stem_of(each.lower()), 1) for each in (names[-2:] if qualified else [name]))
        source_count = max(1, sum(priors[path] == 1 for path in files))
        for path, at, qualname in qualified or found:
            # A bare name is seldom a member's, and a qualified one is seldom at the top level.
            fits = qualified or is_whole_query or bool(owners) != (qualname == name)
            weight = priors[path] * rare / math.sqrt(source_count) * (1 if fits else 0.5)
            yield _NamedDefinition(path, at, weight, bool(qualified) or not owners)

    def _weigh_callees(self) -> list[Seed]:
        """Weigh what the strongest definitions use, as a fault is often in something that the named code calls."""
        seeds = [
            (weight, path, at)
            for weights in (self.named, self.pointed)
            for path, inside in weights.items()
            for at, weight in inside.items()
            if at != WHOLE_FILE
        ]
        for weight, path, at in _strongest(seeds):
            targets = self._targets(path, at)
            for target in targets if len(targets) <= _MOST_USED else ():
                for home, position in self._positions(target):
                    used = self.used[home]
                    used[position] = min(1, used[position] + weight / math.sqrt(len(targets)))
        return seeds

    def _weigh_deeper_callees(self, seeds: list[Seed]) -> None:
        """Follow the calls further down, through source files alone. This is too vague to choose within a file."""
        priors = self._corpus.priors
        seeds = [seed for seed in seeds if priors.get(seed[1]) == 1]
        for _ in range(_STEPS):
            below: dict[tuple[str, int], float] = defaultdict(float)
            for weight, path, at in _strongest(seeds):
                targets = self._targets(path, at)
                for target in targets:
                    found = [each for each in self._positions(target) if priors.get(each[0]) == 1]
                    for each in found:
                        below[each] += _DECAY * weight / math.sqrt(len(targets)) / len(found)
            seeds = [(weight, path, at) for (path, at), weight in below.items()]
            for weight, path, _ in seeds:
                self.reached[path] += weight

    def _targets(self, path: str, at: int) -> list[Target]:
        """Return what a definition is certain to use."""
        user = self._graph.definitions(path)[at]
        edges = self._graph.outgoing(path).items()
        inside = (edge for edge, lines in edges if edge[3] and any(user.start <= line <= user.end for line in lines))
        return sorted({(home, key) for home, key, _, _ in inside if key})

    def _positions(self, target: Target) -> list[tuple[str, int]]:
        return [(path, self._graph.definitions(path).index(each)) for path, each in self._graph.definitions_of(target)]


def _strongest(seeds: list[Seed]) -> list[Seed]:
    return heapq.nsmallest(_SEEDS, seeds, lambda seed: (-seed[0], *seed[1:]))
