"""Defines `CtxlsError`, the one exception that the entry points show without a traceback, and its helpers."""

import os

_MOST_FRAMES = 6


class CtxlsError(Exception):
    """A mistake or a condition that the user can mend. The message names the cause and the way out."""


class BadConfig(Exception):
    """A config's text cannot be parsed, or has the wrong shape. Whoever catches this adds the file's name."""

    def __init__(self, cause: str, text: str = "", offset: int = 0, *, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line or text.count("\n", 0, offset) + 1


def describe_for_log(error: Exception) -> str:
    """Describe an error for a log. An unexpected one's message may quote source or a prompt, so it is left out."""
    if isinstance(error, CtxlsError):
        return str(error)
    import traceback

    cause = f" ({error.strerror})" if isinstance(error, OSError) and error.strerror else ""
    frames = traceback.extract_tb(error.__traceback__)[-_MOST_FRAMES:]
    places = (f"{'/'.join(each.filename.split(os.sep)[-2:])}:{each.lineno}" for each in reversed(frames))
    return f"{type(error).__name__}{cause} at {', '.join(places)}"
