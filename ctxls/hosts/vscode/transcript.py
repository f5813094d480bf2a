"""The record that VS Code saves of a chat. It is internal, and the only one that has the provider's figures.

It is a log of changes to one object, whose `requests` are the user's turns. While a turn runs it has only the size
of the latest request. What the requests held comes with the turn's `result`. Older versions, and the command
"Export Chat", write that object as one document.
"""

import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ctxls.base.agent_key import AgentKey
from ctxls.hosts.entries import Cleared, Compaction, Cursor, Entry, ModelRequest, TranscriptItem, TranscriptMark
from ctxls.hosts.fields import Json, count, mapping, string
from ctxls.hosts.transcripts.documents import follow_document
from ctxls.hosts.transcripts.file_encodings import head_of
from ctxls.hosts.transcripts.following import follow_lines
from ctxls.hosts.transcripts.unreadable_records import salvaged
from ctxls.hosts.vscode import HOST
from ctxls.hosts.vscode.undone_turns import SavedPrompt, fingerprint, saved_chat

_FIRST = re.compile(r'\s*\{ ?"kind": ?0, ?"v": ?\{')
_DOCUMENT = re.compile(r'\s*\{\s*(?:"version":\s*\d+,\s*)?"(?:requester|responder)Username"')
_HEAD_BYTES = 200
_WHOLE, _SET, _APPEND = 0, 1, 2
_COMPACTS_AT = 0.8
_SHRUNK = 0.75  # of the request before. It is the only sign of a compaction until its turn has ended
_FULL = 0.5  # of the window. Below it, a turn that opens with less has only changed its mode or tools
_MOST_RESULTS = 500  # whose ids are kept, for when the user goes back
_SPILLED = "A large tool result, of which the model has only the path."


def recognises(head: str) -> bool:
    return bool(_FIRST.match(head) or _DOCUMENT.match(head)) or '"producer":"copilot-agent"' in head


def compacts_at(window: int) -> int | None:
    return int(window * _COMPACTS_AT)


def entries(file: Path, agent_key: AgentKey, cursor: Cursor) -> Iterator[Entry]:
    """A sub-agent has no record. Hooks name a log that has no figures, in the same workspace's storage."""
    if file.parent.name == "transcripts" and (not file.exists() or not _is_saved_chat(file)):
        file = saved_chat(file)
    if agent_key.agent or not file.exists():
        return iter(())
    if _DOCUMENT.match(_head(file)):
        return follow_document(file, cursor, lambda chat: _in_document(chat, cursor, file))
    return follow_lines(file, cursor, lambda record: _changed(record, cursor, file))


def _head(file: Path) -> str:
    return head_of(file, _HEAD_BYTES).decode("utf-8-sig", errors="replace")


def _is_saved_chat(file: Path) -> bool:
    """A user may keep a copy of one in a folder of the same name as the hooks' log."""
    head = "".join(_head(file).split())
    return bool(_FIRST.match(head) or _DOCUMENT.match(head))


def _in_document(chat: Json, cursor: Cursor, file: Path) -> Iterator[Entry]:
    _note_model(mapping(mapping(chat, "inputState"), "selectedModel"), cursor)
    for number, turn in enumerate(chat["requests"], 1):
        found, cause = salvaged(partial(_begun, [turn], cursor))
        if cause:
            cursor.setdefault("fault", f"{file}, request {number}: {cause}")
        yield from found


def saved_prompts(cursor: Cursor) -> list[SavedPrompt]:
    """Return those of the turns that the chat held when it was read up to `cursor`."""
    return [SavedPrompt(*each) for each in cursor.get("prompts", ()) if each]


def _changed(record: Json, cursor: Cursor, file: Path) -> Iterator[Entry]:
    value: Any = record.get("v")
    if record["kind"] == _WHOLE:
        _note_model(mapping(mapping(value, "inputState"), "selectedModel"), cursor)
        yield from _begun(value["requests"], cursor)
        return
    latest = cursor.get("turns", 0) - 1
    match record["kind"], record["k"]:
        case _, ["inputState"]:
            _note_model(mapping(value, "selectedModel"), cursor)
        case _, ["inputState", "selectedModel"]:
            _note_model(value, cursor)
        case kind, ["requests"] if kind == _APPEND:
            if record.get("i", latest + 1) <= latest:
                yield _gone_back(record["i"], _seconds(value[0]) if value else file.stat().st_mtime, cursor)
            yield from _begun(value or [], cursor)
        case kind, ["requests", turn, field] if kind == _SET and turn == latest and not cursor["ended"]:
            yield from _progressed({field: value}, cursor)


