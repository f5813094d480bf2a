"""Finds the lines that hold a query exactly as it was written, such as a route, a config key or an error message."""

import re
from collections.abc import Sequence

from ctxls.code.files.word_search import Lines
from ctxls.code.graph.occurrences import search_indexed_files
from ctxls.code.graph.queries import Graph
from ctxls.code.search.passages import Passage, passage_at
from ctxls.code.search.query import SearchQuery


def find_exact_lines(graph: Graph, query: SearchQuery) -> dict[str, Lines]:
    """Return the lines that hold the query's exact string, by path. A topic has none."""
    found = search_indexed_files(graph, query.exact, True).lines if query.exact else {}
    if query.may_be_topic and not any(_opens_a_string(graph, path, query.exact) for path in found):
        return {}
    return found


def _opens_a_string(graph: Graph, path: str, words: str) -> bool:
    """Say whether a string literal of the file begins with the words, as a message does and prose does not."""
    text = graph.overlay_texts.get(path) or graph.index.text(path)
    opening = re.compile(rf"""{re.escape(words)}\b(?<=[^"'`\w]["'`].{{{len(words)}}})""")
    return text is not None and opening.search(f" {text.content}") is not None


def share_out_lines(lines: Lines, passages: Sequence[Passage]) -> list[tuple[Passage, Lines]]:
    """Return each passage with those of the lines that are its own. A line that is in none gets a new passage."""
    if not lines:
        return [(passage, ()) for passage in passages]
    shares, left = [], set(lines)
    for passage in reversed(passages):  # Of the definitions that share a line, the innermost is the last.
        own = tuple(filter(left.__contains__, passage.lines_among(lines)))
        left.difference_update(own)
        shares.append((passage, own))
    return shares[::-1] + [(passage_at(line), (line,)) for line in sorted(left)]
