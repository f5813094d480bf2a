"""JSON with comments and trailing commas, edited in place. Removing what was just added gives the text back."""

import json
import re
from typing import Any

from ctxls.base.formats.jsonc import COMMENT, GAP, to_standard_json
from ctxls.setup.configs.edits import UneditableConfig

_GAP = re.compile(GAP)
_REST_OF_LINE = re.compile(rf"(?:[ \t]*(?:{COMMENT}))*+[ \t]*(?=[\r\n])")
_INDENT = re.compile(r"[ \t]*")
_DECODER = json.JSONDecoder()
_DEEPEST = 100
_MOST_EDITS = 300  # each reads the whole text again


class Node:
    """A value and where it stands. A host's file can run to megabytes, so it is taken apart only on demand."""

    def __init__(self, text: str, plain: str, start: int, depth: int = 0) -> None:
        self._text, self._plain, self._depth = text, plain, depth
        self.start = self.lead = start  # `lead` is where its key starts, if it has one
        self.key: str | None = None
        self.comma: int | None = None  # the one that follows it
        self._children: list[Node] | None = None
        self.value: Any
        try:
            self.value, self.end = _decoded(plain, start)
        except UneditableConfig:
            if text.startswith(("{", "["), start) and depth <= _DEEPEST:
                self._members()  # which finds the mistake, and words it
            raise

    @property
    def children(self) -> list["Node"]:
        if self._children is None:
            self._children = self._members() if isinstance(self.value, dict | list) else []
        return self._children

    def get(self, key: str) -> "Node | None":
        """Of two with one key the last counts, as it does for hosts."""
        return next((child for child in reversed(self.children) if child.key == key), None)

    def _members(self) -> list["Node"]:
        text, found = self._text, []
        closer, at = "}" if text[self.start] == "{" else "]", _skip(text, self.start + 1)
        while not text.startswith(closer, at):
            lead, key = at, None
            if closer == "}":
                if not text.startswith('"', at):
                    raise _expected("a key in double quotes", text, at)
                key, at = _decoded(text, at)
                if not text.startswith(":", at := _skip(text, at)):
                    raise _expected("':'", text, at)
                at = _skip(text, at + 1)
            found.append(child := Node(text, self._plain, at, self._depth + 1))
            child.key, child.lead = key, lead
            if text.startswith(",", at := _skip(text, child.end)):
                child.comma, at = at, _skip(text, at + 1)
            elif not text.startswith(closer, at):
                raise _expected(f"',' or '{closer}'", text, at)
        return found


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    assert gap
    return gap.end()


def _expected(what: str, text: str, at: int) -> UneditableConfig:
    if text.startswith("/*", at):
        return UneditableConfig("a comment is never closed", text, at)
    return UneditableConfig(
        f"expected {what}, but found {repr(text[at]) if at < len(text) else 'the end of the file'}", text, at
    )


def _decoded(text: str, at: int) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, at)
    except json.JSONDecodeError as error:
        if text.startswith('"', at):
            raise UneditableConfig(
                f"a string is not valid ({error.msg.removesuffix(' at').lower()})", text, error.pos
            ) from None
        raise _expected("a value", text, at) from None
    except ValueError:
        raise UneditableConfig("a number is too long", text, at) from None
    except RecursionError:
        raise UneditableConfig("it is nested too deeply", text, at) from None


class JsonText:
    """An object at the top, which is added if the text holds no value. An edit ends the use of all earlier nodes."""

    def __init__(self, text: str) -> None:
        if _skip(text, 0) == len(text):
            text += "\n" * (text[-1:] not in ("", "\n")) + "{}\n"
        self._edits = 0
        self._read(text)
        if not isinstance(self.top.value, dict):
            raise UneditableConfig("the whole must be an object", text, self.top.start)
        first = self.top.children[0].lead if self.top.children else None
        self._step = self._indent(first) if first is not None and self._starts_line(first) else "  "

    def _read(self, text: str) -> None:
        self.text, self.top = text, Node(text, to_standard_json(text), _skip(text, 0))
        if (end := _skip(text, self.top.end)) < len(text):
            raise _expected("the end of the file", text, end)

    def _splice(self, *edits: tuple[int, int, str]) -> None:
        """They come in the text's order."""
        text, self._edits = self.text, self._edits + 1
        if self._edits > _MOST_EDITS:
            raise UneditableConfig("ctxls's entries are repeated hundreds of times", text, edits[0][0])
        for start, end, new in reversed(edits):
            text = text[:start] + new + text[end:]
        self._read(text)

    def _indent(self, at: int) -> str:
        spaces = _INDENT.match(self.text, self.text.rfind("\n", 0, at) + 1)
        assert spaces
        return spaces[0]

    def _starts_line(self, at: int) -> bool:
        return self.text[:at].rstrip(" \t").endswith("\n")

    def _spelled(self, value: Any, indent: str | None) -> str:
        """On one line if there is no `indent`."""
        if indent is None:
            return json.dumps(value, ensure_ascii=False)
        return json.dumps(value, ensure_ascii=False, indent=self._step).replace("\n", "\n" + indent)

    def append(self, container: Node, key: str | None, value: Any) -> None:
        label = "" if key is None else f"{self._spelled(key, None)}: "
        if not container.children:
            outer = self._indent(container.start)
            inside = self.text[container.start + 1 : container.end - 1]
            at = container.start + 1 + len(inside.rstrip())
            if rest := _REST_OF_LINE.match(self.text, at):
                at = rest.end()
            member = f"\n{outer}{self._step}{label}{self._spelled(value, outer + self._step)}"
            self._splice((at, at, member) if rest else (at, container.end - 1, f"{member}\n{outer}"))
            return
        last = container.children[-1]
        at = last.end if last.comma is None else last.comma + 1
        if self._starts_line(last.lead):
            indent = self._indent(last.lead)
            member = f"\n{indent}{label}{self._spelled(value, indent)}"
            at = rest.end() if (rest := _REST_OF_LINE.match(self.text, at)) else at
        else:
            member = f" {label}{self._spelled(value, None)}"
        if last.comma is None:
            self._splice((last.end, last.end, ","), (at, at, member))
        else:
            self._splice((at, at, member + ","))

    def replace(self, node: Node, value: Any) -> None:
        spread = "\n" in self.text[node.start : node.end]
        self._splice((node.start, node.end, self._spelled(value, self._indent(node.lead) if spread else None)))

    def remove(self, container: Node, node: Node) -> None:
        """The comments around it stay."""
        text, position = self.text, container.children.index(node)
        start, end = len(text[: node.lead].rstrip(" \t")), node.end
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
                start = node.lead
        edits.append((start, end, ""))
        if node.comma is not None and node.comma >= end:
            edits.append((node.comma, node.comma + 1, ""))
        if (text[container.start + 1 : start] + text[end : container.end - 1]).strip() in ("", ","):
            edits = [(container.start + 1, container.end - 1, "")]
        self._splice(*edits)
