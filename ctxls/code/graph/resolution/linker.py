"""From a file's uses to its edges."""

import logging
import sys
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ctxls.base.errors import loggable
from ctxls.code.graph.resolution.answer_cache import Reads
from ctxls.code.graph.resolution.evaluator import Evaluator
from ctxls.code.graph.resolution.questions import language
from ctxls.code.graph.resolution.values import (
    CALLABLE,
    CLASS,
    FILE,
    ME,
    MY_CLASS,
    NAMESPACE,
    OBJECT,
    PARENTS,
    UNSURE,
    VARIABLE,
    Values,
)
from ctxls.code.graph.resolution.world import World
from ctxls.code.languages.expressions import ATTR, EITHER, Expr
from ctxls.code.languages.facts import BODY, CALLS, SHARED, SLOT

# Homes for calls that are known only by their name.
ANY_MEMBER = "?."
ANY_NAME = "?"
# After a method's key: its calls that were made on a subclass, whose key stands in place of the kind, or made without
# dispatch, as on `super`. They tell which overriding methods a call could reach.
THROUGH = " through"

Target = tuple[str, str]  # a home (a path, for most) and a key; a file's own key is empty
Edge = tuple[str, str, str, bool]  # a target, the kind of use, and whether it is certain

_MOST_ANSWERS = 150_000
_STACK = 6000  # frames: evaluation recurses, to a bounded depth


class Links(NamedTuple):
    edges: dict[Edge, list[int]]  # with their lines
    reads: set[int]


class Linker:
    """Good for one state of the world."""

    def __init__(self, world: World) -> None:
        self.evaluator = Evaluator(world)
        sys.setrecursionlimit(max(_STACK, sys.getrecursionlimit()))

    def link(self, path: str, uses: Mapping[tuple[str, Expr], list[int]]) -> Links:
        evaluator = self.evaluator
        if len(evaluator.answers) > _MOST_ANSWERS:
            evaluator.answers.clear()
        reads: Reads = []
        evaluator.start(reads)
        edges: dict[Edge, list[int]] = {}
        for (kind, expr), lines in uses.items():
            try:
                for edge in self._edges(kind, evaluator.refer(path, expr), expr):
                    known = edges.get(edge)
                    edges[edge] = lines if known is None else sorted(known + lines)
            except (LookupError, TypeError, ValueError) as error:  # one odd expression must not stop the whole index
                logging.getLogger(__name__).error("Cannot resolve %s:%d: %s", path, lines[0], loggable(error))
                evaluator.start(reads)
        return Links(edges, evaluator.take_reads())

    def _edges(self, kind: str, references: Values, expr: Expr) -> Iterator[Edge]:
        targets = _targets(references)
        certain = len(targets) == 1 and not any(each[0] == UNSURE for each in references)
        if expr[0] == EITHER:  # a variable that may also hold something that has no definition
            certain = certain and all(_targets((each,)) for each in references)
        for target in self._with_bodies(targets):
            yield (*target, kind, certain)
        if kind != CALLS:
            return
        for each in references:
            if each[0] == UNSURE and each[2]:
                yield (ANY_MEMBER if each[1] else ANY_NAME, each[2], kind, False)
            elif each[0] == NAMESPACE and expr[0] == ATTR and not language(each[1]).open_namespaces:
                yield (ANY_MEMBER, expr[2], kind, False)
            elif each[0] == CALLABLE and each[3] and each[3][0] <= PARENTS:
                receiver = "" if each[3][0] in (CLASS, PARENTS) else each[3][2]
                if receiver != each[2].rpartition(".")[0]:
                    yield (each[1], each[2] + THROUGH, receiver, True)
        if references and references[0][0] == CALLABLE and len(references) == 1:
            return
        # What the call runs: the function in a variable, a class's constructor, an object's call operator.
        values = self.evaluator.settle(references)
        certain = len(values) == 1
        for value in values:
            run = self.evaluator.operators(value) if value[0] in (CLASS, MY_CLASS, OBJECT, ME) else ()
            for target in self._with_bodies([each for each in _targets((value, *run)) if each not in targets]):
                yield (*target, kind, certain)

    def _with_bodies(self, targets: list[Target]) -> list[Target]:
        found = targets
        for path, key in targets:
            if key[:1] == SHARED and language(path).loose_bodies:
                found = found + _targets(self.evaluator.entry(path, key + BODY))
        return found


def _targets(references: Values) -> list[Target]:
    named = (
        each[1:3]
        for each in references
        if each[0] in (CLASS, MY_CLASS, CALLABLE, FILE) or (each[0] == VARIABLE and each[4] != SLOT)
    )
    return list(dict.fromkeys(named))
