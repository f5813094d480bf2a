"""The records about conversations: which there are, and each one's budget, held items and timeline."""

from typing import Literal, NamedTuple, NotRequired, TypedDict

from ctxls.base.tokens.counter import Source

Zone = Literal["system", "requirements", "tools", "history", "unattributed"]
Layer = Literal["fixed", "active", "archive", "tools_ref", "unattributed"]
WindowSource = Literal["host", "setting", "table", "assumed"]
EventKind = Literal[
    "request", "sent", "inject", "trim", "fetch", "spared", "slide", "compaction", "reset", "enter", "leave"
]


class ConversationSummary(NamedTuple):
    conversation: str
    host: str
    agent: str
    seen: float
    hostTitle: str
    title: str


class ConversationsResult(NamedTuple):
    conversations: list[ConversationSummary]  # of the last `budget_idle_minutes`, latest first, sub-agents after theirs
    shown: str
    following: bool  # it is shown because it is the active one


class SentItem(NamedTuple):
    label: str
    via: str
    tokens: int
    time: float


class BudgetMark(NamedTuple):
    turn: int  # it came after this many turns
    kind: Literal["slide", "compaction"]


class BudgetItem(TypedDict):
    """Something that an attached agent's window holds."""

    label: str
    kind: str  # "result", "call", "user", "assistant", "summary", "instructions", ...
    tokens: int
    turn: int
    path: str | None  # the file that it shows; absolute if that is outside the folder
    line: int
    ref: str | None  # the reference of its original, if it was trimmed
    digest: int


class RepeatedRead(BudgetItem):
    times: int  # `tokens` are those of all but the longest read


class Breakdown(TypedDict):
    """How the total is divided. Only an attached agent has `unattributed` tokens and the optional fields."""

    zones: dict[Zone, int]
    layers: dict[Layer, int]
    partsSource: NotRequired[Source]  # of the zones, layers and lists
    toolDefinitions: NotRequired[int | None]
    largest: NotRequired[list[BudgetItem]]
    repeated: NotRequired[list[RepeatedRead]]
    noisy: NotRequired[list[BudgetItem]]  # long command output that was not trimmed


class Budget(Breakdown):
    window: int | None
    windowSource: WindowSource | None
    windowIsGuess: bool  # it is from the table or assumed, so show what depends on it as approximate
    windowDisproved: int | None  # the size assumed until a request was larger; `window` is then null
    model: str | None
    ceiling: int | None  # also null if the window is a guess and `total` is above it, as is `compactsAt`
    conversation: str | None  # null for the draft
    total: int | None  # the latest request's input; for the draft, sent + staged
    source: Source | None  # of `total`
    sent: int
    staged: int  # what the next send would add
    saved: int  # an estimate, net of what was added and fetched again
    covers: str  # one sentence on what the figures include
    items: list[SentItem]  # what ctxls sent, newest first
    turn: NotRequired[int]  # this and the next two: of a ChatMemory or an attached agent
    turns: NotRequired[list[int]]  # the input of each request
    marks: NotRequired[list[BudgetMark]]
    tool_definitions: NotRequired[int]  # of a ChatMemory or a managed history
    host: NotRequired[str]  # the host's title. This and all that follow: of an attached agent
    title: NotRequired[str]
    compactsAt: NotRequired[int | None]
    turnsLeft: NotRequired[int | None]  # an estimate
    compactedSince: NotRequired[bool]  # the host has compacted since the latest request
    skipped: NotRequired[int]  # records of the transcript that could not be read
    cached: NotRequired[int | None]  # of the latest request
    cachedShare: NotRequired[float | None]  # of all requests


class HeldItem(NamedTuple):
    label: str
    kind: Literal["pack", "file"]
    state: Literal["waiting", "current", "changed", "gone"]
    time: float | None
    path: str | None
    scopes: list[str]  # the scopes by which to send it again


class HeldResult(NamedTuple):
    conversation: str
    items: list[HeldItem]


class RequestUsage(TypedDict, total=False):
    """The figures of a request that ctxls built."""

    window: int
    ceiling: int
    total: int
    source: Source
    zones: dict[Zone, int]
    layers: dict[Layer, int]
    tool_definitions: int
    saved: int


class EventDetail(RequestUsage, total=False):
    """Each kind of event has some of these."""

    turn: int
    ref: str | None  # the reference of the original
    shown: str | None  # the reference of the trimmed text
    carrier: str  # the kind of item in which a phrase or a file entered
    of: str  # the call, if that item was a call or its result
    cause: Literal["compaction", "clearing", "change"]  # why it left
    via: str
    task: int  # the task's tokens in what was sent
    constraints: list[str] | int  # the constraints that were injected, or their tokens in what was sent
    cached: int | None  # of a host's request


class EventRecord(NamedTuple):
    time: float
    kind: EventKind
    label: str
    tokens: int  # for a trim, slide, compaction or spared answer, the tokens that it freed
    detail: EventDetail


class TimelineResult(NamedTuple):
    events: list[EventRecord]
