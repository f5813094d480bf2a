"""What a host's transcript says of the window, in terms that are the same for every host."""

from collections.abc import Iterator
from enum import Enum, auto
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from ctxls.base.agent_key import AgentKey

Cursor = dict[str, Any]  # a reader's place: empty at first, and plain JSON. `fault` names the first record skipped
WAITING = "waiting"  # in a cursor: the fields of items that the reader holds back until their request is recorded
THINKING = "Thinking"  # the name of an assistant's item that is its reasoning

# They outlast a compaction. A later one of the same name replaces one, or with no text removes it.
STANDING = ("system", "definition", "instructions")
_MOST_TOKENS = 10**9
_LATEST = 10**10  # seconds


class TranscriptItem(NamedTuple):
    """Something that is in the window from now on."""

    kind: Literal["system", "definition", "instructions", "user", "assistant", "call", "result", "notice", "summary"]
    text: str  # as the model gets it. A notice is what the host or a hook added; a summary is a compaction's
    name: str = ""  # of the tool that is defined or called; of an instruction file; of the kind of notice
    id: str = ""  # pairs a result with its call
    arguments: dict[str, Any] | None = None  # of a call
    time: float = 0
    failed: bool = False  # of a result


class ModelRequest(NamedTuple):
    """The provider's own figures. It comes after what the request held and before the items of its reply.

    One with the `id` of the last corrects it.
    """

    id: str
    input: int  # cached tokens included
    cached: int | None = None
    model: str = ""
    window: int | None = None
    time: float = 0


class Compaction(NamedTuple):
    """Every item so far is gone, except the standing ones. What was kept follows again."""

    time: float = 0


class Cleared(NamedTuple):
    """The host has dropped these calls' results."""

    ids: tuple[str, ...]
    time: float = 0


class TranscriptMark(Enum):
    OPENING = auto()  # the conversation begins here, so all that its first request holds besides is the host's prompt
    RESTART = auto()  # the transcript was rewritten: all entries so far are void
    UNCOUNTED = auto()  # a request was made, and its figures cannot be read
    SKIPPED = auto()  # a record could not be read


Entry = TranscriptItem | ModelRequest | Compaction | Cleared | TranscriptMark


def _is_count(value: object) -> bool:
    return isinstance(value, int) and 0 <= value < _MOST_TOKENS


def vetted(entry: Entry) -> Entry:
    """Readers copy fields as they find them. This one's are of the declared types."""
    if isinstance(entry, TranscriptMark):
        return entry
    if not 0 <= entry.time < _LATEST:
        entry = entry._replace(time=0)
    if isinstance(entry, TranscriptItem) and not all(
        isinstance(each, str) for each in (entry.text, entry.name, entry.id)
    ):
        return TranscriptMark.SKIPPED
    if not isinstance(entry, ModelRequest):
        return entry
    if not _is_count(entry.input):
        return TranscriptMark.UNCOUNTED
    return entry._replace(
        cached=entry.cached if _is_count(entry.cached) else None,
        model=entry.model if isinstance(entry.model, str) else "",
        window=entry.window if _is_count(entry.window) else None,
    )


class TranscriptReader(Protocol):
    """A host's `transcript` module.

    Where hooks cannot see what the model got for a call, it also has `has_shown(file, text) -> bool`. A host
    whose models are OpenAI's says so with `API = "openai"`, and is replayed in that format.
    """

    def recognises(self, head: str) -> bool:
        """By the start of a file, which may end in mid-record. Indented records have been put on one line each."""

    def entries(self, file: Path, agent_key: AgentKey, cursor: Cursor) -> Iterator[Entry]:
        """What is new since `cursor`, which it advances. `file` is as the hooks or the user named it, and an empty
        conversation means whichever the file holds. It is cheap when nothing is new. It may raise OSError."""

    def compacts_at(self, window: int) -> int | None:
        """The size of request at which the host compacts by default, if that is known."""
