"""Finds the shortest chains of calls between definitions, and the calls a few levels below or above one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ctxls.code.files.file_roles import Role
from ctxls.code.graph.calls import MEMBER_KINDS, callers_of, uses_within
from ctxls.code.graph.index.reader import IncomingUses
from ctxls.code.graph.inheritance import find_dispatched_calls, find_overrides
from ctxls.code.graph.queries import Graph, Symbol
from ctxls.code.graph.resolution.linker import ANY_MEMBER, ANY_NAME, Target
from ctxls.code.languages import same_family
from ctxls.code.languages.facts import CALLS, CONTAINERS, FUNCTIONS, REFERS

# Why a hop is only possible.
DISPATCHED = "through an interface or an override"
UNCERTAIN = "one of several targets"
AS_VALUE = "passed as a value"
BY_NAME = "matched by name alone"

_MAX_HOPS_SEEN = 2_000  # by one search
_MAX_HOPS_OF_EXTRA_SEARCH = 500
_MAX_NAMESAKES = 6  # A call of a name that more definitions have says too little to follow.
_MAX_PATHS = 100
_RUNNABLE = FUNCTIONS | {"property", "test"}


class Hop(NamedTuple):
    """One call, on a line of the caller's file."""

    caller: Symbol
    line: int
    callee: Symbol
    doubt: str = ""  # why the call may not reach the callee; empty if it is resolved


class PathSearch(NamedTuple):
    paths: list[list[Hop]]  # all of one length, those with the fewest doubts first
    gave_up: bool = False  # the search reached its limit, so there may be a path, or more of them


class CallWalker:
    """Follows calls in both directions. A call in a nested function also counts for the functions around it."""

    def __init__(self, graph: Graph, *, by_name: bool, with_tests: bool) -> None:
        self._graph = graph
        self._by_name = by_name
        self._with_tests = with_tests
        self._overrides: dict[Symbol, list[Symbol]] = {}
        self._dispatched: dict[Symbol, set[tuple[str, int]]] = {}

    def hops_from(self, caller: Symbol) -> list[Hop]:
        definition = caller.definition
        if definition.kind in CONTAINERS:  # A call of a class also has an edge to its constructor.
            return []
        hops: list[Hop] = []
        for use in uses_within(self._graph, caller.path, definition.start, definition.end):
            if use.kind in (ANY_MEMBER, ANY_NAME):
                hops += (Hop(caller, use.line, each, BY_NAME) for each in self._namesakes(caller, use.name, use.kind))
                continue
            for callee in _with_bodies(use.symbols):
                if (doubt := _doubt_of(use.kind, use.certain, callee)) is not None:
                    hops.append(Hop(caller, use.line, callee, doubt))
                    overrides = self._overrides_reached(callee, caller.path, use.line)
                    hops += (Hop(caller, use.line, each, DISPATCHED) for each in overrides)
        return _best_of_each(hop for hop in hops if self._is_wanted(hop.callee))

    def hops_to(self, callee: Symbol) -> list[Hop]:
        direct = _lines_of(self._graph.incoming(callee.target))
        named = _lines_of(
            self._graph.incoming((_home_by_name(callee), callee.definition.name)) if self._by_name else ()
        )
        hops: list[Hop] = []
        for uses in callers_of(self._graph, callee):
            if uses.role == Role.TEST and not self._with_tests:
                continue
            for line in uses.lines:
                if (uses.path, line) in direct:
                    doubt = _doubt_of(uses.kind, uses.certain, callee)
                elif (uses.path, line) in self._dispatched_to(callee):
                    doubt = DISPATCHED
                else:
                    doubt = BY_NAME if (uses.path, line) in named else None
                if doubt is not None:
                    hops += (Hop(each, line, callee, doubt) for each in self._callers_at(uses.path, line))
        return _best_of_each(hops)

    def _callers_at(self, path: str, line: int) -> Iterator[Symbol]:
        """Yield the functions around the line, outermost first, or else the variable or class that holds it."""
        around = [each for each in self._graph.definitions(path) if each.start <= line <= each.end]
        functions = [each for each in around if each.kind in _RUNNABLE]
        return (Symbol(path, each) for each in functions or around[-1:] if each.kind != "namespace")

    def _is_wanted(self, symbol: Symbol) -> bool:
        return self._with_tests or not self._graph.is_test(symbol.path, symbol.definition.line)

    def _namesakes(self, caller: Symbol, name: str, home: str) -> list[Symbol]:
        rows = self._graph.definitions_named(name) if self._by_name else []
        rows = [row for row in rows if same_family(row[0], caller.path)]
        symbols = [self._graph.symbol(path, at) for path, at, _ in rows] if len(rows) <= _MAX_NAMESAKES else []
        callable_ones = (each for each in symbols if each.definition.kind in FUNCTIONS)
        return [each for each in callable_ones if _home_by_name(each) == home]

    def _overrides_reached(self, method: Symbol, path: str, line: int) -> list[Symbol]:
        if method not in self._overrides:
            self._overrides[method] = find_overrides(self._graph, method)
        return [each for each in self._overrides[method] if (path, line) in self._dispatched_to(each)]

    def _dispatched_to(self, method: Symbol) -> set[tuple[str, int]]:
        if method not in self._dispatched:
            self._dispatched[method] = _lines_of(find_dispatched_calls(self._graph, method))
        return self._dispatched[method]


def _home_by_name(symbol: Symbol) -> str:
    """Return where the graph keeps the unresolved calls that are written as a call of this symbol would be."""
    return ANY_MEMBER if symbol.definition.kind in MEMBER_KINDS else ANY_NAME


def _lines_of(uses: Iterable[IncomingUses]) -> set[tuple[str, int]]:
    return {(each.path, line) for each in uses for line in each.lines}


