"""Defines the base reader of the languages that have overloads. It records parameters, and the arguments of calls."""

import marshal
import re
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, NamedTuple

from tree_sitter import Node

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.common.lexical_scope import Scope
from ctxls.code.languages.common.reader import Reader
from ctxls.code.languages.expressions import OUTSIDE, UNKNOWN, Expr
from ctxls.code.languages.facts import CALLS
from ctxls.code.languages.overloads import LABEL_SEPARATOR, OVERLOADS, Overload, standard_type

_MOST_ARGUMENT_BYTES = 300
_MOST_OVERLOADS = 64  # of one key in one file
_QUALIFIER_OR_SPACE = re.compile(r"\b\w+(?:::|\.(?!\.))|\s+")


class Parameter(NamedTuple):
    written: str  # its type, as the source has it
    value: Expr
    is_optional: bool = False
    is_variadic: bool = False


class OverloadReader(Reader):
    # By the type of a node, the name of the standard type that such an argument has.
    argument_types: ClassVar[Mapping[str, str]] = {}

    def label_overload(self, inner: Scope, parameters: Sequence[Parameter], suffix: str = "") -> str:
        """Give a label to the function for which `define` returned the scope `inner`, and return it."""
        label = _label(parameters) + suffix
        self.amend(inner, overload=label)
        return label

    def add_overload(
        self,
        key: str,
        parameters: Sequence[Parameter],
        result: Expr,
        label: str = "",
        *,
        has_receiver: bool = False,
        is_private: bool = False,
    ) -> None:
        """Record one overload of `key`. The key must have a meaning in this file, by which the graph finds it."""
        required = sum(not (each.is_optional or each.is_variadic) for each in parameters)
        types = tuple(each.value for each in parameters)
        is_variadic = any(each.is_variadic for each in parameters)
        if is_variadic and not parameters[-1].is_variadic:  # an argument's position does not tell its parameter
            types = (UNKNOWN,) * len(types)
        overload = Overload(label or _label(parameters), required, types, is_variadic, result, has_receiver, is_private)
        known = self.facts.meanings.get(OVERLOADS + key, ())
        if len(known) >= _MOST_OVERLOADS:  # one entry that fits any call stands for the rest
            known, overload = known[:_MOST_OVERLOADS], Overload("", 0, (UNKNOWN,), True, UNKNOWN, False)
        self.facts.meanings[OVERLOADS + key] = (*known, tuple(overload))

    def with_arguments(self, callee: Expr, read_arguments: Callable[[], Sequence[Expr] | None]) -> Expr:
        """Read the arguments of the call of `callee` that was just recorded, add them to it, and return it.

        `read_arguments` returns their values, or None if even their number is unknown.
        """
        uses = self.facts.uses
        lines = uses.get((CALLS, callee))
        if not lines:
            read_arguments()
            return callee
        line = lines.pop()
        if not lines:
            del uses[CALLS, callee]
        arguments = None
        try:
            arguments = read_arguments()
        finally:  # the call counts even if its arguments are nested too deeply
            if arguments is not None and callee[:2] != (tags.ATTR, UNKNOWN):
                callee = (tags.OVERLOAD, callee, *map(_if_small, arguments))
            uses.setdefault((CALLS, callee), []).append(line)
        return callee

    def argument_value(self, node: Node, value: Expr) -> Expr:
        """Return the value of an argument that has been visited, with its type if it is a literal."""
        name = self.literal_type(node)
        return standard_type(name) if name else value

    def literal_type(self, node: Node) -> str:
        """Return the name of the standard type that an expression's form shows, or nothing."""
        return self.argument_types.get(node.type, "")


def number_type(literal: str) -> str:
    """Return the type of a number, as the languages that descend from C name it. An unsigned one gives nothing."""
    literal = literal.lower()
    if not literal.startswith("0x") and re.search(r"[.e]|[fdm]$", literal):
        return {"f": "float", "m": "decimal", "l": ""}.get(literal[-1], "double")
    if "u" in literal or literal.endswith("ll"):
        return ""
    return "long" if literal.endswith("l") else "int"


def _label(parameters: Sequence[Parameter]) -> str:
    types = "".join(each.written + ("..." if each.is_variadic else "") + LABEL_SEPARATOR for each in parameters)
    return f"({_QUALIFIER_OR_SPACE.sub('', types)})"


def _if_small(value: Expr) -> Expr:
    if len(value) == 1 or value[-1] is OUTSIDE:
        return value
    return value if len(marshal.dumps(value, 2)) <= _MOST_ARGUMENT_BYTES else UNKNOWN
