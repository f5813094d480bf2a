"""Reads the types that PHPDoc and YARD comments state, such as `?Cart`, `Item[]` and `Hash{Symbol => Item}`."""

import re
from collections.abc import Callable

from tree_sitter import Node

from ctxls.code.languages.expressions import MANY, MAP, NOTHING, UNKNOWN, Expr, either

_TOKEN = re.compile(r"[\w\\$#:-]+|\[\]|=>|[^\s?]")
_SEQUENCES = frozenset({"array", "list", "iterable", "set", "enumerable", "non-empty-array", "non-empty-list"})
_ITERATORS = frozenset({"generator", "iterator", "traversable", "hash"})
_LONGEST = 300


def comments_above(node: Node) -> str:
    """Return the text of the comments that stand right above `node`."""
    found: list[bytes] = []
    row, above = node.start_point[0], node.prev_sibling
    if above is None and node.parent is not None:  # a grammar may hang the comments on the enclosing node
        above = node.parent.prev_sibling
    while above is not None and above.type == "comment" and above.end_point[0] >= row - 1:
        found.append(above.text or b"")
        row, above = above.start_point[0], above.prev_sibling
    return b"\n".join(reversed(found)).decode(errors="replace")


def documented_type(text: str, value_of_name: Callable[[str], Expr]) -> Expr:
    """Return a value of the type that `text` describes. `value_of_name` gives the value for a plain class name."""
    tokens = _TOKEN.findall(text[:_LONGEST])[::-1]

    def take(*wanted: str) -> str:
        return str(tokens.pop()) if tokens and tokens[-1] in wanted else ""

    def union(*separators: str) -> Expr:
        options = [single()]
        while take(*separators):
            options.append(single())
        return either(*options)

    def single() -> Expr:
        name = tokens.pop() if tokens else ""
        word = name.lower().lstrip("\\")
        if name == "(":
            value = union("|", "&")
            take(")")
        elif opener := take("<", "{"):
            arguments = [union("|", "&")]
            while take(",", "=>"):
                arguments.append(union("|", "&"))
            if not take(">", "}") or (opener == "{" and word != "hash"):
                tokens.clear()
                return UNKNOWN
            value = value_of_name(name)
            if word in _SEQUENCES | _ITERATORS:
                value = (MANY, arguments[0]) if len(arguments) == 1 else (MAP, *arguments[:2])
        elif word in ("null", "nil", "void", "false"):
            value = NOTHING
        else:
            is_name = word.replace("\\", "").replace(":", "").lstrip("$").isidentifier()
            value = value_of_name(name) if is_name else UNKNOWN
        while take("[]"):
            value = (MANY, value)
        return value

    return union("|", "&", ",")
