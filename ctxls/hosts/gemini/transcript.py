"""This module reads Gemini CLI's record of a chat: JSON lines, or in older versions one document.

A message is written again, under the same id, whenever it changes. A tool's result stands in its call's record, and
newer versions repeat it in a message of its own.
"""

import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ctxls.base.agent_key import AgentKey
from ctxls.base.secrets import mask_typed
from ctxls.hosts.gemini.chat_records import FILES_HEADING, REPLY_TO_SUMMARY, SUMMARY_TAG, parts_of, shortened_calls
from ctxls.hosts.gemini.user_settings import DEFAULT_THRESHOLD, window_of
from ctxls.hosts.json_fields import Json, get_dict, get_str, parse_time, text_of
from ctxls.hosts.transcripts.entries import Cleared, Compaction, Entry, ModelRequest, TranscriptItem, TranscriptMark
from ctxls.hosts.transcripts.file_encodings import one_record_per_line, read_head
from ctxls.hosts.transcripts.following import Cursor, follow_document, follow_lines, read_messages

_FILE_BORDER = re.compile(r"^--- (End of )?Context from: (.+) ---", re.MULTILINE)
_HEAD_BYTES = 16_000
_MOST_MESSAGES = 20_000


def recognises(head: str) -> bool:
    first = head.lstrip().partition("\n")[0]
    return '"projectHash"' in first and '"sessionId"' in first


def compacts_at(window: int) -> int | None:
    return int(window * DEFAULT_THRESHOLD)


def read_entries(file: Path, agent_key: AgentKey, cursor: Cursor) -> Iterator[Entry]:
    read = partial(_read_record, cursor=cursor)
    if b'"messages"' in one_record_per_line(read_head(file, _HEAD_BYTES)).lstrip().partition(b"\n")[0]:
        return follow_document(file, cursor, lambda whole: read_messages(file, cursor, whole["messages"], read))
    return follow_lines(file, cursor, read)


def _read_record(record: Json, cursor: Cursor) -> Iterator[Entry]:
    time, changes = parse_time(record.get("timestamp")), get_dict(record, "$set")
    if "projectHash" in record:
        yield TranscriptMark.OPENING
    elif "sessionId" in changes:  # the chat is resumed or compacted
        cursor["summary"] = ""
    elif "messages" in changes:  # some versions write the whole history again, of which little is new
        for message in changes["messages"]:
            yield from _read_record(message, cursor)
    elif "$rewindTo" in record:
        yield Cleared(tuple(_rewind(cursor.get("messages", {}), record["$rewindTo"])))
    elif calls := shortened_calls(record):
        yield Cleared(calls)
    elif record.get("type") == "user":
        yield from (each._replace(time=time) for each in _read_user_message(record, cursor))
    elif record.get("type") == "gemini":
        summary = cursor.pop("summary", "")
        if summary and text_of(record) == REPLY_TO_SUMMARY:  # what is kept follows again
            counted = (id for id, seen in cursor.get("messages", {}).items() if "usage" in seen)
            cursor.update(messages={id: ["usage"] for id in counted})
            yield Compaction(time)
            yield TranscriptItem("summary", summary, time=time)
            _already_read(get_str(record, "id"), cursor).append("text")
            yield TranscriptItem("notice", REPLY_TO_SUMMARY, time=time)  # the host's words, in the model's role
        else:
            yield from _read_reply(record, cursor, time)


def _already_read(id: str, cursor: Cursor) -> list[str]:
    """Return the cursor's list of what was yielded of that message or result: "usage", "text" and its calls' ids."""
    messages: dict[str, list[str]] = cursor.setdefault("messages", {})
    if len(messages) > _MOST_MESSAGES:
        del messages[next(iter(messages))]
    return messages.setdefault(id, [])


def _rewind(messages: dict[str, list[str]], first: str) -> Iterator[str]:
    """Forget the messages from `first` on, and yield their calls. An unknown id undoes all, as it does in the host."""
    while messages:
        id, seen = messages.popitem()
        yield from (each for each in seen if each not in ("usage", "text"))
        if id == first:
            return


def _read_user_message(record: Json, cursor: Cursor) -> Iterator[TranscriptItem]:
    if id := get_str(record, "id"):
        if seen := _already_read(id, cursor):
            return
        seen.append("text")
    parts = parts_of(record.get("content"))
    is_summary = SUMMARY_TAG in text_of(parts[:1])
    if is_summary or cursor.get("summary") == "":
        cursor["summary"] = mask_typed(text_of(parts))  # the cursor is stored
    is_typed = not is_summary
    for part in parts:
        text = get_str(part, "text")
        if response := get_dict(part, "functionResponse"):
            is_typed = False
            yield from _read_result(get_str(response, "id"), get_str(response, "name"), [part], cursor)
        elif text.lstrip().startswith(("<session_context>", "<loaded_context>")):
            yield from _read_session_context(text)
        elif text:
            is_typed = is_typed and not text.lstrip().startswith(FILES_HEADING)  # the files follow in further parts
            is_added = text.startswith("<hook_context>") and text.endswith("</hook_context>")
            yield TranscriptItem("user" if is_typed and not is_added else "notice", text)


def _read_result(id: str, name: str, parts: list[Json], cursor: Cursor) -> Iterator[TranscriptItem]:
    """Yield a call's result, unless it was already read from the other place in which it is recorded."""
    seen = _already_read(f"result of {id}", cursor)
    if id and seen:
        return
    seen.append("text")
    texts, failed = [], False
    for part in parts:
        if "functionResponse" in part:
            response = part["functionResponse"]["response"]
            failed = bool(get_str(response, "error"))
            texts.append(get_str(response, "output") or get_str(response, "error") or json.dumps(response))
        elif text := get_str(part, "text"):
            texts.append(text)
    yield TranscriptItem("result", "\n".join(texts), name, id, failed=failed)


def _read_session_context(text: str) -> Iterator[TranscriptItem]:
    """Divide the session's context into the instruction files that it quotes, and the rest."""
    borders = list(_FILE_BORDER.finditer(text))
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


def _read_reply(record: Json, cursor: Cursor, time: float) -> Iterator[Entry]:
    seen, usage = _already_read(record["id"], cursor), get_dict(record, "tokens")
    if usage and type(usage.get("input")) is not int:
        yield TranscriptMark.UNCOUNTED
    elif usage and usage["input"] > 0 and "usage" not in seen:
        seen.append("usage")
        model = get_str(record, "model")
        yield ModelRequest(record["id"], usage["input"], usage.get("cached"), model, window_of(model), time)
    parts = [each for each in parts_of(record.get("content")) if not each.get("thought")]
    if (text := text_of(parts)) and "text" not in seen:
        seen.append("text")
        yield TranscriptItem("assistant", text, time=time)
    calls = record.get("toolCalls") or [each["functionCall"] for each in parts if "functionCall" in each]
    for call in calls:
        if (id := get_str(call, "id")) not in seen:
            seen.append(id)
            cursor["messages"].pop(f"result of {id}", None)
            yield TranscriptItem("call", json.dumps(call.get("args")), call["name"], id, get_dict(call, "args"), time)
    for call in calls:
        if call.get("result"):
            found = _read_result(get_str(call, "id"), call["name"], parts_of(call["result"]), cursor)
            yield from (each._replace(time=parse_time(call.get("timestamp")) or time) for each in found)
