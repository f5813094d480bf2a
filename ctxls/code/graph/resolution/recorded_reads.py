"""Records the facts that a file's edges were worked out from, so that it is linked again only when one changes.

Each lookup is recorded as a small hash, a *read*. A collision only costs a needless relinking. The reads of one
file's keys share their upper half, the *group*, so the files that depend on it are found without testing every read.
"""

from collections.abc import Iterable, Iterator
from typing import Any
from zlib import crc32

from ctxls.code.graph.resolution.fact_source import FactSource, Interface
from ctxls.code.graph.resolution.memoization import Memoizer
from ctxls.code.languages.expressions import Expr
from ctxls.code.languages.facts import MANIFEST, SHARED, kind_precedence

_MOST_MEANINGS = 16  # of one shared key


class RecordingLookups(Memoizer):
    """Looks facts up and records each lookup. It is also the `ProjectLayout` that a language's module rules get."""

    def __init__(self, source: FactSource) -> None:
        super().__init__()
        self._source = source

    def kind(self, path: str, key: str) -> str | None:
        self.reads.append(_kind_read(path, key))
        if key[:1] != SHARED:  # a slice, because the parser supplies an empty name where one is missing
            return self._source.interface(path).kinds.get(key)
        return max(sorted({file.kind for file in self._source.defining_files(key)}), key=kind_precedence, default=None)

    def meanings(self, path: str, key: str) -> list[tuple[str, Expr]]:
        """Return the key's meanings, each with the path of the file in which it is to be evaluated."""
        self.reads.append(_meaning_read(path, key))
        if key[:1] != SHARED:
            meaning = self._source.interface(path).meanings.get(key)
            return [] if meaning is None else [(path, meaning)]
        paths = [file.path for file in self._source.defining_files(key) if file.has_meaning][:_MOST_MEANINGS]
        return [(each, self._source.interface(each).meanings[key]) for each in paths]

    def exists(self, path: str) -> bool:
        self.reads.append(_path_read(path))
        return self._source.exists(path)

    def has_folder(self, path: str) -> bool:
        self.reads.append(_path_read(f"{path}/"))
        return self._source.has_folder(path)

    def files_ending_with(self, tail: str) -> list[str]:
        self.reads.append(_path_read(tail))
        return self._source.files_ending_with(tail)

    def manifest(self, path: str) -> Any:
        return next((meaning[0] for _, meaning in self.meanings(path, MANIFEST)), None)


def _kind_read(path: str, key: str) -> int:
    if key[:1] == SHARED:
        return crc32(key.encode())
    start = crc32(path.encode())
    return start & 0xFFFF0000 | crc32(key.encode(), start) & 0xFFFF


def _meaning_read(path: str, key: str) -> int:
    return _kind_read(path, key) ^ 0xE995


def _path_read(tail: str) -> int:
    return crc32(f"\0{tail}".encode())


def groups_of(reads: Iterable[int]) -> set[int]:
    return {read >> 16 for read in reads}


def reads_changed_by_path(path: str, folders: Iterable[str]) -> Iterator[int]:
    """Yield the reads, other than of its keys, that change when a file is added or removed along with `folders`."""
    parts = path.split("/")
    return map(_path_read, [*folders, *("/".join(parts[at:]) for at in range(len(parts)))])


def reads_changed_by_interface(source: FactSource, path: str, new: Interface) -> Iterator[int]:
    """Yield the reads whose results may differ once `path` has the new interface, in place of the one in `source`."""
    old = source.interface(path)
    for key, _ in old.kinds.items() ^ new.kinds.items():
        kinds = {old.kinds.get(key), new.kinds.get(key)} - {None}
        # Most files of a namespace declare it, so one more or less changes nothing.
        if key[:1] != SHARED or not kinds <= {each.kind for each in source.defining_files(key) if each.path != path}:
            yield _kind_read(path, key)
    for key in old.meanings.keys() | new.meanings.keys():
        if old.meanings.get(key) != new.meanings.get(key):
            yield _meaning_read(path, key)
