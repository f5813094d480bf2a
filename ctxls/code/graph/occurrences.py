"""Finds every line in which a name stands as a whole word, whatever the call graph makes of it."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ctxls.code.files.file_text import BINARY
from ctxls.code.files.word_search import ESCAPES, Lines, lines_with, search_on_disk
from ctxls.code.graph.index.reader import IndexReader
from ctxls.code.graph.index.search_terms import required_terms
from ctxls.code.graph.queries import Graph, log_query
from ctxls.code.languages import language_of

Site = tuple[str, int]  # a path and a line

_MOST_BYTES = 64_000_000  # of files that the index has no text of, for one name
# A pack needs no exact count of a word as common as `get`. Its search may stop once it is past both of these.
_ENOUGH_LINES, _ENOUGH_BYTES = 300, 1_500_000
_FILES = "SELECT id, path FROM files WHERE skipped = '' AND {} ORDER BY role != 'source', path"
_WITH_WORD = """id IN (
    SELECT rowid FROM search WHERE search MATCH ?1
    UNION ALL SELECT rowid FROM generated_words WHERE generated_words MATCH ?1)"""


class Occurrences(NamedTuple):
    name: str
    lines: dict[str, Lines]  # by path
    unsearched: dict[str, str]  # by path, the reason
    stopped: bool = False  # the name is so common that not every file was searched
    ruled_out: frozenset[Site] = frozenset()  # calls of a library's namesake: they are counted, but are no likely uses

    @property
    def any(self) -> bool:
        return bool(self.lines) or self.stopped

    @property
    def total(self) -> int:
        return sum(map(len, self.lines.values()))

    def without(self, sites: Iterable[Site]) -> "Occurrences":
        known = set(sites)
        lines = {path: tuple(n for n in found if (path, n) not in known) for path, found in self.lines.items()}
        return self._replace(lines={path: found for path, found in lines.items() if found})

    def less_ruled_out(self) -> "Occurrences":
        return self.without(self.ruled_out) if self.ruled_out else self


def find_occurrences(root: Path, graph: Graph, name: str, exhaustive: bool, encoding: str | None) -> Occurrences:
    """Search the indexed text, the text that overlays it, and on disk the files that the index skipped."""
    indexed = search_indexed_files(graph, name, exhaustive)
    found, unsearched = search_on_disk(root, (file.path for file in graph.index.skipped), name, encoding, _MOST_BYTES)
    return indexed._replace(
        lines={path: lines for path, lines in found.items() if path not in graph.overlay_texts} | indexed.lines,
        unsearched={path: reason for path, reason in unsearched.items() if reason != BINARY or language_of(path)},
    )


def search_indexed_files(graph: Graph, name: str, exhaustive: bool) -> Occurrences:
    """Search the indexed text and the text that overlays it. The name may be any string of one line."""
    indexed = _search_index(graph.index, name, exhaustive)
    overlaid = {path: lines_with(name, text.content.encode()) for path, text in graph.overlay_texts.items()}
    return indexed._replace(lines={path: lines for path, lines in (indexed.lines | overlaid).items() if lines})


@log_query
def _search_index(index: IndexReader, name: str, exhaustive: bool) -> Occurrences:
    found: dict[str, Lines] = {}
    lines_found = bytes_read = 0
    for file, path in _candidates(index, name):
        if not exhaustive and lines_found >= _ENOUGH_LINES and bytes_read >= _ENOUGH_BYTES:
            return Occurrences(name, found, {}, stopped=True)
        (content,) = index.execute("SELECT content FROM texts WHERE file = ?", (file,)).fetchone()
        bytes_read += len(content)
        if lines := lines_with(name, content):
            found[path] = lines
            lines_found += len(lines)
    return Occurrences(name, found, {})


def _candidates(index: IndexReader, name: str) -> list[tuple[int, str]]:
    """Return the ids and paths of the files that may hold it. Of generated files, only ASCII words are indexed."""
    if not (terms := required_terms(name)):
        return index.execute(_FILES.format("TRUE")).fetchall()
    spellings = " OR ".join(f'"{escape}{terms[0]}"' for escape in ("", *ESCAPES))
    expression = " AND ".join([f"({spellings})", *(f'"{term}"' for term in terms[1:])])
    condition = _WITH_WORD if name.isascii() else f"(role = 'generated' OR {_WITH_WORD})"
    return index.execute(_FILES.format(condition), (expression,)).fetchall()
