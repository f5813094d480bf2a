"""What a scope names: lines of a file, or a folder."""

import difflib
import os
import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ctxls.base.errors import CtxlsError
from ctxls.code.files.roles import Role
from ctxls.code.files.text import Unreadable, refusal
from ctxls.code.graph.index.stored import File
from ctxls.code.graph.view import Graph, Symbol
from ctxls.code.languages import Definition
from ctxls.code.languages.facts import CLASS_SIDE, CLASSES, VARIABLES
from ctxls.code.packs.phrases import counted, signature

LONGEST_SCOPE = 2000
FORMS = (
    "A scope is a name, Class.method, a dotted module path, a file, a folder, path:line, path:start-end, "
    "file.md#heading, @uses:NAME, @changes (uncommitted) or a revision range (A..B)."
)

_LINES = re.compile(r"(.+?)(?::|#L)(\d{1,9})(?:[-–]L?(\d{1,9})|:\d+)?")
_IN_FILE = re.compile(r"(.+?\.\w+)(?:::?|#)(.+)")
_SEPARATOR = re.compile(r"\.|::|#|\\|->")
_RECEIVER = re.compile(r"(?<![^.:])\(\*?(\w+)(\[[^]]*\])?\)(?=\.)")  # as Go's stack traces write it: (*Cart).Total
_LABELS = re.compile(r"(?<=\w)\((\w+:)+\)$")  # as Swift's documentation does: add(_:to:)
_MOST_CANDIDATES = 12
_AROUND_A_LINE = 20
_REOPENED = CLASSES | {"namespace"}  # one thing, in however many files it is written


class UnknownScope(CtxlsError):
    pass


@dataclass(frozen=True)
class Region:
    path: str
    start: int
    end: int
    title: str
    symbol: Symbol | None = None  # the definition that it is
    whole_file: bool = False
    line: int | None = None  # the one that was asked for
    namesakes: tuple[Symbol, ...] = ()  # less likely readings of the name

    @property
    def place(self) -> str:
        return f"{self.path}:{self.start}-{self.end}"

    def holds(self, path: str, line: int) -> bool:
        return path == self.path and self.start <= line <= self.end


@dataclass(frozen=True)
class FolderScope:
    path: str  # empty, or ending in a slash

    @property
    def title(self) -> str:
        return self.path or "./"


def path_in(scope: str, root: Path) -> str:
    """The file or folder that a scope starts with, if it starts with one, as the index would spell it."""
    scope = _tidy(scope, root)
    match = _LINES.fullmatch(scope) or _IN_FILE.fullmatch(scope)
    return _relative(match[1] if match and not os.path.lexists(root / scope) else scope, root)


def _tidy(scope: str, root: Path) -> str:
    if len(scope) > LONGEST_SCOPE or "\0" in scope:
        raise CtxlsError(f"That is not a scope: one has at most {LONGEST_SCOPE:,} characters of text. {FORMS}")
    scope = scope.encode(errors="replace").decode()
    if _starts_with_file(scope, root):
        return scope
    scope = scope.strip().strip("`'\"").removesuffix("()")
    return _LABELS.sub("", _RECEIVER.sub(r"\1", scope))


def _starts_with_file(scope: str, root: Path) -> bool:
    """Whether it is a file or lines of one, exactly as written. Its quotes and brackets then belong to its name."""
    match = _LINES.fullmatch(scope)
    return os.path.isfile(os.path.join(root, match[1] if match else scope))


def _relative(path: str, root: Path) -> str:
    if os.sep == "\\" or not os.path.lexists(os.path.join(root, path)):  # elsewhere a name may hold a backslash
        path = path.replace("\\", "/")
    if os.path.isabs(path):
        folder, name = os.path.split(path.rstrip("/"))
        real = Path(os.path.realpath(path if os.path.isdir(path) else os.path.join(os.path.realpath(folder), name)))
        path = real.relative_to(root).as_posix() if real.is_relative_to(root) else path
    return posixpath.normpath(path)


