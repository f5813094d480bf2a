"""Tells apart the files that each have a body for a function of the same full name.

If one header declares the function, they are its bodies for different platforms, and a build takes one of them.
Otherwise they belong to separate programs. Either way, a use belongs to the nearest.
"""

from ctxls.code.graph.index.reader import IncomingUses
from ctxls.code.graph.queries import Graph, Symbol
from ctxls.code.graph.resolution.linker import Target
from ctxls.code.languages import rules_for
from ctxls.code.languages.facts import FUNCTIONS, SHARED
from ctxls.code.languages.language import shared_path_depth


class EveryBody(Symbol):
    """A symbol that was asked for by its name, and so also stands for its bodies and overloads in other files."""


def is_one_function(graph: Graph, target: Target) -> bool:
    """Say whether the bodies of this full name, in whatever files, belong to one declaration or to different builds."""
    if not rules_for(target[0]).loose_bodies:
        return all(graph.is_conditional(each.path) for each in graph.definitions_of(target))
    functions = [each for each in graph.definitions_of(target) if each.definition.kind in FUNCTIONS]
    declaring = {path for path, each in functions if not each.has_body}
    headers = declaring - {path for path, each in functions if each.has_body}
    return len(declaring) == 1 or len(headers) == 1


def are_overloads(one: Symbol, other: Symbol) -> bool:
    """Say whether two definitions have the same full name and different parameters."""
    labels = {one.definition.overload, other.definition.overload}
    return len(labels) == 2 and all(labels) and one.target == other.target


def uses_of_body(graph: Graph, symbol: Symbol) -> list[IncomingUses]:
    """Return the resolved uses of the symbol's name, less those that are nearer to another file's body."""
    found = graph.incoming(symbol.target)
    bodies = _files_with_bodies(graph, symbol)
    if len(bodies) < 2 or symbol.path not in bodies or isinstance(symbol, EveryBody):
        return found
    is_one = is_one_function(graph, symbol.target)
    nearest = {each.path: _nearest(bodies, each.path) for each in found}
    return [
        each._replace(certain=each.certain and (is_one or len(nearest[each.path]) == 1))
        for each in found
        if symbol.path in nearest[each.path]
    ]


def nearest_bodies(graph: Graph, symbols: list[Symbol], user: str) -> tuple[list[Symbol], bool]:
    """Return those of one name's definitions that the file `user` reaches, and whether they are one function."""
    found, is_one = [], True
    for symbol in symbols:
        if bodies := _files_with_bodies(graph, symbol):
            nearest = _nearest(bodies, user)
            is_one = is_one and (len(nearest) == 1 or is_one_function(graph, symbol.target))
            if symbol.path not in nearest:
                continue
        found.append(symbol)
    return found, is_one


def _files_with_bodies(graph: Graph, symbol: Symbol) -> set[str]:
    """Return the files that each have their own function of this full name."""
    target = symbol.target
    if target[1][:1] != SHARED or rules_for(target[0]).extensions:  # with extensions, those are overloads
        return set()
    bodies = (each for each in graph.definitions_of(target) if each.definition.has_body)
    return {each.path for each in bodies if each.definition.kind in FUNCTIONS and not are_overloads(each, symbol)}


def _nearest(paths: set[str], user: str) -> set[str]:
    best = max(shared_path_depth(path, user) for path in paths)
    return {path for path in paths if shared_path_depth(path, user) == best}
