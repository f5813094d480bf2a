"""Adds and recalls notes, and checks whether the code that a note is about has changed."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ctxls.base.settings import Settings
from ctxls.code.files.file_text import Text, Unreadable, read
from ctxls.task.notes import Anchor, Note, NoteStore, most_relevant

if TYPE_CHECKING:  # Hooks recall notes, and must not pay for these imports.
    from ctxls.code.service.code_service import CodeService
    from ctxls.code.snapshot import Snapshot
    from ctxls.outputs.store import OutputStore
    from ctxls.protocol.task_records import NoteRecord


class CheckedNote(NamedTuple):
    note: Note
    stale: bool  # the code that it is about has changed
    score: float | None = None  # how well it matches the subject, if it was recalled by one

    def __str__(self) -> str:
        remarks = [self.note.reference] if self.note.reference else []
        if self.score is not None:
            remarks.append(f"score {self.score}")
        if self.stale:
            remarks.append("stale: that code has changed")
        return f"{self.note.text} ({'; '.join(remarks)})" if remarks else self.note.text

    def as_json(self) -> "NoteRecord":
        (number, text, about, _, pinned), stale, score = self
        return {"id": number, "text": text, "reference": about, "pinned": pinned, "stale": stale, "score": score}


class NoteService:
    """Only `add` calls `code` and `outputs`, so reading notes opens no index."""

    def __init__(
        self,
        root: Path,
        notes: NoteStore,
        settings: Callable[[], Settings],
        code: Callable[[], "CodeService"],
        outputs: Callable[[], "OutputStore"],
    ) -> None:
        self._root, self._notes, self._settings, self._code, self._outputs = root, notes, settings, code, outputs

    def add(self, text: str, about: str, origin: str) -> int:
        """Store a note and return its number. `about` is a scope, the reference of an output, or empty."""
        reference, anchor = about, Anchor()
        if about.startswith("ref:"):
            self._outputs().open(about).close()  # raises if nothing is stored under it
        elif about:
            reference, anchor = self._code().answer(lambda snapshot: self._locate(snapshot, about), about)
        return self._notes.add(text, reference, anchor, origin)

    def all(self, *, only_pinned: bool = False) -> list[CheckedNote]:
        return [CheckedNote(note, self._is_stale(note.anchor)) for note in self._notes.all(only_pinned=only_pinned)]

    def recall(self, subject: str, *, pinned_too: bool = True) -> list[CheckedNote]:
        settings = self._settings()
        notes = [note for note in self._notes.all() if pinned_too or not note.pinned]
        found = most_relevant(notes, subject, settings.notes_recalled, settings.note_threshold)
        return [CheckedNote(note, self._is_stale(note.anchor), score) for note, score in found]

    def _locate(self, snapshot: "Snapshot", scope: str) -> tuple[str, Anchor]:
        from ctxls.code.packs.scope_finder import ScopeFinder
        from ctxls.code.packs.scopes import FolderScope

        found = ScopeFinder(snapshot).find(scope)
        if isinstance(found, FolderScope):
            return found.title, Anchor()
        lines = snapshot.text(found.path).between(found.start, found.end)
        reference = f"{found.path}::{found.title}" if found.symbol else found.title
        return reference, Anchor(found.path, "".join(lines[:1]), len(lines), _digest(lines))

    def _is_stale(self, anchor: Anchor) -> bool:
        """Code that has only moved within its file has not changed."""
        if not anchor.lines:
            return False
        try:
            lines = read(self._root, anchor.path, self._settings()).lines
        except Unreadable:
            return True
        starts = (at for at, line in enumerate(lines) if line == anchor.first_line)
        return all(_digest(lines[at : at + anchor.lines]) != anchor.digest for at in starts)


def _digest(lines: list[str]) -> str:
    return Text("", "\n".join(lines)).digest
