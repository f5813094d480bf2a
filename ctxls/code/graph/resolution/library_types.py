"""Keeps what is known of the receiver of a call that cannot be resolved, so that it can later be ruled out."""

import re

from ctxls.code.graph.resolution import values as v
from ctxls.code.graph.resolution.name_lookup import NameLookup
from ctxls.code.graph.resolution.values import Value, Values
from ctxls.code.languages import expressions as x
from ctxls.code.languages import rules_for
from ctxls.code.languages.expressions import Expr
from ctxls.code.languages.facts import CALLS

_ON = " on "  # in an edge's kind, between CALLS and the receiver
_OF_A_LIBRARY = (v.LIBRARY, "")


def library_object(path: str, written: Expr, reference: Value) -> Values:
    """Return an object of the written type if the project does not define it, and only its subclasses can be one."""
    rules = rules_for(path)
    is_library = reference is v.EXTERNAL[0] or (reference[0] == v.NAMESPACE and rules.open_namespaces)
    if not rules.nominal_type_pattern or not (is_library or reference[0] == v.UNRESOLVED):
        return ()
    name = _type_name(written)
    if not name or not re.fullmatch(rules.nominal_type_pattern, name):
        return ()
    return ((v.UNRESOLVED, False, "", _OF_A_LIBRARY if is_library else (v.LIBRARY, name)),)


def _type_name(written: Expr) -> str:
    if written[0] == x.FIRST:
        return next(filter(None, map(_type_name, written[1:])), "")
    if written[0] == x.DEF:
        return re.split(r"\W", written[1])[-1]
    if written[0] == x.ATTR:
        return str(written[2])
    return str(written[1]) if written[0] in x.NAME_TAGS else ""


def first_with_receiver(options: list[Values]) -> Values:
    """Return the first of these unresolved options, or a later one that says the same and knows its receiver."""
    first = options[0]
    if len(first) != 1 or not first[0][1]:
        return first
    return next(
        (each for each in options if len(each) == 1 and len(each[0]) > 3 and each[0][:3] == first[0][:3]), first
    )


def is_library_object(value: Value) -> bool:
    return bool(value[0] == v.UNRESOLVED and len(value) > 3 and not value[1])


def known_receiver(lookup: NameLookup, owner: Value) -> tuple[str, str] | None:
    """Return the type of an owner that lacks a member, if a library is what must give it that member."""
    if is_library_object(owner):
        return owner[3][0], owner[3][1]
    if owner[0] not in v.WITH_CLASS or not (bases := lookup.foreign_bases(owner[1], owner[2])):
        return None
    if not all(each is v.EXTERNAL[0] or (is_library_object(each) and each[3] == _OF_A_LIBRARY) for each in bases):
        return None
    rules = rules_for(owner[1])
    if rules.structural and lookup.kind(owner[1], owner[2]) == "interface":
        return None
    return None if any(lookup.member(owner, name) for name in rules.forwarding_methods) else (owner[1], owner[2])


def call_kind(callee: Value) -> str:
    """Return the kind of the edge for an unresolved call. It holds the receiver's type, if that is known."""
    return CALLS + _ON + "\0".join(callee[3]) if len(callee) > 3 else CALLS


def receiver_in(kind: str) -> tuple[str, str] | None:
    """Return the receiver's type that `call_kind` put in an edge's kind."""
    home, _, key = kind.partition(_ON)[2].partition("\0")
    return (home, key) if home else None
