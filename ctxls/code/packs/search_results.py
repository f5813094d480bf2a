"""Formats the hits of a search as text, whole or under a cap."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from ctxls.base.tokens.counter import TokenCounter
from ctxls.code.files.word_search import Lines
from ctxls.code.packs.formatting import pluralize
from ctxls.code.packs.layout import REQUIRED, Entry, Form, Section, fit, fixed_entry
from ctxls.code.packs.pack import join_blocks
from ctxls.protocol.code_records import Hit

CAP = 2_000
NO_HITS = "Nothing matches. Try other words, or a part of the name."
_ADVICE = "`ctxls search` has no cap."
_MAX_BYTES_PER_TOKEN = 4  # With this, the text also fits the least that any host shows inline.


def _heading(hit: Hit) -> str:
    return f"{hit.path}:{hit.start}-{hit.end} {hit.symbol}".rstrip()


def format_hit(hit: Hit) -> str:
    return f"{_heading(hit)}\n  {hit.line}: {hit.text}" if hit.text else _heading(hit)


def exact_string_notice(exact_lines: Mapping[str, Lines], hits: list[Hit]) -> str:
    """Return how many lines hold the exact string, or an empty string if each of them is a hit."""
    total = sum(map(len, exact_lines.values()))
    shown = {(hit.path, hit.line) for hit in hits}
    missing = sum(1 for path, lines in exact_lines.items() for line in lines if (path, line) not in shown)
    if not missing:
        return ""
    return (
        f"Note: the exact string is on {pluralize(total, 'line')} in {pluralize(len(exact_lines), 'indexed file')}. "
        f"Raise the limit for the {missing:,} not listed."
    )


class SearchAnswer(NamedTuple):
    query: str
    hits: list[Hit]
    notices: list[str]  # why the hits may be fewer, or other, than they should be

    def capped_text(self, counter: TokenCounter) -> str:
        """If not everything fits, the last hits lose their quoted lines first, and are then left out."""

        def count(text: str) -> int:
            return max(counter.count(text), math.ceil(len(text.encode()) / _MAX_BYTES_PER_TOKEN))

        entries = [Entry([Form(1, _heading(hit)), Form(2, format_hit(hit))]) for hit in self.hits]
        notices = self.notices if self.hits else [*self.notices, NO_HITS]
        sections = [
            Section("Notice", [fixed_entry(REQUIRED, each) for each in notices]),
            Section("Hits", entries, more=lambda n: f"({pluralize(n, 'more hit')} left out: {_ADVICE})"),
        ]
        return join_blocks(fit(sections, CAP, replace(counter, count=count)))
