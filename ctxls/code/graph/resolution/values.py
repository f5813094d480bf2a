"""Defines values, which are what expressions evaluate to. A value is a tuple: a tag, a path, and what it is there."""

from typing import Any, Final, NamedTuple

Value = tuple[Any, ...]
Values = tuple[Value, ...]  # the alternatives

CLASS: Final = 0  # (CLASS, path, key)
OBJECT: Final = 1  # an instance of that class
SELF: Final = 2  # an instance that is the receiver: at a call, it becomes what the method was called on
SELF_CLASS: Final = 3  # the receiver's class
SUPER: Final = 4  # `super` in that class
CALLABLE: Final = 5  # (CALLABLE, path, key, receiver or None), and then any `ChosenOverload`s, as a tuple
VARIABLE: Final = 6  # (VARIABLE, path, key, receiver or None, kind): not yet replaced by what it holds
FILE: Final = 7  # (FILE, path, "")
NAMESPACE: Final = 8  # (NAMESPACE, path, key)
SHAPE: Final = 9  # (SHAPE, path, expression): a collection, a record or a function type
UNRESOLVED: Final = 10  # (UNRESOLVED, whether it is a member, the name it goes by), and then any receiver
# A *receiver* is the type of an unresolved object, or of the owner of an unresolved member. It is a class's home and
# key, or else LIBRARY and the type's name, which is left out if the type is certainly a library's.
LIBRARY: Final = "?library"

CLASSES: Final = frozenset({CLASS, SELF_CLASS})
INSTANCES: Final = frozenset({OBJECT, SELF})
CLASSES_AND_INSTANCES: Final = CLASSES | INSTANCES
WITH_CLASS: Final = CLASSES_AND_INSTANCES | {SUPER}  # their members are looked up in a class
IN_PROJECT: Final = WITH_CLASS | {CALLABLE, VARIABLE, FILE, NAMESPACE, SHAPE}
WITH_RECEIVER: Final = frozenset({CALLABLE, VARIABLE})
RECEIVERS: Final = frozenset({SELF, SELF_CLASS})  # they depend on what a method is called on

EXTERNAL: Final[Values] = ((11, "", ""),)  # certainly not the project's
ANYTHING: Final[Values] = ((UNRESOLVED, False, ""),)

_MOST_ALTERNATIVES = 12


class ChosenOverload(NamedTuple):
    """An overload that a call may mean."""

    label: str
    path: str  # of the file that declares it
    result: tuple[Any, ...]  # an expression in that file


def distinct(values: Values) -> Values:
    """Return the values without repeats, or ANYTHING if they are too many."""
    if len(values) < 2:
        return values
    unique = tuple(dict.fromkeys(values))
    return unique if len(unique) <= _MOST_ALTERNATIVES else ANYTHING


def bind_receiver(values: Values, receiver: Value | None) -> Values:
    """Return what a method's results, or a field's values, are when it is reached through `receiver`."""
    for value in values:
        if value[0] in RECEIVERS:
            return tuple(_bind(each, receiver) if each[0] in RECEIVERS else each for each in values)
    return values


def _bind(value: Value, receiver: Value | None) -> Value:
    if receiver is not None and receiver[0] in (SELF, SELF_CLASS, SUPER):  # the next caller may still narrow it
        return (value[0], *receiver[1:3])
    return (OBJECT if value[0] == SELF else CLASS, *(receiver or value)[1:3])
