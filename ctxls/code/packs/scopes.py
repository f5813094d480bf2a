"""Defines the kinds of scope that a pack can be about, and parses those that need no index."""

import os
import posixpath
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ctxls.base.errors import CtxlsError
from ctxls.code.graph.queries import Symbol
from ctxls.code.languages import all_languages
from ctxls.code.languages.facts import FUNCTIONS
from ctxls.code.packs.pack import LineRange

MAX_SCOPE_LENGTH = 2000
SCOPE_HELP = (
    "A scope is a name, Class.method, a dotted module path, a file, a folder, path:line, path:start-end, "
    "file.md#heading, @uses:NAME, @changes (uncommitted), a commit (a hash, HEAD~2) or a range (A..B). "
    "Give several as `A, B, C`. `A -> B` gives the calls from A to B, and `A ->` or `-> B` those below or above."
)
USES = "@uses"
PATH_AND_LINES = re.compile(r"(.+?)(?::|#L)(\d{1,9})(?:[-–]L?(\d{1,9})|:\d+)?")
PATH_AND_NAME = re.compile(r"(.+?\.\w+)(?:::?|#)(.+)")

_USES_SCOPE = re.compile(rf"{USES}(?:/(\d{{1,9}}))?(?::(.*))?", re.DOTALL)
_CHANGES = "@changes"
_COMMIT = re.compile(r"[0-9a-fA-F]{4,64}|HEAD|\w[\w./-]*(?:[~^]\d*)+")
_RANGE = re.compile(r"(?P<old>(?:[^\s.]|\.(?!\.))*)(?P<dots>\.\.\.?)(?P<new>(?:[^\s./\\](?:[^\s.]|\.(?!\.))*)?)")


class UnknownScope(CtxlsError):
    pass


def unknown_scopes(problems: Iterable[str]) -> UnknownScope:
    """Return one error for several scopes, which gives the help on scopes at most once."""
    text = "\n".join(dict.fromkeys(problems))
    return UnknownScope(text.replace(f" {SCOPE_HELP}", "", max(0, text.count(SCOPE_HELP) - 1)))


class Region(NamedTuple):
    """A definition, a range of lines or a whole file."""

    path: str
    start: int
    end: int
    title: str
    symbol: Symbol | None = None  # the definition, if the region is one
    whole_file: bool = False
    asked_line: int | None = None  # set if the scope named one line of the definition
    namesakes: tuple[Symbol, ...] = ()  # other definitions of the name, which were less likely meant
    around: Symbol | None = None  # for a range of lines, the innermost definition at its start

    @property
    def lines(self) -> LineRange:
        return LineRange(self.path, self.start, self.end)

    @property
    def subject(self) -> Symbol | None:
        """Return the one definition whose callers matter: the region itself, or the function that holds all of it."""
        if self.around and self.around.definition.end >= self.end and self.around.definition.kind in FUNCTIONS:
            return self.around
        return self.symbol

    def contains(self, path: str, line: int) -> bool:
        return path == self.path and self.start <= line <= self.end


class FolderScope(NamedTuple):
    path: str  # empty, or ending in a slash

    @property
    def title(self) -> str:
        return self.path or "./"


class UsesScope(NamedTuple):
    """The scope `@uses:SCOPE`, or `@uses/N:SCOPE` for the list from its Nth line."""

    scope: str
    first: int = 1

    @classmethod
    def parse(cls, scope: str) -> "UsesScope | None":
        match = _USES_SCOPE.fullmatch(without_surrogates(scope)) if len(scope) <= MAX_SCOPE_LENGTH else None
        if match and not (match[2] or "").strip():
            raise CtxlsError(f"{USES} needs a name after it, as in {USES}:Cart.total.")
        return cls(match[2].strip(), max(1, int(match[1] or 1))) if match else None

    @property
    def title(self) -> str:
        return f"Uses of {self.scope}" + (f", from number {self.first}" if self.first > 1 else "")


