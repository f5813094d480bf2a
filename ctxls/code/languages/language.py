"""What a language's folder tells the rest of ctxls."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from ctxls.code.languages.expressions import OUTSIDE, Expr

if TYPE_CHECKING:
    from ctxls.code.languages.common.reader import Reader


class ProjectLayout(Protocol):
    """The workspace's files, as module rules need them. Whoever answers notes what was asked."""

    def exists(self, path: str) -> bool: ...

    def has_folder(self, path: str) -> bool: ...

    def ending(self, tail: str) -> list[str]:
        """The files whose last path components are `tail`, sorted."""

    def manifest(self, path: str) -> Any:
        """What `Language.manifests` made of that file, or None."""


def _no_module(layout: ProjectLayout, importer: str, specifier: str) -> Expr:
    return OUTSIDE


@dataclass(frozen=True)
class Language:
    name: str  # as a Markdown fence takes it
    family: str  # languages of one family call each other
    suffixes: tuple[str, ...]
    reader: Callable[[], "type[Reader]"]  # lazy: most processes never parse
    # A file's path, or else a SPACE, OUTSIDE or UNKNOWN expression.
    find_module: Callable[[ProjectLayout, str, str], str | Expr] = _no_module
    find_submodule: Callable[[ProjectLayout, str, str], str | None] | None = None
    # File names, as glob patterns, and what to keep of each: plain data that `marshal` can store.
    manifests: Mapping[str, Callable[[str], object]] = field(default_factory=dict)
    exports: str = ""  # what starts the keys that importers see
    constructors: tuple[str, ...] = ("<init>",)
    call_operator: str = "()"
    builtins: frozenset[str] = frozenset()
    implicit_self: bool = False  # a bare name may be a method
    open_namespaces: bool = False  # a qualified name may pass through namespaces that no file declares
    extensions: bool = False  # members can be added to a type from outside it
    structural: bool = False  # a type may implement an interface without naming it
    loose_bodies: bool = False  # a body may stand outside the namespace of its declaration
    prepends: bool = False  # a module's members may go before a class's own
    iterates_keys: bool = False  # a loop over a map gets its keys, and not pairs
    inline_tests: bool = False  # a source file may hold its own tests: the reader lists them under TESTS
    # What a member of a MANY, MAP or TUPLE is, where the common names would mislead. None: it has no such member.
    collection_member: Callable[[Expr, str], Expr | None] | None = None


def closeness(one: str, other: str) -> int:
    """How many leading components two paths share."""
    shared = 0
    for ours, theirs in zip(one.split("/"), other.split("/"), strict=False):
        if ours != theirs:
            break
        shared += 1
    return shared


def folders_above(path: str) -> Iterator[str]:
    """Nearest first, each ending in a slash; the last is the workspace's own, which is empty."""
    while path:
        path = path.rpartition("/")[0]
        yield f"{path}/" if path else ""
