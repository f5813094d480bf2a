"""Gemini CLI's record of a chat: JSON lines, or in older versions one document with the same messages.

A message is written again, under the same id, whenever it changes. A tool's result stands in its call's record, and
newer versions repeat it in a message of its own.
"""

import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ctxls.base.agent_key import AgentKey
from ctxls.base.secrets import mask_typed
from ctxls.hosts.entries import Cleared, Compaction, Cursor, Entry, ModelRequest, TranscriptItem, TranscriptMark
from ctxls.hosts.fields import Json, mapping, string, text_of
from ctxls.hosts.gemini.latest_request import shortened
from ctxls.hosts.gemini.user_settings import AFTER_A_SUMMARY, DEFAULT_THRESHOLD, window_of
from ctxls.hosts.transcripts.documents import each_message, follow_document
from ctxls.hosts.transcripts.file_encodings import head_of, one_per_line
from ctxls.hosts.transcripts.following import follow_lines, seconds_of

_BORDER = re.compile(r"^--- (End of )?Context from: (.+) ---", re.MULTILINE)
_SUMMARY = "<state_snapshot>"
_FILES = "--- Content from referenced files ---"
_HEAD_BYTES = 16_000
_MOST_MESSAGES = 20_000


def recognises(head: str) -> bool:
    first = head.lstrip().partition("\n")[0]
    return '"projectHash"' in first and '"sessionId"' in first


def compacts_at(window: int) -> int | None:
    return int(window * DEFAULT_THRESHOLD)


def entries(file: Path, agent_key: AgentKey, cursor: Cursor) -> Iterator[Entry]:
    read = partial(_read, cursor=cursor)
    if b'"messages"' in one_per_line(head_of(file, _HEAD_BYTES)).lstrip().partition(b"\n")[0]:
        return follow_document(file, cursor, lambda whole: each_message(file, cursor, whole["messages"], read))
    return follow_lines(file, cursor, read)


def _read(record: Json, cursor: Cursor) -> Iterator[Entry]:
    """The cursor's `messages` says, for each message and result in the window, what of it has been given already."""
    time, changes = seconds_of(record.get("timestamp")), mapping(record, "$set")
    if "projectHash" in record:
        yield TranscriptMark.OPENING
    elif "sessionId" in changes:  # the chat is resumed or compacted
        cursor["summary"] = ""
    elif "messages" in changes:  # some versions write the whole history again, of which little is new
        for message in changes["messages"]:
            yield from _read(message, cursor)
    elif "$rewindTo" in record:
        yield Cleared(tuple(_rewind(cursor.get("messages", {}), record["$rewindTo"])))
    elif calls := shortened(record):
        yield Cleared(calls)
    elif record.get("type") == "user":
        yield from (each._replace(time=time) for each in _prompt(record, cursor))
    elif record.get("type") == "gemini":
        summary = cursor.pop("summary", "")
        if summary and text_of(record) == AFTER_A_SUMMARY:  # what is kept follows again
            counted = (id for id, given in cursor.get("messages", {}).items() if "usage" in given)
            cursor.update(messages={id: ["usage"] for id in counted})
            yield Compaction(time)
            yield TranscriptItem("summary", summary, time=time)
            _given_of(string(record, "id"), cursor).append("text")
            yield TranscriptItem("notice", AFTER_A_SUMMARY, time=time)  # the host's words, in the model's role
        else:
            yield from _reply(record, cursor, time)


def _given_of(id: str, cursor: Cursor) -> list[str]:
    messages: dict[str, list[str]] = cursor.setdefault("messages", {})
    if len(messages) > _MOST_MESSAGES:
        del messages[next(iter(messages))]
    return messages.setdefault(id, [])


def _rewind(messages: dict[str, list[str]], first: str) -> Iterator[str]:
    """Forget the messages from `first` on, and give their calls. An unknown id undoes all, as it does in the host."""
    while messages:
        id, given = messages.popitem()
        yield from (each for each in given if each not in ("usage", "text"))
        if id == first:
            return


