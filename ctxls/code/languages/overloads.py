"""Defines what is recorded of each overload of a function, and the rules by which a language chooses among them."""

from collections.abc import Mapping
from functools import cache
from typing import Final, NamedTuple

from ctxls.code.languages import expressions as tags
from ctxls.code.languages.expressions import OUTSIDE, Expr

OVERLOADS: Final = "<overloads>"  # before a function's key: the `Overload`s that the file declares, as tuples
INCLUDES: Final = "<includes>"  # the key whose meaning is a TUPLE of the MODULEs whose text a file includes
WHOLE_UNIT: Final = "<whole unit>"  # a key of a file that is compiled alone, and so sees only what it includes
LABEL_SEPARATOR: Final = "|"  # ends each parameter's type in an overload's label
LAMBDA: Final = "<lambda>"  # the name of the type of a lambda
NULL: Final = "<null>"  # the name of the type of `null`


class Overload(NamedTuple):
    label: str  # tells it from the others of its key. A declaration and its body have the same.
    required: int  # how many arguments a call must have
    parameters: tuple[Expr, ...]  # their types; for the one that takes any number of arguments, the type of each
    is_variadic: bool
    result: Expr
    has_receiver: bool  # its first parameter is the receiver, if it is called as an extension
    is_private: bool = False  # a subclass does not inherit it


class OverloadRules(NamedTuple):
    # For each standard type that has no subtypes, all the types that accept it, the preferred ones first.
    conversions: Mapping[str, tuple[str, ...]]
    never_null: frozenset[str]
    top_types: frozenset[str] = frozenset()  # they accept anything
    inherited: bool = True  # a base's overloads compete with the class's own, and are not hidden by them
    # Classes can define conversions, and a generic parameter beats a conversion. So only an exact match is sure to win.
    open_conversions: bool = False


@cache
def standard_type(name: str) -> Expr:
    """Return a value that is not the project's, and that keeps the name of its type for choosing an overload."""
    return (tags.FIRST, (tags.INSTANCE, (tags.TYPE, name, "")), OUTSIDE)


def conversion_table(**accepted_by: str) -> dict[str, tuple[str, ...]]:
    return {name: tuple(others.split()) for name, others in accepted_by.items()}
