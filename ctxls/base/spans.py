"""Stretches of a text, by their positions. Working on these leaves the rest of the text exactly as it was."""

from collections.abc import Callable, Iterable

Span = tuple[int, int]


def merged(spans: Iterable[Span]) -> list[Span]:
    """Return them in order, with those that overlap joined."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def replaced(text: str, spans: Iterable[Span], replacement: Callable[[str], str]) -> str:
    parts, at = [], 0
    for start, end in merged(spans):
        parts += [text[at:start], replacement(text[start:end])]
        at = end
    return "".join([*parts, text[at:]])


def blanked(text: str, spans: Iterable[Span]) -> str:
    """Return the text with empty lines in their place, so that positions are kept and nothing reads across one."""
    return replaced(text, spans, lambda part: "\n" * len(part))
