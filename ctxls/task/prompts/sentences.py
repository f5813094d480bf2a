"""Splits a text into sentences."""

from collections.abc import Iterator

from ctxls.base.lazy_patterns import lazy
from ctxls.base.spans import Span

# No sentence ends inside code or a quotation, and their words are not the user's own.
QUOTED = r"""`[^`\n]{1,300}`|"(?<!\w")[^"\n]{1,400}"|“[^“”\n]{1,400}”|「[^「」\n]{1,400}」"""
_END = lazy(rf"""{QUOTED}|([.!?](?<![.!?]{{2}})[.!?]*+["'”’)*]*+(?=\s)|[。！？]++[”）]*+|\n)""")
_ABBREVIATIONS = ("e.g.", "i.e.", " eg.", " ie.", " vs.", " cf.", " etc.", " incl.", " .")
_LIST_MARKER = lazy(r"\s*+(?:(?:[-*•]|\d\d?[.)])\s++|\d\d?[、）])?")


def sentences(text: str) -> Iterator[Span]:
    """Yield the span of each sentence. A line's end also ends one, and a list item's marker is not part of it."""
    start = 0
    ends = (mark.end() for mark in _END.finditer(text) if mark[1])
    for end in (*ends, len(text)):
        if end < len(text) and text[max(end - 6, 0) : end].lower().endswith(_ABBREVIATIONS):
            continue
        if end > start and not text[start:end].isspace():
            marker = _LIST_MARKER.match(text, start)
            start = marker.end() if marker else start
            if sentence := text[start:end].rstrip():
                yield start, start + len(sentence)
        start = max(start, end)
