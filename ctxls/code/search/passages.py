"""Cuts a file into the passages that can be hits: each definition less those inside it, and the lines between."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from ctxls.code.files.file_text import Text
from ctxls.code.graph.index.search_terms import terms_of, words_of
from ctxls.code.languages import Definition

NO_DEFINITION = -2  # in place of a position
_GAP_LINES = 30  # the most in a passage that is in no definition


class Passage(NamedTuple):
    position: int  # of its definition
    definition: Definition | None
    spans: list[tuple[int, int]]  # first and last lines
    words: bytes  # in order, in lower case, between spaces
    length: int
    terms: bytes

    @property
    def name(self) -> bytes:
        """The terms of its qualified name. Few passages are asked for them."""
        return _terms_of_name(self.definition.qualname) if self.definition else b""

    def holds(self, line: int) -> bool:
        return any(start <= line <= end for start, end in self.spans)

    def lines_among(self, lines: Sequence[int]) -> list[int]:
        """Return those of these sorted lines that the passage holds."""
        if not lines:
            return []
        return [n for start, end in self.spans for n in lines[bisect_left(lines, start) : bisect_right(lines, end)]]


@lru_cache(maxsize=8192)
def _terms_of_name(qualname: str) -> bytes:
    return terms_of(words_of(qualname))


@lru_cache(maxsize=256)
def passages_of(text: Text, definitions: tuple[Definition, ...]) -> list[Passage]:
    owners = [NO_DEFINITION] * len(text.lines)
    for at, each in enumerate(definitions):  # an inner definition follows the one around it
        owners[each.start - 1 : each.end] = [at] * (each.end - each.start + 1)
    owned: list[list[tuple[int, int]]] = [[] for _ in definitions]
    gaps, start = [], 1
    for owner, run in groupby(owners):
        end = start + len(list(run))
        if owner == NO_DEFINITION:
            gaps += [(first, min(first + _GAP_LINES, end) - 1) for first in range(start, end, _GAP_LINES)]
        else:
            owned[owner].append((start, end - 1))
        start = end
    passages = [
        _make_passage(text, at, each, owned[at] or [(each.start, each.start)]) for at, each in enumerate(definitions)
    ]
    return passages + [gap for span in gaps if (gap := _make_passage(text, NO_DEFINITION, None, [span])).length]


def passage_at(line: int) -> Passage:
    """Return a passage without words, for a hit that is not found by the words of its line."""
    return Passage(NO_DEFINITION, None, [(line, line)], b"", 0, b"")


def _make_passage(text: Text, position: int, definition: Definition | None, spans: list[tuple[int, int]]) -> Passage:
    words = words_of(" ".join([" ".join(text.between(*span)) for span in spans]))
    return Passage(position, definition, spans, b" ".join(words).lower(), len(words), terms_of(set(words)))
