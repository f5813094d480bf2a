"""Reads files, definitions and edges from the index."""

import marshal
import sqlite3
import weakref
from array import array
from collections.abc import Collection, Iterator
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

from ctxls.code.files.file_roles import Role
from ctxls.code.files.file_text import BINARY, Text
from ctxls.code.graph.index.schema import hash_name
from ctxls.code.graph.resolution.fact_source import NO_INTERFACE, DefiningFile, Interface
from ctxls.code.graph.resolution.linker import Edge, Target
from ctxls.code.graph.resolution.recorded_reads import groups_of
from ctxls.code.languages import Definition, language_of
from ctxls.code.languages.expressions import Expr
from ctxls.code.languages.language import folders_above

_FEW_GROUPS = 24  # of reads: for more, testing every file's reads is quicker
_FILE_COLUMNS = "path, stamp, digest, role, lines, doc, broken, skipped"


class IndexedFile(NamedTuple):
    path: str
    stamp: str
    digest: str
    role: Role
    lines: int
    doc: str
    broken: int  # as in `Facts`
    skipped: str  # why its text is not indexed, or empty


class IndexState(NamedTuple):
    generation: int
    complete: bool
    done: int
    total: int

    @property
    def ready(self) -> bool:
        return bool(self.complete and not self.total)


def read_state(connection: sqlite3.Connection) -> IndexState:
    return IndexState._make(connection.execute("SELECT generation, complete, done, total FROM state").fetchone())


class IncomingUses(NamedTuple):
    """Holds the uses of one target in one file."""

    path: str
    role: Role
    kind: str
    certain: bool
    lines: list[int]


@lru_cache(maxsize=400)
def _load_interface(blob: bytes) -> Interface:
    """Load an interface. This cache outlasts a generation, as every edit asks for much the same ones again."""
    return Interface(*marshal.loads(blob))


