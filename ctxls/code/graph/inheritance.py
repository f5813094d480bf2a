"""Finds subclasses and overriding methods, and the calls that may reach a method through dispatch."""

from collections.abc import Iterator
from typing import NamedTuple

from ctxls.code.graph import method_sets
from ctxls.code.graph.index.reader import IncomingUses
from ctxls.code.graph.queries import Graph, Symbol
from ctxls.code.graph.resolution.linker import BY_RECEIVER, Target
from ctxls.code.languages import rules_for, same_family
from ctxls.code.languages.facts import CALLS, CLASS_SIDE, CONTAINERS, EXTENDS, FUNCTIONS, VARIABLES, MethodSignature

_MOST_OVERRIDES = 200
_MOST_SAME_NAMED = 200


class Implementer(NamedTuple):
    symbol: Symbol
    certain: bool  # False if the answer depends on the methods of a library's type


def is_constructor(symbol: Symbol) -> bool:
    return symbol.definition.key.rpartition(".")[2] in rules_for(symbol.path).constructors


def _split_member(symbol: Symbol) -> tuple[Target, str] | None:
    """Return the class of a method or property, and the member's own part of its key."""
    if symbol.definition.kind not in ("method", "property") or is_constructor(symbol):
        return None
    owner, _, name = symbol.definition.key.rpartition(".")
    return ((symbol.target[0], owner), name) if owner else None


def find_base_methods(graph: Graph, symbol: Symbol) -> list[Target]:
    """Return the methods of base classes that this one overrides, nearest first."""
    if (member := _split_member(symbol)) is None or not _is_class(graph, member[0]):
        return []
    candidates = ((path, f"{key}.{member[1]}") for path, key in graph.ancestors(member[0]))
    return [target for target in candidates if graph.definitions_of(target)]


def _is_class(graph: Graph, target: Target) -> bool:
    found = graph.definitions_of((target[0], target[1].removesuffix(CLASS_SIDE)))
    return any(each.definition.kind in CONTAINERS for each in found)


def _interfaces(graph: Graph, symbol: Symbol) -> Iterator[Target]:
    """Yield the interface methods of the same name, in a language whose types need not name their interfaces."""
    if not rules_for(symbol.path).structural:
        return
    if signature := method_sets.signature_of(graph, symbol):
        for owner in method_sets.types_declaring(graph, symbol.path, signature):
            target = (owner.target[0], f"{owner.target[1]}.{signature.name}")
            if owner.definition.kind == "interface" and target != symbol.target:
                yield target
        return
    if not _split_member(symbol):
        return
    for path, at, _ in graph.definitions_named(symbol.definition.name)[:_MOST_SAME_NAMED]:
        other = graph.symbol(path, at)
        if other.target != symbol.target and not other.definition.has_body and same_family(path, symbol.path):
            parent = graph.parent(other)
            if parent is not None and parent.definition.kind == "interface":
                yield other.target


def find_subclasses(graph: Graph, target: Target) -> list[Symbol]:
    """Return the classes that extend or implement this one directly."""
    found = (
        graph.symbol_at(each.path, line, FUNCTIONS | VARIABLES)
        for each in graph.incoming(target)
        if each.kind == EXTENDS and each.certain
        for line in each.lines
    )
    return list(dict.fromkeys(each for each in found if each is not None))


def with_subclasses(graph: Graph, classes: list[Symbol]) -> list[Symbol]:
    """Return these classes and all that inherit from them, directly or not."""
    found, seen = list(classes), set(classes)
    for each in found:
        new = [subclass for subclass in find_subclasses(graph, each.target) if subclass not in seen]
        seen.update(new)
        found += new
    return found


def find_implementers(graph: Graph, interface: Symbol) -> list[Implementer]:
    """Return the types that have all the methods of an interface, where a type need not name its interfaces.

    An interface with no methods has none listed, as every type would do.
    """
    if interface.definition.kind != "interface" or not rules_for(interface.path).structural:
        return []
    required = method_sets.required_methods(graph, interface.target)
    declared = (owners for each in required if (owners := method_sets.types_declaring(graph, interface.path, each)))
    # The rest of a type's methods may come from a library's type that it embeds, so any one method makes a candidate.
    candidates = with_subclasses(graph, list(dict.fromkeys(owner for owners in declared for owner in owners)))
    is_fully_known = not graph.has_foreign_base(interface.target)
    found = []
    for candidate in sorted(each for each in candidates if each.definition.kind != "interface"):
        matches = [_has_method(graph, candidate.target, each) for each in required]
        if False not in matches and matches.count(True) >= matches.count(None):
            found.append(Implementer(candidate, is_fully_known and None not in matches))
    return found


def _has_method(graph: Graph, owner: Target, wanted: MethodSignature) -> bool | None:
    """Say whether the type has such a method, or return None if a library's type may give it one."""
    if method := method_sets.find_method(graph, owner, wanted.name):
        return method_sets.is_same_signature(graph, method.signature, wanted)
    return None if graph.has_foreign_base(owner) and not wanted.package else False


def _implementing_methods(graph: Graph, interface: Symbol, name: str) -> list[Symbol]:
    methods = (method_sets.find_method(graph, each.symbol.target, name) for each in find_implementers(graph, interface))
    targets = dict.fromkeys(each.target for each in methods if each)
    return [each for target in targets for each in graph.definitions_of(target) if each.definition.has_body]


def find_overrides(graph: Graph, symbol: Symbol) -> list[Symbol]:
    """Return the methods that override or implement this one."""
    if _split_member(symbol) is None:
        return []
    parent = graph.parent(symbol)
    if parent and method_sets.signature_of(graph, symbol):
        return _implementing_methods(graph, parent, symbol.definition.name)
    rows = graph.definitions_named(symbol.definition.name)
    if len(rows) > _MOST_SAME_NAMED:  # a common name: going down from the class is cheaper
        near = {each.path for each in graph.incoming(parent.target) if each.kind == EXTENDS} if parent else set()
        rows = [row for row in rows if row[0] in near][:_MOST_OVERRIDES]
    candidates = (graph.symbol(path, at) for path, at, _ in rows)
    return [each for each in candidates if symbol.target in find_base_methods(graph, each)]


def find_dispatched_calls(graph: Graph, symbol: Symbol) -> Iterator[IncomingUses]:
    """Yield the calls to methods that this one overrides or implements, less those made on an unrelated subclass."""
    inherited = find_base_methods(graph, symbol)
    for overridden in (*inherited, *_interfaces(graph, symbol)):
        lineage = {key for _, key in graph.ancestors(member[0])} if (member := _split_member(symbol)) else set()
        by_receiver = graph.incoming((overridden[0], overridden[1] + BY_RECEIVER)) if overridden in inherited else []
        elsewhere = {(each.path, line) for each in by_receiver if each.kind not in lineage for line in each.lines}
        for each in graph.incoming(overridden):
            if each.kind == CALLS:
                yield each._replace(lines=[line for line in each.lines if (each.path, line) not in elsewhere])