def _gone_back(turns: int, time: float, cursor: Cursor) -> Cleared:
    """The user has edited, retried or undone a turn. The earlier turns stay whole, so this is no compaction."""
    gone = tuple(id for turn, id in cursor.get("results", ()) if turn > turns)
    kept = [[turn, id] for turn, id in cursor.get("results", ()) if turn <= turns]
    cursor.update(turns=turns, ended=True, last=0, results=kept, prompts=cursor.get("prompts", [])[:turns])
    return Cleared(gone, time)


def _note_model(model: object, cursor: Cursor) -> None:
    about = mapping(model, "metadata")
    if window := count(about, "maxInputTokens"):
        cursor.setdefault("models", {})[string(model, "identifier")] = [string(about, "name"), window]


def _seconds(stamped: Json) -> float:
    return float(stamped.get("timestamp") or 0) / 1000


def _begun(turns: list[Json], cursor: Cursor) -> Iterator[Entry]:
    for turn in turns:
        cursor.update(turns=cursor.get("turns", 0) + 1, ended=False, size=0, shrank=False)
        cursor.update(id=string(turn, "requestId"), time=_seconds(turn), model=string(turn, "modelId"))
        cursor["chosen_window"] = mapping(turn, "modelConfiguration").get("contextSize")
        cursor.setdefault("prompts", []).append(_prompt_of(turn))
        yield from _progressed(turn, cursor)


def _prompt_of(turn: Json) -> list[int] | None:
    """Return the fields of a `SavedPrompt`, or None for `/compact`, of which no hook hears.

    A hook gets a prompt without the participant and the command that it starts with.
    """
    message = mapping(turn, "message")
    text, parts = string(message, "text"), message.get("parts")
    for part in parts if isinstance(parts, list) else ():
        if string(part, "kind") in ("agent", "subcommand"):
            if string(part, "text") == "/compact":
                return None
            text = text.lstrip().removeprefix(string(part, "text"))
    return [fingerprint(text), not (turn.get("confirmation") or turn.get("isSystemInitiated"))]


def _progressed(news: Json, cursor: Cursor) -> Iterator[Entry]:
    """A turn's result is saved before its last size, which it repeats."""
    size = news.get("promptTokens")
    if isinstance(news.get("result"), dict):
        metadata = _as_shown(news) | mapping(news["result"], "metadata")
        yield from _ended(metadata, metadata.get("promptTokens") or size or cursor["size"], cursor)
        cursor["ended"] = True
    elif isinstance(size, int) and size > 0:
        request, last = _request(f"{cursor['id']} {size}", size, cursor["time"], cursor), cursor.get("last", 0)
        if size < last * _SHRUNK and (cursor["size"] or (request.window and last > request.window * _FULL)):
            cursor["shrank"] = True
            yield Compaction(cursor["time"])
        cursor.update(size=size, last=size)
        yield request


def _as_shown(turn: Json) -> Json:
    """Return the prompt and the reply as the chat shows them, for a participant that does not record what it sent."""
    parts = turn.get("response")
    reply = "".join(string(each, "value") for each in parts if "kind" not in each) if isinstance(parts, list) else ""
    rounds = [{"id": "", "response": reply}] if reply else []
    return {"renderedUserMessage": mapping(turn, "message"), "toolCallRounds": rounds}


def _request(id: str, size: int, time: float, cursor: Cursor) -> ModelRequest:
    name, window = cursor.get("models", {}).get(cursor["model"], (cursor["model"].rpartition("/")[2], None))
    chosen = cursor["chosen_window"]
    return ModelRequest(
        id, int(size), None, name, min(chosen, window or chosen) if isinstance(chosen, int) else window, time
    )


