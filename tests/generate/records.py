"""Reads the records of `ctxls/protocol`, with the comments that only their source has."""

import ast
import inspect
import pkgutil
from importlib import import_module
from typing import Literal, NamedTuple, get_args, get_origin, get_type_hints

from ctxls import protocol
from ctxls.protocol import messages

MODULES = [import_module(f"ctxls.protocol.{each.name}") for each in pkgutil.iter_modules(protocol.__path__)]
REQUESTS = [each for each in vars(messages).values() if isinstance(each, messages.Request)]
SERVER_NOTIFICATIONS = [
    each
    for each in vars(messages).values()
    if isinstance(each, messages.Notification) and each not in messages.CLIENT_NOTIFICATIONS
]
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


def _records_in(hint):
    if getattr(hint, "__module__", "").startswith("ctxls.protocol") and isinstance(hint, type):
        yield hint
        inner = get_type_hints(hint).values()
    else:
        inner = get_args(hint)
    for each in inner:
        yield from _records_in(each)


PARAMS = [each.params for each in (*REQUESTS, *messages.CLIENT_NOTIFICATIONS)]
_FROM_CLIENT = {record for each in PARAMS for record in _records_in(each)}
# The server adds `folder` to each of these.
RESULTS = {each.result for each in REQUESTS} | {each.params for each in SERVER_NOTIFICATIONS}


def _read(module):
    source = inspect.getsource(module)
    for node in ast.parse(source).body:
        if isinstance(node, ast.ClassDef) and node.name not in ("Request", "Notification"):
            record = getattr(module, node.name)
            lines = {each.target.id: source.split("\n")[each.end_lineno - 1] for each in node.body if _is_field(each)}
            fields = [_field(record, name, line.partition("  # ")[2]) for name, line in lines.items()]
            bases = [each.id for each in node.bases if each.id not in ("NamedTuple", "TypedDict")]
            yield record, Record(node.name, bases, ast.get_docstring(node) or "", fields)


def _is_field(node):
    return isinstance(node, ast.AnnAssign)


def _field(record, name, comment):
    hint, defaults = get_type_hints(record)[name], getattr(record, "_field_defaults", {})
    if record in _FROM_CLIENT and name in defaults:
        # In a parameter, None only stands for a value that is left out.
        return Field(name, get_args(hint)[0] if defaults[name] is None else hint, True, defaults[name], comment)
    optional = name in getattr(record, "__optional_keys__", ())
    return Field(name, hint, optional, comment=comment)


RECORDS = {record: description for module in MODULES for record, description in _read(module)}
