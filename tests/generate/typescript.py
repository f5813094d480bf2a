"""Writes the protocol's records as TypeScript."""

import json
from collections.abc import Sequence
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin

from ctxls.protocol.messages import CLIENT_NOTIFICATIONS
from ctxls.tools.calling.registry import TOOLS
from tests.generate import COMMAND
from tests.generate.records import CHOICES, RECORDS, REQUESTS, RESULTS, SERVER_NOTIFICATIONS

_PRIMITIVES = {str: "string", int: "number", float: "number", bool: "boolean", NoneType: "null"}


def type_of(hint):
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Literal:
        return CHOICES.get(hint) or choices_of(hint)
    if origin in (Union, UnionType):
        return " | ".join(map(type_of, arguments))
    if origin in (list, Sequence):
        item = type_of(arguments[0])
        return f"({item})[]" if " | " in item else f"{item}[]"
    if origin is dict:
        key, value = arguments
        if value not in (*_PRIMITIVES, *RECORDS):
            return "object"
        record = f"Record<{type_of(key)}, {type_of(value)}>"
        return record if key is str else f"Partial<{record}>"
    return _PRIMITIVES.get(hint) or RECORDS[hint].name


def choices_of(hint):
    return " | ".join(map(json.dumps, get_args(hint)))


def heading_of(record):
    return f"interface {record.name}" + (f" extends {', '.join(record.bases)}" if record.bases else "")


def member_of(field):
    return f"{field.name}{'?' if field.optional else ''}: {type_of(field.hint)}"


def _interface(record, has_folder):
    if not (record.fields or record.bases):
        return f"export type {record.name} = object;"
    lines = [f"/** {record.docstring} */"] if record.docstring else []
    lines.append(f"export {heading_of(record)} {{")
    if has_folder:
        lines.append("  folder: string;")
    for field in record.fields:
        if field.comment:
            lines.append(f"  /** {field.comment} */")
        lines.append(f"  {member_of(field)};")
    return "\n".join([*lines, "}"])


def _block(opening, lines, closing="}"):
    return "\n".join([f"export {opening} {{", *(f"  {line}" for line in lines), closing])


def module():
    pushes = {each.method.removeprefix("ctxls/didChange").lower(): each for each in SERVER_NOTIFICATIONS}
    requests = []
    for each in REQUESTS:
        requests.append(f"/** {each.summary} */")
        requests.append(f'"{each.method}": {{ params: {type_of(each.params)}; result: {type_of(each.result)} }};')
    parts = [
        f"/** The server's messages. Generated from ctxls/protocol by `{COMMAND}`: do not edit. */",
        "\n".join(f"export type {name} = {choices_of(hint)};" for hint, name in CHOICES.items()),
        *(_interface(record, kind in RESULTS) for kind, record in RECORDS.items()),
        _block("interface Requests", requests),
        _block("interface ClientNotifications", [f'"{n.method}": {type_of(n.params)};' for n in CLIENT_NOTIFICATIONS]),
        "/** What the server pushes for each folder. */\n"
        + _block("interface FolderState", [f"{key}?: {type_of(each.params)};" for key, each in pushes.items()]),
        _block("const PUSHES =", [f'"{each.method}": "{key}",' for key, each in pushes.items()], "} as const;"),
        '/** The name of the conversation that has not begun. */\nexport const DRAFT = "";',
        "/** The tools that the extension offers to agent mode. */\n"
        f"export const EDITOR_TOOLS = {json.dumps([name for name, tool in TOOLS.items() if tool.editor])};",
    ]
    return "\n\n".join(parts) + "\n"
