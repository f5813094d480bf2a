"""Turns a file's uses into the edges of the graph."""

import logging
import sys
from collections.abc import Iterator, Mapping

from ctxls.base.errors import describe_for_log
from ctxls.code.graph.resolution import values as v
from ctxls.code.graph.resolution.evaluator import Evaluator
from ctxls.code.graph.resolution.fact_source import FactSource
from ctxls.code.graph.resolution.library_types import call_kind
from ctxls.code.graph.resolution.recorded_reads import Reads
from ctxls.code.graph.resolution.values import Values
from ctxls.code.languages import rules_for
from ctxls.code.languages.build_variants import CONDITIONAL
from ctxls.code.languages.expressions import ATTR, EITHER, OVERLOAD, Expr
from ctxls.code.languages.facts import BODY, CALLS, GENERATED, SHARED, SLOT

# The homes of the targets of calls that are known only by their name.
ANY_MEMBER = "?."
ANY_NAME = "?"
# Follows a method's key in an extra edge, which tells which overriding methods a call could reach. In place of the
# edge's kind stands the key of the subclass that the call was made on, or nothing if it has no dispatch, as on `super`.
BY_RECEIVER = " by receiver"
# Follows a function's key in an extra edge, which has the label of an overload that the call may mean as its kind.
BY_OVERLOAD = " by overload"

Target = tuple[str, str]  # a home (a path, for most) and a key; a file's own key is empty
Edge = tuple[str, str, str, bool]  # a target, the kind of use, and whether it is certain

_DEFINED = v.CLASSES | {v.CALLABLE, v.FILE}  # the references that always have a definition
_MOST_CACHED = 150_000
_STACK = 6000  # frames: evaluation recurses, to a bounded depth


class Linker(Evaluator):
    """It caches what it works out, so it may be used only while the facts stay the same."""

    def __init__(self, source: FactSource) -> None:
        super().__init__(source)
        sys.setrecursionlimit(max(_STACK, sys.getrecursionlimit()))

    def link(self, path: str, uses: Mapping[tuple[str, Expr], list[int]]) -> dict[Edge, list[int]]:
        """Return the edges with their lines. `take_reads` then gives what they depend on."""
        if len(self.cache) > _MOST_CACHED:
            self.cache.clear()
        reads: Reads = []
        self.start(reads)
        edges: dict[Edge, list[int]] = {}
        callees: dict[Expr, Values] = {}  # a function is often called with many different arguments
        for (kind, expr), lines in uses.items():
            try:
                if expr[0] == OVERLOAD:
                    if (references := callees.get(expr[1])) is None:
                        references = callees[expr[1]] = self.resolve(path, expr[1])
                    references = self.choose_overloads(path, references, expr[2:])
                else:
                    references = self.resolve(path, expr)
                for edge in self._edges(path, kind, references, expr):
                    edges.setdefault(edge, []).extend(lines)
            except (LookupError, TypeError, ValueError) as error:  # one odd expression must not stop the whole index
                logging.getLogger(__name__).error("Cannot resolve %s:%d: %s", path, lines[0], describe_for_log(error))
                self.start(reads)
        for lines in edges.values():
            lines.sort()
        return edges

    def _edges(self, path: str, kind: str, references: Values, expr: Expr) -> Iterator[Edge]:
        arguments = None
        if expr[0] == OVERLOAD:
            expr, arguments = expr[1], expr[2:]
            yield from _overload_edges(references)
        targets = _targets(references)
        is_one = len(targets) == 1 or self._are_build_variants(targets)
        certain = is_one and not any(each[0] == v.UNRESOLVED for each in references)
        if expr[0] == EITHER:  # a variable that may also hold something that has no definition
            certain = certain and all(_targets((each,)) for each in references)
        for target in self._with_bodies(targets):
            yield (*target, kind, certain)
        if kind != CALLS:
            return
        for each in references:
            if each[0] == v.UNRESOLVED and each[2]:
                yield (ANY_MEMBER if each[1] else ANY_NAME, each[2], call_kind(each), False)
            elif each[0] == v.NAMESPACE and expr[0] == ATTR and not rules_for(each[1]).open_namespaces:
                yield (ANY_MEMBER, expr[2], kind, False)
            elif each[0] == v.CALLABLE and each[3] and each[3][0] in v.WITH_CLASS:
                receiver = "" if each[3][0] in (v.CLASS, v.SUPER) else each[3][2]
                if receiver != each[2].rpartition(".")[0]:
                    yield (each[1], each[2] + BY_RECEIVER, receiver, True)
        if references and references[0][0] == v.CALLABLE and len(references) == 1:
            return
        # What the call runs: the function in a variable, a class's constructor, an object's call operator.
        values = self.dereference(references)
        certain = len(values) == 1
        for value in values:
            methods = self.operators(value) if value[0] in v.CLASSES_AND_INSTANCES else ()
            if methods and arguments is not None:
                methods = self.choose_overloads(path, methods, arguments)
                yield from _overload_edges(methods)
            fits = not any(each[0] == v.UNRESOLVED for each in methods)
            for target in self._with_bodies([each for each in _targets((value, *methods)) if each not in targets]):
                yield (*target, kind, certain and fits)

    def _are_build_variants(self, targets: list[Target]) -> bool:
        """Say whether these are namesakes of which each build takes one, so that a use is certain to reach it."""
        names = {key.rpartition(".")[2] for _, key in targets}
        return len(names) == 1 and all(self._is_conditional(*each) for each in targets)

    def _is_conditional(self, home: str, key: str) -> bool:
        paths = [path for path, _ in self.meanings(home, key)] if key[:1] == SHARED else [home]
        if paths and all(self.kind(path, CONDITIONAL) for path in paths):
            return True
        while key and not self.kind(home, key + CONDITIONAL):
            key = key.rpartition(".")[0]
        return bool(key)

    def _with_bodies(self, targets: list[Target]) -> list[Target]:
        """Add the bodies that stand outside the namespace of their declaration."""
        found = targets
        for path, key in targets:
            if key[:1] == SHARED and rules_for(path).loose_bodies:
                found = found + _targets(self.look_up_key(path, key + BODY))
        return found


def _overload_edges(references: Values) -> Iterator[Edge]:
    for each in references:
        if each[0] == v.CALLABLE and len(each) > 4:
            labels = dict.fromkeys(overload.label for overload in each[4])
            for label in labels:
                yield (each[1], each[2] + BY_OVERLOAD, label, len(labels) == 1)


def _targets(references: Values) -> list[Target]:
    named = (each[1:3] for each in references if each[0] in _DEFINED or (each[0] == v.VARIABLE and each[4] != SLOT))
    return list(dict.fromkeys((home, key.partition(GENERATED)[0]) for home, key in named))
