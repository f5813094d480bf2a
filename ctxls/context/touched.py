"""Which definitions a change touched."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ctxls.files.changes import Hunk
from ctxls.files.comparison import FileChange
from ctxls.graph.view import Graph, Symbol
from ctxls.syntax import Definition, extract
from ctxls.syntax.facts import FUNCTIONS


@dataclass
class Touched:
    """With neither definition, it is the code between definitions."""

    path: str
    old: Definition | None
    new: Definition | None
    hunks: list[Hunk] = field(default_factory=list)

    @property
    def what(self) -> str:
        if self.old and self.new:
            return "changed" if self.old.signature == self.new.signature else "signature changed"
        return "added" if self.new else "removed" if self.old else "changed"

    def now(self, graph: Graph) -> Symbol | None:
        """It may have moved or gone since the end of a range."""
        found = [each for each in graph.definitions(self.path) if self.new and each.key == self.new.key]
        return Symbol(self.path, self.new if self.new in found and self.new else found[0]) if found else None


def _owners(definitions: Sequence[Definition], length: int) -> list[Definition | None]:
    """By line number. What a function holds is part of it, unless it is a test."""
    owners: list[Definition | None] = [None] * (length + 2)
    hidden: set[int] = set()
    for at, each in enumerate(definitions):
        inside = each.parent >= 0 and definitions[each.parent].kind in (*FUNCTIONS, "test")
        if each.parent in hidden or (inside and each.kind != "test"):
            hidden.add(at)
        elif each.kind != "namespace":
            owners[each.start : each.end + 1] = [each] * (each.end + 1 - each.start)
    return owners


def touched_by(change: FileChange) -> list[Touched]:
    sides = [extract(change.path, text.content).definitions if text else [] for text in (change.old, change.new)]
    before = _owners(sides[0], len(change.old.lines) if change.old else 0)
    after = _owners(sides[1], len(change.new.lines) if change.new else 0)
    by_key = [{each.key: each for each in side} for side in sides]
    found: dict[str, Touched] = {}
    for hunk in change.hunks:
        pieces: dict[str, tuple[list[int], list[int]]] = {}
        for side, (owners, start, lines) in enumerate(
            ((before, hunk.old_start, hunk.old), (after, hunk.new_start, hunk.new))
        ):
            for at, line in enumerate(lines):
                owner = owners[start + at]
                if line.strip() or (owner and owner.kind in FUNCTIONS):
                    pieces.setdefault(owner.key if owner else "", ([], []))[side].append(at)
                    if owner:  # of overloads, the one that changed
                        by_key[side][owner.key] = owner
        for key, (old, new) in pieces.items():
            piece = Hunk(
                hunk.old_start + (old[0] if old else 0),
                tuple(hunk.old[at] for at in old),
                hunk.new_start + (new[0] if new else 0),
                tuple(hunk.new[at] for at in new),
            )
            found.setdefault(key, Touched(change.path, by_key[0].get(key), by_key[1].get(key))).hunks.append(piece)
    return list(found.values())