class Finder:
    def __init__(self, root: Path, graph: Graph) -> None:
        self._root = root
        self._graph = graph

    def find(self, scope: str) -> Region | FolderScope:
        scope = _tidy(scope, self._root)
        path = _relative(scope, self._root)
        if path == ".":
            return FolderScope("")
        if self._graph.has_folder(path):
            return FolderScope(f"{path}/")
        if self._graph.file(path) is None:
            if match := _LINES.fullmatch(scope):
                return self._lines(self._file(match[1]), int(match[2]), int(match[3]) if match[3] else None)
            if (match := _IN_FILE.fullmatch(scope)) and self._graph.ending(_relative(match[1], self._root)):
                return self._named_in(self._file(match[1]), match[2])
            if found := self._named(scope):
                return found
        return self._whole(self._file(scope))

    # Files and lines

    def _file(self, written: str) -> File:
        path = _relative(written, self._root)
        if reason := refusal(self._root, path):
            raise Unreadable(written, reason)
        paths = [path] if self._graph.file(path) else self._graph.ending(path)
        if len(paths) > 1:
            raise _ambiguous(written, paths)
        file = self._graph.file(paths[0]) if paths else None
        if file is None:
            raise self._unknown(written, path)
        if file.skipped:
            raise Unreadable(file.path, file.skipped)
        return file

    def _whole(self, file: File) -> Region:
        return Region(file.path, 1, max(1, file.lines), file.path, whole_file=True)

    def _lines(self, file: File, start: int, end: int | None) -> Region:
        last = max(1, file.lines)
        if not 1 <= start <= last + (end is None) or (end is not None and end < start):
            asked = f"lines {start}-{end}" if end is not None else f"line {start}"
            raise UnknownScope(f"{file.path} has {counted(file.lines, 'line')}, counted from 1, and no {asked}.")
        symbol = self._graph.around(file.path, start, frozenset({"field", "namespace"}))
        if end is None and symbol is not None:
            return self._region(symbol, line=start)
        if end is None:  # between definitions
            others = [each for each in self._graph.definitions(file.path) if each.kind != "namespace"]
            before = max((each.end for each in others if each.end < start), default=0)
            after = min((each.start for each in others if each.start > start), default=last + 1)
            start, end = max(before + 1, start - _AROUND_A_LINE), min(after - 1, start + _AROUND_A_LINE)
            if end - start < 2:
                return self._whole(file)
        end = min(end, last)
        exact = (each for each in self._graph.definitions(file.path) if (each.start, each.end) == (start, end))
        if definition := next(exact, None):
            return Region(file.path, start, end, definition.qualname, Symbol(file.path, definition))
        return Region(file.path, start, end, f"{file.path}:{start}-{end}")

    def _region(self, symbol: Symbol, line: int | None = None, namesakes: tuple[Symbol, ...] = ()) -> Region:
        """With the overloads and accessors that stand next to it."""
        start, end = symbol.definition.start, symbol.definition.end
        twins = [each for each in self._graph.definitions(symbol.path) if each.key == symbol.definition.key]
        for each in twins if line is None else ():
            if each.start > end and each.start - end <= 3:
                end = each.end
        for each in reversed(twins) if line is None else ():
            if each.end < start and start - each.end <= 3:
                start = each.start
        return Region(symbol.path, start, end, symbol.definition.qualname, symbol, line=line, namesakes=namesakes)

    # Names

    def _named_in(self, file: File, name: str) -> Region:
        definitions = self._graph.definitions(file.path)
        found = [each for each in definitions if _is_named(each, name)]
        if not found:
            near = difflib.get_close_matches(name, [each.qualname for each in definitions], 5, 0.5)
            raise UnknownScope(f"{file.path} defines no {name!r}." + (f" Near: {', '.join(near)}." if near else ""))
        return self._choose(name, [Symbol(file.path, each) for each in found])

    def _named(self, scope: str) -> Region | FolderScope | None:
        *owners, name = names = _SEPARATOR.split(scope.removeprefix("::").removeprefix("\\"))
        if not all(names) or len(names) > 20:
            return self._choose(scope, whole) if (whole := self._graph.symbols_named(scope)) else None
        dotted = ".".join(names)
        rows = self._graph.named(name)
        matching = [row for row in rows if f".{row[2]}".endswith(f".{dotted}")] or self._graph.named(scope)
        if matching:
            return self._choose(scope, [self._graph.symbol(path, at) for path, at, _ in matching])
        namesakes = self._graph.symbols_named(name) if owners else []
        if in_namespace := [each for each in namesakes if _in_full(each).endswith(f".{dotted}")]:
            return self._choose(scope, in_namespace)
        if all(each.isidentifier() for each in names):
            for path, key in self._graph.imported("_.py", names[0], tuple(names[1:])):
                if not key:
                    return self._module(path)
                if symbols := self._graph.defining((path, key)):
                    return self._choose(scope, symbols)
        if owners:
            classes = [each for each in self._graph.symbols_named(owners[-1]) if each.definition.kind in CLASSES]
            members = (target for each in classes[:50] for target in self._graph.member(each.target, name))
            inherited = [symbol for target in members for symbol in self._graph.defining(target)]
            located = [self._graph.symbol(p, at) for p, at, q in rows if _follows(names, f"{p}/{q}")]
            if located or inherited:
                return self._choose(scope, located or inherited)
        if name.endswith("!") and not rows:  # a macro
            return self._named(scope[:-1])
        in_project = owners and owners[0].lower() == self._root.name.lower()
        return self._path_words(names) or (self._named(".".join(names[1:])) if in_project else None)

    def _module(self, path: str) -> Region | FolderScope:
        file = self._graph.file(path)
        folder, name = posixpath.split(path)
        if file is None or name.startswith("__init__."):
            return FolderScope(f"{folder}/" if folder else "")
        return self._whole(self._file(path))

    def _path_words(self, names: list[str]) -> Region | FolderScope | None:
        """`shop.cart` for `src/shop/cart.ts`, or for a folder."""
        tail = "/".join(names)
        if self._graph.ending(".".join(names)):
            return None
        found = set()
        for file in self._graph.files(""):
            if f"/{posixpath.splitext(file.path)[0]}".endswith(f"/{tail}") and self._graph.definitions(file.path):
                found.add(file.path)
            if (at := f"/{file.path}".find(f"/{tail}/")) >= 0:
                found.add(file.path[: at + len(tail) + 1])
        if len(found) > 1:
            raise _ambiguous(".".join(names), sorted(found))
        return next(
            (FolderScope(each) if each.endswith("/") else self._whole(self._file(each)) for each in found), None
        )

    def _choose(self, scope: str, symbols: list[Symbol]) -> Region:
        """A name is ambiguous unless one reading is plainly the likeliest."""
        roles = {each.path: file.role for each in symbols if (file := self._graph.file(each.path))}
        distinct: dict[tuple[str, str], Symbol] = {}
        for each in sorted(symbols, key=lambda each: not each.definition.has_body):
            distinct.setdefault((each.path, each.definition.key), each)
        dotted = ".".join(_SEPARATOR.split(scope))
        preferences: list[Callable[[Symbol], bool]] = [
            lambda each: each.definition.kind not in ("heading", "test"),
            lambda each: not roles[each.path].foreign,
            lambda each: each.definition.kind not in VARIABLES or each.definition.qualname == dotted,
            lambda each: roles[each.path] == Role.SOURCE,
            lambda each: each.definition.qualname == dotted,
            lambda each: each.definition.has_body,
            lambda each: (f"{CLASS_SIDE}." in each.definition.key) != ("#" in scope),  # Ruby: Cart.open, Cart#total
        ]
        ordered = sorted(
            distinct.values(), key=lambda each: ([not prefer(each) for prefer in preferences], _main_part(each))
        )
        first, *others = ordered
        rivals = [each for each in others if each.target != first.target or each.definition.kind not in _REOPENED]
        if rivals and all(prefer(first) == prefer(rivals[0]) for prefer in preferences):
            raise _ambiguous(scope, [f"{each.place} {signature(each.definition)[:100]}" for each in ordered])
        return self._region(first, namesakes=tuple(filter(preferences[0], others)))

    def _unknown(self, written: str, path: str) -> UnknownScope:
        if os.path.lexists(self._root / path):
            why = "is ignored by git, or excluded in the settings"
            return UnknownScope(f"{path} {'holds no indexed file' if os.path.isdir(self._root / path) else why}.")
        paths = [file.path for file in self._graph.files("")]
        if not paths:
            return UnknownScope(f"Nothing is named {written!r}: {self._root} has no files to index.")
        name = _SEPARATOR.split(written)[-1]
        near: list[str] = []
        if "/" not in path:
            for each in _near(name, self._graph.stored.names()):
                qualnames = {row[2]: row for row in self._graph.named(each)}
                for qualname in difflib.get_close_matches(written, qualnames, 2, 0):
                    at, position, _ = qualnames[qualname]
                    near.append(f"{self._graph.symbol(at, position).place} {qualname}")
        if "." in path or "/" in path:
            names = _near(posixpath.basename(path), list({posixpath.basename(each) for each in paths}))
            near += difflib.get_close_matches(path, [p for p in paths if posixpath.basename(p) in names], 3, 0)
        hint = "Did you mean:\n" + "\n".join(near[:6]) if near else FORMS
        return UnknownScope(f"Nothing is named {written[:200]!r}. {hint}")


