"""Defines the one exception that the entry points show without a traceback."""

import os

_MOST_FRAMES = 6


class CtxlsError(Exception):
    """A mistake or a condition that the user can mend. The message names the cause and the way out."""


def loggable(error: Exception) -> str:
    """Describe an error for a log. An unexpected one's message may quote source or a prompt, so it is left out."""
    if isinstance(error, CtxlsError):
        return str(error)
    import traceback

    cause = f" ({error.strerror})" if isinstance(error, OSError) and error.strerror else ""
    frames = traceback.extract_tb(error.__traceback__)[-_MOST_FRAMES:]
    places = (f"{'/'.join(each.filename.split(os.sep)[-2:])}:{each.lineno}" for each in reversed(frames))
    return f"{type(error).__name__}{cause} at {', '.join(places)}"