class IndexReader:
    """A `FactSource` that caches what it reads, so it holds for one generation of the index."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.execute = connection.execute
        self.query_log: dict[Any, Any] = {}  # what the functions marked `log_query` have worked out from this reader
        proxy = weakref.proxy(self)  # with no cycle, a past generation is freed at once
        self.interface = lru_cache(maxsize=3000)(partial(IndexReader._interface, proxy))
        self.definitions = lru_cache(maxsize=500)(partial(IndexReader._definitions, proxy))
        self.defining_files = lru_cache(maxsize=50_000)(partial(IndexReader._defining_files, proxy))
        self.exists = lru_cache(maxsize=50_000)(partial(IndexReader._exists, proxy))
        self.has_folder = lru_cache(maxsize=10_000)(partial(IndexReader._has_folder, proxy))
        self.files_ending_with = lru_cache(maxsize=10_000)(partial(IndexReader._files_ending_with, proxy))

    def _load(self, table: str, column: str, path: str) -> Any:
        row = self.execute(f"SELECT {column} FROM files JOIN {table} ON file = id WHERE path = ?", (path,)).fetchone()
        return marshal.loads(row[0]) if row else None

    def _interface(self, path: str) -> Interface:
        row = self.execute("SELECT interface FROM files JOIN facts ON file = id WHERE path = ?", (path,)).fetchone()
        return _load_interface(row[0]) if row else NO_INTERFACE

    def _definitions(self, path: str) -> list[Definition]:
        return list(map(Definition._make, self._load("facts", "definitions", path) or ()))

    def uses(self, path: str) -> dict[tuple[str, Expr], list[int]]:
        return self._load("facts", "uses", path) or {}

    def files_using(self, word: str) -> list[str]:
        """Return the files whose stored uses have that text in them."""
        rows = self.execute("SELECT path FROM facts JOIN files ON file = id WHERE instr(uses, ?)", (word.encode(),))
        return [path for (path,) in rows]

    def outgoing(self, path: str) -> dict[Edge, list[int]]:
        return self._load("outgoing", "edges", path) or {}

    def all_outgoing(self) -> Iterator[tuple[str, dict[Edge, list[int]]]]:
        for path, edges in self.execute("SELECT path, edges FROM files JOIN outgoing ON file = id ORDER BY path"):
            yield path, marshal.loads(edges)

    def incoming(self, target: Target) -> list[IncomingUses]:
        query = "SELECT path, role, edges FROM incoming JOIN files ON file = id WHERE target = ?"
        rows = self.execute(query, (hash_name(*target),))
        return [IncomingUses(path, role, *each) for path, role, edges in rows for each in marshal.loads(edges)]

    def _defining_files(self, key: str) -> list[DefiningFile]:
        query = "SELECT path, kind, has_meaning FROM shared_keys JOIN files ON file = id WHERE key = ?"
        return sorted(map(DefiningFile._make, self.execute(query, (hash_name(key),))))

    def _exists(self, path: str) -> bool:
        return self.execute("SELECT 1 FROM files WHERE path = ?", (path,)).fetchone() is not None

    def _has_folder(self, path: str) -> bool:
        found = self.execute("SELECT 1 FROM files WHERE path > ?1 || '/' AND path < ?1 || '0' LIMIT 1", (path,))
        return found.fetchone() is not None

    def folders(self, path: str) -> set[str]:
        """Return the folders above `path` that hold any file at this moment."""
        return {folder for folder in folders_above(path) if self._has_folder(folder[:-1])}

    def _files_ending_with(self, tail: str) -> list[str]:
        query = "SELECT path FROM files WHERE backwards = ?1 OR (backwards > ?1 || '/' AND backwards < ?1 || '0')"
        return sorted(path for (path,) in self.execute(query, (tail[::-1],)))

    def file(self, path: str) -> IndexedFile | None:
        return next(iter(self._select_files("path = ?", path)), None)

    def files(self, folder: str = "") -> list[IndexedFile]:
        """Return the files under `folder`, sorted by path. `folder` is empty or ends in a slash."""
        return self._select_files("path >= ? AND path < ?", folder, f"{folder}\U0010ffff")

    def _select_files(self, condition: str, *values: str) -> list[IndexedFile]:
        rows = self.execute(f"SELECT {_FILE_COLUMNS} FROM files WHERE {condition} ORDER BY path", values)
        return [IndexedFile._make((*row[:3], Role(row[3]), *row[4:])) for row in rows]

    def text(self, path: str) -> Text | None:
        query = "SELECT content, guessed_encoding FROM files JOIN texts ON file = id WHERE path = ?"
        row = self.execute(query, (path,)).fetchone()
        return Text(path, row[0].decode(), guessed_encoding=row[1]) if row else None

    @cached_property
    def skipped(self) -> list[IndexedFile]:
        """The files whose text is not in the index, less the binary ones that do not claim to be code."""
        return [
            file for file in self._select_files("skipped != ''") if file.skipped != BINARY or language_of(file.path)
        ]

    def has_more_files_than(self, count: int) -> bool:
        return self.execute("SELECT 1 FROM files LIMIT 1 OFFSET ?", (count,)).fetchone() is not None

    def definition_count(self) -> int:
        return int(self.execute("SELECT count(*) FROM symbols").fetchone()[0])

    def definitions_named(self, name: str) -> list[tuple[str, int, str]]:
        """Return the path, position and qualified name of each definition with that name."""
        query = "SELECT path, position, qualname FROM symbols JOIN files ON file = id WHERE name = ?"
        return sorted(self.execute(query, (name,)))

    def names(self) -> list[str]:
        return [name for (name,) in self.execute("SELECT DISTINCT name FROM symbols")]

    def dependents(self, reads: Collection[int]) -> list[str]:
        """Return the files whose edges depend on any of these reads."""
        query = "SELECT path, reads FROM reads JOIN files ON file = id"
        groups = [array("H", [group]).tobytes() for group in groups_of(reads)]
        if len(groups) <= _FEW_GROUPS:
            test = " OR ".join(["instr(groups, ?)"] * len(groups)) or "0"
            rows = self.execute(f"{query} WHERE file IN (SELECT file FROM read_groups WHERE {test})", groups)
        else:
            rows = self.execute(query)
        wanted = set(reads)
        return [path for path, found in rows if not wanted.isdisjoint(memoryview(found).cast("I"))]
