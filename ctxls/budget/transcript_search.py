"""Finds things in a transcript: when a phrase or a file entered the window and left it, and an item's text."""

from collections.abc import Iterable, Iterator

from ctxls.activity.file_actions import action_of, masked_action
from ctxls.base.errors import CtxlsError
from ctxls.base.secrets import mask_secrets, mask_typed, secret_quoted_in
from ctxls.budget.timeline import ENTER, LEAVE, TimelineEvent
from ctxls.budget.window_tally import digest_of
from ctxls.code.packs.pack_parser import parse_source
from ctxls.hosts.transcripts.entries import LASTING_KINDS, Cleared, Compaction, Entry, ModelRequest, TranscriptItem

_PLACES = {
    "user": "in your message",
    "assistant": "in the agent's reply",
    "summary": "in the compaction's summary",
    "notice": "in added context",
    "system": "in the system prompt",
    "instructions": "in an instruction file",
    "definition": "in a tool's definition",
}


def trace_presence(entries: Iterable[Entry], phrase: str | None, file: str | None) -> Iterator[TimelineEvent]:
    """Yield each entering and leaving of the file's text, or else of the phrase in any case and spacing."""
    wanted = " ".join((phrase or "").casefold().split())
    in_history: set[str] = set()  # the ids of the results that hold it, and "" for any other item
    in_fixed: set[tuple[str, str]] = set()  # the kinds and names of the items that hold it and outlast a compaction
    calls: dict[str, tuple[str, str]] = {}  # each call's label, and the file that it reads
    leaving: TimelineEvent | None = None  # held back until the next request, as a compaction may bring the text back
    turn, request_id = 0, None
    for entry in entries:
        was_held = bool(in_history or in_fixed)
        if isinstance(entry, ModelRequest) and (not entry.id or entry.id != request_id):
            turn, request_id = turn + 1, entry.id
            if leaving:
                yield leaving
            leaving = None
        elif isinstance(entry, Compaction):
            in_history.clear()
        elif isinstance(entry, Cleared):
            in_history -= set(entry.ids)
        elif isinstance(entry, TranscriptItem):
            if entry.kind == "call":
                action = masked_action(entry.name, entry.arguments)
                calls[entry.id] = (action.label, action.reads)
            label, read = calls.get(entry.id, (entry.name or "a tool", ""))
            found = wanted in " ".join(entry.text.casefold().split()) if file is None else _shows(entry, read, file)
            if not found:
                in_fixed.discard((entry.kind, entry.name))
            elif entry.kind in LASTING_KINDS:
                in_fixed.add((entry.kind, entry.name))
            else:
                in_history.add(entry.id if entry.kind == "result" else "")
            if found:
                if not (was_held or leaving):
                    yield _enter_event(entry, label, turn)
                leaving = None
        if was_held and not (in_history or in_fixed) and isinstance(entry, Compaction | Cleared | TranscriptItem):
            leaving = _leave_event(entry, turn)
    if leaving:
        yield leaving


def _shows(item: TranscriptItem, read_by_call: str, file: str) -> bool:
    paths = [*parse_source(item.text)]
    if item.kind in ("result", "instructions"):
        paths.append(read_by_call if item.kind == "result" else item.name)
    ending = "/" + file.removeprefix("./").lstrip("/")
    return any(f"/{path}".replace("\\", "/").endswith(ending) for path in paths)


def _enter_event(item: TranscriptItem, call_label: str, last_turn: int) -> TimelineEvent:
    turn = last_turn if item.kind in ("assistant", "call") else last_turn + 1
    where = _PLACES.get(item.kind) or f"in the {item.kind} of {call_label}"
    detail = {"turn": turn, "carrier": item.kind, "of": call_label}
    return TimelineEvent(item.time, ENTER, f"turn {turn}, {where}", 0, detail)


def _leave_event(entry: Compaction | Cleared | TranscriptItem, turn: int) -> TimelineEvent:
    if isinstance(entry, Compaction):
        cause, why = "compaction", "a compaction"
    elif isinstance(entry, Cleared):
        cause, why = "clearing", "the host's clearing of old results"
    else:
        cause, why = "change", f"a change of {entry.name}"
    return TimelineEvent(entry.time, LEAVE, f"after turn {turn}, at {why}", 0, {"turn": turn, "cause": cause})


def find_item_text(entries: Iterable[Entry], digest: int) -> str:
    """Return the masked text of the item with that digest, unless it may show a secret file."""
    reads_secret: dict[str, bool] = {}  # by the call's id
    for entry in entries:
        if isinstance(entry, TranscriptItem):
            if entry.kind == "call":
                reads_secret[entry.id] = bool(action_of(entry.name, entry.arguments or {}).secret)
            if digest_of(entry.text) == digest:
                if reads_secret.get(entry.id) or secret_quoted_in(entry.text):
                    raise CtxlsError("It may hold secrets, so ctxls does not show it.")
                return mask_secrets(entry.text) if entry.kind == "result" else mask_typed(entry.text)
    raise CtxlsError("The transcript no longer holds it.")
