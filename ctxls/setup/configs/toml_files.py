"""ctxls's tables in a TOML config."""

import re
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from ctxls.base.formats.toml_text import BadToml, parsed
from ctxls.hosts.setup_changes import TomlTable
from ctxls.setup.configs.edits import ConfigEdit, Keys, UneditableConfig


def _values(text: str) -> dict[str, Any]:
    try:
        return parsed(text, parse_float=str)  # as text, so that nan equals itself
    except BadToml as error:
        raise UneditableConfig(str(error), line=error.line) from None


def _find(table: Any, path: Keys) -> Any:
    for key in path:
        table = table.get(key) if isinstance(table, dict) else None
    return table


def _unfit(cause: str, text: str, key: str) -> UneditableConfig:
    place = re.search(rf"""^[^#\n]*\b{re.escape(key)}["']?[ \t]*[=.\]]""", text, re.MULTILINE)
    return UneditableConfig(cause, text, place.start() if place else 0)


def present(text: str, paths: Sequence[Keys]) -> list[Keys]:
    values = _values(text)
    return [path for path in paths if _find(values, path) is not None]


def _apply(top: Any, wish: ConfigEdit, text: str) -> None:
    """To plain values and to tomlkit's alike."""
    make, undo, spare = ([c for c in some if isinstance(c, TomlTable)] for some in (wish.make, wish.undo, wish.spare))
    for change in make:
        table = top
        for depth, key in enumerate(change.path, 1):
            if key not in table:
                table[key] = _new_table(table, depth < len(change.path))
            if not isinstance(table := table[key], dict):
                raise _unfit(f"{'.'.join(change.path[:depth])} must be a table", text, key)
        for key, value in change.value.items():  # what the user or the host added to the table stays
            if table.get(key) != value:
                table[key] = value
        for key in {key for each in undo if each.path == change.path for key in each.value} - change.value.keys():
            table.pop(key, None)
    for path in dict.fromkeys(each.path for each in undo):
        if _find(top, path) is not None and all(path != each.path for each in (*make, *spare)):
            del _find(top, path[:-1])[path[-1]]
            while (path := path[:-1]) and path not in wish.found and _find(top, path) == {}:
                del _find(top, path[:-1])[path[-1]]


def _new_table(parent: Any, has_tables: bool) -> Any:
    if type(parent) is dict:
        return {}
    return tomlkit.inline_table() if isinstance(parent, InlineTable) else tomlkit.table(has_tables)


def _by_lines(text: str, wish: ConfigEdit) -> str:
    """Whole tables, added at the end or cut out. tomlkit would take the comment above the next table for theirs."""
    if not wish.make:
        for change in (each for each in wish.undo if isinstance(each, TomlTable)):
            header = rf"\[{re.escape('.'.join(change.path))}(?:\..*)?\].*"
            entries = r"(?:(?:\n[ \t]*(?:#.*|\r)?)*?\n[ \t]*[^\s#\[].*)*"
            text = re.sub(rf"(?:^\r?\n)?^[ \t]*{header}{entries}\n?", "", text, flags=re.MULTILINE)
        return text
    _apply(added := tomlkit.document(), wish, text)
    return f"{text}\n{added.as_string()}" if text else added.as_string()


def _in_place(text: str, wish: ConfigEdit) -> str:
    _apply(document := tomlkit.parse(text), wish, text)
    return document.as_string()


def edited(text: str, wish: ConfigEdit) -> str:
    """An edit counts only if the result, read again, means just what it should."""
    before = _values(text)
    _apply(wanted := deepcopy(before), wish, text)
    if wanted == before:
        return text
    is_open = text[-1:] not in ("", "\n")
    for edit in (_by_lines, _in_place):
        with suppress(TOMLKitError, UneditableConfig):
            if _values(result := edit(text + "\n" * is_open, wish)) == wanted:
                return result.removesuffix("\n").removesuffix("\r") if is_open else result
    key = next(each.path[0] for each in (*wish.make, *wish.undo) if isinstance(each, TomlTable))
    raise _unfit(f"{key} is written in a way that ctxls cannot edit safely: use [{key}.NAME] headers", text, key)
