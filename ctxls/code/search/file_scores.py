"""Scores whole files against a query's terms with BM25, from the index and the editors' unsaved text.

Scores are worked out here and not by FTS5, which can neither weigh a query's terms nor see a buffer.
"""

import json
import math
import posixpath
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from ctxls.base.stems import prefix_of, stem_of
from ctxls.code.files.file_roles import Role
from ctxls.code.graph.index.reader import IndexReader
from ctxls.code.graph.index.search_terms import CJK_LETTER, OCCURRENCES, Document, make_searchable
from ctxls.code.graph.queries import Graph, log_query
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
_MOST_SCANNED = 6  # terms: a longer query is not a search for one string

_BY_FIELD = ", ".join(f"group_concat(doc) FILTER (WHERE col = '{field}')" for field in Document._fields)
_FILES_WITH_TERMS = f"SELECT {_BY_FIELD} FROM postings WHERE term IN (SELECT value FROM json_each(?))"
_GENERATED_FILES = """SELECT id, content FROM files CROSS JOIN texts ON file = id
    WHERE role = ? AND instr(CAST(lower(content) AS BLOB), ?)"""


class CorpusFile(NamedTuple):
    path: str
    prior: float
    length: int


def _make_entry(path: str, role: Role, length: int, definitions: Callable[[str], list[Definition]]) -> CorpusFile:
    if role is Role.SOURCE and "test" in path and _TESTING.search(path):  # tests, or a library for writing them
        names = [each.name.lower() for each in definitions(path) if each.kind in FUNCTIONS]
        role = Role.TEST if 2 * sum(name.startswith("test") for name in names) > len(names) else role
    is_code = language_of(path) is not None
    return CorpusFile(path, _PRIORS[role] if is_code else min(_PRIORS[role], _PROSE_PRIOR), length)


@log_query
def _read_entries(index: IndexReader) -> dict[int, CorpusFile]:
    rows = index.execute("SELECT id, path, role, words FROM files JOIN lengths ON file = id")
    roles = {role.value: role for role in Role}  # quicker than calling `Role` for every file
    return {file: _make_entry(path, roles[role], words, index.definitions) for file, path, role, words in rows}


@log_query
def _read_postings(index: IndexReader, stem: str) -> tuple[list[str], list[list[int]]]:
    """Return the forms of a stem that the index holds, and the files that hold any of them, by field."""
    rows = index.execute("SELECT term FROM vocabulary WHERE term >= ? AND term <= ?", _range_of_forms(stem))
    forms = _pick_forms(stem, (term for (term,) in rows))
    row = index.execute(_FILES_WITH_TERMS, (json.dumps(forms),)).fetchone()
    return forms, [json.loads(f"[{listed or ''}]") for listed in row]


def _range_of_forms(stem: str) -> tuple[str, str]:
    """Return two strings between which all the forms of a stem sort. The index holds words as they were written."""
    if CJK_LETTER.fullmatch(stem):
        return stem, f"{stem}\U0010ffff"
    if stem.isalpha() and len(stem) > 2:  # this range leaves out the many terms like `stem_...`
        return f"{prefix_of(stem)}a", f"{prefix_of(stem)}{{"
    return stem, stem


def _pick_forms(stem: str, terms: Iterable[str]) -> list[str]:
    """Return the forms of a stem, given the terms in their range. A lone Chinese character stands for all of them."""
    is_character = CJK_LETTER.fullmatch(stem)
    return [term for term in {stem, prefix_of(stem), *terms} if is_character or stem_of(term) == stem]


def half_saturation(length: int, usual_length: float) -> float:
    """Return how often a term must occur in a text of that length to gain half of its weight."""
    return _SATURATION * (1 - _LENGTH + _LENGTH * length / usual_length)


class Corpus:
    """Holds the searchable files, as one query sees them."""

    def __init__(self, graph: Graph, is_report: bool) -> None:
        self._index = graph.index
        self._entries = _read_entries(self._index)
        self._unsaved: dict[int, dict[str, set[str]]] = {}  # by a negative id
        self._unsaved_generated: dict[int, bytes] = {}
        self._replaced = {file for file, each in self._entries.items() if each.path in graph.overlay_texts}
        if graph.overlay_texts:
            self._entries = {file: each for file, each in self._entries.items() if file not in self._replaced}
        for at, (path, text) in enumerate(graph.overlay_texts.items(), 1):
            if file := graph.file(path):
                document, length, _ = make_searchable(path, file.role, text.content, graph.definitions(path))
                if file.role is Role.GENERATED:
                    self._unsaved_generated[-at] = text.content.encode()
                self._entries[-at] = _make_entry(path, file.role, length, graph.definitions)
                self._unsaved[-at] = {
                    field: set(terms.decode().split()) for field, terms in zip(Document._fields, document, strict=True)
                }
        self._unsaved_terms = sorted(set().union(*(s for each in self._unsaved.values() for s in each.values())))
        # A report's example reads like a test and its prose like the manual, but its fault is in the source.
        self.priors = {each.path: each.prior**2 if is_report else each.prior for each in self._entries.values()}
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
        half_by_length = {length: half_saturation(length, usual) for length in {0, *lengths}}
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
                scores[file] += term_weight * count / (count + half_by_length[entries[file].length])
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
        beyond = self._index.execute("SELECT 1 FROM search WHERE search MATCH ? LIMIT 1 OFFSET ?", (plain, most))
        return beyond.fetchone() is not None

    def _files_with(self, stem: str) -> dict[str, set[int]]:
        """Return the files that hold any form of the stem, by field."""
        forms, saved = _read_postings(self._index, stem)
        first, last = _range_of_forms(stem)
        unsaved = self._unsaved_terms[bisect_left(self._unsaved_terms, first) : bisect_right(self._unsaved_terms, last)]
        forms = forms + _pick_forms(stem, unsaved)
        self.forms |= dict.fromkeys(map(str.encode, forms), stem)
        fields = {field: set(files) for field, files in zip(Document._fields, saved, strict=True)}
        for field, files in fields.items():
            files -= self._replaced
            files.update(file for file, each in self._unsaved.items() if not each[field].isdisjoint(forms))
        return fields

    def _scan_generated(self, stem: str) -> set[int]:
        """Return the generated files that hold the stem, and note its forms there. Their words are not indexed."""
        prefix = prefix_of(stem).encode()
        rows = self._index.execute(_GENERATED_FILES, (Role.GENERATED, prefix))
        texts = {file: text for file, text in rows if file not in self._replaced}
        texts |= {file: text for file, text in self._unsaved_generated.items() if prefix in text.lower()}
        word = re.compile(rb"(?i:%s)(?:[a-z]+|[A-Z]+(?![a-z]))" % re.escape(prefix))
        words = {each.lower().decode() for text in texts.values() for each in set(word.findall(text))}
        self.forms |= {each.encode(): stem for each in words if stem_of(each) == stem}
        return set(texts)
