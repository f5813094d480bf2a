"""Narrows the uses of a function's key, which its overloads share, to those of one overload."""

from collections.abc import Container, Iterator

from ctxls.code.graph.bodies import EveryBody
from ctxls.code.graph.index.reader import IncomingUses
from ctxls.code.graph.inheritance import find_base_methods
from ctxls.code.graph.queries import Graph, Symbol
from ctxls.code.graph.resolution.linker import BY_OVERLOAD, Target
from ctxls.code.languages import rules_for
from ctxls.code.languages.facts import IMPORTS
from ctxls.code.languages.overloads import LABEL_SEPARATOR, OVERLOADS, Overload

Site = tuple[str, int]  # a path and a line


class OneOverload(Symbol):
    """A symbol that was asked for by its place, and so does not stand for its other overloads."""


def scope_of_uses(graph: Graph, symbol: Symbol) -> str:
    """Return a scope that has the same uses as the symbol. Its line would give those of one overload or body alone."""
    definition = symbol.definition
    if isinstance(symbol, EveryBody):
        return definition.qualname
    if definition.overload and not isinstance(symbol, OneOverload) and len(_declared_labels(graph, symbol.target)) > 1:
        return f"{symbol.path}::{definition.qualname}"
    return f"{symbol.path}:{definition.line}"


def uses_of_overload(graph: Graph, symbol: Symbol, uses: list[IncomingUses]) -> list[IncomingUses]:
    """Drop the calls that mean another overload. A use that may mean any of several is no longer certain."""
    label = symbol.definition.overload
    if not isinstance(symbol, OneOverload) or not label:
        return uses
    declared = _declared_labels(graph, symbol.target)
    if len(declared) < 2:
        return uses
    labels = _counterparts(label, declared)
    chosen, elsewhere = _sites(graph, symbol.target, labels)
    found = []
    for each in uses:
        if each.kind == IMPORTS or rules_for(each.path).overloads is None:
            found.append(each)
            continue
        by_certainty: dict[bool, list[int]] = {}
        for line in each.lines:
            if (each.path, line) not in elsewhere:
                certain = each.certain and len(labels) == 1 and chosen.get((each.path, line), False)
                by_certainty.setdefault(certain, []).append(line)
        found += (each._replace(certain=certain, lines=lines) for certain, lines in by_certainty.items())
    return found


def calls_of_other_overloads(graph: Graph, symbol: Symbol) -> Iterator[Site]:
    """Yield the calls of a base's methods of this name that cannot reach this overload, as it overrides another."""
    label = symbol.definition.overload
    if not isinstance(symbol, OneOverload) or not label:
        return
    siblings = _declared_labels(graph, symbol.target) - {label}
    for base in find_base_methods(graph, symbol):
        declared = _declared_labels(graph, base)
        if labels := _counterparts(label, declared - siblings):
            yield from _sites(graph, base, labels)[1]
        elif declared:
            yield from ((each.path, line) for each in graph.incoming(base) for line in each.lines)


def chosen_overloads(graph: Graph, path: str, start: int, end: int) -> dict[Target, dict[str, bool]]:
    """Return the labels of the overloads that those lines call, by function, each with whether it is certain."""
    found: dict[Target, dict[str, bool]] = {}
    for (home, key, label, certain), lines in graph.outgoing(path).items():
        if key.endswith(BY_OVERLOAD) and any(start <= line <= end for line in lines):
            labels = found.setdefault((home, key.removesuffix(BY_OVERLOAD)), {})
            labels[label] = certain or labels.get(label, False)
    return found


def narrow_to_overloads(symbols: list[Symbol], chosen: dict[str, bool]) -> tuple[list[Symbol], bool]:
    """Return the definitions that have the chosen labels, or the certain ones if any is, and whether they are."""
    labels = {label for label, certain in chosen.items() if certain}
    found = [each for each in symbols if each.definition.overload in labels]
    possible = [each for each in symbols if each.definition.overload in chosen]
    return found or possible or symbols, bool(labels) or not chosen


def _declared_labels(graph: Graph, target: Target) -> set[str]:
    paths = {each.path for each in graph.definitions_of(target)}
    return {Overload(*each).label for path in paths for each in graph.meaning(path, OVERLOADS + target[1])}


def _counterparts(label: str, declared: set[str]) -> set[str]:
    """Return the labels that may be this one's. An override or a body may spell its types in another way."""
    if label in declared:
        return {label}
    return {each for each in declared if each.count(LABEL_SEPARATOR) == label.count(LABEL_SEPARATOR)}


def _sites(graph: Graph, target: Target, labels: Container[str]) -> tuple[dict[Site, bool], set[Site]]:
    """Return the calls that may mean these overloads, each with whether it must, and the calls that cannot."""
    chosen: dict[Site, bool] = {}
    others: set[Site] = set()
    for each in graph.incoming((target[0], target[1] + BY_OVERLOAD)):
        for site in ((each.path, line) for line in each.lines):
            if each.kind in labels:
                chosen[site] = each.certain or chosen.get(site, False)
            else:
                others.add(site)
    return chosen, others - chosen.keys()
