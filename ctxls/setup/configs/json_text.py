"""Edits JSON text in place, and keeps its layout, comments and trailing commas."""

import json
import re
from functools import cached_property
from typing import Any

from ctxls.base.errors import BadConfig
from ctxls.base.formats.jsonc import COMMENT, GAP, to_standard_json

_GAP = re.compile(GAP)
_REST_OF_LINE = re.compile(rf"(?:[ \t]*(?:{COMMENT}))*+[ \t]*(?=[\r\n])")
_DECODER = json.JSONDecoder()
_MAX_DEPTH = 100
_MAX_EDITS = 300  # each edit parses the whole text again


class Node:
    """A JSON value and its position. A host's file can have megabytes, so its children are parsed only on demand."""

    def __init__(self, text: str, standard_json: str, start: int, depth: int = 0) -> None:
        self._text, self._standard_json, self._depth = text, standard_json, depth
        self.start = self.key_start = start  # they are equal for a value that has no key
        self.key: str | None = None
        self.comma: int | None = None  # the position of the comma after it
        self.value: Any
        try:
            self.value, self.end = _decode_value(standard_json, start)
        except BadConfig:
            if text.startswith(("{", "["), start) and depth <= _MAX_DEPTH:
                self._parse_members()  # this finds the mistake, and raises an error that names it
            raise

    @cached_property
    def children(self) -> list["Node"]:
        return self._parse_members() if isinstance(self.value, dict | list) else []

    def get(self, key: str) -> "Node | None":
        """Return the child with that key. If the key is repeated the last one counts, as it does for hosts."""
        return next((child for child in reversed(self.children) if child.key == key), None)

    def _parse_members(self) -> list["Node"]:
        text, found = self._text, []
        closer, at = "}" if text[self.start] == "{" else "]", _skip_gap(text, self.start + 1)
        while not text.startswith(closer, at):
            key_start, key = at, None
            if closer == "}":
                if not text.startswith('"', at):
                    raise _expected("a key in double quotes", text, at)
                key, at = _decode_value(text, at)
                if not text.startswith(":", at := _skip_gap(text, at)):
                    raise _expected("':'", text, at)
                at = _skip_gap(text, at + 1)
            found.append(child := Node(text, self._standard_json, at, self._depth + 1))
            child.key, child.key_start = key, key_start
            if text.startswith(",", at := _skip_gap(text, child.end)):
                child.comma, at = at, _skip_gap(text, at + 1)
            elif not text.startswith(closer, at):
                raise _expected(f"',' or '{closer}'", text, at)
        return found


def _skip_gap(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    assert gap
    return gap.end()


def _expected(what: str, text: str, at: int) -> BadConfig:
    if text.startswith("/*", at):
        return BadConfig("a comment is never closed", text, at)
    found = repr(text[at]) if at < len(text) else "the end of the file"
    return BadConfig(f"expected {what}, but found {found}", text, at)


def _decode_value(text: str, at: int) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, at)
    except json.JSONDecodeError as error:
        if text.startswith('"', at):
            cause = error.msg.removesuffix(" at").lower()
            raise BadConfig(f"a string is not valid ({cause})", text, error.pos) from None
        raise _expected("a value", text, at) from None
    except ValueError:
        raise BadConfig("a number is too long", text, at) from None
    except RecursionError:
        raise BadConfig("it is nested too deeply", text, at) from None


