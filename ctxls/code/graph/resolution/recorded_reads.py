"""Records the facts that a file's edges were worked out from, so that it is linked again only when one changes.

Each lookup is recorded as a small hash, a *read*. A collision only costs a needless relinking. The reads of one
file's keys share their upper half, the *group*, so the files that depend on it are found without testing every read.

Results are cached, each with the reads that it depends on. Definitions refer to each other in cycles. Instead of
detecting those, resolution recurses to a limited depth. A result then depends only on the call and on the depth that
was left. So it is the same in whatever order files are resolved, and an updated index equals a rebuilt one.
"""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar, cast
from zlib import crc32

from ctxls.code.graph.resolution.fact_source import FactSource, Interface
from ctxls.code.languages.expressions import Expr
from ctxls.code.languages.facts import MANIFEST, SHARED, kind_precedence

_MOST_MEANINGS = 16  # of one shared key
_DEPTH = 48
_TOO_DEEP = _DEPTH + 1

Reads = list[Any]  # reads, and the `Reads` of the cached results that were used
Method = TypeVar("Method", bound=Callable[..., tuple[Any, ...]])


class RecordingLookups:
    """Looks facts up and records each lookup. It is also the `ProjectLayout` that a language's module rules get."""

    def __init__(self, source: FactSource) -> None:
        self._source = source
        self.reads: Reads = []
        self.cache: dict[object, tuple[tuple[Any, ...], int, Reads]] = {}  # a result, the depth it needed, its reads
        self._depth_left = _DEPTH
        self._depth_needed = 0

    def start(self, reads: Reads) -> None:
        """Start again at the full depth, even if the last call ended in an error, and record into `reads`."""
        self.reads, self._depth_left, self._depth_needed = reads, _DEPTH, 0

    def take_reads(self) -> set[int]:
        """Return every read that was recorded since `start`, and forget them."""
        found: set[int] = set()
        seen: set[int] = set()
        waiting, self.reads = [self.reads], []
        while waiting:
            for read in waiting.pop():
                if type(read) is int:
                    found.add(read)
                elif id(read) not in seen:
                    seen.add(id(read))
                    waiting.append(read)
        return found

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


def memoize(method: Method) -> Method:
    """Cache a method of `RecordingLookups` that returns a tuple. Past the greatest depth, its result is empty."""

    @functools.wraps(method)
    def call_or_reuse(self: RecordingLookups, *arguments: object) -> tuple[Any, ...]:
        call = (method, arguments)
        left = self._depth_left
        cached = self.cache.get(call)
        if cached is None or cached[1] > left:  # a result that was cut short holds only for the same depth
            cached = self.cache.get((left, call)) if left else ((), _TOO_DEEP, [])
        if cached is None:
            reads, needed = self.reads, self._depth_needed
            self.reads, self._depth_needed, self._depth_left = [], 0, left - 1
            cached = (method(self, *arguments), self._depth_needed + 1, self.reads)
            self.reads, self._depth_needed, self._depth_left = reads, needed, left
            self.cache[call if cached[1] <= left else (left, call)] = cached
        self.reads.append(cached[2])
        if cached[1] > self._depth_needed:
            self._depth_needed = cached[1]
        return cached[0]

    return cast(Method, call_or_reuse)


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
