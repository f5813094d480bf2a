"""Finds the callers of a symbol, and what a range of lines uses."""

from collections.abc import Iterator
from typing import NamedTuple

from ctxls.code.graph.bodies import nearest_bodies, uses_of_body
from ctxls.code.graph.index.reader import IncomingUses
from ctxls.code.graph.inheritance import find_dispatched_calls, is_constructor
from ctxls.code.graph.overloads import calls_of_other_overloads, chosen_overloads, narrow_to_overloads, uses_of_overload
from ctxls.code.graph.queries import Graph, Symbol
from ctxls.code.graph.receivers import ReceiverFilter
from ctxls.code.graph.resolution.library_types import receiver_in
from ctxls.code.graph.resolution.linker import ANY_MEMBER, ANY_NAME, Target
from ctxls.code.languages import rules_for, same_family
from ctxls.code.languages.facts import CALLS, CLASSES, FUNCTIONS, REFERS

MEMBER_KINDS = ("method", "property", "field")
_NOT_CALLERS = frozenset({"field"})  # a call in the initial value of a field is its class's


class Use(NamedTuple):
    """A use of something by a range of lines. If it has no symbols, only its name is known."""

    name: str
    symbols: tuple[Symbol, ...]
    kind: str  # of use; with no symbols, it is ANY_MEMBER or ANY_NAME
    certain: bool
    line: int


def caller_at(graph: Graph, path: str, line: int) -> Symbol | None:
    return graph.symbol_at(path, line, _NOT_CALLERS)


def uses_of(graph: Graph, symbol: Symbol) -> list[IncomingUses]:
    """Return the symbol's uses of every kind. A line that is certain is not also listed as possible."""
    direct = uses_of_overload(graph, symbol, uses_of_body(graph, symbol))
    seen = {(each.path, line) for each in direct if each.kind == CALLS for line in each.lines}
    seen.update(calls_of_other_overloads(graph, symbol))
    found = list(direct)
    for each in _possible_calls(graph, symbol):
        lines = [line for line in each.lines if (each.path, line) not in seen]
        if lines:
            seen.update((each.path, line) for line in lines)
            found.append(each._replace(certain=False, lines=lines))
    return found


def callers_of(graph: Graph, symbol: Symbol) -> list[IncomingUses]:
    """Return the symbol's calls and, unless it is a class, the places that take it as a value."""
    kinds = (CALLS,) if symbol.definition.kind in CLASSES else (CALLS, REFERS)
    return [each for each in uses_of(graph, symbol) if each.kind in kinds]


def _possible_calls(graph: Graph, symbol: Symbol) -> Iterator[IncomingUses]:
    """Yield the calls that are known by name alone, and the calls to a method that this one overrides."""
    definition, parent, rules = symbol.definition, graph.parent(symbol), rules_for(symbol.path)
    yield from find_dispatched_calls(graph, symbol)
    if parent is not None and parent.definition.kind in FUNCTIONS and definition.kind != "method":
        return  # no other file can name it
    if definition.kind != "constructor" and not rules.is_special(definition.name):
        yield from calls_by_name(graph, symbol.path, definition.name, definition.kind in MEMBER_KINDS, symbol)
    elif parent and is_constructor(symbol):
        yield from calls_by_name(graph, symbol.path, parent.definition.name, is_member=False)
    if rules.calls_constructors_by_name if is_constructor(symbol) else rules.is_special(definition.name):
        yield from calls_by_name(graph, symbol.path, definition.name, is_member=True)


def calls_by_name(
    graph: Graph, path: str, name: str, is_member: bool, callee: Symbol | None = None
) -> list[IncomingUses]:
    """Return the unresolved calls of that name that could reach the file, and `callee` if it is given."""
    homes = (ANY_MEMBER,) if is_member else (ANY_NAME, ANY_MEMBER)
    found = [each for home in homes for each in graph.incoming((home, name)) if same_family(each.path, path)]
    if callee is not None:
        receivers = ReceiverFilter(graph, callee)
        found = [
            each for each in found if (receiver := receiver_in(each.kind)) is None or receivers.may_reach(receiver)
        ]
    return [each._replace(kind=CALLS) for each in found]


def uses_within(graph: Graph, path: str, start: int, end: int) -> list[Use]:
    """Return what those lines use, each thing once, in the order of first use."""
    found: dict[Target, Use] = {}
    chosen = chosen_overloads(graph, path, start, end)
    for (home, key, kind, certain), lines in graph.outgoing(path).items():
        if min(lines) > end or max(lines) < start:  # Most of a file's edges are elsewhere, and this test is quick.
            continue
        line = next((line for line in lines if start <= line <= end), None)
        known = found.get((home, key))
        if line is None or not key or (known and (known.kind == CALLS, known.certain) >= (kind == CALLS, certain)):
            continue
        symbols = [] if home in (ANY_MEMBER, ANY_NAME) else graph.definitions_of((home, key))
        symbols, is_one_overload = narrow_to_overloads(symbols, chosen.get((home, key), {}))
        symbols, is_one_function = nearest_bodies(graph, symbols, path)
        certain = certain and is_one_overload and is_one_function
        if symbols or home in (ANY_MEMBER, ANY_NAME):
            symbols = sorted(symbols, key=lambda each: not each.definition.has_body)  # a copy, as the list is logged
            name = symbols[0].definition.name if symbols else key
            found[home, key] = Use(name, tuple(symbols), kind if symbols else home, certain, line)
    return sorted(found.values(), key=lambda use: (use.line, use.name))
