"""What resolution may ask of the workspace, and the record of what it asked.

A file's edges stay true until one of the answers changes. Each question is remembered as a small hash, a
*read*; a collision only costs a needless second look. The reads of one file's keys share their upper half, the
*group*, so that those who asked about a file are found without looking at every read.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, Protocol
from zlib import crc32

from ctxls.code.languages.expressions import Expr
from ctxls.code.languages.facts import SHARED


class Interface(NamedTuple):
    """What other files can learn of a file."""

    kinds: Mapping[str, str]
    meanings: Mapping[str, Expr]


NO_INTERFACE = Interface({}, {})


class Holder(NamedTuple):
    """A file that defines a shared key."""

    path: str
    kind: str
    has_meaning: bool


class World(Protocol):
    def interface(self, path: str) -> Interface: ...

    def holders(self, key: str) -> list[Holder]:
        """Sorted by path."""

    def exists(self, path: str) -> bool: ...

    def has_folder(self, path: str) -> bool: ...

    def ending(self, tail: str) -> list[str]: ...


def kind_read(path: str, key: str) -> int:
    if key[:1] == SHARED:
        return crc32(key.encode())
    start = crc32(path.encode())
    return start & 0xFFFF0000 | crc32(key.encode(), start) & 0xFFFF


def meaning_read(path: str, key: str) -> int:
    return kind_read(path, key) ^ 0xE995


def groups_of(reads: Iterable[int]) -> set[int]:
    return {read >> 16 for read in reads}


def path_read(tail: str) -> int:
    return crc32(f"\0{tail}".encode())


def path_reads(path: str) -> Iterator[int]:
    """What changes when a file comes or goes, apart from its keys and its folders."""
    parts = path.split("/")
    return (path_read("/".join(parts[at:])) for at in range(len(parts)))


def changed_reads(world: World, path: str, old: Interface, new: Interface) -> Iterator[int]:
    """The reads whose answers may differ once `path` has the new interface."""
    for key, _ in old.kinds.items() ^ new.kinds.items():
        kinds = {old.kinds.get(key), new.kinds.get(key)} - {None}
        # Most files of a namespace declare it. One more or less changes nothing.
        if key[:1] != SHARED or not kinds <= {each.kind for each in world.holders(key) if each.path != path}:
            yield kind_read(path, key)
    for key in old.meanings.keys() | new.meanings.keys():
        if old.meanings.get(key) != new.meanings.get(key):
            yield meaning_read(path, key)
