"""This module reads the chat that VS Code saves. That format is internal, but no other has the provider's figures.

It is a log of changes to one object, whose `requests` are the user's turns. While a turn runs it has only the size
of the latest request. What the requests held comes with the turn's `result`. Older versions, and the command
"Export Chat", write that object as one document.
"""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ctxls.base.agent_key import AgentKey
from ctxls.hosts.json_fields import Json, get_count, get_dict, get_dicts, get_str, parse_object
from ctxls.hosts.transcripts.entries import Cleared, Compaction, Entry, ModelRequest, TranscriptItem, TranscriptMark
from ctxls.hosts.transcripts.file_encodings import read_head
from ctxls.hosts.transcripts.following import Cursor, follow_document, follow_lines, read_or_skip
from ctxls.hosts.vscode import HOST
from ctxls.hosts.vscode.undone_turns import SavedPrompt, fingerprint, saved_chat_file

_LOG_START = re.compile(r'\s*\{ ?"kind": ?0, ?"v": ?\{')
_DOCUMENT_START = re.compile(r'\s*\{\s*(?:"version":\s*\d+,\s*)?"(?:requester|responder)Username"')
_HEAD_BYTES = 200
_WHOLE, _SET, _APPEND = 0, 1, 2  # the kinds of change in the log
_COMPACTS_AT = 0.8  # a share of the window
_SHRUNK_SHARE = 0.75  # until a turn ends, only a request below this share of the one before shows a compaction
_FULL_SHARE = 0.5  # below this share of the window, a turn that opens with less has only changed its mode or tools
_MOST_RESULTS = 500  # this many results' ids are kept, for when the user goes back
_SAVED_RESULT_TEXT = "A large tool result, of which the model has only the path."


def recognises(head: str) -> bool:
    return bool(_LOG_START.match(head) or _DOCUMENT_START.match(head)) or '"producer":"copilot-agent"' in head


def compacts_at(window: int) -> int | None:
    return int(window * _COMPACTS_AT)


def read_entries(file: Path, agent_key: AgentKey, cursor: Cursor) -> Iterator[Entry]:
    """Hooks name a log without figures, so the saved chat near it is read instead. A sub-agent has no saved chat."""
    if file.parent.name == "transcripts" and not _is_saved_chat(file):
        file = saved_chat_file(file)
    if agent_key.agent or not file.exists():
        return iter(())
    if _DOCUMENT_START.match(_read_start(file)):
        return follow_document(file, cursor, lambda chat: _read_document(chat, cursor, file))
    return follow_lines(file, cursor, lambda record: _read_change(record, cursor, file))


def _read_start(file: Path) -> str:
    return read_head(file, _HEAD_BYTES).decode("utf-8-sig", errors="replace")


def _is_saved_chat(file: Path) -> bool:
    """A user may keep a copy of a saved chat in a folder of the same name as the hooks' log."""
    head = "".join(_read_start(file).split()) if file.exists() else ""
    return bool(_LOG_START.match(head) or _DOCUMENT_START.match(head))


def _read_document(chat: Json, cursor: Cursor, file: Path) -> Iterator[Entry]:
    _note_model(get_dict(get_dict(chat, "inputState"), "selectedModel"), cursor)
    for number, turn in enumerate(chat["requests"], 1):
        yield from read_or_skip(partial(_begin_turns, [turn], cursor), cursor, f"{file}, request {number}")


def saved_prompts(cursor: Cursor) -> list[SavedPrompt]:
    """Return the prompts of the turns that the chat held when it was read up to `cursor`."""
    return [SavedPrompt(*each) for each in cursor.get("prompts", ()) if each]


