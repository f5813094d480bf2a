"""What Swift's standard library does with the project's values."""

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

_ELEMENT = frozenset("first last max min popLast randomElement remove removeFirst removeLast removeValue".split())
_ELEMENTS = frozenset("drop dropFirst dropLast filter prefix reversed shuffled sorted suffix".split())
_TRANSFORMING = frozenset({"compactMap", "flatMap", "map"})
_VISITING = frozenset("allSatisfy append contains firstIndex forEach insert lastIndex removeAll sort".split())


def marked(name: str) -> str:
    """Capitals are taken for types, which are found the same way whether they are called or not."""
    return name if name[:1].isupper() else PROPERTY_MARK + name


def labelled(name: str, label: str) -> str:
    """Overloads share a key. This name leads to it only where one of them can start with that argument label."""
    return f"{name}({label}"


def typed(name: str, label: str) -> str:
    """This name has the signature of just those overloads."""
    return f"{name}){label}"


def collection_member(shape: Expr, name: str) -> Expr | None:
    name = name.partition(")")[0]
    if shape[0] == TUPLE:
        return None
    element = (TUPLE, *shape[1:]) if shape[0] == MAP and name != "removeValue" else shape[-1]
    if shape[0] == MAP and name in ("$keys", "$values"):
        return (MANY, shape[1 if name == "$keys" else 2])
    if name in ("$first", "$last", "$lazy"):
        return shape if name == "$lazy" else element
    callback = (FUNCTION, UNKNOWN, element, element) if shape[0] == MANY else UNKNOWN
    if name in _ELEMENT:
        return (FUNCTION, element, callback)
    if name in _ELEMENTS:
        return (FUNCTION, shape if name == "filter" else (MANY, element), callback)
    if name == "enumerated":
        return (FUNCTION, (MANY, (TUPLE, OUTSIDE, element)))
    if name in _TRANSFORMING or name in _VISITING:
        return (FUNCTION, (MANY, UNKNOWN) if name in _TRANSFORMING else UNKNOWN, callback)
    return None
