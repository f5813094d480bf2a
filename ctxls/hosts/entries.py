"""Every host's transcript is read as a stream of these entries, which say what enters and leaves the model's window."""

from collections.abc import Iterator
from enum import Enum, auto
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol, runtime_checkable

from ctxls.base.agent_key import AgentKey

# A reader keeps its position and state here between calls. It starts empty, and must stay plain JSON as it is stored.
# Its key `fault` describes the first record that was skipped.
Cursor = dict[str, Any]
WAITING = "waiting"  # a cursor's key for the items that the reader holds back until their request is recorded
THINKING = "Thinking"  # the name of an assistant's item that is its reasoning

# Items of these kinds outlast a compaction. A later one of the same name replaces one, or removes it if it has no text.
STANDING = ("system", "definition", "instructions")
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
    """Every item so far has left the window, except those of the `STANDING` kinds. What was kept follows again."""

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


def vetted(entry: Entry) -> Entry:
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


class TranscriptReader(Protocol):
    """A host's `transcript` module has these functions."""

    def recognises(self, head: str) -> bool:
        """Say whether this host wrote a file that starts so. Each record is on one line, and the last may be cut."""

    def read_entries(self, file: Path, agent_key: AgentKey, cursor: Cursor) -> Iterator[Entry]:
        """Yield what is new since `cursor`, and advance it. This is cheap when nothing is new, and may raise OSError.

        `file` is the one that the hooks or the user named. An empty conversation means whichever the file holds.
        """

    def compacts_at(self, window: int) -> int | None:
        """Return the size of request at which the host compacts by default, if that is known."""


@runtime_checkable
class ShownTextReader(Protocol):
    """A `transcript` module also has this function if the host's hooks cannot see what the model got for a call."""

    def has_shown(self, file: Path, text: str) -> bool:
        """Say whether the model got all of `text` since the last compaction."""
