"""Adds and recalls notes, and checks whether the code that a note is about has changed."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ctxls.base.errors import CtxlsError
from ctxls.base.lazy_patterns import lazy
from ctxls.base.settings import Settings
from ctxls.code.files.file_text import Text, Unreadable, read
from ctxls.task.notes import Anchor, Note, NoteStore

if TYPE_CHECKING:  # Hooks recall notes, and must not pay for these imports.
    from ctxls.code.packs.remarks import Remark, RemarkSource
    from ctxls.code.service.code_service import CodeService
    from ctxls.code.snapshot import Snapshot
    from ctxls.outputs.store import OutputStore
    from ctxls.protocol.task_records import NoteRecord

_WORD = lazy(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|(?=([\u4e00-\u9fff]{2}))")
_STOP_WORDS = frozenset(
    "the and for that this with are was not but from have has its into when then than you your can will all any is "
    "it in of to on be by as at or an if do we so no use please".split()
)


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


@dataclass(frozen=True)
class NoteService:
    root: Path
    notes: NoteStore
    settings: Callable[[], Settings]
    code: Callable[[], "CodeService"]  # only `add` calls it, so reading notes opens no index
    outputs: Callable[[], "OutputStore"]

    def add(self, text: str, about: str, origin: str) -> int:
        """Store a note and return its number. `about` is a scope, the reference of an output, or empty."""
        reference, anchor = about, Anchor()
        if about.startswith("ref:"):
            self.outputs().open(about).close()  # raises if nothing is stored under it
        elif about:
            reference, anchor = self.code().answer(lambda snapshot: self._locate(snapshot, about), about)
        return self.notes.add(text, reference, anchor, origin)

    def all(self, *, only_pinned: bool = False) -> list[CheckedNote]:
        return [CheckedNote(note, self._is_stale(note.anchor)) for note in self.notes.all(only_pinned=only_pinned)]

    def recall(self, subject: str, *, pinned_too: bool = True) -> list[CheckedNote]:
        settings = self.settings()
        notes = [note for note in self.notes.all() if pinned_too or not note.pinned]
        found = _most_relevant(notes, subject, settings.notes_recalled, settings.note_threshold)
        return [CheckedNote(note, self._is_stale(note.anchor), score) for note, score in found]

    def remark_source(self) -> "RemarkSource":
        """Return the notes as packs take them, since the code's side knows nothing of notes."""
        from ctxls.code.packs.remarks import RemarkSource

        return RemarkSource("Notes", "`ctxls notes` lists them.", self._remarks)

    def _remarks(self, title: str, paths: set[str]) -> "list[Remark]":
        """Pinned notes come first, then the newest. A pack is still served if the notes cannot be read."""
        from ctxls.code.packs.remarks import Remark

        try:
            notes = self.notes.about({title, *paths})
        except CtxlsError as error:
            return [Remark(f"The notes could not be read. {error}", title)]
        remarks = []
        for note in sorted(notes, key=lambda each: (not each.pinned, -each.id)):
            path, text = note.anchor.path, str(CheckedNote(note, self._is_stale(note.anchor)))
            if not path or note.reference == path:
                remarks.append(Remark(text, note.reference))
            elif note.reference.startswith(f"{path}::"):
                remarks.append(Remark(text, path, note.reference.removeprefix(f"{path}::")))
            elif first := self._present_line(note.anchor):
                remarks.append(Remark(text, path, lines=(first, first + note.anchor.lines - 1)))
            else:  # Its lines have changed, and may now be anywhere in the file.
                remarks.append(Remark(text, path))
        return remarks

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
        return anchor.lines > 0 and self._present_line(anchor) is None

    def _present_line(self, anchor: Anchor) -> int | None:
        """Return the line at which the code now starts, or None if it has changed."""
        try:
            lines = read(self.root, anchor.path, self.settings()).lines
        except Unreadable:
            return None
        starts = (at for at, line in enumerate(lines) if line == anchor.first_line)
        return next((at + 1 for at in starts if _digest(lines[at : at + anchor.lines]) == anchor.digest), None)


def _terms(text: str) -> set[str]:
    from ctxls.base.stems import stem_of  # it is slow to load, and only a recall needs it

    words = ((match[1] or match[0]).lower() for match in _WORD.finditer(text))
    return {stem_of(word) for word in words if word not in _STOP_WORDS}


def _most_relevant(notes: list[Note], subject: str, limit: int, threshold: float) -> list[tuple[Note, float]]:
    """Score each note by the terms that it shares with the subject, as a share of whichever of the two has fewer.

    A term that few notes have counts for more.
    """
    terms = {note.id: _terms(f"{note.text} {note.reference}") for note in notes}
    note_counts, wanted = Counter(term for each in terms.values() for term in each), _terms(subject[:20_000])

    def weight(words: set[str]) -> float:
        return sum(math.log(1 + len(notes) / max(1, note_counts[term])) for term in words)

    subject_weight = weight(wanted)
    scored = [
        (note, round(weight(shared) / min(weight(terms[note.id]), subject_weight), 2))
        for note in notes
        if (shared := terms[note.id] & wanted)
    ]
    return sorted((each for each in scored if each[1] >= threshold), key=lambda each: (-each[1], -each[0].id))[:limit]


def _digest(lines: list[str]) -> str:
    return Text("", "\n".join(lines)).digest
