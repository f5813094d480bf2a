"""Checking what a tool or a request is given against its JSON schema."""

from collections.abc import Mapping
from typing import Any

from ctxls.errors import CtxlsError


class BadArguments(CtxlsError):
    pass


def object_of(*required: str, **properties: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties} | ({"required": list(required)} if required else {})


def checked(arguments: object, schema: Mapping[str, Any]) -> dict[str, Any]:
    """A null stands for an argument that is left out."""
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    given: Any = {} if arguments is None else arguments
    if isinstance(given, dict):
        given = {name: value for name, value in given.items() if value is not None}
    if error := best_match(Draft202012Validator(schema).iter_errors(given)):
        where = ".".join(map(str, error.absolute_path))
        raise BadArguments(f"{where}: {error.message[-300:]}." if where else f"{error.message[-300:]}.")
    return dict(given)
