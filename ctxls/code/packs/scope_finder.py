"""Finds the code that a scope names, and suggests near names if there is none."""

import difflib
import os
import posixpath
import re
from collections.abc import Callable

from ctxls.base.errors import CtxlsError
from ctxls.code.files.file_roles import Role
from ctxls.code.files.file_text import Unreadable, reason_to_refuse
from ctxls.code.graph.bodies import EveryBody, are_overloads, is_one_function
from ctxls.code.graph.index.reader import IndexedFile
from ctxls.code.graph.overloads import OneOverload
from ctxls.code.graph.queries import Symbol
from ctxls.code.languages import Definition, all_languages, rules_for
from ctxls.code.languages.facts import CLASS_SIDE, CLASSES, VARIABLES
from ctxls.code.packs import scopes
from ctxls.code.packs.formatting import format_signature, pluralize
from ctxls.code.packs.scopes import ChangesScope, FolderScope, Region, UnknownScope, normalise_path
from ctxls.code.snapshot import Snapshot

_SEPARATOR = re.compile(r"\.|::|#|\\|->")
_MAX_CANDIDATES = 12
_CONTEXT_LINES = 20  # on each side of a line that is in no definition
_REOPENABLE = CLASSES | {"namespace"}  # Each of these is one thing, in however many files it is written.


def find_scope(snapshot: Snapshot, scope: str) -> Region | FolderScope | ChangesScope:
    scope = scopes.without_surrogates(scope)
    changes = ChangesScope.parse(scope) if len(scope) <= scopes.MAX_SCOPE_LENGTH else None
    if changes and not snapshot.graph.files_ending_with(scope):
        return changes
    try:
        return ScopeFinder(snapshot).find(scope)
    except UnknownScope:
        if scope.lower() in ("changes", "diff", "uncommitted"):
            return ChangesScope("")
        raise


