"""Changes the index. Each function runs inside its caller's transaction."""

import marshal
import sqlite3
from collections.abc import Iterable

from ctxls.code.graph.index.parse_and_link import LinkedFile, ParsedFile
from ctxls.code.graph.index.reader import IndexReader
from ctxls.code.graph.index.schema import hash_name
from ctxls.code.graph.index.search_terms import Document, Searchable
from ctxls.code.graph.resolution.fact_source import NO_INTERFACE, Interface
from ctxls.code.graph.resolution.recorded_reads import reads_changed_by_interface, reads_changed_by_path
from ctxls.code.languages.facts import SHARED

_TABLES = ("files", "facts", "symbols", "shared_keys", "unlinked", "reads", "read_groups", "outgoing", "incoming")
_SEARCH_TABLES = ("documents", "lengths", "generated_words")
_FIELDS = ", ".join(Document._fields)


def clear(db: sqlite3.Connection, settings: str) -> None:
    for table in (*_TABLES, "texts", *_SEARCH_TABLES):
        db.execute(f"DELETE FROM {table}")
    db.execute("INSERT INTO search (search) VALUES ('delete-all')")
    db.execute("UPDATE state SET generation = generation + 1, complete = 0, settings = ?", (settings,))


def store_files(db: sqlite3.Connection, parsed: Iterable[ParsedFile], removed: Iterable[str]) -> None:
    """Store and remove files. Mark as unlinked the stored ones, and every file whose edges depend on a change."""
    before = IndexReader(db)
    has_links = db.execute("SELECT 1 FROM reads LIMIT 1").fetchone() is not None
    reads: set[int] = set()
    changed = False
    texts: dict[int, Searchable | None] = {}
    for path, record in (*((path, None) for path in removed), *((each.file.path, each) for each in parsed)):
        if record is not None and record.unchanged:
            db.execute("UPDATE files SET stamp = ? WHERE path = ?", (record.file.stamp, path))
            continue
        changed = True
        row = db.execute("SELECT id FROM files WHERE path = ?", (path,)).fetchone()
        added_or_removed = has_links and (row is None) != (record is None)
        folders = before.folders(path) if added_or_removed else set()
        if has_links:
            new = Interface(*marshal.loads(record.blobs[0])) if record and record.blobs else NO_INTERFACE
            reads.update(reads_changed_by_interface(before, path, new))
            before.defining_files.cache_clear()
        if row is not None:
            _remove(db, before, row[0], path)
            texts[row[0]] = None
        if record is not None:
            texts[_insert(db, row[0] if row else None, record)] = record.searchable
        if added_or_removed:
            reads.update(reads_changed_by_path(path, folders ^ before.folders(path)))
    marks = ((path,) for path in before.dependents(reads))
    db.executemany("INSERT OR IGNORE INTO unlinked SELECT id FROM files WHERE path = ?", marks)
    _store_terms(db, texts)
    if changed:
        db.execute("UPDATE state SET generation = generation + 1")


def _remove(db: sqlite3.Connection, before: IndexReader, file: int, path: str) -> None:
    names = {(each.name, file) for each in before.definitions(path)}
    db.executemany("DELETE FROM symbols WHERE name = ? AND file = ?", names)
    keys = ((hash_name(key), file) for key in before.interface(path).kinds if key[:1] == SHARED)
    db.executemany("DELETE FROM shared_keys WHERE key = ? AND file = ?", keys)
    _unlink(db, file)
    for table in ("facts", "unlinked", "texts"):
        db.execute(f"DELETE FROM {table} WHERE file = ?", (file,))
    db.execute("DELETE FROM files WHERE id = ?", (file,))


def _insert(db: sqlite3.Connection, file: int | None, record: ParsedFile) -> int:
    path, *rest = record.file
    row = (file, path, path[::-1], *rest)
    file = db.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
    if record.text is not None:
        db.execute("INSERT INTO texts VALUES (?, ?, ?)", (file, *record.text))
    if record.blobs is not None:
        db.execute("INSERT INTO facts VALUES (?, ?, ?, ?)", (file, *record.blobs))
        db.execute("INSERT INTO unlinked VALUES (?)", (file,))
        db.executemany(f"INSERT INTO symbols VALUES (?, {file}, ?, ?)", record.symbols)
        db.executemany(f"INSERT INTO shared_keys VALUES (?, {file}, ?, ?)", record.shared_keys)
    assert file is not None
    return file


def _store_terms(db: sqlite3.Connection, texts: dict[int, Searchable | None]) -> None:
    """Store search terms in one run, by rising id. FTS5 writes a segment at any other statement or any lower id."""
    files = sorted(texts)
    old = [row for file in files for row in db.execute("SELECT * FROM documents WHERE file = ?", (file,))]
    for table in _SEARCH_TABLES:
        db.executemany(f"DELETE FROM {table} WHERE rowid = ?", (row[:1] for row in old))
    new = [(file, text) for file in files if (text := texts[file])]
    documents = [(file, *text.document) for file, text in new]
    db.executemany("INSERT INTO lengths VALUES (?, ?)", ((file, text.length) for file, text in new))
    unranked = ((file, text.unranked) for file, text in new if text.unranked)
    db.executemany("INSERT INTO generated_words (rowid, words) VALUES (?, ?)", unranked)
    db.executemany("INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?)", documents)
    db.executemany(f"INSERT INTO search (search, rowid, {_FIELDS}) VALUES ('delete', ?, ?, ?, ?, ?, ?, ?)", old)
    db.executemany(f"INSERT INTO search (rowid, {_FIELDS}) VALUES (?, ?, ?, ?, ?, ?, ?)", documents)


def _unlink(db: sqlite3.Connection, file: int) -> None:
    for (edges,) in db.execute("SELECT edges FROM outgoing WHERE file = ?", (file,)).fetchall():
        targets = {(hash_name(home, key), file) for home, key, _, _ in marshal.loads(edges)}
        db.executemany("DELETE FROM incoming WHERE target = ? AND file = ?", targets)
        for table in ("outgoing", "reads", "read_groups"):
            db.execute(f"DELETE FROM {table} WHERE file = ?", (file,))


def store_links(db: sqlite3.Connection, linked: list[LinkedFile]) -> None:
    incoming = []
    for record in linked:
        (file,) = db.execute("SELECT id FROM files WHERE path = ?", (record.path,)).fetchone()
        _unlink(db, file)
        db.execute("INSERT INTO reads VALUES (?, ?)", (file, record.reads))
        db.execute("INSERT INTO read_groups VALUES (?, ?)", (file, record.groups))
        db.execute("INSERT INTO outgoing VALUES (?, ?)", (file, record.outgoing))
        db.execute("DELETE FROM unlinked WHERE file = ?", (file,))
        incoming += [(target, file, edges) for target, edges in record.incoming]
    db.executemany("INSERT INTO incoming VALUES (?, ?, ?)", sorted(incoming))
    db.execute("UPDATE state SET generation = generation + ?", (len(linked),))


def report(db: sqlite3.Connection, done: int, total: int) -> None:
    db.execute("UPDATE state SET done = ?, total = ?", (done, total))


def finish(db: sqlite3.Connection, complete: bool) -> None:
    db.execute("UPDATE state SET done = 0, total = 0 WHERE total")
    db.execute("UPDATE state SET complete = 1, generation = generation + 1 WHERE ? AND NOT complete", (complete,))


def unlinked(db: sqlite3.Connection) -> list[str]:
    return [path for (path,) in db.execute("SELECT path FROM unlinked JOIN files ON file = id ORDER BY path")]
