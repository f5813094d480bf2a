"""A record that cannot be read is skipped, and the cause is reported in words that quote nothing of the record."""

import json
from collections.abc import Callable, Iterable

from ctxls.hosts.entries import Entry, TranscriptMark, vetted
from ctxls.hosts.fields import SHAPE_ERRORS

_UNKNOWN_SHAPE = "it is not a record as the host writes them"


def describe_error(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"it is not JSON ({error.msg.removesuffix(' at').lower()} at column {error.colno})"
    if isinstance(error, UnicodeError):
        return "it is not UTF-8"
    return "it is nested too deeply" if isinstance(error, RecursionError) else _UNKNOWN_SHAPE


def salvage_entries(read: Callable[[], Iterable[Entry]]) -> tuple[list[Entry], str]:
    """Return the entries of one record, and the cause if any part of it is skipped.

    The entries before the unexpected part are kept, so a reply's usage is still read if its content is of a new kind.
    """
    found: list[Entry] = []
    try:
        found.extend(map(vetted, read()))
    except SHAPE_ERRORS as error:
        return [*found, TranscriptMark.SKIPPED], describe_error(error)
    if TranscriptMark.SKIPPED in found:
        return [*(each for each in found if each is not TranscriptMark.SKIPPED), TranscriptMark.SKIPPED], _UNKNOWN_SHAPE
    return found, "its token counts cannot be read" if TranscriptMark.UNCOUNTED in found else ""
