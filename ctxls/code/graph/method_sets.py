"""Matches types with the interfaces that they implement without naming them, by the methods that they have."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ctxls.code.graph.queries import Graph, Symbol
from ctxls.code.graph.resolution.linker import Target
from ctxls.code.languages import rules_for, same_family
from ctxls.code.languages.facts import ANY_TYPE, CLASSES, SIGNATURES, MethodSignature


class Method(NamedTuple):
    target: Target  # it has no definition if the method comes from a library's interface
    signature: MethodSignature


def owner_of(method: Target) -> Target:
    return method[0], method[1].rpartition(".")[0]


def _signatures(graph: Graph, path: str, owner: Target) -> Iterator[MethodSignature]:
    return map(MethodSignature._make, graph.meaning(path, SIGNATURES + owner[1]))


def signature_of(graph: Graph, method: Symbol) -> MethodSignature | None:
    listed = _signatures(graph, method.path, owner_of(method.target))
    return next((each for each in listed if each.name == method.definition.name), None)


def required_methods(graph: Graph, interface: Target) -> list[MethodSignature]:
    """Return an interface's methods, with those of the interfaces that it embeds."""
    owners = (each for target in (interface, *graph.ancestors(interface)) for each in graph.definitions_of(target))
    return list(dict.fromkeys(each for owner in owners for each in _signatures(graph, owner.path, owner.target)))


def find_method(graph: Graph, owner: Target, name: str) -> Method | None:
    """Return the type's method of that name, its own or promoted from a type that it embeds."""
    for home, key in (owner, *graph.ancestors(owner)):
        target = (home, f"{key}.{name}")
        for path, _ in graph.definitions_of(target) or graph.definitions_of((home, key)):
            for each in _signatures(graph, path, (home, key)):
                if each.name == name:
                    return Method(target, each)
    return None


def types_declaring(graph: Graph, path: str, wanted: MethodSignature) -> list[Symbol]:
    """Return the types that declare a method with that signature, in the languages that could reach the file."""
    owners = (
        owner_of(each.target)
        for each in graph.symbols_named(wanted.name)
        if same_family(each.path, path) and (own := signature_of(graph, each)) and is_same_signature(graph, own, wanted)
    )
    found = (each for owner in dict.fromkeys(owners) for each in graph.definitions_of(owner))
    return [each for each in found if each.definition.kind in CLASSES]


def is_same_signature(graph: Graph, one: MethodSignature, other: MethodSignature) -> bool:
    if one.package != other.package:
        return False
    return all(
        len(ours) == len(theirs) and all(_may_be_same_type(graph, *pair) for pair in zip(ours, theirs, strict=True))
        for ours, theirs in ((one.parameters, other.parameters), (one.results, other.results))
    )


def _may_be_same_type(graph: Graph, one: str, other: str) -> bool:
    """Say whether two types read the same, or differ where a type parameter or an alias stands."""
    if one == other or ANY_TYPE in one + other:
        return True
    differing = set(re.findall(r"\w+", one)) ^ set(re.findall(r"\w+", other))
    named = (each for name in sorted(differing) for each in graph.symbols_named(name))
    return any(each.definition.kind == "type" and rules_for(each.path).structural for each in named)
