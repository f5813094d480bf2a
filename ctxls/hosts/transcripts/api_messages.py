"""This module turns a transcript's entries into the messages of a model's API, as if the host had never compacted."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ctxls.hosts import Api
from ctxls.hosts.json_fields import Json
from ctxls.hosts.transcripts.entries import THINKING, Compaction, Entry, ModelRequest, TranscriptItem, TranscriptMark


class RecordedMessage(NamedTuple):
    message: Any  # it is not yet checked to be a valid message
    from_user: bool = True  # False if the host wrote it in the user's role


@dataclass
class _Exchange:
    """An exchange is one reply of the model, and all that came in before its next reply."""

    is_counted: bool = False  # a request was recorded for it, so the next request marks its end
    reply: list[TranscriptItem] = field(default_factory=list)
    results: list[TranscriptItem] = field(default_factory=list)
    texts: list[TranscriptItem] = field(default_factory=list)

    def has_ended(self) -> bool:
        """Say whether the next reply item opens a new exchange. Some hosts record results between a reply's calls."""
        if any(each.kind in ("user", "summary") for each in self.texts):
            return True
        return not self.is_counted and bool(self.results or self.texts)


def build_messages(entries: list[Entry], api: Api) -> list[RecordedMessage]:
    """Return the messages, without tool definitions and without thinking, which cannot be sent unsigned."""
    start = max((at for at, each in enumerate(entries) if each is TranscriptMark.RESTART), default=0)
    system: dict[tuple[str, str], str] = {}
    for entry in entries[start:]:
        if isinstance(entry, TranscriptItem) and entry.kind in ("system", "instructions"):
            system.setdefault((entry.kind, entry.name), entry.text)
    messages = [RecordedMessage({"role": "system", "content": text}) for text in system.values() if text.strip()]
    write = _openai_messages if api == "openai" else _anthropic_messages
    for exchange in _group_exchanges(_without_repeats(entries[start:])):
        messages += map(RecordedMessage, write(exchange))
        for item in exchange.texts:
            messages.append(RecordedMessage({"role": "user", "content": item.text}, item.kind == "user"))
    return messages


def _without_repeats(entries: Iterable[Entry]) -> Iterator[TranscriptItem | ModelRequest]:
    """Leave out the kept items that a reader gives again after a compaction, until the next request or new reply."""
    seen: set[tuple[str, str]] = set()
    is_repeating = is_answered = False
    prompt: TranscriptItem | None = None  # the last prompt that looked like a repeat
    for entry in entries:
        if isinstance(entry, Compaction):
            is_repeating, prompt = True, None
        elif isinstance(entry, TranscriptItem) and (entry.outlasts_compaction or entry.name == THINKING):
            continue
        elif isinstance(entry, TranscriptItem) and is_repeating and _identity(entry) in seen:
            prompt = entry if entry.kind == "user" else prompt
        elif isinstance(entry, TranscriptItem | ModelRequest):
            if is_repeating and (isinstance(entry, ModelRequest) or entry.kind in ("assistant", "call")):
                is_repeating = False
                if prompt and is_answered:  # nothing else asks for this reply, so the user typed the same words again
                    yield prompt
            if isinstance(entry, TranscriptItem):
                seen.add(_identity(entry))
                is_answered = is_answered if entry.kind in ("notice", "summary") else entry.kind == "assistant"
            yield entry


def _identity(item: TranscriptItem) -> tuple[str, str]:
    """Return what an item and its repeat have in common. For a result that is the id, as its text may be shortened."""
    return (item.kind, item.id) if item.id else ("text", item.text)


def _group_exchanges(entries: Iterable[TranscriptItem | ModelRequest]) -> list[_Exchange]:
    exchanges, request_id = [_Exchange()], ""
    for entry in entries:
        if isinstance(entry, ModelRequest):
            if not entry.id or entry.id != request_id:
                exchanges.append(_Exchange(is_counted=True))
            request_id = entry.id
        elif entry.kind in ("assistant", "call"):
            if exchanges[-1].has_ended():
                exchanges.append(_Exchange())
            exchanges[-1].reply.append(entry)
        elif entry.kind == "result":
            exchanges[-1].results.append(entry)
        elif entry.text.strip():
            exchanges[-1].texts.append(entry)
    return exchanges


def _anthropic_messages(exchange: _Exchange) -> Iterator[Json]:
    blocks = [
        {"type": "tool_use", "id": each.id, "name": each.name, "input": each.arguments or {}}
        if each.kind == "call"
        else {"type": "text", "text": each.text}
        for each in exchange.reply
    ]
    if blocks:
        yield {"role": "assistant", "content": blocks}
    for result in exchange.results:
        block: Json = {"type": "tool_result", "tool_use_id": result.id, "content": result.text}
        yield {"role": "user", "content": [block | {"is_error": True} if result.failed else block]}


def _openai_messages(exchange: _Exchange) -> Iterator[Json]:
    text = "\n".join(each.text for each in exchange.reply if each.kind == "assistant")
    calls = [
        {"id": each.id, "type": "function", "function": {"name": each.name, "arguments": json.dumps(each.arguments)}}
        for each in exchange.reply
        if each.kind == "call"
    ]
    if calls:
        yield {"role": "assistant", "content": text or None, "tool_calls": calls}
    elif text:
        yield {"role": "assistant", "content": text}
    for result in exchange.results:
        yield {"role": "tool", "tool_call_id": result.id, "content": result.text}