class JsonText:
    """A JSON text with an object at the top, which is added if the text holds no value.

    An edit invalidates all earlier nodes. Removing what was just added restores the text.
    """

    def __init__(self, text: str) -> None:
        if _skip_gap(text, 0) == len(text):
            text += "{}\n" if text[-1:] in ("", "\n") else "\n{}\n"
        self._edits = 0
        self._read(text)
        if not isinstance(self.top.value, dict):
            raise BadConfig("the whole must be an object", text, self.top.start)
        first = self.top.children[0].key_start if self.top.children else None
        self._indent_step = self._indent(first) if first is not None and self._starts_line(first) else "  "

    def _read(self, text: str) -> None:
        self.text, self.top = text, Node(text, to_standard_json(text), _skip_gap(text, 0))
        if (end := _skip_gap(text, self.top.end)) < len(text):
            raise _expected("the end of the file", text, end)

    def _splice(self, *edits: tuple[int, int, str]) -> None:
        """Replace spans of the text. Each edit is a start, an end and the new text. They come in the text's order."""
        text, self._edits = self.text, self._edits + 1
        if self._edits > _MAX_EDITS:
            raise BadConfig("ctxls's entries are repeated hundreds of times", text, edits[0][0])
        for start, end, new in reversed(edits):
            text = text[:start] + new + text[end:]
        self._read(text)

    def _indent(self, at: int) -> str:
        line = self.text[self.text.rfind("\n", 0, at) + 1 : at]
        return line.removesuffix(line.lstrip(" \t"))

    def _starts_line(self, at: int) -> bool:
        return self.text[:at].rstrip(" \t").endswith("\n")

    def _format(self, value: Any, indent: str | None) -> str:
        """Return the value as JSON, on one line if `indent` is None."""
        if indent is None:
            return json.dumps(value, ensure_ascii=False)
        return json.dumps(value, ensure_ascii=False, indent=self._indent_step).replace("\n", "\n" + indent)

    def find(self, path: tuple[str, ...]) -> Node | None:
        node: Node | None = self.top
        for key in path:
            node = node and node.get(key)
        return node

    def append(self, container: Node, key: str | None, value: Any) -> None:
        label = "" if key is None else f"{self._format(key, None)}: "
        if not container.children:
            outer = self._indent(container.start)
            inside = self.text[container.start + 1 : container.end - 1]
            at = container.start + 1 + len(inside.rstrip())
            if rest := _REST_OF_LINE.match(self.text, at):
                at = rest.end()
            member = f"\n{outer}{self._indent_step}{label}{self._format(value, outer + self._indent_step)}"
            self._splice((at, at, member) if rest else (at, container.end - 1, f"{member}\n{outer}"))
            return
        last = container.children[-1]
        at = last.end if last.comma is None else last.comma + 1
        if self._starts_line(last.key_start):
            indent = self._indent(last.key_start)
            member = f"\n{indent}{label}{self._format(value, indent)}"
            at = rest.end() if (rest := _REST_OF_LINE.match(self.text, at)) else at
        else:
            member = f" {label}{self._format(value, None)}"
        if last.comma is None:
            self._splice((last.end, last.end, ","), (at, at, member))
        else:
            self._splice((at, at, member + ","))

    def replace(self, node: Node, value: Any) -> None:
        indent = self._indent(node.key_start) if "\n" in self.text[node.start : node.end] else None
        self._splice((node.start, node.end, self._format(value, indent)))

    def remove(self, container: Node, node: Node) -> None:
        """Remove the node from its container, and keep the comments around it."""
        text, position = self.text, container.children.index(node)
        start, end = len(text[: node.key_start].rstrip(" \t")), node.end
        edits = []
        if node.comma is None and position:
            comma = container.children[position - 1].comma
            assert comma is not None
            edits.append((comma, comma + 1, ""))
        elif node.comma == end:
            end += 1
        if text[start - 1] == "\n":
            before = text[:start].rstrip()
            # What follows it on its line may join the line before, unless that could end in a comment.
            if text[end] in "\r\n" or (text[end] in "]} " and "//" not in before[before.rfind("\n") + 1 :]):
                start -= 1
            else:
                start = node.key_start
        edits.append((start, end, ""))
        if node.comma is not None and node.comma >= end:
            edits.append((node.comma, node.comma + 1, ""))
        if (text[container.start + 1 : start] + text[end : container.end - 1]).strip() in ("", ","):
            edits = [(container.start + 1, container.end - 1, "")]
        self._splice(*edits)
