"""Defines the facts about a file: everything that is known from its path and its text alone."""

from dataclasses import dataclass, field
from typing import Final, NamedTuple

from ctxls.code.languages.expressions import Expr

# Kinds of definition, by what the graph can do with them.
CLASSES: Final = frozenset({"class", "interface", "struct", "enum", "trait", "module", "object"})
FUNCTIONS: Final = frozenset({"function", "method", "constructor", "macro"})
VARIABLES: Final = frozenset({"variable", "field", "property"})
# Keys that have no definition to show: an imported name, and an attribute that is only ever assigned.
ALIAS: Final = "alias"
SLOT: Final = "slot"

# Kinds of use.
CALLS: Final = "call"
REFERS: Final = "value"
ANNOTATES: Final = "type"
EXTENDS: Final = "extends"
IMPORTS: Final = "import"

SHARED: Final = "/"  # starts a key that all files of a language family see
PLACES: Final = "^"  # before a context: the key whose meaning lists where its names are looked up
TYPE_SIDE: Final = "#"  # ends the key of a type that shares its name with a value
PUBLIC: Final = "<public>"  # the key whose meaning lists the names that a wildcard import takes
MANIFEST: Final = "<manifest>"  # the key whose meaning is what a manifest says
TESTS: Final = "<tests>"  # the key whose meaning lists the first and last lines of each stretch of test code
BASES: Final = "<bases>"  # as the member of an `extension_key`: the keys in its pairs each mean a TUPLE of bases
EXTENSION: Final = "extension"  # the kind of a block that adds members to a type
CONTAINERS: Final = CLASSES | {EXTENSION}  # the kinds that have members
BODY: Final = "<body>"  # ends a declaration's key: an alias of a body that could not tell its own full name
GENERATED: Final = "<generated>"  # in the key of a method with no source: its calls use the key that stands before this
PREPENDED: Final = "<prepended>"  # ends a class's key: a TUPLE of the modules whose members go before its own
LABEL: Final = "("  # in a member's name, before the label of a call's first argument
CLASS_SIDE: Final = ".<self>"  # ends the key of the class of a class's own methods
SIGNATURES: Final = "<signatures>"  # before a type's key: the `MethodSignature`s that the file gives it, as tuples
ANY_TYPE: Final = "?"  # in a `MethodSignature`, stands for a type parameter

_RANKS = dict.fromkeys(CLASSES, 4) | dict.fromkeys(FUNCTIONS, 3) | {"property": 3, ALIAS: 2, "type": 2}


def kind_precedence(kind: str) -> int:
    """Return the precedence of a kind. When one key is defined twice, the kind with the higher one is kept."""
    return _RANKS.get(kind, 1)


def extension_key(family: str, type_name: str, member: str) -> str:
    """Return the key whose meaning is a TUPLE of pairs: a type of that name, and the key of a member added to it."""
    return f"{family}:+{type_name}.{member}"


class MethodSignature(NamedTuple):
    """What decides whether a method is the one that an interface asks for."""

    name: str
    parameters: tuple[str, ...]  # their types
    results: tuple[str, ...]
    package: str = ""  # set if the method is private to it


class Definition(NamedTuple):
    name: str
    qualname: str  # as a user writes it: `Cart.total`
    key: str  # as the graph knows it; overloads, and a declaration and its body, share one
    kind: str
    start: int  # with decorators and the comment above
    line: int  # of the name
    end: int
    parent: int  # the position of the enclosing definition, or -1
    signature: str
    doc: str
    has_body: bool
    overload: str = ""  # the label that tells it from the other overloads of its key, in a language that has them


@dataclass
class Facts:
    """What a reader found in one file. A *key* is the name by which the graph knows a definition.

    `kinds` says which keys exist. `meanings` says what each stands for: a variable's value, an alias's target, a
    function's FUNCTION expression, a class's TUPLE of bases. They are kept apart because most uses depend on the
    first alone, and most edits change only the second.
    """

    definitions: list[Definition] = field(default_factory=list)
    kinds: dict[str, str] = field(default_factory=dict)
    meanings: dict[str, Expr] = field(default_factory=dict)
    uses: dict[tuple[str, Expr], list[int]] = field(default_factory=dict)  # (kind, what) -> lines
    doc: str = ""
    broken: int = 0  # the line of the first syntax error; negative if no repair mends it: the grammar may be at fault