def _parts(content: object) -> list[Json]:
    """Content may be text, one part, or a list of either."""
    listed: list[Any] = content if isinstance(content, list) else [content or ""]
    return [{"text": each} if isinstance(each, str) else each for each in listed]


def _prompt(record: Json, cursor: Cursor) -> Iterator[TranscriptItem]:
    if id := string(record, "id"):
        if given := _given_of(id, cursor):
            return
        given.append("text")
    parts = _parts(record.get("content"))
    is_summary = _SUMMARY in text_of(parts[:1])
    if is_summary or cursor.get("summary") == "":
        cursor["summary"] = mask_typed(text_of(parts))  # the cursor is stored
    is_typed = not is_summary
    for part in parts:
        text = string(part, "text")
        if response := mapping(part, "functionResponse"):
            is_typed = False
            yield from _result(string(response, "id"), string(response, "name"), [part], cursor)
        elif text.lstrip().startswith(("<session_context>", "<loaded_context>")):
            yield from _context(text)
        elif text:
            is_typed = is_typed and not text.lstrip().startswith(_FILES)  # the files follow in further parts
            is_added = text.startswith("<hook_context>") and text.endswith("</hook_context>")
            yield TranscriptItem("user" if is_typed and not is_added else "notice", text)


def _result(id: str, name: str, parts: list[Json], cursor: Cursor) -> Iterator[TranscriptItem]:
    """Give a call's result, unless it was given from the other place in which it is recorded."""
    given = _given_of(f"result of {id}", cursor)
    if id and given:
        return
    given.append("text")
    texts, failed = [], False
    for part in parts:
        if "functionResponse" in part:
            response = part["functionResponse"]["response"]
            failed = bool(string(response, "error"))
            texts.append(string(response, "output") or string(response, "error") or json.dumps(response))
        elif text := string(part, "text"):
            texts.append(text)
    yield TranscriptItem("result", "\n".join(texts), name, id, failed=failed)


def _context(text: str) -> Iterator[TranscriptItem]:
    """The instruction files that it quotes, and the rest."""
    borders = list(_BORDER.finditer(text))
    last_end = {each[2]: each.start() for each in borders if each[1]}
    rest, files, opened, at = [], [], None, 0
    for border in borders:
        if opened is None and not border[1] and last_end.get(border[2], 0) > border.start():
            opened = border
        elif opened and border[1] and border[2] == opened[2]:
            rest.append(text[at : opened.start()])
            files.append(TranscriptItem("instructions", text[opened.start() : border.end()], opened[2]))
            opened, at = None, border.end()
    yield TranscriptItem("system", "".join(rest) + text[at:], "session context")
    yield from files


def _reply(record: Json, cursor: Cursor, time: float) -> Iterator[Entry]:
    given, usage = _given_of(record["id"], cursor), mapping(record, "tokens")
    if usage and type(usage.get("input")) is not int:
        yield TranscriptMark.UNCOUNTED
    elif usage and usage["input"] > 0 and "usage" not in given:
        given.append("usage")
        model = string(record, "model")
        yield ModelRequest(record["id"], usage["input"], usage.get("cached"), model, window_of(model), time)
    parts = [each for each in _parts(record.get("content")) if not each.get("thought")]
    if (text := text_of(parts)) and "text" not in given:
        given.append("text")
        yield TranscriptItem("assistant", text, time=time)
    calls = record.get("toolCalls") or [each["functionCall"] for each in parts if "functionCall" in each]
    for call in calls:
        if (id := string(call, "id")) not in given:
            given.append(id)
            cursor["messages"].pop(f"result of {id}", None)
            yield TranscriptItem("call", json.dumps(call.get("args")), call["name"], id, mapping(call, "args"), time)
    for call in calls:
        if call.get("result"):
            found = _result(string(call, "id"), call["name"], _parts(call["result"]), cursor)
            yield from (each._replace(time=seconds_of(call.get("timestamp")) or time) for each in found)
