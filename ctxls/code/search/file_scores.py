"""Scores whole files against a query's terms with BM25, from the index and the editors' unsaved text.

Scores are worked out here and not by FTS5, which can neither weigh a query's terms nor see a buffer.
"""

import json
import math
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ctxls.base.stems import prefix_of, stem_of
from ctxls.code.files.roles import Role
from ctxls.code.files.text import Text
from ctxls.code.graph.index.search_terms import CJK_LETTER, OCCURRENCES, Document, make_searchable
from ctxls.code.graph.index.stored import StoredIndex
from ctxls.code.graph.view import Graph
from ctxls.code.languages import Definition, language_of
from ctxls.code.languages.facts import FUNCTIONS

# A file's *prior* is how likely it is to be what is wanted, compared with the project's own code.
_PRIORS = {Role.SOURCE: 1.0, Role.TEST: 0.5, Role.EXAMPLE: 0.5, Role.VENDORED: 0.5, Role.GENERATED: 0.25}
_PROSE_PRIOR = 0.5
_TESTING = re.compile(r"(^|/)test(ing)?/")

_SATURATION, _LENGTH = 1.2, 0.75  # BM25's k1 and b
_FIELD_WEIGHTS = {"names": 0.25, "path": 1.0}  # where the body gives at most 1
_ALWAYS_USED = 12  # so many of the weightiest terms count, however common they are
_COMMON_FILES = 500  # a term is common if more files hold it, and more than a tenth of all
_MOST_CACHED = 2000  # terms
_MOST_SCANNED = 6  # terms: a longer query is not a search for one string

_BY_FIELD = ", ".join(f"group_concat(doc) FILTER (WHERE col = '{field}')" for field in Document._fields)
_FILES_WITH_TERMS = f"SELECT {_BY_FIELD} FROM postings WHERE term IN (SELECT value FROM json_each(?))"
_TERMS_BETWEEN = "SELECT term FROM vocabulary WHERE term >= ? AND term <= ?"
_GENERATED_FILES = (
    "SELECT id FROM files CROSS JOIN texts ON file = id WHERE role = ? AND instr(CAST(lower(content) AS BLOB), ?)"
)


class CorpusFile(NamedTuple):
    path: str
    prior: float
    length: int


class _Postings(NamedTuple):
    forms: list[str]  # the terms that have one stem
    files: list[list[int]]  # those that hold any of them, by field


def _make_entry(path: str, role: Role, length: int, definitions: Callable[[str], list[Definition]]) -> CorpusFile:
    if role is Role.SOURCE and _TESTING.search(path):  # tests, or a library for writing them
        names = [each.name.lower() for each in definitions(path) if each.kind in FUNCTIONS]
        role = Role.TEST if 2 * sum(name.startswith("test") for name in names) > len(names) else role
    is_code = language_of(path) is not None
    return CorpusFile(path, _PRIORS[role] if is_code else min(_PRIORS[role], _PROSE_PRIOR), length)


_entries_cache: "WeakKeyDictionary[StoredIndex, dict[int, CorpusFile]]" = WeakKeyDictionary()
_postings: "WeakKeyDictionary[StoredIndex, dict[str, _Postings]]" = WeakKeyDictionary()


def _saved_entries(stored: StoredIndex) -> dict[int, CorpusFile]:
    if stored not in _entries_cache:
        rows = stored.execute("SELECT id, path, role, words FROM files JOIN lengths ON file = id")
        _entries_cache[stored] = {
            file: _make_entry(path, Role(role), words, stored.definitions) for file, path, role, words in rows
        }
    return _entries_cache[stored]


def half_saturation(length: int, usual_length: float) -> float:
    """Return how often a term must occur in a text of that length to gain half of its weight."""
    return _SATURATION * (1 - _LENGTH + _LENGTH * length / usual_length)


