"""Adds, updates and removes ctxls's tables in a TOML config, with tomlkit."""

import re
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from itertools import takewhile
from typing import Any

import tomlkit
from tomlkit.container import Container
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, InlineTable, Table

from ctxls.base.errors import BadConfig
from ctxls.base.formats.toml_text import line_matching, parse_toml
from ctxls.hosts.setup_changes import Change, TomlTable
from ctxls.setup.configs.edits import ConfigEdit, KeyPath


def existing_keys(text: str, paths: Sequence[KeyPath]) -> list[KeyPath]:
    values = _values(text)
    return [path for path in paths if _find(values, path) is not None]


def apply_edit(text: str, edit: ConfigEdit) -> str:
    """Return the edited text. A result is accepted only if, parsed again, it holds exactly the wanted values."""
    before = _values(text)
    _edit_tables(wanted := deepcopy(before), edit, text)
    if wanted == before:
        return text
    lacks_final_newline = text[-1:] not in ("", "\n")
    for attempt in (_append_tables if edit.make else _cut_tables, _edit_in_place):
        with suppress(TOMLKitError, BadConfig):
            result = attempt(f"{text}\n" if lacks_final_newline else text, edit)
            if _values(result) == wanted:
                return result.removesuffix("\n").removesuffix("\r") if lacks_final_newline else result
    key = _tables([*edit.make, *edit.undo])[0].path[0]
    raise _error_at(f"{key} is written in a way that ctxls cannot edit safely: use [{key}.NAME] headers", text, key)


def _values(text: str) -> dict[str, Any]:
    return parse_toml(text, parse_float=str)  # as text, so that nan equals itself


def _tables(changes: Sequence[Change]) -> list[TomlTable]:
    return [each for each in changes if isinstance(each, TomlTable)]


def _find(table: Any, path: KeyPath) -> Any:
    for key in path:
        table = table.get(key) if isinstance(table, dict) else None
    return table


def _error_at(cause: str, text: str, key: str) -> BadConfig:
    return BadConfig(cause, line=line_matching(rf"""^[^#\n]*\b{re.escape(key)}["']?[ \t]*[=.\]]""", text))


def _edit_tables(top: Any, edit: ConfigEdit, text: str) -> None:
    """Make the edit in `top`, which is a plain dictionary or a tomlkit document."""
    undo = _tables(edit.undo)
    for change in _tables(edit.make):
        table = top
        for depth, key in enumerate(change.path, 1):
            if key not in table:
                table[key] = _new_table(table, holds_only_tables=depth < len(change.path))
            if not isinstance(table := table[key], dict):
                raise _error_at(f"{'.'.join(change.path[:depth])} must be a table", text, key)
        for key, value in change.value.items():  # what the user or the host added to the table stays
            if table.get(key) != value:
                table[key] = value
        for key in {key for each in undo if each.path == change.path for key in each.value} - change.value.keys():
            table.pop(key, None)
    needed = [each.path for each in _tables([*edit.make, *edit.keep])]
    for path in dict.fromkeys(each.path for each in undo):
        if _find(top, path) is not None and path not in needed:
            del _find(top, path[:-1])[path[-1]]
            while (path := path[:-1]) and path not in edit.users_keys and _find(top, path) == {}:
                del _find(top, path[:-1])[path[-1]]


def _new_table(parent: Any, *, holds_only_tables: bool) -> Any:
    if type(parent) is dict:
        return {}
    return tomlkit.inline_table() if isinstance(parent, InlineTable) else tomlkit.table(holds_only_tables)


def _edit_in_place(text: str, edit: ConfigEdit) -> str:
    _edit_tables(document := tomlkit.parse(text), edit, text)
    return document.as_string()


def _append_tables(text: str, edit: ConfigEdit) -> str:
    """Put the new tables last. Among their siblings they would separate the next table from the comment above it."""
    added = _edit_in_place("", edit)
    return f"{text}\n{added}" if text else added


def _cut_tables(text: str, edit: ConfigEdit) -> str:
    """Remove tables, but keep the comments after their last keys: tomlkit's `del` would take the next table's too."""
    document = tomlkit.parse(text)
    for change in _tables(edit.undo):
        _cut_table(document, change.path)
    result = document.as_string()
    if not text.endswith("\n\n") and result.endswith("\n\n"):  # the empty line that `_append_tables` added
        return result[:-1]
    return result


def _cut_table(container: Container, path: KeyPath) -> None:
    for index, (key, item) in enumerate(container.body):
        if key is not None and key.key == path[0] and isinstance(item, Table):
            if len(path) > 1:
                _cut_table(item.value, path[1:])
            else:
                container.body[index] = None, tomlkit.ws(_text_after_last_key(item).removeprefix("\n"))


def _text_after_last_key(table: Table | AoT) -> str:
    body = (table.body[-1] if isinstance(table, AoT) else table).value.body
    if body and isinstance(last := body[-1][1], Table | AoT):
        return _text_after_last_key(last)
    rows = list(takewhile(lambda row: row[0] is None, reversed(body)))
    return "".join(item.as_string() for _, item in reversed(rows))
