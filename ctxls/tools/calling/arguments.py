"""Checks the arguments of a tool or a request against its JSON schema."""

from collections.abc import Mapping
from typing import Any

from ctxls.base.errors import CtxlsError

_MOST_CHARACTERS = 10_000_000
_MOST_VALUES = 100_000
_DEEPEST = 100
_LARGEST = 2**53  # which JSON carries exactly


class BadArguments(CtxlsError):
    """The caller made the mistake, and can correct it."""


def object_of(*required: str, **properties: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties} | ({"required": list(required)} if required else {})


def _check_size(arguments: object) -> None:
    """Refuse oversized arguments first, as the validator is slow on each value and quotes what it rejects."""
    level, values, characters = [arguments], 0, 0
    for _ in range(_DEEPEST):
        characters += sum(len(each) for each in level if isinstance(each, str))
        if characters > _MOST_CHARACTERS:
            raise BadArguments(f"The arguments are longer than {_MOST_CHARACTERS:,} characters.")
        if any(isinstance(each, int | float) and not abs(each) <= _LARGEST for each in level):
            raise BadArguments(f"A number in the arguments is beyond {_LARGEST:,}.")
        holders = [each for each in level if isinstance(each, dict | list)]
        if (values := values + sum(map(len, holders))) > _MOST_VALUES:
            raise BadArguments(f"The arguments hold more than {_MOST_VALUES:,} values.")
        if not holders:
            return
        level = [inner for each in holders for inner in ([*each, *each.values()] if isinstance(each, dict) else each)]
    raise BadArguments(f"The arguments are nested more than {_DEEPEST} deep.")


def _as_integer_if_whole(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def checked(arguments: object, schema: Mapping[str, Any]) -> dict[str, Any]:
    """A null stands for an argument that is left out. To a schema 5.0 is an integer, so it is given as one."""
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    _check_size(arguments)
    values: Any = {} if arguments is None else arguments
    if isinstance(values, dict):
        values = {name: _as_integer_if_whole(value) for name, value in values.items() if value is not None}
    if error := best_match(Draft202012Validator(schema).iter_errors(values)):
        where = ".".join(map(str, error.absolute_path))
        # A misplaced value may be source or a prompt, and the message may be logged.
        why = (
            error.message.replace(repr(error.instance), "the value", 1) if error.validator == "type" else error.message
        )
        raise BadArguments(f"{where}: {why[-300:]}." if where else f"{why[-300:]}.")
    return dict(values)
