"""Defines expressions, which say what a piece of code stands for as far as its own file can tell.

An expression is a tuple that starts with its tag. They are plain tuples because a large project has a million of
them to hash and to store. Readers build them, and the graph evaluates them against the other files.
"""

import marshal
from collections.abc import Sequence
from typing import Any, Final

Expr = tuple[Any, ...]

NAME: Final = 0  # (NAME, name, context): not a local; the context names the places to look in
TYPE: Final = 1  # (TYPE, name, context): the same, where only a type will do
DEF: Final = 2  # (DEF, key)
MODULE: Final = 3  # (MODULE, specifier): what the language's module rules make of it
SPACE: Final = 4  # (SPACE, key): a package or namespace, which any file may add to
ATTR: Final = 5  # (ATTR, owner, name), and then a context if an extension visible there may be the member
CALL: Final = 6  # (CALL, callee): the result
INSTANCE: Final = 7  # (INSTANCE, type)
SELF: Final = 8  # (SELF, class): the receiver of a method of that class
SUPER: Final = 9  # (SUPER, class)
CLASS_OF: Final = 10  # (CLASS_OF, object)
ITEM: Final = 11  # (ITEM, collection): what iterating yields
INDEX: Final = 12  # (INDEX, collection, position or None)
PARAMETER: Final = 13  # (PARAMETER, callable, position): what is passed there
EITHER: Final = 14  # (EITHER, *alternatives)
FIRST: Final = 15  # (FIRST, *alternatives): the first that is known
MANY: Final = 16  # (MANY, element)
MAP: Final = 17  # (MAP, key, value)
TUPLE: Final = 18  # (TUPLE, *elements)
RECORD: Final = 19  # (RECORD, *(name, value))
FUNCTION: Final = 20  # (FUNCTION, result, *parameters)
ALL: Final = 21  # (ALL, *types): an object that has the members of each
OVERLOAD: Final = 25  # (OVERLOAD, callee, *arguments): those of its overloads that a call with them may mean

NAME_TAGS: Final = frozenset({NAME, TYPE})
DERIVED_TAGS: Final = frozenset({CALL, INSTANCE, SELF, SUPER, CLASS_OF, ITEM, INDEX, PARAMETER})  # of an expression
SHAPE_TAGS: Final = frozenset({MANY, MAP, TUPLE, RECORD, FUNCTION, ALL})  # these describe a value that has no class

HERE: Final[Expr] = (22,)  # the top level of the file itself
UNKNOWN: Final[Expr] = (23,)
OUTSIDE: Final[Expr] = (24,)  # certainly not the project's: a number, a string, a built-in
NOTHING: Final[Expr] = (EITHER,)  # null, or no value at all

_MOST_ALTERNATIVES = 8
_MOST_BYTES = 2500


def either(*options: Expr) -> Expr:
    """Return an expression that may be any of these, or UNKNOWN if they are too many."""
    flat: dict[Expr, None] = {}
    for option in options:
        if option[0] == EITHER:
            flat.update(dict.fromkeys(option[1:]))
        else:
            flat[option] = None
    if len(flat) == 1:
        return next(iter(flat))
    return (EITHER, *flat) if len(flat) <= _MOST_ALTERNATIVES else UNKNOWN


def limit_size(expr: Expr) -> Expr:
    """Return the expression, or UNKNOWN if it is large. One built from earlier ones could double with every line."""
    return expr if len(expr) == 1 or len(marshal.dumps(expr, 2)) <= _MOST_BYTES else UNKNOWN


def derive(tag: int, source: Expr, *rest: object) -> Expr:
    """Return `(tag, source, *rest)`, or UNKNOWN if the source is unknown."""
    return UNKNOWN if source is UNKNOWN else (tag, source, *rest)


def chain_attributes(first: Expr, names: Sequence[str]) -> Expr:
    for name in names:
        first = (ATTR, first, name)
    return first
