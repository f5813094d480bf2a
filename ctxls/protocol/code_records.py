"""The records about code: packs, the basket, search hits, lenses and the files that are being worked on."""

from typing import Literal, NamedTuple, TypedDict

from ctxls.base.tokens.counter import Source

Mode = Literal["brief", "scoped", "full"]
ShownForm = Literal["source", "outline", "part", "name", "nothing"]


class PackItem(NamedTuple):
    label: str
    path: str
    start: int
    end: int
    tokens: int


class PackPart(NamedTuple):
    name: str  # "Task", "Source", "Callers", ...
    tokens: int
    items: list[PackItem]


class PackSummary(TypedDict):
    mode: Mode
    title: str  # "Cart.total", "shop/cart.py"
    tokens: int
    cap: int
    source: Source
    partial: bool  # the first index was still being built
    parts: list[PackPart]  # the sections of the text, in order


class PackResult(PackSummary):
    id: str
    text: str  # exactly what the agent gets, constraints included
    cached: bool


class CursorPack(PackSummary):
    folder: str


class BasketItem(NamedTuple):
    scope: str
    form: Literal["source", "outline"] = "source"
    pinned: bool = False  # it gets its share of the cap first
    note: str = ""  # a diagnostic, to stand above the code


class BasketResult(NamedTuple):
    """How a basket's pack shows one of its items."""

    scope: str  # by name where possible: keep this one, as it survives edits
    label: str
    kind: str = "missing"  # "missing", "file", "folder", "lines", "changes", "function", "class", ...
    path: str | None = None
    start: int = 1
    end: int = 1
    shown: ShownForm = "nothing"  # less than its form if the cap is short; "part" is of a folder or of the changes
    tokens: int = 0  # what it added: 0 if other items already show it
    problem: str | None = None


class BasketPack(PackResult):
    items: list[BasketResult]  # in the order of the request


class Hit(NamedTuple):
    path: str
    line: int  # the line that shows best why it was found
    symbol: str  # "Cart.total"; "" outside any definition
    score: float  # comparable within one answer only
    start: int  # the definition's lines; outside one, both are `line`
    end: int
    text: str  # the text of `line`, or an excerpt if that is long


class SearchResult(NamedTuple):
    hits: list[Hit]
    text: str  # what the `search_code` tool would answer


class Lens(NamedTuple):
    line: int
    name: str
    scope: str


class LensesResult(NamedTuple):
    lenses: list[Lens]


class CallSite(NamedTuple):
    path: str
    line: int
    caller: str
    certainty: Literal["resolved", "possible"]
    kind: str  # how the name is used there, such as "call"


class LensResult(NamedTuple):
    resolved: int  # the number of calls of each certainty
    possible: int
    calls: list[CallSite]  # the first 500
    tokens: int  # the size of the scope's pack
    source: Source


class ContextFile(NamedTuple):
    path: str
    tokens: int
    open: bool
    visible: bool
    edited: bool
    unsaved: bool
    uri: str = ""  # as the editor spells it


class ContextResult(NamedTuple):
    files: list[ContextFile]
    source: Source
    pack: CursorPack | None
    problem: str | None  # why the cursor has no pack
