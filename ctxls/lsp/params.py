"""Checks a message's parameters against their record in `ctxls.protocol`, and builds that record."""

from collections.abc import Sequence
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from ctxls.protocol.messages import ANY_STRING
from ctxls.tools.calling.arguments import checked, object_of

Record = TypeVar("Record")

_JSON_TYPES = {str: "string", int: "integer", bool: "boolean", dict: "object"}


def read_params(raw: object, record: type[Record], **other_properties: dict[str, Any]) -> Record:
    """Raise `BadArguments` if the JSON does not fit the record, or the schemas of the other properties."""
    schema = schema_of(record)
    params: Record = _build(checked(raw, schema | {"properties": other_properties | schema["properties"]}), record)
    return params


def schema_of(hint: Any) -> dict[str, Any]:
    """Return the JSON schema of a type. `X | None` has that of X, since None stands for a value that is left out."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return ({} if ANY_STRING in arguments else schema_of(arguments[0])) | dict(arguments[1:])
    if origin in (Union, UnionType):
        return schema_of(arguments[0])
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin in (list, Sequence):
        return {"type": "array", "items": schema_of(arguments[0])}
    if (origin or hint) in _JSON_TYPES:
        return {"type": _JSON_TYPES[origin or hint]}
    required = [name for name in _fields_of(hint) if name not in getattr(hint, "_field_defaults", ())]
    return object_of(*required, **{name: schema_of(each) for name, each in _fields_of(hint).items()})


@cache
def _fields_of(record: Any) -> dict[str, Any]:
    return get_type_hints(record, include_extras=True)


def _build(value: Any, hint: Any) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Annotated, Union, UnionType):
        return None if value is None else _build(value, arguments[0])
    if origin in (list, Sequence):
        return [_build(each, arguments[0]) for each in value]
    if hasattr(hint, "_fields"):
        return hint(**{name: _build(value[name], each) for name, each in _fields_of(hint).items() if name in value})
    return int(value) if hint is int else value  # to a schema, 5.0 is an integer
