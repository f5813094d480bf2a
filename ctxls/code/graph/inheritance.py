"""What extends and overrides what, and the calls that reach a method that way."""

from collections.abc import Iterator

from ctxls.code.graph.index.stored import Incoming
from ctxls.code.graph.resolution.linker import BY_RECEIVER, Target
from ctxls.code.graph.view import Graph, Symbol
from ctxls.code.languages import language_of, same_family
from ctxls.code.languages.facts import CALLS, CLASS_SIDE, EXTENDS, FUNCTIONS, HOLDERS, VARIABLES

_MOST_HEIRS = 200
_MOST_NAMESAKES = 200


def constructs(symbol: Symbol) -> bool:
    rules = language_of(symbol.path)
    return rules is not None and symbol.definition.key.rpartition(".")[2] in rules.constructors


def _owner(symbol: Symbol) -> tuple[Target, str] | None:
    """The class of a member, and the member's own part of the key."""
    if symbol.definition.kind not in ("method", "property") or constructs(symbol):
        return None
    owner, _, name = symbol.definition.key.rpartition(".")
    return ((symbol.target[0], owner), name) if owner else None


def overridden_by(graph: Graph, symbol: Symbol) -> list[Target]:
    """The methods of base classes that this one replaces, nearest first."""
    if (member := _owner(symbol)) is None or not _is_class(graph, member[0]):
        return []
    candidates = ((path, f"{key}.{member[1]}") for path, key in graph.ancestors(member[0]))
    return [target for target in candidates if graph.defining(target)]


def _is_class(graph: Graph, target: Target) -> bool:
    found = graph.defining((target[0], target[1].removesuffix(CLASS_SIDE)))
    return any(each.definition.kind in HOLDERS for each in found)


def _interfaces(graph: Graph, symbol: Symbol) -> Iterator[Target]:
    """Where a type need not name its interfaces, any interface with a method of this name may be one."""
    rules = language_of(symbol.path)
    if not (rules and rules.structural and _owner(symbol)):
        return
    for path, at, _ in graph.named(symbol.definition.name)[:_MOST_NAMESAKES]:
        other = graph.symbol(path, at)
        if other.target != symbol.target and not other.definition.has_body and same_family(path, symbol.path):
            parent = graph.parent(other)
            if parent is not None and parent.definition.kind == "interface":
                yield other.target


def heirs(graph: Graph, target: Target) -> list[Symbol]:
    """The classes that extend or implement this one directly."""
    found = (
        graph.around(each.path, line, FUNCTIONS | VARIABLES)
        for each in graph.incoming(target)
        if each.kind == EXTENDS and each.certain
        for line in each.lines
    )
    return list(dict.fromkeys(each for each in found if each is not None))


def overriding(graph: Graph, symbol: Symbol) -> list[Symbol]:
    """The methods that replace this one."""
    if _owner(symbol) is None:
        return []
    rows = graph.named(symbol.definition.name)
    if len(rows) > _MOST_NAMESAKES:  # a common name: going down from the class is cheaper
        parent = graph.parent(symbol)
        near = {each.path for each in graph.incoming(parent.target) if each.kind == EXTENDS} if parent else set()
        rows = [row for row in rows if row[0] in near][:_MOST_HEIRS]
    namesakes = (graph.symbol(path, at) for path, at, _ in rows)
    return [each for each in namesakes if symbol.target in overridden_by(graph, each)]


def dispatched_to(graph: Graph, symbol: Symbol) -> Iterator[Incoming]:
    """The calls to methods that this one overrides or implements, less those made on another branch of the family."""
    replaced = overridden_by(graph, symbol)
    for overridden in (*replaced, *_interfaces(graph, symbol)):
        above = {key for _, key in graph.ancestors(member[0])} if (member := _owner(symbol)) else set()
        through = graph.incoming((overridden[0], overridden[1] + BY_RECEIVER)) if overridden in replaced else []
        elsewhere = {(each.path, line) for each in through if each.kind not in above for line in each.lines}
        for each in graph.incoming(overridden):
            if each.kind == CALLS:
                yield each._replace(lines=[line for line in each.lines if (each.path, line) not in elsewhere])
