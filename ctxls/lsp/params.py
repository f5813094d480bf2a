"""Checks a message's parameters against the annotations of its handler or record, and converts them to those types."""

import inspect
import re
from collections.abc import Sequence
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, is_typeddict

from ctxls.protocol.lsp_records import ANY_STRING
from ctxls.tools.calling.arguments import checked, object_of

_JSON_TYPES = {str: "string", int: "integer", bool: "boolean", dict: "object"}


def read_params(raw: object, target: Any) -> dict[str, Any]:
    """Return the keyword arguments for a handler or a record. Raise `BadArguments` if the JSON does not fit."""
    schema = schema_of(target)
    if inspect.isfunction(target):
        schema["properties"]["folder"] = {"type": "string"}
    return _arguments(checked(raw, schema), target)


@cache
def parameters_of(target: Any) -> dict[str, inspect.Parameter]:
    """Return the parameters of a handler, or the fields of a record, by their names on the wire."""
    if is_typeddict(target):
        kind = inspect.Parameter.KEYWORD_ONLY
        return {name: inspect.Parameter(name, kind, annotation=hint) for name, hint in target.__annotations__.items()}
    parameters = (each for each in inspect.signature(target).parameters.values() if each.name != "folder")
    return {re.sub(r"_(\w)", lambda match: match[1].upper(), each.name): each for each in parameters}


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
    required = [name for name, each in parameters_of(hint).items() if each.default is each.empty]
    return object_of(*required, **{name: schema_of(each.annotation) for name, each in parameters_of(hint).items()})


def _arguments(fields: dict[str, Any], target: Any) -> dict[str, Any]:
    parameters = parameters_of(target).items()
    return {each.name: _convert(fields[name], each.annotation) for name, each in parameters if name in fields}


def _convert(value: Any, hint: Any) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Annotated, Union, UnionType):
        return None if value is None else _convert(value, arguments[0])
    if origin in (list, Sequence):
        return [_convert(each, arguments[0]) for each in value]
    if hasattr(hint, "_fields"):
        return hint(**_arguments(value, hint))
    return int(value) if hint is int else value  # to a schema, 5.0 is an integer
