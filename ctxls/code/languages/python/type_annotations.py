"""Reads Python's type annotations. It parses them with `ast`, which also serves for those in quotes."""

import ast
import warnings
from collections.abc import Callable
from functools import lru_cache

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.expressions import NOTHING, OUTSIDE, UNKNOWN, Expr, derive, either

_LONGEST = 1000
_PRIMITIVE = frozenset({"str", "int", "float", "bool", "bytes", "complex", "bytearray", "Literal"})
_TRANSPARENT_TYPES = frozenset({"Optional", "Annotated", "ClassVar", "Final", "Required", "Awaitable", "Mapped"})
_COLLECTIONS = frozenset(
    "list set frozenset deque sequence mutablesequence collection abstractset mutableset iterable iterator "
    "generator asynciterable asynciterator asyncgenerator".split()
)
_MAPPINGS = frozenset({"dict", "mapping", "mutablemapping", "defaultdict", "ordereddict"})


def context_manager(value: Expr) -> Expr:
    """Return a context manager that gives `value` to `with ... as`."""
    return (tags.RECORD, ("__enter__", (tags.FUNCTION, value)), ("__aenter__", (tags.FUNCTION, value)))


@lru_cache(maxsize=4096)
def _parse(text: str) -> ast.expr | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(f"({text})", mode="eval").body if len(text) <= _LONGEST else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


class AnnotationEvaluator:
    def __init__(self, lookup: Callable[[str], Expr], owner: Expr) -> None:
        self._lookup = lookup
        self._class = owner
        self.mentioned: list[Expr] = []  # the types that the annotation names

    def read(self, text: str) -> Expr:
        """Return a value of the type that the annotation describes."""
        return self._value(_parse(text))

    def _value(self, node: ast.expr | None) -> Expr:
        match node:
            case ast.Constant(value=None):
                return NOTHING
            case ast.Constant(value=str(quoted)):
                return self.read(quoted)
            case ast.BinOp(left=left, right=right):
                return either(self._value(left), self._value(right))
            case ast.Subscript(value=generic, slice=inside):
                return self._type(generic, inside.elts if isinstance(inside, ast.Tuple) else [inside])
            case ast.Name() | ast.Attribute():
                return self._type(node, [])
        return UNKNOWN

    def _type(self, node: ast.expr, arguments: list[ast.expr]) -> Expr:
        """Return a value of the type that `node` names, with these type arguments."""
        name = getattr(node, "id", None) or getattr(node, "attr", "")
        if name in _PRIMITIVE:
            return OUTSIDE
        if name == "Self":
            return derive(tags.SELF, self._class)
        if name in ("Any", "object"):
            return UNKNOWN
        if not arguments and name in ("list", "set", "tuple", "dict"):
            return (tags.MAP, UNKNOWN, UNKNOWN) if name == "dict" else (tags.MANY, UNKNOWN)
        if arguments and (standard := self._standard_generic(name, arguments)):
            return standard
        self.mentioned.append(self._resolve_name(node))
        return derive(tags.INSTANCE, self.mentioned[-1])

    def _standard_generic(self, name: str, arguments: list[ast.expr]) -> Expr | None:
        values = [self._value(argument) for argument in (arguments[:1] if name == "Annotated" else arguments)]
        if name in _TRANSPARENT_TYPES:
            return values[0]
        if name == "Union":
            return either(*values)
        if name == "Coroutine":
            return values[-1]
        if name in ("type", "Type"):
            return derive(tags.CLASS_OF, values[0])
        if name in ("tuple", "Tuple"):
            open_ended = getattr(arguments[-1], "value", None) is Ellipsis
            return (tags.MANY, values[0]) if open_ended else (tags.TUPLE, *values)
        if name == "Callable":
            return (tags.FUNCTION, values[-1], *map(self._value, getattr(arguments[0], "elts", ())))
        if name.endswith("ContextManager"):
            return context_manager(values[0])
        if name.lower() in _COLLECTIONS:
            return (tags.MANY, values[0])
        return (tags.MAP, values[0], values[-1]) if name.lower() in _MAPPINGS else None

    def _resolve_name(self, node: ast.expr) -> Expr:
        if isinstance(node, ast.Attribute):
            return derive(tags.ATTR, self._resolve_name(node.value), node.attr)
        return self._lookup(node.id) if isinstance(node, ast.Name) else UNKNOWN
