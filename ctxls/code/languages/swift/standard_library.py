"""Describes what Swift's standard library does with the project's values, and how members are named in keys."""

from ctxls.code.languages.expressions import FUNCTION, MANY, MAP, OUTSIDE, TUPLE, UNKNOWN, Expr

PROPERTY_MARK = "$"  # a property and a function may have the same name

VALUE_TYPES = frozenset(
    "Bool Character Double Float Int Int8 Int16 Int32 Int64 String Substring UInt UInt8 UInt16 UInt32 UInt64 "
    "Void".split()
)
SEQUENCES = frozenset(
    "Array ArraySlice AsyncStream AsyncThrowingStream Collection ContiguousArray Sequence Set".split()
)
FUNCTIONS = frozenset(
    "abs assert assertionFailure debugPrint dump fatalError max min precondition preconditionFailure print stride "
    "swap type zip".split()
)

_RETURN_ELEMENT = frozenset(
    "first last max min popLast randomElement remove removeFirst removeLast removeValue".split()
)
_RETURN_ELEMENTS = frozenset("drop dropFirst dropLast filter prefix reversed shuffled sorted suffix".split())
_TRANSFORMING = frozenset({"compactMap", "flatMap", "map"})
_VISITING = frozenset("allSatisfy append contains firstIndex forEach insert lastIndex removeAll sort".split())


def property_key(name: str) -> str:
    """Return a property's name in its key. A capitalised name is taken for a type's, and gets no mark."""
    return name if name[:1].isupper() else PROPERTY_MARK + name


def label_key(name: str, label: str) -> str:
    """Return the name that leads to a function only if one of its overloads can start with this argument label."""
    return f"{name}({label}"


def overload_key(name: str, label: str) -> str:
    """Return the name whose signature is that of only the overloads that can start with this label."""
    return f"{name}){label}"


def collection_member(shape: Expr, name: str) -> Expr | None:
    """Return what a member of a standard collection is, or None if it is unknown."""
    name = name.partition(")")[0]
    if shape[0] == TUPLE:
        return None
    element = (TUPLE, *shape[1:]) if shape[0] == MAP and name != "removeValue" else shape[-1]
    if shape[0] == MAP and name in ("$keys", "$values"):
        return (MANY, shape[1 if name == "$keys" else 2])
    if name in ("$first", "$last", "$lazy"):
        return shape if name == "$lazy" else element
    callback = (FUNCTION, UNKNOWN, element, element) if shape[0] == MANY else UNKNOWN
    if name in _RETURN_ELEMENT:
        return (FUNCTION, element, callback)
    if name in _RETURN_ELEMENTS:
        return (FUNCTION, shape if name == "filter" else (MANY, element), callback)
    if name == "enumerated":
        return (FUNCTION, (MANY, (TUPLE, OUTSIDE, element)))
    if name in _TRANSFORMING or name in _VISITING:
        return (FUNCTION, (MANY, UNKNOWN) if name in _TRANSFORMING else UNKNOWN, callback)
    return None
