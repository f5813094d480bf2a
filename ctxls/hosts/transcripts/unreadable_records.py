"""Records of a transcript that cannot be read: what is saved of them, and the cause in words that quote nothing."""

import json
from collections.abc import Callable, Iterable

from ctxls.hosts.entries import Entry, TranscriptMark, vetted

UNFORESEEN = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)

_STRANGE = "it is not a record as the host writes them"


def cause_of(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"it is not JSON ({error.msg.removesuffix(' at').lower()} at column {error.colno})"
    if isinstance(error, UnicodeError):
        return "it is not UTF-8"
    return "it is nested too deeply" if isinstance(error, RecursionError) else _STRANGE


def salvaged(read: Callable[[], Iterable[Entry]]) -> tuple[list[Entry], str]:
    """The entries of one record, and the cause if any of it is skipped.

    It is skipped from where its shape was not foreseen, so its usage outlasts a new kind of content.
    """
    found: list[Entry] = []
    try:
        found.extend(map(vetted, read()))
    except UNFORESEEN as error:
        return [*found, TranscriptMark.SKIPPED], cause_of(error)
    if TranscriptMark.SKIPPED in found:
        return [*(each for each in found if each is not TranscriptMark.SKIPPED), TranscriptMark.SKIPPED], _STRANGE
    return found, "its token counts cannot be read" if TranscriptMark.UNCOUNTED in found else ""
