"""Adds, updates and removes ctxls's keys and list items in a JSON config."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from ctxls.base.errors import BadConfig
from ctxls.hosts.setup_changes import JsonDefault, JsonItem, JsonValue, KeyedChange
from ctxls.setup.configs.edits import ConfigEdit, KeyPath
from ctxls.setup.configs.json_text import JsonText, Node


def existing_keys(text: str, paths: Sequence[KeyPath]) -> list[KeyPath]:
    document = JsonText(text)
    return [path for path in paths if document.find(path)]


def apply_edit(text: str, edit: ConfigEdit) -> str:
    document = JsonText(text)
    untouched = document.text
    make, undo = ([each for each in some if isinstance(each, KeyedChange)] for some in (edit.make, edit.undo))
    needed = [each for each in (*make, *edit.keep) if isinstance(each, KeyedChange)]
    for change in make:
        _check_shape(document, change)
    items = _OwnListItems(document, edit.host, [each for each in (*make, *undo) if isinstance(each, JsonItem)])
    emptied = items.remove_outdated([each for each in needed if isinstance(each, JsonItem)])
    for change in make:
        _make(document, change, [each.value for each in undo if each.path == change.path])
    for change in undo:
        is_needed = any(change.path == each.path for each in needed)
        if isinstance(change, JsonValue) and not is_needed and _remove(document, change.path):
            emptied.append(change.path[:-1])
    for path in emptied:
        while path and path not in edit.users_keys and _is_empty(document, document.find(path)):
            _remove(document, path)
            path = path[:-1]
    if emptied and not needed:
        defaults = [each.path for each in undo if isinstance(each, JsonDefault) and each.path not in edit.users_keys]
        _remove_defaults(document, defaults)
    return text if document.text == untouched else document.text


def _remove_defaults(document: JsonText, paths: list[KeyPath]) -> None:
    """Remove the defaults that set-up added, unless the file has entries of the user's, which may need them."""
    others = [value for key, value in document.top.value.items() if all(key != path[0] for path in paths)]
    if not any(map(_has_content, others)):
        for path in paths:
            _remove(document, path)


def _has_content(value: Any) -> bool:
    return any(map(_has_content, value.values())) if isinstance(value, dict) else value != []


def _is_empty(document: JsonText, node: Node | None) -> bool:
    """Return whether the node is an object or a list that holds nothing, not even a comment."""
    return node is not None and "".join(document.text[node.start : node.end].split()) in ("{}", "[]")


def _remove(document: JsonText, path: KeyPath) -> bool:
    removed = False
    while (parent := document.find(path[:-1])) and (node := parent.get(path[-1])):
        document.remove(parent, node)
        removed = True
    return removed


def _check_shape(document: JsonText, change: KeyedChange) -> None:
    wanted: list[tuple[type, str]] = [(dict, "an object") for _ in change.path[:-1]]
    if isinstance(change, JsonItem):
        wanted.append((list, "a list"))
    for length, (kind, name) in enumerate(wanted, 1):
        node = document.find(change.path[:length])
        if node and not isinstance(node.value, kind):
            raise BadConfig(f"{'.'.join(change.path[:length])} must be {name}", document.text, node.start)


def _set(document: JsonText, path: KeyPath, value: Any) -> None:
    if node := document.find(path):
        if node.value != value:
            document.replace(node, value)
    elif parent := document.find(path[:-1]):
        document.append(parent, path[-1], value)
    else:
        _set(document, path[:-1], {path[-1]: value})


def _make(document: JsonText, change: KeyedChange, earlier: list[Any]) -> None:
    node = document.find(change.path)
    if node is None:
        _set(document, change.path, [change.value] if isinstance(change, JsonItem) else change.value)
    elif isinstance(change, JsonItem):
        if change.value not in node.value:
            document.append(node, None, change.value)
    elif isinstance(change, JsonValue):
        if not (isinstance(node.value, dict) and isinstance(change.value, dict)):
            _set(document, change.path, change.value)
            return
        for key, value in change.value.items():  # what the user added to the entry stays
            _set(document, (*change.path, key), value)
        for key in {key for each in earlier if isinstance(each, dict) for key in each} - change.value.keys():
            _remove(document, (*change.path, key))


class _OwnListItems:
    """Tells ctxls's list items apart from others, whichever version or launcher wrote them."""

    def __init__(self, document: JsonText, host: str, known: list[JsonItem]) -> None:
        self._document = document
        self._known = known
        self._command = re.compile(rf"""\bctxls(\.cmd|\.exe)?['"]? hook {re.escape(host)}$""")

    def _is_ours(self, value: Any) -> bool:
        """Return whether the value is one of ctxls's hooks, or a group of nothing but such hooks."""
        if isinstance(value, dict):
            return any(map(self._is_ours, value.values()))
        if isinstance(value, list):
            return bool(value) and all(map(self._is_ours, value))
        return isinstance(value, str) and self._command.search(value) is not None

    def _lists(self) -> Iterator[tuple[KeyPath, Node]]:
        """Yield the lists that the changes name, and their siblings: another version may have used other events."""
        for parent_path in dict.fromkeys(each.path[:-1] for each in self._known):
            parent = self._document.find(parent_path)
            for node in parent.children if parent else ():
                if node.key is not None and isinstance(node.value, list):
                    yield (*parent_path, node.key), node

    def _find_outdated(self, needed: list[JsonItem]) -> Iterator[tuple[KeyPath, Node, Node, Any]]:
        """Yield each item of ctxls's that is not needed, with its list and any missing item that can replace it."""
        for path, list_node in self._lists():
            wanted = [each.value for each in needed if each.path == path]
            known = [each.value for each in self._known if each.path == path]
            missing = [value for value in wanted if value in known and value not in list_node.value]
            for item in list_node.children:
                if item.value in wanted:
                    wanted = [value for value in wanted if value != item.value]
                elif item.value in known or self._is_ours(item.value):
                    yield path, list_node, item, missing[0] if missing else None
                else:  # a group that the user has added to
                    for inner in (each for each in item.children if isinstance(each.value, list)):
                        yield from ((path, inner, each, None) for each in inner.children if self._is_ours(each.value))

    def remove_outdated(self, needed: list[JsonItem]) -> list[KeyPath]:
        """Replace or remove ctxls's items that are not needed, and return the paths of the lists that changed."""
        changed_lists = []
        while outdated := next(self._find_outdated(needed), None):
            path, list_node, item, replacement = outdated
            if replacement is None:
                self._document.remove(list_node, item)
            else:
                self._document.replace(item, replacement)
            changed_lists.append(path)
        return changed_lists
