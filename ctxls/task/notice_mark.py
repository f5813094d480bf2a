"""The mark that opens every notice that ctxls writes into a conversation, and how to find it again.

Code that still has the data behind a notice should use that. These functions are for text that comes back from a host.
"""

import re

from ctxls.base.lazy_patterns import lazy

NOTICE_MARK = "[ctxls]"
_NOTICE_LINE = lazy(f"^{re.escape(NOTICE_MARK)}", re.MULTILINE)
_WRAPPER_LENGTH = 400  # the most characters that a host puts in front of a hook's notice


def as_notice(text: str) -> str:
    """Put the mark in front of the text. An empty text stays empty."""
    return f"{NOTICE_MARK} {text}" if text else ""


def is_notice(text: str) -> bool:
    return text.startswith(NOTICE_MARK)


def notice_starts(text: str) -> list[int]:
    """Return the positions of the lines that open with the mark."""
    return [found.start() for found in _NOTICE_LINE.finditer(text)] if NOTICE_MARK in text else []


def wraps_notice(text: str) -> bool:
    """Say whether the text is a notice, perhaps inside the tags or the lead-in that a host adds."""
    return f"{NOTICE_MARK} " in text[:_WRAPPER_LENGTH]


def split_trailing_notice(text: str) -> tuple[str, str]:
    """Return the text before its last paragraph that opens with the mark, and the rest. Without one, the rest is ""."""
    start = text.rfind(f"\n\n{NOTICE_MARK} ")
    return (text, "") if start < 0 else (text[:start], text[start:].lstrip())