class ScopeFinder:
    def __init__(self, snapshot: Snapshot) -> None:
        self._root = snapshot.root
        self._graph = snapshot.graph

    def find(self, scope: str) -> Region | FolderScope:
        scope = scopes.normalise_scope(scope, self._root)
        path = normalise_path(scope, self._root)
        if path == ".":
            return FolderScope("")
        if self._graph.has_folder(path):
            return FolderScope(f"{path}/")
        if self._graph.file(path) is None:
            if match := scopes.PATH_AND_LINES.fullmatch(scope):
                return self._find_lines(self._find_file(match[1]), int(match[2]), int(match[3]) if match[3] else None)
            match = scopes.PATH_AND_NAME.fullmatch(scope)
            if match and self._graph.files_ending_with(normalise_path(match[1], self._root)):
                return self._find_name_in(self._find_file(match[1]), match[2])
            if found := self._find_name(scope):
                return found
        return _whole_file(self._find_file(scope))

    def _find_file(self, written: str) -> IndexedFile:
        path = normalise_path(written, self._root)
        if reason := reason_to_refuse(self._root, path):
            raise Unreadable(written, reason)
        paths = [path] if self._graph.file(path) else self._graph.files_ending_with(path)
        if len(paths) > 1:
            raise _ambiguity_error(written, paths)
        file = self._graph.file(paths[0]) if paths else None
        if file is None:
            raise self._unknown_scope_error(written, path)
        if file.skipped:
            raise Unreadable(file.path, file.skipped)
        return file

    def _find_lines(self, file: IndexedFile, start: int, end: int | None) -> Region:
        last = max(1, file.lines)
        # A cursor may stand on the empty line after the last.
        if not 1 <= start <= (last + 1 if end is None else min(last, end)):
            asked = f"lines {start}-{end}" if end is not None else f"line {start}"
            raise UnknownScope(f"{file.path} has {pluralize(file.lines, 'line')}, counted from 1, and no {asked}.")
        symbol = self._graph.symbol_at(file.path, start, frozenset({"field", "namespace"}))
        if end is None and symbol is not None:
            return self._symbol_region(OneOverload(*symbol), line=start)
        if end is None:  # between definitions
            others = [each for each in self._graph.definitions(file.path) if each.kind != "namespace"]
            before = max((each.end for each in others if each.end < start), default=0)
            after = min((each.start for each in others if each.start > start), default=last + 1)
            start, end = max(before + 1, start - _CONTEXT_LINES), min(after - 1, start + _CONTEXT_LINES)
            if end - start < 2:
                return _whole_file(file)
        end = min(end, last)
        exact = (each for each in self._graph.definitions(file.path) if (each.start, each.end) == (start, end))
        if definition := next(exact, None):
            return Region(file.path, start, end, definition.qualname, OneOverload(file.path, definition))
        return Region(
            file.path, start, end, f"{file.path}:{start}-{end}", around=self._graph.symbol_at(file.path, start)
        )

    def _symbol_region(self, symbol: Symbol, line: int | None = None, namesakes: tuple[Symbol, ...] = ()) -> Region:
        """Return the symbol's lines. Unless one line was asked for, add the overloads and accessors next to it."""
        start, end = symbol.definition.start, symbol.definition.end
        definitions = self._graph.definitions(symbol.path) if line is None else []
        overloads = [each for each in definitions if each.key == symbol.definition.key]
        for each in overloads:
            if each.start > end and each.start - end <= 3:
                end = each.end
        for each in reversed(overloads):
            if each.end < start and start - each.end <= 3:
                start = each.start
        return Region(symbol.path, start, end, symbol.definition.qualname, symbol, False, line, namesakes)

    def _find_name_in(self, file: IndexedFile, name: str) -> Region:
        definitions = self._graph.definitions(file.path)
        found = [each for each in definitions if _is_named(each, name)]
        if not found:
            near = difflib.get_close_matches(name, [each.qualname for each in definitions], 5, 0.5)
            raise UnknownScope(f"{file.path} defines no {name!r}." + (f" Near: {', '.join(near)}." if near else ""))
        return self._choose(name, [Symbol(file.path, each) for each in found])

    def _find_name(self, scope: str) -> Region | FolderScope | None:
        *owners, name = names = _SEPARATOR.split(scope.removeprefix("::").removeprefix("\\"))
        if not all(names) or len(names) > 20:
            return self._choose(scope, whole) if (whole := self._graph.symbols_named(scope)) else None
        dotted = ".".join(names)
        rows = self._graph.definitions_named(name)
        matching = [row for row in rows if f".{row[2]}".endswith(f".{dotted}")] or self._graph.definitions_named(scope)
        if matching:
            return self._choose(scope, [self._graph.symbol(path, at) for path, at, _ in matching])
        namesakes = self._graph.symbols_named(name) if owners else []
        if in_namespace := [each for each in namesakes if _name_with_namespace(each).endswith(f".{dotted}")]:
            return self._choose(scope, in_namespace)
        if all(each.isidentifier() for each in names):
            for path, key in self._graph.resolve_dotted_name(tuple(names)):
                if not key:
                    return self._module_scope(path)
                if symbols := self._graph.definitions_of((path, key)):
                    return self._choose(scope, symbols)
        if owners:
            classes = [each for each in self._graph.symbols_named(owners[-1]) if each.definition.kind in CLASSES]
            members = (target for each in classes[:50] for target in self._graph.member(each.target, name))
            inherited = [symbol for target in members for symbol in self._graph.definitions_of(target)]
            located = [self._graph.symbol(*row[:2]) for row in rows if _occur_in_order(names, f"{row[0]}/{row[2]}")]
            if located or inherited:
                return self._choose(scope, located or inherited)
        for suffix in filter(None, (language.macro_suffix for language in all_languages())):
            if name.endswith(suffix) and not rows:
                return self._find_name(scope.removesuffix(suffix))
        in_project = owners and owners[0].lower() == self._root.name.lower()
        return self._find_dotted_path(names) or (self._find_name(".".join(names[1:])) if in_project else None)

    def _module_scope(self, path: str) -> Region | FolderScope:
        folder, name = posixpath.split(path)
        if self._graph.file(path) is None or posixpath.splitext(name)[0] == rules_for(path).folder_module:
            return FolderScope(f"{folder}/" if folder else "")
        return _whole_file(self._find_file(path))

    def _find_dotted_path(self, names: list[str]) -> Region | FolderScope | None:
        """Find a file or a folder by its last components: `shop.cart` finds `src/shop/cart.ts`."""
        tail = "/".join(names)
        if self._graph.files_ending_with(".".join(names)):
            return None
        found = set()
        for file in self._graph.files(""):
            if f"/{posixpath.splitext(file.path)[0]}".endswith(f"/{tail}") and self._graph.definitions(file.path):
                found.add(file.path)
            if (at := f"/{file.path}".find(f"/{tail}/")) >= 0:
                found.add(file.path[: at + len(tail) + 1])
        if len(found) > 1:
            raise _ambiguity_error(".".join(names), sorted(found))
        for path in found:
            return FolderScope(path) if path.endswith("/") else _whole_file(self._find_file(path))
        return None

    def _choose(self, scope: str, symbols: list[Symbol]) -> Region:
        """Return the definition that was plainly the likeliest to be meant, or raise that the name is ambiguous."""
        roles = {each.path: file.role for each in symbols if (file := self._graph.file(each.path))}
        distinct: dict[tuple[str, str], Symbol] = {}
        for each in sorted(symbols, key=lambda each: not each.definition.has_body):
            distinct.setdefault((each.path, each.definition.key), each)
        dotted = ".".join(_SEPARATOR.split(scope))
        preferences: list[Callable[[Symbol], bool]] = [
            lambda each: each.definition.kind not in ("heading", "test"),
            lambda each: not roles[each.path].is_foreign,
            lambda each: each.definition.kind not in VARIABLES or each.definition.qualname == dotted,
            lambda each: roles[each.path] == Role.SOURCE,
            lambda each: each.definition.qualname == dotted,
            lambda each: each.definition.has_body,
            lambda each: (f"{CLASS_SIDE}." in each.definition.key) != ("#" in scope),  # Cart.open, Cart#total
        ]
        ordered = sorted(
            distinct.values(), key=lambda each: ([not prefer(each) for prefer in preferences], _class_part_order(each))
        )
        first, *others = ordered
        rivals = [each for each in others if each.target != first.target or each.definition.kind not in _REOPENABLE]
        same_name = [each for each in rivals if each.target == first.target]
        if same_name and (
            all(are_overloads(first, each) for each in same_name) or is_one_function(self._graph, first.target)
        ):
            rivals = [each for each in rivals if each not in same_name]
            first = EveryBody(*first)
        if rivals and all(prefer(first) == prefer(rivals[0]) for prefer in preferences):
            raise _ambiguity_error(scope, [f"{each.place} {format_signature(each)[:100]}" for each in ordered])
        return self._symbol_region(first, namesakes=tuple(filter(preferences[0], others)))

    def _unknown_scope_error(self, written: str, path: str) -> UnknownScope:
        if os.path.lexists(self._root / path):
            why = "is ignored by git, or excluded in the settings"
            return UnknownScope(f"{path} {'holds no indexed file' if os.path.isdir(self._root / path) else why}.")
        paths = [file.path for file in self._graph.files("")]
        if not paths:
            return UnknownScope(f"Nothing is named {written!r}: {self._root} has no files to index.")
        name = _SEPARATOR.split(written)[-1]
        near: list[str] = []
        if "/" not in path:
            for each in _similar_words(name, self._graph.index.names()):
                qualnames = {row[2]: row for row in self._graph.definitions_named(each)}
                for qualname in difflib.get_close_matches(written, qualnames, 2, 0):
                    at, position, _ = qualnames[qualname]
                    near.append(f"{self._graph.symbol(at, position).place} {qualname}")
        if "." in path or "/" in path:
            names = _similar_words(posixpath.basename(path), list({posixpath.basename(each) for each in paths}))
            near += difflib.get_close_matches(path, [p for p in paths if posixpath.basename(p) in names], 3, 0)
        hint = "Did you mean:\n" + "\n".join(near[:6]) if near else scopes.SCOPE_HELP
        return UnknownScope(f"Nothing is named {written[:200]!r}. {hint}")


