"""What a host's window holds, kept up from its transcript. No text is kept, only labels and sizes."""

import marshal
import time
from collections.abc import Iterable
from dataclasses import astuple, dataclass, field
from typing import Any
from zlib import crc32

from ctxls.activity.file_actions import LABEL_SOURCE_LENGTH, masked_action
from ctxls.base.secrets import mask_typed
from ctxls.base.tokens import Counter
from ctxls.budget.timeline import CHARACTERS_PER_TOKEN
from ctxls.hosts.entries import (
    STANDING,
    Cleared,
    Compaction,
    Cursor,
    Entry,
    ModelRequest,
    TranscriptItem,
    TranscriptMark,
)
from ctxls.outputs.footers import ref_in_footer
from ctxls.task.notice_mark import wraps_notice

_MOST_UNCOUNTED = 12_000_000  # characters: more than any window holds
_LONGEST_LABEL = 70
_OPEN_CALLS = 1_000


@dataclass(slots=True)
class WindowItem:
    kind: str
    label: str
    turn: int
    tokens: int = 0
    id: str = ""
    digest: int = 0
    path: str = ""  # of the file that it shows
    line: int = 1
    ref: str = ""  # of its original, if it is a preview
    shell: bool = False
    ours: bool = False  # a notice from ctxls


@dataclass
class Tally:
    cursor: Cursor = field(default_factory=dict)
    standing: dict[str, WindowItem] = field(default_factory=dict)
    window: list[WindowItem] = field(default_factory=list)
    sent: int = 0  # how many of `window` the latest request held
    dropped: list[WindowItem] | None = None  # what it held, if the history has been compacted since
    calls: dict[str, tuple[str, str, int, bool]] = field(default_factory=dict)  # awaiting their results
    used: dict[str, int] = field(default_factory=dict)  # calls, by tool
    requests: list[tuple[float, int, int | None]] = field(default_factory=list)  # time, input, cached
    request_id: str = ""
    model: str = ""
    model_window: int | None = None
    largest: int = 0  # of the requests since the model or its window last changed
    compactions: list[tuple[float, int]] = field(default_factory=list)  # time, and the requests before it
    cleared: float = 0  # when the host last dropped results
    behind: bool = False  # a later request than the last has no figures
    opening: bool = False
    preamble: int | None = None  # what the first request held beyond the transcript's items
    estimated: bool = False
    skipped: int = 0

    @property
    def total(self) -> int | None:
        """The provider's figure for the latest request, if it gave one."""
        return self.requests[-1][1] if self.requests and not self.behind else None

    def latest(self) -> list[WindowItem]:
        """What the latest request held."""
        return [*self.standing.values(), *(self.window[: self.sent] if self.dropped is None else self.dropped)]

    def dumped(self) -> bytes:
        def rows(items: Iterable[WindowItem]) -> list[tuple[Any, ...]]:
            return list(map(astuple, items))

        return marshal.dumps(
            vars(self)
            | {
                "standing": dict(zip(self.standing, rows(self.standing.values()), strict=True)),
                "window": rows(self.window),
                "dropped": self.dropped and rows(self.dropped),
            }
        )

    @classmethod
    def loaded(cls, data: bytes) -> "Tally":
        """A new one, if another version wrote it."""
        try:
            fields = marshal.loads(data)
            fields["standing"] = {name: WindowItem(*row) for name, row in fields["standing"].items()}
            fields["window"] = [WindowItem(*row) for row in fields["window"]]
            fields["dropped"] = fields["dropped"] and [WindowItem(*row) for row in fields["dropped"]]
            return cls(**fields)
        except (ValueError, EOFError, TypeError, KeyError):
            return cls()


def digest_of(text: str) -> int:
    return crc32(text.encode(errors="replace"))


