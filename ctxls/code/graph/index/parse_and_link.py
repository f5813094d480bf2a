"""Parses or links one file, in any process, and returns a record that the writer can store as it is."""

import marshal
import re
from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ctxls.base.file_stamps import stamp_of
from ctxls.base.settings import Settings
from ctxls.code.files.file_roles import role_of
from ctxls.code.files.file_text import BINARY, Text, Unreadable, is_minified, printable_path, read
from ctxls.code.graph.index.reader import IndexedFile, IndexReader
from ctxls.code.graph.index.schema import hash_name
from ctxls.code.graph.index.search_terms import Searchable, make_searchable
from ctxls.code.graph.resolution.linker import Edge, Linker
from ctxls.code.graph.resolution.recorded_reads import groups_of
from ctxls.code.languages import Facts, extract
from ctxls.code.languages.facts import SHARED

# Files with these suffixes are not worth opening.
_BINARY = re.compile(
    r"\.(png|jpe?g|gif|ico|webp|bmp|tiff?|pdf|zip|[gx]z|bz2|zst|7z|tar|jar|whl|mo|pyc|class|o|a|so|dll|dylib|exe"
    r"|wasm|woff2?|ttf|otf|eot|mp[34]|ogg|wav|webm|mov|sqlite3?|bin|npy|npz|pkl|parquet)$",
    re.IGNORECASE,
)


class ParsedFile(NamedTuple):
    file: IndexedFile
    unchanged: bool = False  # only its stamp is new
    blobs: tuple[bytes, bytes, bytes] | None = None  # interface, definitions, uses
    symbols: Sequence[tuple[str, int, str]] = ()
    shared_keys: Sequence[tuple[int, str, bool]] = ()
    searchable: Searchable | None = None
    text: tuple[str, bytes] | None = None  # its guessed encoding and its content


class LinkedFile(NamedTuple):
    path: str
    reads: bytes
    groups: bytes
    outgoing: bytes
    incoming: list[tuple[int, bytes]]


def load_text(root: Path, path: str, settings: Settings) -> Text:
    """Return the text of a file that is fit to be indexed and served, or raise `Unreadable`."""
    if _BINARY.search(path):
        raise Unreadable(path, BINARY)
    if printable_path(path) != path:
        raise Unreadable(path, "its name has a control character")
    text = read(root, path, settings)
    if is_minified(text):
        raise Unreadable(path, "it is minified")
    return text


def describe(text: Text, facts: Facts, stamp: str = "") -> IndexedFile:
    role = role_of(text.path, text.content)
    return IndexedFile(text.path, stamp, text.digest, role, text.line_count, facts.doc, facts.broken, "")


def parse(root: Path, settings: Settings, path: str, known: IndexedFile | None) -> ParsedFile:
    stamp = stamp_of(f"{root}/{path}") or ""  # taken first: a write during the read must not go unseen
    try:
        text = load_text(root, path, settings)
    except Unreadable as error:
        skipped = IndexedFile(path, stamp, "", role_of(path), 0, "", 0, error.reason)
        return ParsedFile(skipped, known is not None and known.skipped == error.reason)
    if known is not None and known.digest == text.digest:
        return ParsedFile(known._replace(stamp=stamp), unchanged=True)
    facts = extract(path, text.content)
    file = describe(text, facts, stamp)
    words = make_searchable(path, file.role, text.content, facts.definitions)
    content = (text.guessed_encoding, text.content.encode())
    if not (facts.meanings or facts.definitions):
        return ParsedFile(file, searchable=words, text=content)
    definitions = list(map(tuple, facts.definitions))
    blobs = (marshal.dumps((facts.kinds, facts.meanings)), marshal.dumps(definitions), marshal.dumps(facts.uses))
    symbols = [(each.name, at, each.qualname) for at, each in enumerate(facts.definitions)]
    shared = [(hash_name(key), kind, key in facts.meanings) for key, kind in facts.kinds.items() if key[:1] == SHARED]
    return ParsedFile(file, searchable=words, text=content, blobs=blobs, symbols=symbols, shared_keys=shared)


def link(index: IndexReader, linker: Linker, path: str) -> LinkedFile:
    edges = linker.link(path, index.uses(path))
    reads = linker.take_reads()
    incoming = [(hash_name(*target), marshal.dumps(uses)) for target, uses in by_target(edges).items()]
    groups = array("H", groups_of(reads)).tobytes()
    return LinkedFile(path, array("I", reads).tobytes(), groups, marshal.dumps(edges), incoming)


def by_target(edges: dict[Edge, list[int]]) -> dict[tuple[str, str], list[tuple[str, bool, list[int]]]]:
    grouped: dict[tuple[str, str], list[tuple[str, bool, list[int]]]] = {}
    for (home, key, kind, certain), lines in edges.items():
        grouped.setdefault((home, key), []).append((kind, certain, lines))
    return grouped
