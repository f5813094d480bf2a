"""The one exception that doors show without a traceback."""


class CtxlsError(Exception):
    """A mistake or a condition that the user can mend. The message names the cause and the way out."""