class Tallier:
    """Takes entries into a tally. What a later compaction has dropped is never counted."""

    def __init__(self, tally: Tally, counter: Counter) -> None:
        self._tally = tally
        self._counter = counter
        self._uncounted: list[tuple[WindowItem, str]] = []
        self._characters = 0

    def take(self, entries: Iterable[Entry]) -> bool:
        """Whether there were any."""
        tally, any_came = self._tally, False
        for entry in entries:
            any_came = True
            if isinstance(entry, TranscriptItem):
                self._hold(entry)
            elif isinstance(entry, ModelRequest):
                self._requested(entry)
            elif isinstance(entry, Compaction):
                tally.dropped = tally.window[: tally.sent] if tally.dropped is None else tally.dropped
                tally.window, tally.sent = [], 0
                tally.compactions.append((entry.time, len(tally.requests)))
            elif isinstance(entry, Cleared):
                tally.cleared = entry.time or time.time()
                for each in tally.window:
                    each.kind = "cleared" if each.kind == "result" and each.id in entry.ids else each.kind
            elif entry is TranscriptMark.RESTART:
                vars(tally).update(vars(Tally(tally.cursor)))
            elif entry is TranscriptMark.OPENING:
                tally.opening = not tally.requests
            else:
                tally.skipped += 1
                tally.behind |= entry is not TranscriptMark.SKIPPED
        self._count()
        return any_came

    def _requested(self, request: ModelRequest) -> None:
        tally = self._tally
        if request.id and request.id == tally.request_id:
            tally.requests.pop()
        else:
            if tally.dropped is not None:
                alive = set(map(id, [*tally.standing.values(), *tally.window]))
                self._uncounted = [each for each in self._uncounted if id(each[0]) in alive]
                self._characters = sum(len(text) for _, text in self._uncounted)
            tally.sent, tally.dropped = len(tally.window), None
        if tally.opening and not tally.requests:
            self._count()
            tally.preamble = max(0, request.input - sum(each.tokens for each in tally.latest()))
        tally.requests.append((request.time, request.input, request.cached))
        tally.behind = False
        if request.model not in ("", tally.model) or request.window not in (None, tally.model_window):
            tally.model, tally.model_window, tally.largest = request.model or tally.model, request.window, 0
        tally.request_id, tally.largest = request.id, max(tally.largest, request.input)

    def _hold(self, item: TranscriptItem) -> None:
        tally = self._tally
        held = WindowItem(item.kind, item.name, len(tally.requests), id=item.id)
        held.digest = digest_of(item.text)
        if item.kind == "call":
            action = masked_action(item.name, item.arguments)
            held.label = action.label
            tally.calls[item.id] = (held.label, action.reads, action.first_line, bool(action.command))
            tally.used[item.name] = tally.used.get(item.name, 0) + 1
            if len(tally.calls) > _OPEN_CALLS:
                del tally.calls[next(iter(tally.calls))]
        elif item.kind == "result":
            unknown = (item.name or "A tool's result", "", 1, False)
            held.label, held.path, held.line, held.shell = tally.calls.pop(item.id, unknown)
            held.ref = ref_in_footer(item.text)
        elif item.kind not in STANDING:
            held.ours = item.kind == "notice" and wraps_notice(item.text)
            words = " ".join(mask_typed(item.text[:LABEL_SOURCE_LENGTH])[: 4 * _LONGEST_LABEL].split())[:_LONGEST_LABEL]
            held.label = "From ctxls" if held.ours else item.name or words
        if item.kind in STANDING and not item.text:
            tally.standing.pop(f"{item.kind} {item.name}", None)
        elif item.kind in STANDING:
            tally.standing[f"{item.kind} {item.name}"] = held
        else:
            tally.window.append(held)
        self._uncounted.append((held, item.text))
        self._characters += len(item.text)
        if self._characters > _MOST_UNCOUNTED:
            self._count(roughly=True)

    def _count(self, *, roughly: bool = False) -> None:
        for held, text in self._uncounted:
            held.tokens = len(text) // CHARACTERS_PER_TOKEN if roughly else self._counter.count(text)
        self._tally.estimated |= bool(self._uncounted) and (roughly or self._counter.source == "estimated")
        self._uncounted, self._characters = [], 0
