"""What the finders of secrets share."""

from collections.abc import Iterator

MASK = "[masked-by-ctxls]"

# Where a text comes from. Each is less likely than the one before to be code, which a false mask would spoil.
SOURCE, OUTPUT, TYPED = range(3)
# Every name of a secret holds one of these.
NAME_CUES = ("pass", "pw", "secret", "token", "key", "auth", "credential", "cookie", "_pat")

Span = tuple[int, int]


def places_of(cue: str, text: str) -> Iterator[int]:
    """Yield where each occurrence starts. It is many times faster than a pattern that must be tried everywhere."""
    at = text.find(cue)
    while at >= 0:
        yield at
        at = text.find(cue, at + len(cue))
