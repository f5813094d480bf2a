"""Every host's transcript is read as a stream of these entries, which say what enters and leaves the model's window."""

from enum import Enum, auto
from typing import Any, Literal, NamedTuple

THINKING = "Thinking"  # the name of an assistant's item that is its reasoning

# Items of these kinds outlast a compaction. A later one of the same name replaces one, or removes it if it has no text.
LASTING_KINDS = ("system", "definition", "instructions")
_MOST_TOKENS = 10**9
_LATEST_SECONDS = 10**10


class TranscriptItem(NamedTuple):
    """This text is in the window from now on. A notice is text that the host or a hook added."""

    kind: Literal["system", "definition", "instructions", "user", "assistant", "call", "result", "notice", "summary"]
    text: str  # as the model gets it
    name: str = ""  # the tool that is defined or called, the instruction file, or the kind of notice
    id: str = ""  # pairs a result with its call
    arguments: dict[str, Any] | None = None  # only for a call
    time: float = 0
    failed: bool = False  # only for a result

    @property
    def outlasts_compaction(self) -> bool:
        return self.kind in LASTING_KINDS


class ModelRequest(NamedTuple):
    """These are the provider's own figures for one request. One with the same `id` as the last corrects it.

    It comes after the items that the request held, and before the items of its reply.
    """

    id: str
    input: int  # tokens, with the cached ones
    cached: int | None = None
    model: str = ""
    window: int | None = None
    time: float = 0


class Compaction(NamedTuple):
    """Every item so far has left the window, except those of the `LASTING_KINDS` kinds. What was kept follows again."""

    time: float = 0


class Cleared(NamedTuple):
    """The host has dropped these calls' results."""

    ids: tuple[str, ...]
    time: float = 0


class TranscriptMark(Enum):
    OPENING = auto()  # the conversation begins here, so all else in its first request is the host's own prompt
    RESTART = auto()  # the transcript was rewritten, so all entries so far are void
    UNCOUNTED = auto()  # a request was made, but its figures cannot be read
    SKIPPED = auto()  # a record could not be read


Entry = TranscriptItem | ModelRequest | Compaction | Cleared | TranscriptMark


def _is_token_count(value: object) -> bool:
    return isinstance(value, int) and 0 <= value < _MOST_TOKENS


def validate_entry(entry: Entry) -> Entry:
    """Return the entry with fields of the declared types, or a mark in its place. Readers copy fields unchecked."""
    if isinstance(entry, TranscriptMark):
        return entry
    if not 0 <= entry.time < _LATEST_SECONDS:
        entry = entry._replace(time=0)
    if isinstance(entry, TranscriptItem):
        is_valid = all(isinstance(each, str) for each in (entry.text, entry.name, entry.id))
        return entry if is_valid else TranscriptMark.SKIPPED
    if not isinstance(entry, ModelRequest):
        return entry
    if not _is_token_count(entry.input):
        return TranscriptMark.UNCOUNTED
    return entry._replace(
        cached=entry.cached if _is_token_count(entry.cached) else None,
        model=entry.model if isinstance(entry.model, str) else "",
        window=entry.window if _is_token_count(entry.window) else None,
    )