class ChangesScope(NamedTuple):
    """The scope `@changes`, `@changes:REVISION`, `A..B`, `A...B` or one commit. Each may be followed by ` -- PATH`."""

    old: str
    new: str | None = None  # None for the files as they are now
    from_merge_base: bool = False
    within: str = ""  # a file or a folder
    is_commit: bool = False  # `new` is compared with its first parent

    @classmethod
    def parse_commit(cls, scope: str) -> "ChangesScope | None":
        """Parse a hash, `HEAD`, or any revision with `~` or `^` after it. A bare branch looks too like a name."""
        revision, _, path = scope.strip("`'\"").partition(" -- ")
        if not _COMMIT.fullmatch(revision := revision.strip()):
            return None
        within = posixpath.normpath(path.strip())
        return cls("", revision, within="" if within == "." else within, is_commit=True)

    @classmethod
    def parse(cls, scope: str) -> "ChangesScope | None":
        scope, _, path = scope.partition(" -- ")
        within = posixpath.normpath(path.strip())
        changes = cls._parse_revisions(scope.strip())
        return changes._replace(within=within) if changes and within != "." else changes

    @classmethod
    def _parse_revisions(cls, scope: str) -> "ChangesScope | None":
        name, _, since = scope.partition(":")
        if name == _CHANGES:
            return cls._parse_revisions(since) or cls(since, from_merge_base=bool(since))
        match = _RANGE.fullmatch(scope)
        if not match or match["old"].endswith(("/", "\\")) or not (match["old"] or match["new"]):
            return None
        return cls(match["old"] or "HEAD", match["new"] or "HEAD", match["dots"] == "...")

    @property
    def revisions(self) -> str:
        """Return the scope as it is written, without its path."""
        if self.is_commit:
            return str(self.new)
        if self.new is None:
            return f"{_CHANGES}:{self.old}" if self.old else _CHANGES
        return f"{self.old}{'...' if self.from_merge_base else '..'}{self.new}"

    @property
    def title(self) -> str:
        where = f" to {self.within}" if self.within else ""
        if self.new is None:
            return f"Changes{where} since {self.old}" if self.old else f"Uncommitted changes{where}"
        return f"Changes{where} in {'commit ' if self.is_commit else ''}{self.revisions}"


class Namesakes(NamedTuple):
    """All the functions of an ambiguous name. A call path may start or end in any of them."""

    title: str
    symbols: tuple[Symbol, ...]


PathEnd = Region | FolderScope | Namesakes


class CallPathScope(NamedTuple):
    """The scope `A -> B`, `A -> B -> C`, `A ->` or `-> B`."""

    stops: tuple[PathEnd | None, ...]  # None for an open end

    @property
    def title(self) -> str:
        return " -> ".join(each.title if each else "" for each in self.stops).strip()


def without_report_prefix(scope: str) -> str:
    """Return the name in `@uses:NAME`, the path in `A..B -- PATH`, or else the scope itself."""
    if (uses := _USES_SCOPE.fullmatch(scope)) and uses[2]:
        return uses[2].strip()
    revisions, _, path = scope.partition(" -- ")
    return path.strip() if path and "," not in revisions else scope


def without_surrogates(text: str) -> str:
    """JSON and the command line allow a lone surrogate, but SQLite does not."""
    return text.encode(errors="replace").decode()


def path_in(scope: str, root: Path) -> str:
    """Return the file or folder that a scope starts with, if it starts with one, as the index would spell it."""
    scope = normalise_scope(scope, root)
    match = PATH_AND_LINES.fullmatch(scope) or PATH_AND_NAME.fullmatch(scope)
    return normalise_path(match[1] if match and not os.path.lexists(root / scope) else scope, root)


def normalise_scope(scope: str, root: Path) -> str:
    """Strip the quotes, brackets and other notation around a name, unless they are part of a file's name."""
    if len(scope) > MAX_SCOPE_LENGTH or "\0" in scope:
        raise CtxlsError(f"That is not a scope: one has at most {MAX_SCOPE_LENGTH:,} characters of text. {SCOPE_HELP}")
    scope = without_surrogates(scope)
    match = PATH_AND_LINES.fullmatch(scope)
    if os.path.isfile(os.path.join(root, match[1] if match else scope)):
        return scope
    scope = scope.strip().strip("`'\"").removesuffix("()")
    for language in all_languages():
        scope = language.strip_decoration(scope)
    return scope


def normalise_path(path: str, root: Path) -> str:
    if os.sep == "\\" or not os.path.lexists(os.path.join(root, path)):  # Outside Windows, a name may hold a backslash.
        path = path.replace("\\", "/")
    if os.path.isabs(path):
        folder, name = os.path.split(path.rstrip("/"))
        real = Path(os.path.realpath(path if os.path.isdir(path) else os.path.join(os.path.realpath(folder), name)))
        path = real.relative_to(root).as_posix() if real.is_relative_to(root) else path
    return posixpath.normpath(path)