def _whole_file(file: IndexedFile) -> Region:
    return Region(file.path, 1, max(1, file.lines), file.path, whole_file=True)


def _similar_words(word: str, words: list[str]) -> list[str]:
    lower = word.lower()
    similar = {each.lower(): each for each in words if abs(len(each) - len(word)) <= 1 + len(word) // 3}
    close = [similar[each] for each in difflib.get_close_matches(lower, similar, 3, 0.75)]
    containing = sorted((each for each in words if lower in each.lower()), key=len) if len(word) > 3 else []
    return list(dict.fromkeys(close + containing[:2]))


def _class_part_order(symbol: Symbol) -> tuple[bool, int]:
    """Of the parts of a class that is spread over files, put first the one in a file of its name, then the longest."""
    definition, stem = symbol.definition, posixpath.splitext(posixpath.basename(symbol.path))[0]
    if definition.kind not in CLASSES or symbol.target[0] == symbol.path:
        return False, 0
    return stem.replace("_", "").lower() != definition.name.lower(), definition.start - definition.end


def _name_with_namespace(symbol: Symbol) -> str:
    """The namespace is taken from the key, since the qualified name lacks it."""
    return ".".join(["", *re.split(r"[.:\\]+", symbol.definition.key)[:-1], symbol.definition.name])


def _is_named(definition: Definition, name: str) -> bool:
    """A heading may be written as its anchor."""
    if definition.kind not in ("heading", "test"):
        return f".{definition.qualname}".endswith(f".{'.'.join(_SEPARATOR.split(name))}")
    ours, theirs = (re.sub(r"[^\w>]", "", f">{each.lower()}") for each in (definition.qualname, name))
    return ours.endswith(theirs)


def _occur_in_order(names: list[str], location: str) -> bool:
    words = iter(re.split(r"[/.]", location))
    roots = {name for language in all_languages() for name in language.root_names}
    return all(name in words for name in names if name not in roots)


def _ambiguity_error(scope: str, candidates: list[str]) -> CtxlsError:
    lines = candidates[:_MAX_CANDIDATES]
    if len(candidates) > len(lines):
        lines.append(f"and {len(candidates) - len(lines):,} more: qualify the name with its class or its file.")
    return CtxlsError(f"{scope!r} is ambiguous. Ask for one of these by its path:\n" + "\n".join(lines))
