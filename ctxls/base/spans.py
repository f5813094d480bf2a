"""Merges and replaces spans of a text by position, which leaves the rest of the text exactly as it was."""

from collections.abc import Callable, Iterable

Span = tuple[int, int]


def merge_spans(spans: Iterable[Span]) -> list[Span]:
    """Return the spans in order, with those that overlap or touch joined."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def replace_spans(text: str, spans: Iterable[Span], replacement: Callable[[str], str]) -> str:
    parts, at = [], 0
    for start, end in merge_spans(spans):
        parts += [text[at:start], replacement(text[start:end])]
        at = end
    return "".join([*parts, text[at:]])


def blank_spans(text: str, spans: Iterable[Span]) -> str:
    """Replace the spans with as many line breaks, so that positions are kept and no pattern matches across a span."""
    return replace_spans(text, spans, lambda part: "\n" * len(part))