def _read_change(record: Json, cursor: Cursor, file: Path) -> Iterator[Entry]:
    value: Any = record.get("v")
    if record["kind"] == _WHOLE:
        _note_model(get_dict(get_dict(value, "inputState"), "selectedModel"), cursor)
        yield from _begin_turns(value["requests"], cursor)
        return
    latest = cursor.get("turns", 0) - 1
    match record["kind"], record["k"]:
        case _, ["inputState"]:
            _note_model(get_dict(value, "selectedModel"), cursor)
        case _, ["inputState", "selectedModel"]:
            _note_model(value, cursor)
        case kind, ["requests"] if kind == _APPEND:
            if record.get("i", latest + 1) <= latest:
                yield _go_back(record["i"], _time_of(value[0]) if value else file.stat().st_mtime, cursor)
            yield from _begin_turns(value or [], cursor)
        case kind, ["requests", turn, field] if kind == _SET and turn == latest and not cursor["ended"]:
            yield from _update_turn({field: value}, cursor)


def _go_back(turns: int, time: float, cursor: Cursor) -> Cleared:
    """The user has edited, retried or undone a turn. The earlier turns stay whole, so this is no compaction."""
    gone = tuple(id for turn, id in cursor.get("results", ()) if turn > turns)
    kept = [[turn, id] for turn, id in cursor.get("results", ()) if turn <= turns]
    cursor.update(turns=turns, ended=True, last=0, results=kept, prompts=cursor.get("prompts", [])[:turns])
    return Cleared(gone, time)


def _note_model(model: object, cursor: Cursor) -> None:
    about = get_dict(model, "metadata")
    if window := get_count(about, "maxInputTokens"):
        cursor.setdefault("models", {})[get_str(model, "identifier")] = [get_str(about, "name"), window]


def _time_of(stamped: Json) -> float:
    return float(stamped.get("timestamp") or 0) / 1000


def _begin_turns(turns: list[Json], cursor: Cursor) -> Iterator[Entry]:
    for turn in turns:
        cursor.update(turns=cursor.get("turns", 0) + 1, ended=False, size=0, shrank=False)
        cursor.update(id=get_str(turn, "requestId"), time=_time_of(turn), model=get_str(turn, "modelId"))
        cursor["chosen_window"] = get_dict(turn, "modelConfiguration").get("contextSize")
        cursor.setdefault("prompts", []).append(_prompt_of(turn))
        yield from _update_turn(turn, cursor)


def _prompt_of(turn: Json) -> list[int] | None:
    """Return the fields of a `SavedPrompt`, or None for `/compact`, which reaches no hook.

    A hook gets a prompt without the participant and the command that it starts with.
    """
    message = get_dict(turn, "message")
    text = get_str(message, "text")
    for part in get_dicts(message, "parts"):
        if get_str(part, "kind") in ("agent", "subcommand"):
            if get_str(part, "text") == "/compact":
                return None
            text = text.lstrip().removeprefix(get_str(part, "text"))
    return [fingerprint(text), not (turn.get("confirmation") or turn.get("isSystemInitiated"))]


def _update_turn(changes: Json, cursor: Cursor) -> Iterator[Entry]:
    """Read the changed fields of the latest turn. Its result is saved before its last size, and holds that too."""
    size = changes.get("promptTokens")
    if isinstance(changes.get("result"), dict):
        metadata = _metadata_as_shown(changes) | get_dict(changes["result"], "metadata")
        yield from _end_turn(metadata, metadata.get("promptTokens") or size or cursor["size"], cursor)
        cursor["ended"] = True
    elif isinstance(size, int) and size > 0:
        request, last = _model_request(f"{cursor['id']} {size}", size, cursor["time"], cursor), cursor.get("last", 0)
        if size < last * _SHRUNK_SHARE and (cursor["size"] or (request.window and last > request.window * _FULL_SHARE)):
            cursor["shrank"] = True
            yield Compaction(cursor["time"])
        cursor.update(size=size, last=size)
        yield request