def _ended(metadata: Json, size: int, cursor: Cursor) -> Iterator[Entry]:
    began, cursor["last"] = cursor["time"], size
    if asked_for := string(mapping(metadata, "summary"), "text"):  # by /compact
        cursor["last"] = 0
        yield from (Compaction(began), TranscriptItem("summary", asked_for, time=began))
        return
    found = list(_course(metadata, size, cursor))
    results = [
        [cursor["turns"], each.id] for each in found if isinstance(each, TranscriptItem) and each.kind == "result"
    ]
    cursor["results"] = [*cursor.get("results", ()), *results][-_MOST_RESULTS:]
    compactions = [at for at, each in enumerate(found) if isinstance(each, Compaction)]
    if cursor["turns"] == 1:
        # Only now is it known what the sizes so far were made of, and so what was the host's own prompt.
        yield from [TranscriptMark.RESTART] * bool(cursor["size"])
        yield TranscriptMark.OPENING
    elif cursor["shrank"] and len(compactions) == 1:
        found = found[compactions[0] + 1 :]
    if opening := _text_in(metadata.get("renderedGlobalContext")):
        yield TranscriptItem("system", opening, "workspace", time=began)
    yield from found


def _course(metadata: Json, size: int, cursor: Cursor) -> Iterator[Entry]:
    """A summary names the last round that it replaces, which may be an earlier turn's."""
    began, rounds = cursor["time"], metadata.get("toolCallRounds") or []
    summaries = {each["toolCallRoundId"]: each["text"] for each in metadata.get("summaries", []) if each["text"]}
    for round_id in summaries.keys() - {each["id"] for each in rounds}:
        yield from (Compaction(began), TranscriptItem("summary", summaries[round_id], time=began))
    yield from _prompt_items(_text_in(metadata.get("renderedUserMessage")), began)
    for each in rounds:
        time = _seconds(each) or began
        if size and each is rounds[-1]:
            yield _request(cursor["id"], size, time, cursor)
        yield from _round_items(each, mapping(metadata, "toolCallResults"), time)
        if each["id"] in summaries:
            yield from (Compaction(time), TranscriptItem("summary", summaries[each["id"]], time=time))


def _prompt_items(message: str, time: float) -> Iterator[TranscriptItem]:
    """The user's words come last, after the attachments, the hooks' context and the host's reminders."""
    before, tag, words = message.rpartition("<userRequest>")
    before, _, added = before.partition("Additional instructions from hooks: ")
    added, _, reminders = added.partition("</context>")
    if before:
        yield TranscriptItem("notice", before + reminders, "Attachments and reminders", time=time)
    if added:
        yield TranscriptItem("notice", added, "From hooks", time=time)
    if words:
        yield TranscriptItem("user", words.replace("</userRequest>", "").strip() if tag else words, time=time)


def _round_items(round: Json, results: Json, time: float) -> Iterator[TranscriptItem]:
    if round.get("response"):
        yield TranscriptItem("assistant", str(round["response"]), time=time)
    calls = round.get("toolCalls", [])
    for call in calls:
        yield TranscriptItem("call", call["arguments"], call["name"], call["id"], _object_in(call["arguments"]), time)
    for call in calls:
        parts = [_shown(part) for part in mapping(results, call["id"]).get("content", [])]
        added = [part for part in parts if part.lstrip().startswith("<PreToolUse-context>")]
        yield TranscriptItem("result", "".join(part for part in parts if part not in added), id=call["id"], time=time)
        yield from (TranscriptItem("notice", part, "From hooks", time=time) for part in added)


def _object_in(text: str) -> Json:
    try:
        found = json.loads(text)
    except ValueError:
        return {}
    return found if isinstance(found, dict) else {}


def _shown(part: Json) -> str:
    value = part.get("value")
    if isinstance(value, str):
        return _SPILLED if len(value) > (HOST.inline_bytes or 0) else value
    return _text_in(value)


def _text_in(node: object) -> str:
    """Of a list of parts, or the tree of a rendered prompt."""
    if isinstance(node, list):
        return "".join(map(_text_in, node))
    if isinstance(node, dict):
        return string(node, "text") or _text_in(node.get("node") or node.get("children"))
    return ""
