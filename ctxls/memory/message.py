"""A message in the window, in a form that is the same for both providers' APIs."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Literal

from ctxls.activity.file_actions import strings_in
from ctxls.activity.tool_calls import ToolCall
from ctxls.activity.tool_results import ToolResult
from ctxls.base.errors import CtxlsError

Json = dict[str, Any]
Format = Literal["openai", "anthropic"]
Role = Literal["system", "user", "assistant", "tool"]
Kind = Literal[
    "system", "instruction", "state", "conclusion", "error", "pack", "dialogue", "output", "file", "briefing", "record"
]

THINKING = ("thinking", "redacted_thinking")  # types of block
ZONES = ("system", "requirements", "tools", "history")
LAYERS = ("fixed", "active", "archive", "tools_ref")


class Malformed(Exception):
    """A message cannot be parsed. The text says why, as a clause that completes a sentence."""


class BadMessage(CtxlsError, ValueError):
    """A message was refused, and the window is unchanged."""


class DoesNotFit(CtxlsError, ValueError):
    """The parts of the request that may not be cut exceed the ceiling."""


class Level(IntEnum):
    PROTECTED = 0  # never compressed or evicted
    WHOLE = 1
    PREVIEW = 2  # its original is stored


# The lower a kind's number, the longer a message of that kind is kept whole.
_PRIORITIES: dict[Kind, int] = {
    **dict.fromkeys(("system", "state", "briefing", "record", "instruction"), 0),
    **dict.fromkeys(("conclusion", "error"), 1),
    "pack": 2,
    **dict.fromkeys(("dialogue", "output"), 3),
    "file": 4,
}


@dataclass
class Load:
    """The bytes and images of a message, which count against a provider's limits as tokens do."""

    bytes: int = 0
    images: int = 0
    large: bool = False  # some image is over 2,000 pixels on a side
    unmeasured: bool = False  # some image's size is not known


@dataclass
class Message:
    wire: Json  # the JSON that is sent to the provider
    role: Role  # "tool" for whatever carries results
    text: str = ""
    thinking: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    results: list[ToolResult] = field(default_factory=list)
    attachments: list[Json] = field(default_factory=list)  # images, documents and blocks that we do not know
    position: int = 0  # among those appended, from 0; -1 for what ctxls adds
    turn: int = 0
    time: float = 0
    tokens: int = 0
    kind: Kind = "dialogue"
    level: Level = Level.WHOLE
    ref: str | None = None  # of its text
    rules: list[str] = field(default_factory=list)  # the constraints that it laid down
    from_user: bool = False  # its text is the user's own
    fingerprint: int | None = None  # the key by which the record of prompts knows it
    hour_cached: bool = False  # it came with a cache breakpoint that lasts an hour
    cached: bool = False  # it came with a cache breakpoint
    thinking_tokens: int | None = None  # the full length of its thinking, where the provider has reported it
    measured: bool = False  # `tokens` has been corrected by the provider's count of a request that held it
    load: Load = field(default_factory=Load)

    @property
    def priority(self) -> int:
        return _PRIORITIES[self.kind]

    @property
    def texts(self) -> list[str]:
        """Return its own text, the texts of its results, and the strings in the arguments of its calls."""
        return [self.text, *(each.text for each in self.results), *strings_in([each.arguments for each in self.calls])]

    @property
    def zone(self) -> str:
        if self.kind in ("system", "state"):
            return "system" if self.kind == "system" else "requirements"
        return "tools" if self.calls or self.results or self.kind in ("pack", "record") else "history"

    @property
    def layer(self) -> str:
        if self.kind in ("briefing", "record"):
            return "archive"
        return {Level.PROTECTED: "fixed", Level.WHOLE: "active", Level.PREVIEW: "tools_ref"}[self.level]


# Messages that stay or go together: one message, the results of its calls, and any replies that bring such results.
Exchange = list[Message]


def server_call_id(block: Json) -> str | None:
    """Return the id of the call, if the block is a call of one of the server's tools or the result of one."""
    if block["type"].endswith("_tool_use"):
        return str(block.get("id"))
    return str(block.get("tool_use_id")) if block["type"].endswith("_tool_result") else None


def exchanges(messages: list[Message]) -> list[Exchange]:
    groups: list[Exchange] = []
    waiting: set[str] = set()  # the server's calls
    for message in messages:
        if message.role == "tool" or (waiting and message.role == "assistant"):
            groups[-1].append(message)
        else:
            groups.append([message])
            waiting = set()
        for identifier in filter(None, map(server_call_id, message.attachments)):
            waiting ^= {identifier}
    return groups


def calls_with_results(exchange: Exchange) -> list[tuple[ToolCall, ToolResult]]:
    results = {result.id: result for message in exchange for result in message.results}
    return [(call, results[call.id]) for message in exchange for call in message.calls if call.id in results]


def size_of(messages: list[Message]) -> int:
    return sum(message.tokens for message in messages)
