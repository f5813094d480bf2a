"""What an expression can turn out to be. A value is a tuple: its tag, a path, and what it is in that file."""

from typing import Any, Final

Value = tuple[Any, ...]
Values = tuple[Value, ...]  # the alternatives

CLASS: Final = 0  # (CLASS, path, key)
OBJECT: Final = 1  # an instance of that class
ME: Final = 2  # an instance that is the receiver: at a call, it becomes what the method was called on
MY_CLASS: Final = 3  # the receiver's class
PARENTS: Final = 4  # `super` in that class
CALLABLE: Final = 5  # (CALLABLE, path, key, receiver or None)
VARIABLE: Final = 6  # (VARIABLE, path, key, receiver or None, kind): not yet looked into
FILE: Final = 7  # (FILE, path, "")
NAMESPACE: Final = 8  # (NAMESPACE, path, key)
SHAPE: Final = 9  # (SHAPE, path, expression): a collection, a record or a function type
UNSURE: Final = 10  # (UNSURE, whether it is a member, the name it goes by)

FOREIGN: Final[Values] = ((11, "", ""),)  # certainly not the project's
ANYTHING: Final[Values] = ((UNSURE, False, ""),)

_MOST = 12


def distinct(values: Values) -> Values:
    if len(values) < 2:
        return values
    unique = tuple(dict.fromkeys(values))
    return unique if len(unique) <= _MOST else ANYTHING


def received(values: Values, receiver: Value | None) -> Values:
    """What a method's or a field's values are for a given receiver."""
    for value in values:
        if value[0] in (ME, MY_CLASS):
            return tuple(_for_receiver(each, receiver) for each in values)
    return values


def _for_receiver(value: Value, receiver: Value | None) -> Value:
    if value[0] not in (ME, MY_CLASS):
        return value
    own = receiver is not None and receiver[0] in (ME, MY_CLASS, PARENTS)
    return (value[0] if own else OBJECT if value[0] == ME else CLASS, *(receiver or value)[1:3])
