"""The constants and the keyword search that all the finders of secrets share."""

from collections.abc import Iterator

MASK = "[masked-by-ctxls]"

# A text's origin is source code, a tool's output, or what was typed. Each is less likely than the one before to be
# code, which a wrong mask would spoil.
SOURCE, OUTPUT, TYPED = range(3)
# Every name of a secret contains one of these.
NAME_KEYWORDS = ("pass", "pw", "secret", "token", "key", "auth", "credential", "cookie", "_pat")


def find_all(keyword: str, text: str) -> Iterator[int]:
    """Yield the start of each occurrence. This is many times faster than a pattern that must be tried everywhere."""
    at = text.find(keyword)
    while at >= 0:
        yield at
        at = text.find(keyword, at + len(keyword))
