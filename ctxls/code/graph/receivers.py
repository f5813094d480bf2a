"""Rules out the calls, known only by their name, whose receiver's type shows that they cannot reach a method."""

from functools import cached_property

from ctxls.code.graph.inheritance import with_subclasses
from ctxls.code.graph.queries import Graph, Symbol
from ctxls.code.graph.resolution.linker import Target
from ctxls.code.graph.resolution.values import LIBRARY
from ctxls.code.languages.facts import CLASSES

_PLAIN_CLASSES = frozenset({"class", "struct"})  # the other kinds lend their methods to types that do not name them
_TYPES = CLASSES | {"type"}


class ReceiverFilter:
    def __init__(self, graph: Graph, method: Symbol) -> None:
        self._graph = graph
        self._method = method

    def may_reach(self, receiver: Target) -> bool:
        """Say whether a call on a value of that type may run the method. The type may be (LIBRARY, its name)."""
        if not self._holders:
            return True
        if receiver[0] != LIBRARY:
            return any(receiver == each or receiver in self._graph.ancestors(each) for each in self._holders)
        if receiver[1] and any(each.definition.kind in _TYPES for each in self._graph.symbols_named(receiver[1])):
            return True  # it may be the project's after all
        return any(map(self._graph.has_foreign_base, self._holders))

    @cached_property
    def _holders(self) -> list[Target]:
        """The classes whose objects have the method, or none if that cannot be told, as for an extension."""
        home, key = self._method.target
        owner, _, name = key.rpartition(".")
        if self._method.definition.kind != "method" or name != self._method.definition.name:
            return []
        classes = [each for each in self._graph.definitions_of((home, owner)) if each.definition.kind in _PLAIN_CLASSES]
        return list(dict.fromkeys(each.target for each in with_subclasses(self._graph, classes)))
