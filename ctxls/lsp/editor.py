"""What the editor has told the server: its documents, tabs and cursor. Changed on the main loop only."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.uris import to_fs_path

from ctxls.code.service.editor_window import Buffer

_LINE_END = re.compile(r"\r\n|\r|\n")
_LOCAL = re.compile(r"file:(?://localhost(?=/))?", re.IGNORECASE)
_LAST_LINE = 999_999_998  # that a scope can name
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def path_of(uri: str) -> Path | None:
    """As the editor spells it."""
    try:
        path = (start := _LOCAL.match(uri)) and to_fs_path("file:" + uri[start.end() :])
    except ValueError:
        return None
    return Path(path) if path and os.path.isabs(path) and "\0" not in path else None


def file_of(uri: str) -> Path | None:
    """One spelling for each file, however the editor escapes it or reaches its folder."""
    path = path_of(uri)
    return path and Path(os.path.realpath(path.parent), path.name)


def _offset(text: str, position: types.Position, encoding: str) -> int:
    """pygls's own arithmetic also ends lines at form feeds and U+2028, which editors do not."""
    ends = _LINE_END.finditer(text)
    start = 0
    for _ in range(position.line):
        if (end := next(ends, None)) is None:
            return len(text)
        start = end.end()
    line = text[start : end.start()] if (end := next(ends, None)) else text[start:]
    codec, width = _CODECS[encoding]
    head = line.encode(codec, "surrogatepass")[: position.character * width]
    return start + len(head.decode(codec, "replace"))


def lines_of(start: Mapping[str, Any], end: Mapping[str, Any] | None = None) -> tuple[int, int | None]:
    """The first and last line of a range, from 1. Within one line it is only a position."""
    (first, _), (last, column) = sorted(
        (min(int(each["line"]), _LAST_LINE), each["character"]) for each in (start, end or start)
    )
    return first + 1, None if last == first else last + (column > 0)


@dataclass(frozen=True)
class EditorView:
    """A snapshot, safe to hand to another thread."""

    revision: int = 0
    documents: Mapping[Path, Buffer] = field(default_factory=dict)
    tabs: tuple[Path, ...] | None = None  # None until the editor names them
    visible: tuple[Path, ...] = ()
    cursor: tuple[Path, int, int | None] | None = None


class Editor:
    def __init__(self) -> None:
        self.view = EditorView()

    def _set(self, **changes: Any) -> None:
        self.view = replace(self.view, revision=self.view.revision + 1, **changes)

    def _put(self, file: Path, text: str, typed: bool) -> None:
        self._set(documents={**self.view.documents, file: Buffer(text, self.view.revision + 1, typed)})

    def open(self, uri: str, text: str) -> None:
        if file := file_of(uri):
            self._put(file, text, False)

    def change(self, uri: str, changes: Sequence[types.TextDocumentContentChangeEvent], encoding: str) -> None:
        """A document that is not held is taken up again once a change gives its whole text."""
        if (file := file_of(uri)) is None:
            return
        text = self.view.documents[file].text if file in self.view.documents else None
        for change in changes:
            if not isinstance(change, types.TextDocumentContentChangePartial):
                text = change.text
            elif text is not None:
                start, end = (_offset(text, each, encoding) for each in (change.range.start, change.range.end))
                text = text[:start] + change.text + text[max(start, end) :]
        if text is not None:
            self._put(file, text, True)

    def save(self, uri: str) -> None:
        if (file := file_of(uri)) and (document := self.view.documents.get(file)):
            self._put(file, document.text, document.typed)

    def close(self, uri: str) -> None:
        closed = file_of(uri)
        self._set(documents={file: each for file, each in self.view.documents.items() if file != closed})

    def close_all(self) -> None:
        self._set(documents={})

    def show(self, tabs: Sequence[str], visible: Sequence[str], cursor: Mapping[str, Any] | None) -> None:
        at = None
        if cursor and (file := file_of(cursor["uri"])):
            selection = cursor.get("selection")
            first, last = lines_of(selection["start"], selection["end"]) if selection else lines_of(cursor["position"])
            at = (file, first, last)
        self._set(
            tabs=tuple(filter(None, map(file_of, tabs))),
            visible=tuple(filter(None, map(file_of, visible))),
            cursor=at,
        )
