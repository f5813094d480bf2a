"""Which definitions a change touched.

Each definition's lines are compared with its own old lines. A diff of the whole file may pair one function's last lines
with another's, and would then blame a function that is as it was.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import dropwhile, groupby
from typing import NamedTuple

from ctxls.code.files.changes import Hunk, hunks_between
from ctxls.code.files.comparison import FileChange
from ctxls.code.files.text import Text
from ctxls.code.graph.view import Graph, Symbol
from ctxls.code.languages import Definition, extract
from ctxls.code.languages.facts import FUNCTIONS

_CONTEXT = 3  # lines
_BETWEEN = ""  # the key of the code between definitions


class ChangedLine(NamedTuple):
    number: int
    text: str
    owner: Definition | None


@dataclass
class Touched:
    """With neither definition, it is the code between definitions."""

    path: str
    old: Definition | None
    new: Definition | None
    lines: list[ChangedLine] = field(default_factory=list)  # its own, as they are now
    hunks: list[Hunk] = field(default_factory=list)  # numbered by position in `lines`
    moved: bool = False

    @property
    def what(self) -> str:
        if self.moved:
            return "moved"
        if self.old and self.new:
            return "changed" if self.old.signature == self.new.signature else "signature changed"
        return "added" if self.new else "removed" if self.old else "changed"

    @property
    def span(self) -> tuple[int, int]:
        """Return its first and last lines now. Between definitions, those of the changes."""
        if self.new:
            return self.new.start, self.new.end
        last = self.hunks[-1]
        return self._number(self.hunks[0].new_start), self._number(max(last.new_start, last.new_end))

    def _number(self, position: int) -> int:
        return self.lines[min(position, len(self.lines)) - 1].number if self.lines else 1

    def diff(self) -> list[str]:
        """Return its changed lines amid a few unchanged ones. `@@ line N` stands wherever the numbering jumps."""
        rows, expected = [], 0
        for position, mark, text in self._rows():
            after_the_last = position > len(self.lines) > 0
            number = self._number(position) + 1 if after_the_last else self._number(position)
            if number != expected and self.lines:
                rows.append(f"@@ line {number}")
            rows.append(f"{mark}{text}")
            expected = number if mark == "-" else number + 1
        return rows

    def _rows(self) -> Iterator[tuple[int, str, str]]:
        def unchanged(first: int, beyond: int) -> Iterator[tuple[int, str, str]]:
            return ((at, " ", self.lines[at - 1].text) for at in range(first, beyond))

        given = 1  # the position of the first line that has not been given
        limits = [*(each.new_start for each in self.hunks), len(self.lines) + 1][1:]
        for hunk, limit in zip(self.hunks, limits, strict=True):
            yield from unchanged(max(given, hunk.new_start - _CONTEXT), hunk.new_start)
            yield from ((hunk.new_start, "-", text) for text in hunk.old)
            yield from ((at, "+", text) for at, text in enumerate(hunk.new, hunk.new_start))
            given = min(hunk.new_end + 1 + _CONTEXT, limit)
            yield from unchanged(hunk.new_end + 1, given)

    def now(self, graph: Graph) -> Symbol | None:
        """It may have moved or gone since the end of a range."""
        found = [each for each in graph.definitions(self.path) if self.new and each.key == self.new.key]
        return Symbol(self.path, self.new if self.new in found and self.new else found[0]) if found else None


class _Version:
    """One side of a change, with its lines shared out among its definitions."""

    def __init__(self, path: str, text: Text | None) -> None:
        lines = text.lines if text else []
        owners: list[Definition | None] = [None] * len(lines)
        self.definitions: dict[str, Definition] = {}
        for each in _outermost(extract(path, text.content).definitions if text else []):
            self.definitions.setdefault(each.key, each)
            owners[each.start - 1 : each.end] = [each] * (each.end + 1 - each.start)
        self.all_lines = [ChangedLine(at + 1, line, owners[at]) for at, line in enumerate(lines)]
        self.lines: dict[str, list[ChangedLine]] = {}
        for owner, run in groupby(self.all_lines, lambda line: line.owner):
            self.lines.setdefault(owner.key if owner else _BETWEEN, []).extend(_stripped(list(run)))

    def definition(self, key: str, changed_position: int) -> Definition | None:
        """Return, of several overloads, the one that holds that line."""
        lines = self.lines.get(key)
        return lines[min(changed_position, len(lines)) - 1].owner if lines else self.definitions.get(key)


def _outermost(definitions: Sequence[Definition]) -> Iterator[Definition]:
    """What a function holds is part of it, unless it is a test."""
    hidden: set[int] = set()
    for at, each in enumerate(definitions):
        inside = each.parent >= 0 and definitions[each.parent].kind in (*FUNCTIONS, "test")
        if each.parent in hidden or (inside and each.kind != "test"):
            hidden.add(at)
        elif each.kind != "namespace":
            yield each


def _stripped(lines: list[ChangedLine]) -> list[ChangedLine]:
    """The blank lines that set definitions apart belong to none."""
    for _ in ("from the start", "from the end"):
        lines = list(dropwhile(lambda line: not line.text.strip(), lines))[::-1]
    return lines


def _hunks(before: list[ChangedLine], after: list[ChangedLine]) -> list[Hunk]:
    return hunks_between([each.text for each in before], [each.text for each in after])


def _moved(old: _Version, new: _Version) -> set[str]:
    """Return the keys that have left their place among the others."""
    before = [key for key in old.definitions if key in new.definitions]
    after = [key for key in new.definitions if key in old.definitions]
    if before == after:
        return set()
    blocks = SequenceMatcher(None, before, after).get_matching_blocks()
    return set(after) - {key for _, start, size in blocks for key in after[start : start + size]}


def touched_by(change: FileChange) -> list[Touched]:
    """Return them in the order of the file, with those that were removed last."""
    old, new = _Version(change.path, change.old), _Version(change.path, change.new)
    moved, found = _moved(old, new), []
    for key in dict.fromkeys([_BETWEEN, *new.definitions, *old.definitions]):
        lines = new.lines.get(key, [])
        hunks = _hunks(old.lines.get(key, []), lines)
        if hunks or key in moved or (key in old.definitions) != (key in new.definitions):
            old_start, new_start = (hunks[0].old_start, hunks[0].new_start) if hunks else (1, 1)
            sides = old.definition(key, old_start), new.definition(key, new_start)
            found.append(Touched(change.path, *sides, lines, hunks, moved=key in moved and not hunks))
    if not found and (hunks := _hunks(old.all_lines, new.all_lines)):  # blank lines, or a statement that has moved
        return [Touched(change.path, None, None, new.all_lines, hunks)]
    return found
