"""Defines the index's tables, and names and opens its file."""

import hashlib
import sys
from functools import cache
from pathlib import Path

from ctxls.base.storage import Database, open_disposable
from ctxls.code.graph.index.format_hash import hash_format

_SCHEMA = (
    # `generation` rises on each change. `complete` is set once a first indexing has ended. `total` is 0 when idle.
    """CREATE TABLE state (
        generation INTEGER NOT NULL, complete INTEGER NOT NULL, done INTEGER NOT NULL, total INTEGER NOT NULL,
        settings TEXT NOT NULL)""",
    "INSERT INTO state VALUES (0, 0, 0, 0, '')",
    # `backwards` is the path reversed, to find files by their last components. `skipped` is why it is not read.
    """CREATE TABLE files (
        id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, backwards TEXT NOT NULL UNIQUE,
        stamp TEXT NOT NULL, digest TEXT NOT NULL, role TEXT NOT NULL, lines INTEGER NOT NULL,
        doc TEXT NOT NULL, broken INTEGER NOT NULL, skipped TEXT NOT NULL)""",
    "CREATE INDEX skipped_files ON files (path) WHERE skipped != ''",
    "CREATE TABLE facts (file INTEGER PRIMARY KEY, interface BLOB, definitions BLOB, uses BLOB)",
    """CREATE TABLE symbols (
        name TEXT NOT NULL, file INTEGER NOT NULL, position INTEGER NOT NULL, qualname TEXT NOT NULL,
        PRIMARY KEY (name, file, position)) WITHOUT ROWID""",
    """CREATE TABLE shared_keys (
        key INTEGER NOT NULL, file INTEGER NOT NULL, kind TEXT NOT NULL, has_meaning INTEGER NOT NULL,
        PRIMARY KEY (key, file)) WITHOUT ROWID""",
    # The files that are still to be linked, what each file's edges depend on, its edges, and those by their target.
    "CREATE TABLE unlinked (file INTEGER PRIMARY KEY)",
    "CREATE TABLE reads (file INTEGER PRIMARY KEY, reads BLOB NOT NULL)",
    "CREATE TABLE read_groups (file INTEGER PRIMARY KEY, groups BLOB NOT NULL)",
    "CREATE TABLE outgoing (file INTEGER PRIMARY KEY, edges BLOB NOT NULL)",
    """CREATE TABLE incoming (
        target INTEGER NOT NULL, file INTEGER NOT NULL, edges BLOB NOT NULL,
        PRIMARY KEY (target, file)) WITHOUT ROWID""",
    # The columns of `search` are those of a `Document`. FTS5 forgets a row only when it is given its terms again,
    # so `documents` keeps them. Its tokenizer has only to split at spaces.
    """CREATE VIRTUAL TABLE search USING fts5(
        once, few, many, most, names, path,
        content = '', columnsize = 0, detail = column, tokenize = "ascii tokenchars '_'")""",
    "INSERT INTO search (search, rank) VALUES ('hashsize', 8000000), ('automerge', 16), ('crisismerge', 32)",
    "CREATE VIRTUAL TABLE postings USING fts5vocab(search, instance)",
    "CREATE VIRTUAL TABLE vocabulary USING fts5vocab(search, row)",
    "CREATE TABLE documents (file INTEGER PRIMARY KEY, once, few, many, most, names, path)",
    "CREATE TABLE lengths (file INTEGER PRIMARY KEY, words INTEGER NOT NULL)",
    # `texts` has each file's text, with secrets masked. `generated_words` has the words that `search` leaves out.
    "CREATE TABLE texts (file INTEGER PRIMARY KEY, guessed_encoding TEXT NOT NULL, content BLOB NOT NULL)",
    """CREATE VIRTUAL TABLE generated_words USING fts5(
        words, columnsize = 0, detail = none, tokenize = "ascii tokenchars '_'")""",
)


@cache
def index_name() -> str:
    """Return the name of the index's files. It has Python's version, as `marshal`'s format belongs to one version."""
    package = str(Path(__file__).parents[3])
    return f"index-{hash_format(package, sys.path)}-py{sys.version_info.major}{sys.version_info.minor}"


def open_index(folder: Path) -> Database:
    """Open the index. Checkpoints are kept few, as a first indexing writes most pages again and again."""
    return open_disposable(folder / f"{index_name()}.db", _SCHEMA, "cache_size = -16000", "wal_autocheckpoint = 8000")


def hash_name(*parts: str) -> int:
    """Hash a name to a 64-bit integer, which makes for smaller and faster tables."""
    return int.from_bytes(hashlib.blake2b("\0".join(parts).encode(), digest_size=8).digest(), signed=True)