def _near(word: str, words: list[str]) -> list[str]:
    lower = word.lower()
    similar = {each.lower(): each for each in words if abs(len(each) - len(word)) <= 1 + len(word) // 3}
    close = [similar[each] for each in difflib.get_close_matches(lower, similar, 3, 0.75)]
    containing = sorted((each for each in words if lower in each.lower()), key=len) if len(word) > 3 else []
    return list(dict.fromkeys(close + containing[:2]))


def _main_part(symbol: Symbol) -> tuple[bool, int]:
    """Of the parts of one class, that in a file of its name comes first, then the longest."""
    definition, stem = symbol.definition, posixpath.splitext(posixpath.basename(symbol.path))[0]
    if definition.kind not in CLASSES or symbol.target[0] == symbol.path:
        return False, 0
    return stem.replace("_", "").lower() != definition.name.lower(), definition.start - definition.end


def _in_full(symbol: Symbol) -> str:
    """Its name with its namespace, which only its key has."""
    return ".".join(["", *re.split(r"[.:\\]+", symbol.definition.key)[:-1], symbol.definition.name])


def _is_named(definition: Definition, name: str) -> bool:
    """A heading may be written as its anchor."""
    if definition.kind not in ("heading", "test"):
        return f".{definition.qualname}".endswith(f".{'.'.join(_SEPARATOR.split(name))}")
    ours, theirs = (re.sub(r"[^\w>]", "", f">{each.lower()}") for each in (definition.qualname, name))
    return ours.endswith(theirs)


def _follows(names: list[str], location: str) -> bool:
    words = iter(re.split(r"[/.]", location))
    return all(name in words for name in names if name != "crate")


def _ambiguous(scope: str, candidates: list[str]) -> CtxlsError:
    lines = candidates[:_MOST_CANDIDATES]
    if len(candidates) > len(lines):
        lines.append(f"and {len(candidates) - len(lines):,} more: qualify the name with its class or its file.")
    return CtxlsError(f"{scope!r} is ambiguous. Ask for one of these by its path:\n" + "\n".join(lines))
