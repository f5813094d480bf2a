"""Works out which definitions of a file have changed.

Each definition's lines are compared with its own old lines. A diff of the whole file may pair one function's last lines
with another's, and would then blame a function that is as it was.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import dropwhile, groupby
from typing import NamedTuple

from ctxls.code.files.changed_files import ChangedFile
from ctxls.code.files.file_text import Text
from ctxls.code.files.line_diff import Hunk, diff_lines
from ctxls.code.graph.queries import Graph, Symbol
from ctxls.code.languages import Definition, extract
from ctxls.code.languages.facts import FUNCTIONS

_CONTEXT_LINES = 3
_TOP_LEVEL = ""  # the key of the code between definitions


class OwnedLine(NamedTuple):
    number: int
    text: str
    owner: Definition | None  # the innermost definition that holds the line


@dataclass
class DefinitionChange:
    """How one definition changed. If `old` and `new` are both None, the change is to the code between definitions."""

    path: str
    old: Definition | None
    new: Definition | None
    lines: list[OwnedLine] = field(default_factory=list)  # its lines now, less those of its members
    hunks: list[Hunk] = field(default_factory=list)  # numbered by position in `lines`
    moved: bool = False

    @property
    def definition(self) -> Definition | None:
        return self.new or self.old

    @property
    def label(self) -> str:
        return self.definition.qualname if self.definition else "(top level)"

    @property
    def kind(self) -> str:
        if self.moved:
            return "moved"
        if self.old and self.new:
            return "changed" if self.old.signature == self.new.signature else "signature changed"
        if self.new:
            return "added"
        return "removed" if self.old else "changed"

    @property
    def span(self) -> tuple[int, int]:
        """Return its first and last lines now. For code between definitions, return those of the changes."""
        if self.new:
            return self.new.start, self.new.end
        last = self.hunks[-1]
        return self._line_number(self.hunks[0].new_start), self._line_number(max(last.new_start, last.new_end))

    def _line_number(self, position: int) -> int:
        return self.lines[min(position, len(self.lines)) - 1].number if self.lines else 1

    def format_diff(self) -> list[str]:
        """Return its changed lines amid a few unchanged ones. `@@ line N` stands wherever the numbering jumps."""
        rows, expected = [], 0
        for position, mark, text in self._diff_rows():
            after_the_last = position > len(self.lines) > 0
            number = self._line_number(position) + 1 if after_the_last else self._line_number(position)
            if number != expected and self.lines:
                rows.append(f"@@ line {number}")
            rows.append(f"{mark}{text}")
            expected = number if mark == "-" else number + 1
        return rows

    def _diff_rows(self) -> Iterator[tuple[int, str, str]]:
        """Yield the position, the diff mark and the text of each row."""

        def unchanged(first: int, beyond: int) -> Iterator[tuple[int, str, str]]:
            return ((at, " ", self.lines[at - 1].text) for at in range(first, beyond))

        next_position = 1  # the position of the first line that has not been yielded
        limits = [*(each.new_start for each in self.hunks), len(self.lines) + 1][1:]
        for hunk, limit in zip(self.hunks, limits, strict=True):
            yield from unchanged(max(next_position, hunk.new_start - _CONTEXT_LINES), hunk.new_start)
            yield from ((hunk.new_start, "-", text) for text in hunk.old)
            yield from ((at, "+", text) for at, text in enumerate(hunk.new, hunk.new_start))
            next_position = min(hunk.new_end + 1 + _CONTEXT_LINES, limit)
            yield from unchanged(hunk.new_end + 1, next_position)

    def current_symbol(self, graph: Graph) -> Symbol | None:
        """Find the definition in today's code. It may have moved or gone since the end of a range of commits."""
        if self.new is None:
            return None
        same_key = [each for each in graph.definitions(self.path) if each.key == self.new.key]
        return Symbol(self.path, self.new if self.new in same_key else same_key[0]) if same_key else None


class _SplitFile:
    """One side of a change, with its lines shared out among its definitions."""

    def __init__(self, path: str, text: Text | None) -> None:
        lines = text.lines if text else []
        owners: list[Definition | None] = [None] * len(lines)
        self.definitions: dict[str, Definition] = {}
        for each in _own_definitions(extract(path, text.content).definitions if text else []):
            self.definitions.setdefault(each.key, each)
            owners[each.start - 1 : each.end] = [each] * (each.end + 1 - each.start)
        self.all_lines = [OwnedLine(at + 1, line, owners[at]) for at, line in enumerate(lines)]
        self.lines: dict[str, list[OwnedLine]] = {}
        for owner, run in groupby(self.all_lines, lambda line: line.owner):
            self.lines.setdefault(owner.key if owner else _TOP_LEVEL, []).extend(_strip_blank_lines(list(run)))

    def definition(self, key: str, changed_position: int) -> Definition | None:
        """Return, of several overloads, the one that holds that line."""
        lines = self.lines.get(key)
        return lines[min(changed_position, len(lines)) - 1].owner if lines else self.definitions.get(key)


def _own_definitions(definitions: Sequence[Definition]) -> Iterator[Definition]:
    """Yield the definitions to compare one by one. What a function holds is part of it, unless it is a test."""
    hidden: set[int] = set()
    for at, each in enumerate(definitions):
        inside = each.parent >= 0 and definitions[each.parent].kind in (*FUNCTIONS, "test")
        if each.parent in hidden or (inside and each.kind != "test"):
            hidden.add(at)
        elif each.kind != "namespace":
            yield each


def _strip_blank_lines(lines: list[OwnedLine]) -> list[OwnedLine]:
    """The blank lines that set definitions apart belong to none."""
    for _ in ("from the start", "from the end"):
        lines = list(dropwhile(lambda line: not line.text.strip(), lines))[::-1]
    return lines


def _diff(before: list[OwnedLine], after: list[OwnedLine]) -> list[Hunk]:
    return diff_lines([each.text for each in before], [each.text for each in after])


def _moved_keys(old: _SplitFile, new: _SplitFile) -> set[str]:
    """Return the keys that have left their place among the others."""
    before = [key for key in old.definitions if key in new.definitions]
    after = [key for key in new.definitions if key in old.definitions]
    if before == after:
        return set()
    blocks = SequenceMatcher(None, before, after).get_matching_blocks()
    return set(after) - {key for _, start, size in blocks for key in after[start : start + size]}


def changed_definitions(file: ChangedFile) -> list[DefinitionChange]:
    """Return the changes in the order of the file, with the removed definitions last."""
    old, new = _SplitFile(file.path, file.old_text), _SplitFile(file.path, file.new_text)
    moved, changes = _moved_keys(old, new), []
    for key in dict.fromkeys([_TOP_LEVEL, *new.definitions, *old.definitions]):
        lines = new.lines.get(key, [])
        hunks = _diff(old.lines.get(key, []), lines)
        if hunks or key in moved or (key in old.definitions) != (key in new.definitions):
            old_start, new_start = (hunks[0].old_start, hunks[0].new_start) if hunks else (1, 1)
            sides = old.definition(key, old_start), new.definition(key, new_start)
            changes.append(DefinitionChange(file.path, *sides, lines, hunks, moved=key in moved and not hunks))
    if not changes and (hunks := _diff(old.all_lines, new.all_lines)):  # blank lines, or a statement that has moved
        return [DefinitionChange(file.path, None, None, new.all_lines, hunks)]
    return changes
