"""Several things that the user chose, as one pack under one cap, in which no line stands twice."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from ctxls.base.errors import CtxlsError
from ctxls.code.files.text import encoding_notice
from ctxls.code.languages.facts import FUNCTIONS
from ctxls.code.packs.layout import TooSmall, fit
from ctxls.code.packs.material import Material
from ctxls.code.packs.packs import Opening, find
from ctxls.code.packs.phrases import counted, fenced, signature
from ctxls.code.packs.review import Changes, review_sections
from ctxls.code.packs.scopes import Finder, FolderScope, Region
from ctxls.protocol.code_records import BasketItem, BasketResult, ShownForm

MOST_ITEMS = 200
_MOST_FILES = 300  # of a folder
_LONGEST_NOTE = 2_000
_CUT = re.compile(r"^\(.*: raise max_tokens", re.MULTILINE)  # no line of a diff starts so


class Filled(NamedTuple):
    text: str
    tokens: int
    items: list[BasketResult]


@dataclass
class _File:
    lines: set[int] = field(default_factory=set)
    outlined: set[int] = field(default_factory=set)  # positions of definitions


def fill(material: Material, wishes: Sequence[BasketItem], cap: int, opening: Opening) -> Filled:
    if len(wishes) > MOST_ITEMS:
        raise CtxlsError(f"A basket holds at most {MOST_ITEMS} items.")
    found = [_found(material, each) for each in wishes]
    room = cap
    while True:
        basket = _Basket(material, room, opening)
        items = basket.fill(wishes, found)
        text = basket.text()
        if (tokens := material.count(text)) <= cap:
            if items:  # the last block has no separator after it
                at = max(range(len(items)), key=lambda at: items[at].tokens)
                excess = max(0, sum(each.tokens for each in items) - tokens)
                items[at] = items[at]._replace(tokens=max(0, items[at].tokens - excess))
            return Filled(text, tokens, items)
        if room <= 0:
            raise TooSmall(cap, tokens)
        room -= max(tokens - cap, cap // 50)  # tokens do not add up exactly


def _found(material: Material, wish: BasketItem) -> Region | FolderScope | Changes | CtxlsError:
    try:
        return find(material, wish.scope)
    except CtxlsError as error:
        return error


def _given(material: Material, wish: BasketItem, found: Region | FolderScope | Changes | CtxlsError) -> BasketResult:
    if isinstance(found, CtxlsError):
        return BasketResult(wish.scope, wish.scope, problem=str(found))
    if isinstance(found, Changes):
        return BasketResult(wish.scope, found.title, "changes")
    if isinstance(found, FolderScope):
        return BasketResult(found.title, found.title, "folder", found.path)
    scope, kind = (found.path, "file") if found.whole_file else (found.place, "lines")
    if found.symbol is not None:
        kind, by_name = found.symbol.definition.kind, f"{found.path}::{found.title}"
        again = _found(material, BasketItem(by_name))
        scope = by_name if isinstance(again, Region) and again.place == found.place else found.place
    return BasketResult(scope, found.title, kind, found.path, found.start, found.end)


class _Basket:
    def __init__(self, material: Material, cap: int, opening: Opening) -> None:
        self._material = material
        self._cap = cap
        self._count = cache(material.count)
        self._head = list(filter(None, [opening.required, opening.notice]))
        self._files: dict[str, _File] = {}
        self._changes: list[str] = []
        self._left_out: list[str] = []
        self._room = 0

    def fill(
        self, wishes: Sequence[BasketItem], found: Sequence[Region | FolderScope | Changes | CtxlsError]
    ) -> list[BasketResult]:
        items = [_given(self._material, *each) for each in zip(wishes, found, strict=True)]
        noted = (
            f"{item.path or item.label}: {wish.note}" for wish, item in zip(wishes, items, strict=True) if wish.note
        )
        if notes := [f"- {' '.join(each.split())[:_LONGEST_NOTE]}" for each in dict.fromkeys(noted)]:
            self._head.append("\n".join(["# Problems", *notes]))
        # Every item can at least be named.
        reserved = [0 if item.problem else self._count(item.scope) + 12 for item in items]
        self._room = self._cap - sum(self._count(each) + 1 for each in self._head) - sum(reserved) - 12
        # A folder or the changes would take all the room, so those wait for the rest.
        for at in sorted(range(len(items)), key=lambda at: (not wishes[at].pinned, not isinstance(found[at], Region))):
            item, what, whole = items[at], found[at], wishes[at].form == "source"
            before, shown, problem = self._room, item.shown, item.problem
            if isinstance(what, Region):
                shown = self._add(what, whole)
            elif isinstance(what, FolderScope):
                shown = self._add_folder(what, whole)
            elif isinstance(what, Changes):
                shown, problem = self._add_changes(what, whole)
            items[at] = item._replace(shown=shown, tokens=before - self._room, problem=problem)
            if shown == "name":
                self._left_out.append(item.scope)
            elif shown != "part":
                self._room += reserved[at]
        return items

    def _add(self, region: Region, whole: bool) -> ShownForm:
        lines = range(region.start, region.end + 1)
        if whole and self._take(region.path, _File(set(lines))):
            return "source"
        if self._files.get(region.path, _File()).lines.issuperset(lines):
            return "source"
        outlined = self._outlined(region)
        return "outline" if outlined and self._take(region.path, _File(outlined=outlined)) else "name"

    def _outlined(self, region: Region) -> set[int]:
        """What functions hold is not listed."""
        definitions, found = self._material.graph.definitions(region.path), set[int]()
        hidden: set[int] = set()
        for at, each in enumerate(definitions):
            if region.start <= each.line <= region.end:
                inside = each.parent in hidden or (each.parent in found and definitions[each.parent].kind in FUNCTIONS)
                (hidden if inside else found).add(at)
        return found

    def _take(self, path: str, more: _File) -> bool:
        old = self._files.get(path, _File())
        new = _File(old.lines | more.lines, old.outlined | more.outlined)
        before, after = (self._blocks(path, each) for each in (old, new))
        if sum(map(len, after)) - sum(map(len, before)) > 12 * self._room:
            return False
        cost = sum(self._count(each) + 1 for each in after) - sum(self._count(each) + 1 for each in before)
        if cost > max(0, self._room):
            return False
        self._files[path], self._room = new, self._room - max(0, cost)
        return True

    def _add_folder(self, folder: FolderScope, whole: bool) -> ShownForm:
        """Every file in outline before any in full."""
        graph = self._material.graph
        files = [each.path for each in graph.files(folder.path) if not (each.skipped or each.role.foreign)]
        finder = Finder(self._material.root, graph)
        regions = [each for path in files[:_MOST_FILES] if isinstance(each := finder.find(path), Region)]
        shown = [self._add(each, False) for each in regions]
        if whole:
            shown = [self._add(each, True) for each in regions]
        if len(files) == len(regions) and set(shown) <= {"source"}:
            return "source"
        if not whole and len(files) == len(regions) and set(shown) <= {"source", "outline"}:
            return "outline"
        missing = len(files) - sum(each == "source" or (each == "outline" and not whole) for each in shown)
        self._left_out.append(f"{folder.title} ({counted(missing, 'file')} of {len(files):,})")
        return "part"

    def _add_changes(self, changes: Changes, whole: bool) -> tuple[ShownForm, str | None]:
        try:
            sections = review_sections(self._material, changes)
            for entry in () if whole else (each for section in sections for each in section.entries):
                entry.forms = entry.forms[:1]
            text, tokens, _ = fit(sections, max(0, self._room - 1), self._material.count)
        except TooSmall:
            return "name", None
        except CtxlsError as error:
            return "nothing", str(error)
        if text not in self._changes:
            self._changes.append(text)
            self._room -= tokens + 1
        return "part" if _CUT.search(text) else "source" if whole else "outline", None

    def _blocks(self, path: str, file: _File) -> list[str]:
        text, definitions = self._material.text(path), self._material.graph.definitions(path)
        starts = sorted(line for line in file.lines if line - 1 not in file.lines)
        ends = sorted(line for line in file.lines if line + 1 not in file.lines)
        names = {(each.start, each.end): f" {each.qualname}" for each in definitions}
        blocks = [
            f"# {path}:{start}-{end}{names.get((start, end), '')}{' (unsaved)' * text.unsaved}\n"
            + fenced(path, text.between(start, end))
            for start, end in zip(starts, ends, strict=True)
        ]
        outlined = (definitions[at] for at in sorted(file.outlined))
        if rows := [f"{each.start}-{each.end} {signature(each)}" for each in outlined if each.line not in file.lines]:
            blocks.append("\n".join([f"# Outline of {path}", *rows]))
        return blocks

    def text(self) -> str:
        code = (block for path, file in self._files.items() for block in self._blocks(path, file))
        left_out = [f"(Left out, to be asked for by scope: {', '.join(self._left_out)})"] * bool(self._left_out)
        guessed = encoding_notice(map(self._material.text, self._files))
        return "\n\n".join([*self._head, *filter(None, [guessed]), *code, *self._changes, *left_out])