def _metadata_as_shown(turn: Json) -> Json:
    """Return the prompt and the reply as the chat shows them, for a participant that does not record what it sent."""
    parts = turn.get("response")
    reply = "".join(get_str(each, "value") for each in parts if "kind" not in each) if isinstance(parts, list) else ""
    rounds = [{"id": "", "response": reply}] if reply else []
    return {"renderedUserMessage": get_dict(turn, "message"), "toolCallRounds": rounds}


def _model_request(id: str, size: int, time: float, cursor: Cursor) -> ModelRequest:
    name, window = cursor.get("models", {}).get(cursor["model"], (cursor["model"].rpartition("/")[2], None))
    chosen = cursor["chosen_window"]
    if isinstance(chosen, int):
        window = min(chosen, window or chosen)
    return ModelRequest(id, int(size), None, name, window, time)


def _end_turn(metadata: Json, size: int, cursor: Cursor) -> Iterator[Entry]:
    began, cursor["last"] = cursor["time"], size
    if asked_for := get_str(get_dict(metadata, "summary"), "text"):  # by /compact
        cursor["last"] = 0
        yield from (Compaction(began), TranscriptItem("summary", asked_for, time=began))
        return
    found = list(_turn_entries(metadata, size, cursor))
    results = [each.id for each in found if isinstance(each, TranscriptItem) and each.kind == "result"]
    cursor["results"] = [*cursor.get("results", ()), *([cursor["turns"], id] for id in results)][-_MOST_RESULTS:]
    compactions = [at for at, each in enumerate(found) if isinstance(each, Compaction)]
    if cursor["turns"] == 1:
        # Only now is it known what the sizes so far were made of, and so what was the host's own prompt.
        if cursor["size"]:
            yield TranscriptMark.RESTART
        yield TranscriptMark.OPENING
    elif cursor["shrank"] and len(compactions) == 1:
        found = found[compactions[0] + 1 :]
    if opening := _text_in(metadata.get("renderedGlobalContext")):
        yield TranscriptItem("system", opening, "workspace", time=began)
    yield from found


def _turn_entries(metadata: Json, size: int, cursor: Cursor) -> Iterator[Entry]:
    """Yield a finished turn's entries. A summary names the last round that it replaces, perhaps an earlier turn's."""
    began, rounds = cursor["time"], metadata.get("toolCallRounds") or []
    summaries = {each["toolCallRoundId"]: each["text"] for each in metadata.get("summaries", []) if each["text"]}
    for round_id in summaries.keys() - {each["id"] for each in rounds}:
        yield from (Compaction(began), TranscriptItem("summary", summaries[round_id], time=began))
    yield from _prompt_items(_text_in(metadata.get("renderedUserMessage")), began)
    for each in rounds:
        time = _time_of(each) or began
        if size and each is rounds[-1]:
            yield _model_request(cursor["id"], size, time, cursor)
        yield from _round_items(each, get_dict(metadata, "toolCallResults"), time)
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
        arguments = parse_object(call["arguments"], {})
        yield TranscriptItem("call", call["arguments"], call["name"], call["id"], arguments, time)
    for call in calls:
        parts = [_result_text(part) for part in get_dict(results, call["id"]).get("content", [])]
        added = [part for part in parts if part.lstrip().startswith("<PreToolUse-context>")]
        yield TranscriptItem("result", "".join(part for part in parts if part not in added), id=call["id"], time=time)
        yield from (TranscriptItem("notice", part, "From hooks", time=time) for part in added)


def _result_text(part: Json) -> str:
    value = part.get("value")
    if isinstance(value, str):
        return _SAVED_RESULT_TEXT if len(value) > (HOST.inline_bytes or 0) else value
    return _text_in(value)


def _text_in(node: object) -> str:
    """Return the text of a list of parts, or of the tree of a rendered prompt."""
    if isinstance(node, list):
        return "".join(map(_text_in, node))
    if isinstance(node, dict):
        return get_str(node, "text") or _text_in(node.get("node") or node.get("children"))
    return ""
