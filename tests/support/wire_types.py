"""Holds JSON from the server to the records that `ctxls/protocol` declares."""

from functools import cache
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin, get_type_hints

from ctxls.lsp.requests import REQUESTS
from ctxls.protocol.lsp_records import SERVER_NOTIFICATIONS

RECORD_OF = {method: each.__annotations__["return"] for method, each in REQUESTS.items()}
RECORD_OF |= {method: record for record, method in SERVER_NOTIFICATIONS.items()}
_fields_of = cache(get_type_hints)
_PYTHON_TYPES = {str: (str,), int: (int,), float: (int, float), bool: (bool,), NoneType: (NoneType,)}


def mismatches(value, hint, place="$"):
    """Return a line for each way in which the JSON differs from the type. An undeclared key is one."""
    origin, arguments = get_origin(hint), get_args(hint)
    wrong = [f"{place} is {value!r:.80}, not {hint}"]
    if origin in (Union, UnionType):
        return min((mismatches(value, each, place) for each in arguments), key=len)
    if origin is Literal:
        return [] if value in arguments else wrong
    if hint in _PYTHON_TYPES:
        return [] if type(value) in _PYTHON_TYPES[hint] else wrong
    if not isinstance(value, origin or dict):
        return wrong
    if origin is list:
        return [line for at, each in enumerate(value) for line in mismatches(each, arguments[0], f"{place}[{at}]")]
    if origin is dict:
        found = [line for key in value for line in mismatches(key, arguments[0], f"A key of {place}")]
        fields = dict.fromkeys(value, arguments[1])
    else:
        fields = _fields_of(hint)
        found = [f"{place}.{key} is missing" for key in getattr(hint, "__required_keys__", fields) if key not in value]
        found += [f"{place}.{key} is not declared" for key in value if key not in fields]
    return found + [
        line for key in value if key in fields for line in mismatches(value[key], fields[key], f"{place}.{key}")
    ]


def assert_as_declared(method, message):
    """`message` is the result of that request, or the parameters of that notification from the server."""
    record = dict(message)
    assert isinstance(record.pop("folder"), str)
    found = mismatches(record, RECORD_OF[method], method)
    assert not found, "\n".join(found)
