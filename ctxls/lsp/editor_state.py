"""Keeps what the editor has reported: its documents, tabs and cursor. Only the main loop changes it."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.uris import to_fs_path

from ctxls.code.service.editor_window import Buffer
from ctxls.protocol.lsp_records import EditorsParams, TextPosition, TextRange

_LINE_END = re.compile(r"\r\n|\r|\n")
_LOCAL = re.compile(r"file:(?://localhost(?=/))?", re.IGNORECASE)
_LAST_LINE = 999_999_998  # the highest that a scope can name
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def path_of(uri: str) -> Path | None:
    """Return the path of a local file's URI, as the editor spells it."""
    try:
        path = (start := _LOCAL.match(uri)) and to_fs_path("file:" + uri[start.end() :])
    except ValueError:
        return None
    return Path(path) if path and os.path.isabs(path) and "\0" not in path else None


def file_of(uri: str) -> Path | None:
    """Return the one path of a file, however the editor escapes it or reaches its folder."""
    path = path_of(uri)
    return path and Path(os.path.realpath(path.parent), path.name)


def _offset(text: str, position: types.Position, encoding: str) -> int:
    """Return the position's index in the text. pygls would end lines at form feeds and U+2028, which editors do not."""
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


def lines_of(place: TextRange | TextPosition) -> tuple[int, int | None]:
    """Return the first and the last line, from 1. A place within one line has no last."""
    ends = place if isinstance(place, TextRange) else (place, place)
    (first, _), (last, column) = sorted((min(end.line, _LAST_LINE), end.character) for end in ends)
    if last == first:
        return first + 1, None
    return first + 1, last + 1 if column > 0 else last


@dataclass(frozen=True)
class EditorView:
    """A snapshot of the editor, which is safe to hand to another thread."""

    revision: int = 0
    documents: Mapping[Path, Buffer] = field(default_factory=dict)
    tabs: tuple[Path, ...] | None = None  # None until the editor names them
    visible: tuple[Path, ...] = ()
    cursor: tuple[Path, int, int | None] | None = None


class EditorTracker:
    def __init__(self, on_change: Callable[[], None]) -> None:
        self.view = EditorView()
        self._on_change = on_change

    def _update(self, **changes: Any) -> None:
        self.view = replace(self.view, revision=self.view.revision + 1, **changes)
        self._on_change()

    def _put(self, file: Path, text: str, typed: bool) -> None:
        self._update(documents={**self.view.documents, file: Buffer(text, self.view.revision + 1, typed)})

    def open(self, uri: str, text: str) -> None:
        if file := file_of(uri):
            self._put(file, text, False)

    def change(self, uri: str, changes: Sequence[types.TextDocumentContentChangeEvent], encoding: str) -> None:
        """If a missed message made us drop the document, a change that gives its whole text restores it."""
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
        self._update(documents={file: each for file, each in self.view.documents.items() if file != closed})

    def close_all(self) -> None:
        self._update(documents={})

    def show(self, editors: EditorsParams) -> None:
        cursor = editors.cursor
        file = file_of(cursor.uri) if cursor else None
        self._update(
            tabs=tuple(filter(None, map(file_of, editors.open))),
            visible=tuple(filter(None, map(file_of, editors.visible))),
            cursor=(file, *lines_of(cursor.selection or cursor.position)) if cursor and file else None,
        )
