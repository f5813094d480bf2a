"""Reads the records of `ctxls/protocol` with their comments, and the requests from their handlers' signatures."""

import ast
import inspect
import pkgutil
from importlib import import_module
from typing import Literal, NamedTuple, get_args, get_origin, get_type_hints

from ctxls import protocol
from ctxls.lsp import requests
from ctxls.lsp.params import parameters_of
from ctxls.protocol.lsp_records import CLIENT_NOTIFICATIONS, SERVER_NOTIFICATIONS

MODULES = [import_module(f"ctxls.protocol.{each.name}") for each in pkgutil.iter_modules(protocol.__path__)]
# The name of each set of choices, such as `Mode`.
CHOICES = {hint: name for module in MODULES for name, hint in vars(module).items() if get_origin(hint) is Literal}


class Field(NamedTuple):
    name: str
    hint: object
    optional: bool
    default: object = None
    comment: str = ""


class Record(NamedTuple):
    name: str
    bases: list[str]
    docstring: str
    fields: list[Field]  # without those of its bases


class Request(NamedTuple):
    method: str
    summary: str
    params: Record
    result: type


def _records_in(hint):
    if getattr(hint, "__module__", "").startswith("ctxls.protocol") and isinstance(hint, type):
        yield hint
        inner = get_type_hints(hint).values()
    else:
        inner = get_args(hint)
    for each in inner:
        yield from _records_in(each)


def _parameter(target, name):
    parameter = parameters_of(target)[name]
    hint = get_type_hints(target)[parameter.name]
    if parameter.default is parameter.empty:
        return Field(name, hint, optional=False)
    # In a parameter, None only stands for a value that is left out.
    return Field(name, get_args(hint)[0] if parameter.default is None else hint, True, parameter.default)


def _request(method, handler):
    name = method.removeprefix("ctxls/")
    fields = [_parameter(handler, each) for each in parameters_of(handler)]
    params = Record(f"{name[0].upper()}{name[1:]}Params", [], "", fields)
    return Request(method, " ".join(handler.__doc__.split()), params, get_type_hints(handler)["return"])


REQUESTS = [_request(method, each) for method, each in requests.REQUESTS.items()]
_PARAMETER_TYPES = [*CLIENT_NOTIFICATIONS, *(field.hint for each in REQUESTS for field in each.params.fields)]
_FROM_CLIENT = {record for each in _PARAMETER_TYPES for record in _records_in(each)}
# The server adds `folder` to each of these.
RESULTS = {*(each.result for each in REQUESTS), *SERVER_NOTIFICATIONS}


def _read(module):
    source = inspect.getsource(module)
    for node in ast.parse(source).body:
        if isinstance(node, ast.ClassDef):
            record = getattr(module, node.name)
            lines = {each.target.id: source.split("\n")[each.end_lineno - 1] for each in node.body if _is_field(each)}
            fields = [_field(record, name, line.partition("  # ")[2]) for name, line in lines.items()]
            bases = [each.id for each in node.bases if each.id not in ("NamedTuple", "TypedDict")]
            yield record, Record(node.name, bases, ast.get_docstring(node) or "", fields)


def _is_field(node):
    return isinstance(node, ast.AnnAssign)


def _field(record, name, comment):
    if record in _FROM_CLIENT:
        return _parameter(record, name)._replace(comment=comment)
    return Field(name, get_type_hints(record)[name], name in getattr(record, "__optional_keys__", ()), comment=comment)


RECORDS = {record: description for module in MODULES for record, description in _read(module)}
