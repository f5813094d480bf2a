"""Positions in a message. Every step works on these, so that a rule is always the user's exact words."""

Span = tuple[int, int]


def blanked(text: str, spans: list[Span]) -> str:
    """Positions are kept, and nothing reads across a gap: it becomes empty lines."""
    parts, at = [], 0
    for start, end in sorted(spans):
        if end > at:
            parts += [text[at:start], "\n" * (end - max(start, at))]
            at = end
    return "".join([*parts, text[at:]])
