"""Finding things in a transcript: when a phrase or a file entered the window and left it, and an item's text."""

from collections.abc import Iterable, Iterator

from ctxls.activity.file_actions import action_of, masked_action
from ctxls.base.errors import CtxlsError
from ctxls.base.secrets import mask_secrets, mask_typed, secret_quoted_in
from ctxls.budget.tally import digest_of
from ctxls.budget.timeline import ENTER, LEAVE, TimelineEvent
from ctxls.code.packs.pack_parser import parse_source
from ctxls.hosts.entries import STANDING, Cleared, Compaction, Entry, ModelRequest, TranscriptItem

_CARRIERS = {
    "user": "in your message",
    "assistant": "in the agent's reply",
    "summary": "in the compaction's summary",
    "notice": "in added context",
    "system": "in the system prompt",
    "instructions": "in an instruction file",
    "definition": "in a tool's definition",
}


def _is_file(path: str, wanted: str) -> bool:
    return f"/{path}".replace("\\", "/").endswith("/" + wanted.removeprefix("./").lstrip("/"))


def comings_and_goings(entries: Iterable[Entry], phrase: str | None, file: str | None) -> Iterator[TimelineEvent]:
    """Of the phrase, whatever its case and spacing, or else of the file's text. What a compaction keeps never left."""
    wanted = " ".join((phrase or "").casefold().split())
    holders: set[str] = set()  # the results that hold it, "" for any other item, and "*NAME" for one that stands
    calls: dict[str, tuple[str, str]] = {}
    leaving: TimelineEvent | None = None
    turn, request_id = 0, None
    for entry in entries:
        if isinstance(entry, ModelRequest) and (not entry.id or entry.id != request_id):
            turn, request_id = turn + 1, entry.id
            yield from [leaving] if leaving else []
            leaving = None
        elif isinstance(entry, Compaction | Cleared) and holders:
            compacted = isinstance(entry, Compaction)
            holders = (
                holders - set(entry.ids)
                if isinstance(entry, Cleared)
                else {each for each in holders if each[:1] == "*"}
            )
            if not holders:
                why = "a compaction" if compacted else "the host's clearing of old results"
                cause = "compaction" if compacted else "clearing"
                leaving = TimelineEvent(
                    entry.time, LEAVE, f"after turn {turn}, at {why}", 0, {"turn": turn, "cause": cause}
                )
        elif isinstance(entry, TranscriptItem):
            if entry.kind == "call":
                action = masked_action(entry.name, entry.arguments)
                calls[entry.id] = (action.label, action.reads)
            label, read = calls.get(entry.id, (entry.name or "a tool", ""))
            if file is None:
                found = wanted in " ".join(entry.text.casefold().split())
            else:
                shown = [read] * (entry.kind == "result") + [entry.name] * (entry.kind == "instructions")
                found = any(_is_file(each, file) for each in (*shown, *parse_source(entry.text)))
            if found and not holders and not leaving:
                where = _CARRIERS.get(entry.kind) or f"in the {entry.kind} of {label}"
                at = turn + (entry.kind not in ("assistant", "call"))
                yield TimelineEvent(
                    entry.time, ENTER, f"turn {at}, {where}", 0, {"turn": at, "carrier": entry.kind, "of": label}
                )
            standing = f"*{entry.kind} {entry.name}" if entry.kind in STANDING else ""
            if found:
                holders.add(standing or (entry.id if entry.kind == "result" else ""))
                leaving = None
            elif standing and standing in holders and not (holders := holders - {standing}):
                label = f"after turn {turn}, at a change of {entry.name}"
                leaving = TimelineEvent(entry.time, LEAVE, label, 0, {"turn": turn, "cause": "change"})
    yield from [leaving] if leaving else []


def text_of(entries: Iterable[Entry], digest: int) -> str:
    """Of the item with that digest."""
    secret: dict[str, bool] = {}  # by call
    for entry in entries:
        if isinstance(entry, TranscriptItem):
            if entry.kind == "call":
                secret[entry.id] = bool(action_of(entry.name, entry.arguments or {}).secret)
            if digest_of(entry.text) == digest:
                if secret.get(entry.id) or secret_quoted_in(entry.text):
                    raise CtxlsError("It may hold secrets, so ctxls does not show it.")
                return mask_secrets(entry.text) if entry.kind == "result" else mask_typed(entry.text)
    raise CtxlsError("The transcript no longer holds it.")
