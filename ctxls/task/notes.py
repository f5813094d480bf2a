"""Stores long-term notes, each a conclusion and a reference. All worktrees of a repository share them."""

import time
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from ctxls.base.errors import CtxlsError
from ctxls.base.secrets import mask_typed
from ctxls.base.storage import Database

LONGEST_NOTE = 1_000

_SCHEMA = (
    """CREATE TABLE notes (
        id INTEGER PRIMARY KEY AUTOINCREMENT, text TEXT NOT NULL UNIQUE, reference TEXT NOT NULL,
        path TEXT NOT NULL, first_line TEXT NOT NULL, lines INTEGER NOT NULL, digest TEXT NOT NULL,
        pinned INTEGER NOT NULL, origin TEXT NOT NULL, created REAL NOT NULL)""",
)


class Anchor(NamedTuple):
    """Describes the code that a note is about, as it was when the note was written."""

    path: str = ""
    first_line: str = ""
    lines: int = 0
    digest: str = ""


class Note(NamedTuple):
    id: int
    text: str
    reference: str
    anchor: Anchor
    pinned: bool


class NoteStore(Database):
    def __init__(self, project_folder: Callable[[], Path]) -> None:
        super().__init__(lambda: project_folder() / "notes.db", [_SCHEMA])

    def add(self, text: str, reference: str, anchor: Anchor, origin: str) -> int:
        """Store a note and return its number. The same text again renews the note that has it."""
        text = " ".join(mask_typed(text.encode(errors="replace").decode()).split())
        if not 0 < len(text) <= LONGEST_NOTE:
            raise CtxlsError(f"A note is a conclusion of 1 to {LONGEST_NOTE:,} characters, not {len(text):,}.")
        with self.writing() as db:
            known = db.execute("SELECT id, pinned FROM notes WHERE text = ?", (text,)).fetchone() or (None, 0)
            row = (known[0], text, reference, *anchor, known[1], origin, time.time())
            return db.execute("REPLACE INTO notes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid or 0

    def all(self, *, only_pinned: bool = False) -> list[Note]:
        return self._select("pinned >= ?", only_pinned)

    def about(self, paths: Collection[str]) -> list[Note]:
        """Return the notes about those folders, and about code in those files. This creates no database."""
        if not self.file.exists():
            return []
        marks = ", ".join("?" * len(paths))
        return self._select(f"CASE path WHEN '' THEN reference ELSE path END IN ({marks})", *paths)

    def _select(self, condition: str, *values: object) -> list[Note]:
        rows = self.query(f"SELECT * FROM notes WHERE {condition} ORDER BY id", *values)
        # An earlier version stored the text unmasked.
        return [Note(row[0], mask_typed(row[1]), row[2], Anchor(*row[3:7]), bool(row[7])) for row in rows]

    def pin(self, number: int, pinned: bool) -> None:
        self._change(f"UPDATE notes SET pinned = {int(pinned)} WHERE id = ?", number)

    def remove(self, number: int) -> None:
        self._change("DELETE FROM notes WHERE id = ?", number)

    def _change(self, statement: str, number: int) -> None:
        if not self.execute(statement, str(number)):
            raise CtxlsError(f"There is no note {number}. `ctxls notes` lists them.")