class Corpus:
    def __init__(self, graph: Graph, overlaid: Mapping[str, Text], is_report: bool) -> None:
        self._execute = graph.stored.execute
        self._entries = _saved_entries(graph.stored)
        self._postings = _postings.setdefault(graph.stored, {})
        self._unsaved: dict[int, dict[str, set[str]]] = {}  # by a negative id
        self._unsaved_generated: dict[int, bytes] = {}
        self._replaced = {file for file, each in self._entries.items() if each.path in overlaid}
        if overlaid:
            self._entries = {file: each for file, each in self._entries.items() if file not in self._replaced}
        for at, (path, text) in enumerate(overlaid.items(), 1):
            if file := graph.file(path):
                document, length, _ = make_searchable(path, file.role, text.content, graph.definitions(path))
                if file.role is Role.GENERATED:
                    self._unsaved_generated[-at] = text.content.encode().lower()
                self._entries[-at] = _make_entry(path, file.role, length, graph.definitions)
                self._unsaved[-at] = {
                    field: set(terms.decode().split()) for field, terms in zip(Document._fields, document, strict=True)
                }
        # A report's example reads like a test and its prose like the manual, but its fault is in the source.
        self.priors = {
            each.path: each.prior * each.prior if is_report else each.prior for each in self._entries.values()
        }
        self.rarity: dict[str, float] = {}  # of the stems that `scores` was given, and that some file holds
        self.forms: dict[bytes, str] = {}  # the stem of each form of those

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self.priors:
            found[path.rpartition("/")[2].partition(".")[0]].append(path)
        return found

    def modules(self, names: tuple[str, ...]) -> list[str]:
        """Return the files that a dotted path can stand for."""
        tail = f"/{'/'.join(names)}"
        return [path for path in self._by_name.get(names[-1], ()) if f"/{posixpath.splitext(path)[0]}".endswith(tail)]

    def scores(self, terms: Mapping[str, float]) -> dict[str, float]:
        """Score each file: BM25 of its body, and a share of a term's weight if it is in a defined name or the path."""
        entries = self._entries
        lengths = [each.length for each in entries.values() if each.length]
        usual = sum(lengths) / len(lengths) if lengths else 1
        half = {file: half_saturation(each.length, usual) for file, each in entries.items()}
        scores: dict[int, float] = defaultdict(float)
        for at, (stem, weight) in enumerate(terms.items()):
            if at >= _ALWAYS_USED and self._is_common(stem):
                continue
            fields = self._files_with(stem)
            if not any(fields.values()) and len(terms) <= _MOST_SCANNED:
                fields["once"] = self._scan_generated(stem)
            if not (files := set().union(*fields.values())):
                continue
            self.rarity[stem] = math.log(1 + (len(entries) - len(files) + 0.5) / (len(files) + 0.5))
            term_weight = weight * self.rarity[stem]
            counts: dict[int, int] = {}
            for field, count in OCCURRENCES.items():
                again = {file: counts[file] + count for file in counts.keys() & fields[field]}
                counts |= dict.fromkeys(fields[field], count) | again
            for file, count in counts.items():
                scores[file] += term_weight * count / (count + half[file])
            for field, share in _FIELD_WEIGHTS.items():
                for file in fields[field]:
                    scores[file] += term_weight * share
        return {entries[file].path: score for file, score in scores.items()}

    def _is_common(self, stem: str) -> bool:
        """Say whether a term is so common that it says little, and its files would take long to list."""
        most = max(_COMMON_FILES, len(self._entries) // 10)
        if len(self._entries) <= most or not stem.isalpha():
            return False
        plain = " OR ".join(f'"{form}"' for form in (stem, f"{stem}e", f"{prefix_of(stem)}y"))
        beyond = self._execute("SELECT 1 FROM search WHERE search MATCH ? LIMIT 1 OFFSET ?", (plain, most))
        return beyond.fetchone() is not None

    def _files_with(self, stem: str) -> dict[str, set[int]]:
        """Return the files that hold any form of the stem, by field."""
        if stem not in self._postings:
            if len(self._postings) >= _MOST_CACHED:
                self._postings.clear()
            self._postings[stem] = self._read_postings(stem)
        saved = self._postings[stem]
        self.forms |= dict.fromkeys(map(str.encode, saved.forms), stem)
        fields = {
            field: set(files) - self._replaced for field, files in zip(Document._fields, saved.files, strict=True)
        }
        for file, document in self._unsaved.items():
            for field, terms in document.items():
                if forms := _forms_among(stem, terms):
                    self.forms |= dict.fromkeys(map(str.encode, forms), stem)
                    fields[field].add(file)
        return fields

    def _read_postings(self, stem: str) -> _Postings:
        """Read a stem's files. The index holds words as they were written, so its forms are found in the vocabulary."""
        prefix = prefix_of(stem)
        if CJK_LETTER.fullmatch(stem):
            rows = self._execute(_TERMS_BETWEEN, (stem, f"{stem}\U0010ffff"))
        elif stem.isalpha() and len(stem) > 2:  # this range leaves out the many terms like `stem_...`
            rows = self._execute(_TERMS_BETWEEN, (f"{prefix}a", f"{prefix}{{"))
        else:
            rows = self._execute(_TERMS_BETWEEN, (stem, stem))
        forms = _forms_among(stem, {stem, prefix, *(term for (term,) in rows)})
        row = self._execute(_FILES_WITH_TERMS, (json.dumps(forms),)).fetchone()
        return _Postings(forms, [json.loads(f"[{listed or ''}]") for listed in row])

    def _scan_generated(self, stem: str) -> set[int]:
        """Return the generated files that hold the stem. Their words are not in the search table."""
        wanted = prefix_of(stem).encode()
        saved = {file for (file,) in self._execute(_GENERATED_FILES, (Role.GENERATED, wanted))}
        return (saved - self._replaced) | {
            file for file, content in self._unsaved_generated.items() if wanted in content
        }


def _forms_among(stem: str, terms: Iterable[str]) -> list[str]:
    """Return the terms that are forms of the stem. A lone Chinese character stands for each pair that it starts."""
    prefix = prefix_of(stem)
    candidates = [term for term in terms if term.startswith(prefix)]
    return candidates if CJK_LETTER.fullmatch(stem) else [term for term in candidates if stem_of(term) == stem]
