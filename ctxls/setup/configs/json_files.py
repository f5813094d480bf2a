"""ctxls's keys and list items in a JSON config."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from ctxls.hosts.setup_changes import JsonDefault, JsonItem, JsonValue
from ctxls.setup.configs.edits import ConfigEdit, Keys, UneditableConfig
from ctxls.setup.configs.json_text import JsonText, Node

_KINDS = (JsonValue, JsonItem, JsonDefault)


def _find(document: JsonText, path: Keys) -> Node | None:
    node: Node | None = document.top
    for key in path:
        node = node and node.get(key)
    return node


def present(text: str, paths: Sequence[Keys]) -> list[Keys]:
    document = JsonText(text)
    return [path for path in paths if _find(document, path)]


def edited(text: str, wish: ConfigEdit) -> str:
    document = JsonText(text)
    untouched = document.text
    make, undo = ([each for each in some if isinstance(each, _KINDS)] for some in (wish.make, wish.undo))
    staying = [each for each in (*make, *wish.spare) if isinstance(each, _KINDS)]
    for change in make:
        _check(document, change)
    items = _Items(document, wish.host, [each for each in (*make, *undo) if isinstance(each, JsonItem)])
    emptied = items.sweep([each for each in staying if isinstance(each, JsonItem)])
    for change in make:
        _make(document, change, [each.value for each in undo if each.path == change.path])
    for change in undo:
        if isinstance(change, JsonValue) and all(change.path != each.path for each in staying):
            emptied += [change.path[:-1]] * _remove(document, change.path)
    for path in emptied:
        while path and path not in wish.found and _is_bare(document, _find(document, path)):
            _remove(document, path)
            path = path[:-1]
    defaults = [each.path for each in undo if isinstance(each, JsonDefault) and each.path not in wish.found]
    theirs = [value for key, value in document.top.value.items() if all(key != path[0] for path in defaults)]
    if emptied and not staying and not any(map(_has_content, theirs)):  # or else that may need them
        for path in defaults:
            _remove(document, path)
    return text if document.text == untouched else document.text


def _has_content(value: Any) -> bool:
    return any(map(_has_content, value.values())) if isinstance(value, dict) else value != []


def _is_bare(document: JsonText, node: Node | None) -> bool:
    """Empty, even of comments."""
    return node is not None and "".join(document.text[node.start : node.end].split()) in ("{}", "[]")


def _remove(document: JsonText, path: Keys) -> bool:
    removed = False
    while (parent := _find(document, path[:-1])) and (node := parent.get(path[-1])):
        document.remove(parent, node)
        removed = True
    return removed


def _check(document: JsonText, change: JsonValue | JsonItem | JsonDefault) -> None:
    wanted = [(dict, "an object")] * (len(change.path) - 1) + [(list, "a list")] * isinstance(change, JsonItem)
    for length, (kind, name) in enumerate(wanted, 1):
        node = _find(document, change.path[:length])
        if node and not isinstance(node.value, kind):
            raise UneditableConfig(f"{'.'.join(change.path[:length])} must be {name}", document.text, node.start)


def _set(document: JsonText, path: Keys, value: Any) -> None:
    if node := _find(document, path):
        if node.value != value:
            document.replace(node, value)
    elif parent := _find(document, path[:-1]):
        document.append(parent, path[-1], value)
    else:
        _set(document, path[:-1], {path[-1]: value})


def _make(document: JsonText, change: JsonValue | JsonItem | JsonDefault, earlier: list[Any]) -> None:
    node = _find(document, change.path)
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


class _Items:
    """Tells ctxls's list items from others', whichever version or launcher wrote them."""

    def __init__(self, document: JsonText, host: str, known: list[JsonItem]) -> None:
        self._document = document
        self._known = known
        self._command = re.compile(rf"""\bctxls(\.cmd|\.exe)?['"]? hook {re.escape(host)}$""")

    def _is_ours(self, value: Any) -> bool:
        """A hook, or a group of nothing but such hooks."""
        if isinstance(value, dict):
            return any(map(self._is_ours, value.values()))
        if isinstance(value, list):
            return bool(value) and all(map(self._is_ours, value))
        return isinstance(value, str) and self._command.search(value) is not None

    def _lists(self) -> Iterator[tuple[Keys, Node]]:
        """Those that are named, and their neighbours: another version may have used other events."""
        for home in dict.fromkeys(each.path[:-1] for each in self._known):
            parent = _find(self._document, home)
            for node in parent.children if parent else ():
                if node.key is not None and isinstance(node.value, list):
                    yield (*home, node.key), node

    def _strays(self, staying: list[JsonItem]) -> Iterator[tuple[Keys, Node, Node, Any]]:
        """Each with its list, and with the missing item that can take its place."""
        for path, holder in self._lists():
            wanted = [each.value for each in staying if each.path == path]
            known = [each.value for each in self._known if each.path == path]
            missing = [value for value in wanted if value in known and value not in holder.value]
            for item in holder.children:
                if item.value in wanted:
                    wanted = [value for value in wanted if value != item.value]
                elif item.value in known or self._is_ours(item.value):
                    yield path, holder, item, missing[0] if missing else None
                else:  # a group that the user has added to
                    for inner in (each for each in item.children if isinstance(each.value, list)):
                        yield from ((path, inner, each, None) for each in inner.children if self._is_ours(each.value))

    def sweep(self, staying: list[JsonItem]) -> list[Keys]:
        """Replaces or removes all of ctxls's but those, and says from which lists."""
        swept = []
        while stray := next(self._strays(staying), None):
            path, holder, item, successor = stray
            if successor is None:
                self._document.remove(holder, item)
            else:
                self._document.replace(item, successor)
            swept.append(path)
        return swept
