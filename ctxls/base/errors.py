"""The one exception that doors show without a traceback."""

import os

_MOST_FRAMES = 6


class CtxlsError(Exception):
    """A mistake or a condition that the user can mend. The message names the cause and the way out."""


def loggable(error: Exception) -> str:
    """For logs and health files. An unforeseen error's own message may quote source or a prompt, so only its kind and
    place are given."""
    if isinstance(error, CtxlsError):
        return str(error)
    import traceback

    cause = f" ({error.strerror})" if isinstance(error, OSError) and error.strerror else ""
    frames = traceback.extract_tb(error.__traceback__)[-_MOST_FRAMES:]
    places = (f"{'/'.join(each.filename.split(os.sep)[-2:])}:{each.lineno}" for each in reversed(frames))
    return f"{type(error).__name__}{cause} at {', '.join(places)}"