def _with_bodies(symbols: Sequence[Symbol]) -> Sequence[Symbol]:
    return [each for each in symbols if each.definition.has_body] or symbols[:1]


def _doubt_of(kind_of_use: str, is_certain: bool, callee: Symbol) -> str | None:
    """Return None if the use cannot run the callee."""
    if kind_of_use == CALLS or (kind_of_use == REFERS and callee.definition.kind == "property"):
        return "" if is_certain else UNCERTAIN
    return AS_VALUE if kind_of_use == REFERS and callee.definition.kind in FUNCTIONS else None


def _best_of_each(hops: Iterable[Hop]) -> list[Hop]:
    """Keep one hop between any two definitions: the first that is resolved, or else the first."""
    best: dict[tuple[Symbol, Symbol], Hop] = {}
    for hop in sorted(hops, key=lambda hop: (bool(hop.doubt), hop.caller.path, hop.line)):
        best.setdefault((hop.caller, hop.callee), hop)
    return list(best.values())


def find_paths(graph: Graph, starts: Sequence[Symbol], goals: Sequence[Symbol], *, thorough: bool = True) -> PathSearch:
    """If a `thorough` search finds no path, it tries again, and allows one call that is matched by name alone."""
    with_tests = any(graph.is_test(each.path, each.definition.line) for each in (*starts, *goals))
    max_hops = _MAX_HOPS_SEEN if thorough else _MAX_HOPS_OF_EXTRA_SEARCH
    found = _search(CallWalker(graph, by_name=False, with_tests=with_tests), starts, goals, max_hops)
    if found.paths or found.gave_up or not thorough:
        return found
    guessed = _search(CallWalker(graph, by_name=True, with_tests=with_tests), starts, goals, _MAX_HOPS_OF_EXTRA_SEARCH)
    paths = [path for path in guessed.paths if sum(hop.doubt == BY_NAME for hop in path) <= 1]
    return PathSearch(paths, guessed.gave_up) if paths else found


class _Side:
    """One half of a breadth-first search from both ends."""

    def __init__(self, ends: Sequence[Symbol], hops_of: Callable[[Symbol], list[Hop]], is_forward: bool) -> None:
        self.frontier = list(ends)
        self.reached: dict[Symbol, list[Hop]] = {each: [] for each in ends}  # by its last hops on the shortest ways
        self.hops_seen = 0
        self._hops_of = hops_of
        self._is_forward = is_forward

    def advance(self, max_hops: int) -> bool:
        """Go one level further. Return False if that was cut short."""
        level: dict[Symbol, list[Hop]] = {}
        is_whole = True
        for symbol in self.frontier:
            if self.hops_seen > max_hops:
                is_whole = False
                break
            hops = self._hops_of(symbol)
            self.hops_seen += len(hops) + 1
            for hop in hops:
                if (far := hop.callee if self._is_forward else hop.caller) not in self.reached:
                    level.setdefault(far, []).append(hop)
        self.reached |= level
        self.frontier = list(level)
        return is_whole

    def ways_to(self, symbol: Symbol) -> Iterator[list[Hop]]:
        """Yield the shortest chains between this side's ends and the symbol, each in the order of its calls."""
        if not self.reached[symbol]:
            yield []
        for hop in sorted(self.reached[symbol], key=lambda hop: bool(hop.doubt)):
            for rest in self.ways_to(hop.caller if self._is_forward else hop.callee):
                yield [*rest, hop] if self._is_forward else [hop, *rest]


def _search(walker: CallWalker, starts: Sequence[Symbol], goals: Sequence[Symbol], max_hops: int) -> PathSearch:
    down, up = _Side(starts, walker.hops_from, is_forward=True), _Side(goals, walker.hops_to, is_forward=False)
    if shared := [each for each in starts if each in up.reached]:  # A path has at least one hop.
        if len(shared) == len(starts):
            return _search_from_callees(walker, starts, goals, max_hops)
        down = _Side([each for each in starts if each not in shared], walker.hops_from, is_forward=True)
    is_whole = True
    while is_whole and down.frontier and up.frontier:
        side, other = (down, up) if len(down.frontier) <= len(up.frontier) else (up, down)
        is_whole = side.advance(max_hops - other.hops_seen)
        if meetings := [each for each in side.frontier if each in other.reached]:
            every = (head + tail for each in meetings for head in down.ways_to(each) for tail in up.ways_to(each))
            paths = list(islice(every, _MAX_PATHS))
            return PathSearch(_shortest_first(paths), not is_whole or len(paths) == _MAX_PATHS)
    return PathSearch([], not is_whole)


def _search_from_callees(
    walker: CallWalker, starts: Sequence[Symbol], goals: Sequence[Symbol], max_hops: int
) -> PathSearch:
    """Find the ways that lead from some of the goals back to the goals, as in a recursion."""
    first = [hop for each in starts for hop in walker.hops_from(each)]
    if direct := [[hop] for hop in first if hop.callee in goals]:
        return PathSearch(_shortest_first(direct))
    by_callee = {hop.callee: hop for hop in reversed(first)}
    rest = _search(walker, list(by_callee), goals, max_hops)
    return rest._replace(paths=_shortest_first([[by_callee[path[0].caller], *path] for path in rest.paths]))


def _shortest_first(paths: list[list[Hop]]) -> list[list[Hop]]:
    """Return the shortest, by their number of doubts. Of those that differ only in a function's body, keep one."""
    length = min(map(len, paths), default=0)
    distinct: dict[tuple[Target, ...], list[Hop]] = {}
    for path in sorted(paths, key=lambda path: sum(bool(hop.doubt) for hop in path)):
        if len(path) == length:
            distinct.setdefault((path[0].caller.target, *(hop.callee.target for hop in path)), path)
    return list(distinct.values())
