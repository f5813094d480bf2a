"""Keeps count of what a host's window holds, from its transcript. It keeps labels and sizes, and no text."""

import marshal
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from zlib import crc32

from ctxls.activity.file_actions import LABEL_SOURCE_LENGTH, masked_action
from ctxls.activity.message_size import CHARACTERS_PER_TOKEN
from ctxls.base.secrets import mask_typed
from ctxls.base.tokens.counter import TokenCounter
from ctxls.hosts.transcripts.entries import (
    LASTING_KINDS,
    Cleared,
    Compaction,
    Entry,
    ModelRequest,
    TranscriptItem,
    TranscriptMark,
)
from ctxls.hosts.transcripts.following import Cursor
from ctxls.outputs.footers import ref_in_footer
from ctxls.task.notice_mark import wraps_notice

_MOST_UNCOUNTED_CHARACTERS = 12_000_000  # more than any window holds
_LONGEST_LABEL = 70
_MOST_OPEN_CALLS = 1_000
_NOISY_TOKENS = 1_500
_TREND_TURNS = 20


@dataclass(slots=True)
class WindowItem:
    kind: str  # a transcript item's kind, or "cleared" for a result that the host has dropped
    label: str
    turn: int
    tokens: int = 0
    id: str = ""
    digest: int = 0
    path: str = ""  # the file that it shows
    line: int = 1
    ref: str = ""  # the reference of its original, if it was trimmed
    from_shell: bool = False
    from_ctxls: bool = False

    @property
    def is_noisy(self) -> bool:
        """Say whether this is a command's long output that nothing trimmed."""
        return self.from_shell and not (self.ref or self.path) and self.tokens > _NOISY_TOKENS


@dataclass
class RequestSize:
    time: float
    tokens: int
    cached: int | None


@dataclass
class CompactionTime:
    time: float
    turn: int  # the number of requests before it


