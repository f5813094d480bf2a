"""Notes, tied to the code that they are about."""

from typing import TYPE_CHECKING, Any, NamedTuple

from ctxls.code.files.text import Text, Unreadable, read
from ctxls.stores import Stores
from ctxls.task.notes import Anchor, Note, most_relevant

if TYPE_CHECKING:
    from ctxls.code.service.snapshot import Snapshot
    from ctxls.workspace import Workspace


class Recalled(NamedTuple):
    note: Note
    stale: bool
    score: float | None = None

    def __str__(self) -> str:
        marks = [
            self.note.reference,
            f"score {self.score}" * (self.score is not None),
            "stale: that code has changed" * self.stale,
        ]
        return self.note.text + (f" ({'; '.join(filter(None, marks))})" if any(marks) else "")

    def as_json(self) -> dict[str, Any]:
        note = self.note
        return {
            "id": note.id,
            "text": note.text,
            "reference": note.reference,
            "pinned": note.pinned,
            "stale": self.stale,
            "score": self.score,
        }


def _digest(lines: list[str]) -> str:
    return Text("", "\n".join(lines)).digest


def add_note(workspace: "Workspace", text: str, about: str, origin: str) -> int:
    """`about` is a scope, a reference or nothing."""
    from ctxls.code.packs.scopes import Finder, FolderScope

    def locate(snapshot: "Snapshot") -> tuple[str, Anchor]:
        found = Finder(workspace.root, snapshot.graph).find(about)
        if isinstance(found, FolderScope):
            return found.title, Anchor()
        lines = snapshot.text(found.path).between(found.start, found.end)
        reference = f"{found.path}::{found.title}" if found.symbol else found.title
        return reference, Anchor(found.path, "".join(lines[:1]), len(lines), _digest(lines))

    if about.startswith("ref:"):
        workspace.outputs.open(about).close()
    reference, anchor = (
        (about, Anchor()) if not about or about.startswith("ref:") else workspace.code.answer(locate, about)
    )
    return workspace.notes.add(text, reference, anchor, origin)


def _is_stale(workspace: Stores, anchor: Anchor) -> bool:
    """Code that has only moved within its file has not changed. No index is needed to tell."""
    if not anchor.lines:
        return False
    try:
        lines = read(workspace.root, anchor.path, workspace.settings()).lines
    except Unreadable:
        return True
    starts = (at for at, line in enumerate(lines) if line == anchor.first_line)
    return all(_digest(lines[at : at + anchor.lines]) != anchor.digest for at in starts)


def listed(workspace: Stores, *, only_pinned: bool = False) -> list[Recalled]:
    return [Recalled(note, _is_stale(workspace, note.anchor)) for note in workspace.notes.all(only_pinned=only_pinned)]


def recall(workspace: Stores, subject: str, *, pinned_too: bool = True) -> list[Recalled]:
    settings = workspace.settings()
    notes = [note for note in workspace.notes.all() if pinned_too or not note.pinned]
    found = most_relevant(notes, subject, settings.notes_recalled, settings.note_threshold)
    return [Recalled(note, _is_stale(workspace, note.anchor), score) for note, score in found]
