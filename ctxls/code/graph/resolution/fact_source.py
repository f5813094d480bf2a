"""Defines what resolution may look up in the workspace. The index provides it, with or without unsaved text."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from ctxls.code.languages.expressions import Expr
from ctxls.code.languages.facts import SHARED
from ctxls.code.languages.language import FileTree


class Interface(NamedTuple):
    """The part of a file's `Facts` that other files can depend on."""

    kinds: Mapping[str, str]
    meanings: Mapping[str, Expr]


NO_INTERFACE = Interface({}, {})


class DefiningFile(NamedTuple):
    """A file that defines a shared key."""

    path: str
    kind: str
    has_meaning: bool


class FactSource(FileTree, Protocol):
    def interface(self, path: str) -> Interface: ...

    def defining_files(self, key: str) -> list[DefiningFile]:
        """Return the files that define a shared key, sorted by path."""


def home_of(path: str, key: str) -> str:
    """Return a key's *home*: its file or, for a shared key such as `/go:shop.Cart`, its language's suffix, `.go`."""
    return f".{key[1 : key.index(':')]}" if key[:1] == SHARED else path