@dataclass
class Tally:
    cursor: Cursor = field(default_factory=dict)
    fixed: dict[str, WindowItem] = field(default_factory=dict)  # the items that outlast a compaction, by kind and name
    history: list[WindowItem] = field(default_factory=list)
    sent: int = 0  # how many items of `history` the latest request held
    before_compaction: list[WindowItem] | None = None  # those items, if the history has been compacted since
    # For each call that awaits its result: that result's label, path, line and `from_shell`.
    open_calls: dict[str, tuple[str, str, int, bool]] = field(default_factory=dict)
    called_tools: set[str] = field(default_factory=set)
    requests: list[RequestSize] = field(default_factory=list)
    request_id: str = ""
    model: str = ""
    model_window: int | None = None
    largest_request: int = 0  # since the model or its window last changed
    compactions: list[CompactionTime] = field(default_factory=list)
    cleared_at: float = 0  # when the host last dropped results
    is_behind: bool = False  # a later request than the last of `requests` has no figures
    saw_opening: bool = False  # the transcript begins where the conversation does
    preamble: int = 0  # the tokens that the first request held beyond the transcript's items
    estimated: bool = False
    skipped: int = 0

    @property
    def total(self) -> int | None:
        """The provider's figure for the latest request, if it gave one."""
        return self.requests[-1].tokens if self.requests and not self.is_behind else None

    @property
    def undivided_preamble(self) -> int:
        """The tokens of the host's prompt and tools, where its transcript does not give them as items."""
        return 0 if any(item.kind == "definition" for item in self.fixed.values()) else self.preamble

    @property
    def cached_share(self) -> float | None:
        """The share of all requests' tokens that the provider had cached."""
        total = sum(each.tokens for each in self.requests if each.cached is not None)
        return round(sum(each.cached or 0 for each in self.requests) / total, 3) if total else None

    def latest_items(self) -> list[WindowItem]:
        """Return what the latest request held."""
        history = self.history[: self.sent] if self.before_compaction is None else self.before_compaction
        return [*self.fixed.values(), *history]

    def held_items(self) -> list[WindowItem]:
        """Return what the latest request held, less the results that the host has dropped."""
        return [item for item in self.latest_items() if item.kind != "cleared"]

    def turns_until(self, limit: int | None) -> int | None:
        """Estimate how many turns remain before a request reaches the limit, at the rate at which the last grew."""
        since = self.compactions[-1].turn if self.compactions else 0
        sizes = [each.tokens for each in self.requests[max(since, len(self.requests) - _TREND_TURNS - 1) :]]
        if limit is None or self.is_behind or len(sizes) < 3 or sizes[-1] <= sizes[0]:
            return None
        return max(0, (limit - sizes[-1]) * (len(sizes) - 1) // (sizes[-1] - sizes[0]))

    def dump(self) -> bytes:
        return marshal.dumps(asdict(self))

    @classmethod
    def load(cls, data: bytes) -> "Tally":
        """Return the dumped tally, or an empty one if a version with other fields wrote it."""
        try:
            fields = marshal.loads(data)
            fields["fixed"] = {name: WindowItem(**row) for name, row in fields["fixed"].items()}
            rows = {"history": WindowItem, "before_compaction": WindowItem}
            for name, kind in (rows | {"requests": RequestSize, "compactions": CompactionTime}).items():
                fields[name] = fields[name] and [kind(**row) for row in fields[name]]
            return cls(**fields)
        except (ValueError, EOFError, TypeError, KeyError):
            return cls()


def digest_of(text: str) -> int:
    return crc32(text.encode(errors="replace"))


class TallyUpdater:
    """Adds a transcript's entries to a tally. It counts late, so what a later compaction drops is never counted."""

    def __init__(self, tally: Tally, counter: TokenCounter) -> None:
        self._tally = tally
        self._counter = counter
        self._uncounted: list[tuple[WindowItem, str]] = []
        self._uncounted_characters = 0

    def add(self, entries: Iterable[Entry]) -> bool:
        """Add the entries, and say whether there were any."""
        tally, entry = self._tally, None
        for entry in entries:
            if isinstance(entry, TranscriptItem):
                self._add_item(entry)
            elif isinstance(entry, ModelRequest):
                self._add_request(entry)
            elif isinstance(entry, Compaction):
                if tally.before_compaction is None:
                    tally.before_compaction = tally.history[: tally.sent]
                tally.history, tally.sent = [], 0
                tally.compactions.append(CompactionTime(entry.time, len(tally.requests)))
            elif isinstance(entry, Cleared):
                tally.cleared_at = entry.time or time.time()
                for item in tally.history:
                    if item.kind == "result" and item.id in entry.ids:
                        item.kind = "cleared"
            elif entry is TranscriptMark.RESTART:
                vars(tally).update(vars(Tally(tally.cursor)))
            elif entry is TranscriptMark.OPENING:
                tally.saw_opening = not tally.requests
            else:
                tally.skipped += 1
                tally.is_behind |= entry is not TranscriptMark.SKIPPED
        self._count()
        return entry is not None

    def _add_request(self, request: ModelRequest) -> None:
        tally = self._tally
        if request.id and request.id == tally.request_id:  # it corrects the last one's figures
            tally.requests.pop()
        else:
            if tally.before_compaction is not None:
                kept = set(map(id, [*tally.fixed.values(), *tally.history]))
                self._uncounted = [(item, text) for item, text in self._uncounted if id(item) in kept]
                self._uncounted_characters = sum(len(text) for _, text in self._uncounted)
            tally.sent, tally.before_compaction = len(tally.history), None
        if tally.saw_opening and not tally.requests:
            self._count()
            tally.preamble = max(0, request.input - sum(item.tokens for item in tally.latest_items()))
        tally.requests.append(RequestSize(request.time, request.input, request.cached))
        tally.is_behind = False
        if request.model not in ("", tally.model) or request.window not in (None, tally.model_window):
            tally.model, tally.model_window, tally.largest_request = request.model or tally.model, request.window, 0
        tally.request_id, tally.largest_request = request.id, max(tally.largest_request, request.input)

    def _add_item(self, entry: TranscriptItem) -> None:
        tally, item = self._tally, self._describe(entry)
        if entry.kind not in LASTING_KINDS:
            tally.history.append(item)
        elif entry.text:
            tally.fixed[f"{entry.kind} {entry.name}"] = item
        else:
            tally.fixed.pop(f"{entry.kind} {entry.name}", None)
        self._uncounted.append((item, entry.text))
        self._uncounted_characters += len(entry.text)
        if self._uncounted_characters > _MOST_UNCOUNTED_CHARACTERS:
            self._count(roughly=True)

    def _describe(self, entry: TranscriptItem) -> WindowItem:
        tally = self._tally
        item = WindowItem(entry.kind, entry.name, len(tally.requests), id=entry.id, digest=digest_of(entry.text))
        if entry.kind == "call":
            action = masked_action(entry.name, entry.arguments)
            item.label = action.label
            tally.open_calls[entry.id] = (action.label, action.reads, action.first_line, bool(action.command))
            tally.called_tools.add(entry.name)
            if len(tally.open_calls) > _MOST_OPEN_CALLS:
                del tally.open_calls[next(iter(tally.open_calls))]
        elif entry.kind == "result":
            unknown = (entry.name or "A tool's result", "", 1, False)
            item.label, item.path, item.line, item.from_shell = tally.open_calls.pop(entry.id, unknown)
            item.ref = ref_in_footer(entry.text)
        elif entry.kind == "notice" and wraps_notice(entry.text):
            item.label, item.from_ctxls = "From ctxls", True
        elif entry.kind not in LASTING_KINDS and not entry.name:
            start = mask_typed(entry.text[:LABEL_SOURCE_LENGTH])[: 4 * _LONGEST_LABEL]
            item.label = " ".join(start.split())[:_LONGEST_LABEL]
        return item

    def _count(self, *, roughly: bool = False) -> None:
        for item, text in self._uncounted:
            item.tokens = len(text) // CHARACTERS_PER_TOKEN if roughly else self._counter.count(text)
        if self._uncounted and (roughly or self._counter.source == "estimated"):
            self._tally.estimated = True
        self._uncounted, self._uncounted_characters = [], 0
