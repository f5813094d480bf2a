"""The user's words as OpenCode's database shows them. Undone messages are deleted there, so the plugin sends those."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from ctxls.hosts.events import PastPrompt
from ctxls.hosts.fields import Json, mapping, string
from ctxls.hosts.hooking import dialog_replies
from ctxls.hosts.opencode.message_parts import typed_in
from ctxls.hosts.transcripts.unreadable_records import UNFORESEEN

_MESSAGES = "SELECT id, data FROM message WHERE session_id = ?"
_PARTS = """SELECT message_id, data FROM part WHERE session_id = ? AND (
    substr(data, 1, 200) NOT LIKE '%"type":%"tool"%' OR instr(data, '"question"') OR instr(data, '"plan_exit"')
    OR instr(data, 'following feedback')) ORDER BY id"""
_REFUSED = "The user rejected permission to use this specific tool call with the following feedback: "


def past_prompts(database: Path, session: str, undone: list[Json], summarised: str | None) -> list[PastPrompt]:
    """`summarised` is None unless a summary is being written. Then it is its last message, or empty if unknown."""
    stored = _stored(database, session)
    undone_ids = {each["info"]["id"] for each in undone}
    messages = [*undone, *(each for each in stored if each["info"]["id"] not in undone_ids)]
    messages.sort(key=lambda each: (each["info"]["time"]["created"], each["info"]["id"]))
    ids = [each["info"]["id"] for each in messages]
    if summarised is None:
        first_held = _first_kept(messages, ids)
    else:
        first_held = ids.index(summarised) + 1 if summarised in ids else len(ids)
    found: list[PastPrompt] = []
    is_overflow = False
    for at, message in enumerate(messages):
        with suppress(*UNFORESEEN):
            said = list(_said(message))
            if message["info"]["role"] == "user":
                # A prompt whose request was too large is sent again after the summary, and reaches no hook then.
                said = [] if is_overflow and [each.text for each in said] == _last_prompt(found) else said
                is_overflow = any(part.get("overflow") for part in message["parts"])
            if ids[at] in undone_ids:
                said = [each._replace(state="undone") for each in said]
            found += (
                said if at >= first_held or ids[at] in undone_ids else [each._replace(state="gone") for each in said]
            )
    return found


def _last_prompt(words: list[PastPrompt]) -> list[str]:
    return [each.text for each in words if not each.reply_to][-1:]


def _stored(database: Path, session: str) -> list[Json]:
    """Return the messages, without the parts that are other tools' calls. There are none if any cannot be read."""
    with (
        suppress(sqlite3.Error, *UNFORESEEN),
        closing(sqlite3.connect(f"{database.absolute().as_uri()}?mode=ro", uri=True, timeout=0.5)) as db,
    ):
        db.execute("BEGIN")
        messages: dict[str, Json] = {}
        for id, data in db.execute(_MESSAGES, (session,)):
            info = json.loads(data)
            messages[id] = {"info": info | {"id": id, "time": {"created": int(info["time"]["created"])}}, "parts": []}
        for id, data in db.execute(_PARTS, (session,)):
            messages[id]["parts"].append(json.loads(data))
        return list(messages.values())
    return []


def _first_kept(messages: list[Json], ids: list[str]) -> int:
    """Return the place of the first message that the last finished compaction did not summarise."""
    for summary in (each["info"] for each in reversed(messages)):
        if summary.get("summary") is True and summary.get("finish") and not summary.get("error"):
            request = messages[ids.index(summary["parentID"])]["parts"] if summary.get("parentID") in ids else []
            tail = next(filter(None, (string(part, "tail_start_id") for part in request)), "")
            return ids.index(tail if tail in ids else summary["id"])
    return 0


def _said(message: Json) -> Iterator[PastPrompt]:
    if message["info"]["role"] == "user":
        marks = [mapping(part.get("metadata"), "ctxlsCommand") for part in message["parts"]]
        if (text := typed_in(message["parts"], max(marks, key=len))).strip():
            yield PastPrompt(text, "held")
        return
    for part in message["parts"]:
        state = mapping(part, "state")
        is_pruned = bool(mapping(state, "time").get("compacted"))
        yield from (
            each._replace(state="gone") if is_pruned else each for each in _replies(string(part, "tool"), state)
        )


def _replies(tool: str, state: Json) -> Iterator[PastPrompt]:
    arguments = mapping(state, "input")
    if (error := string(state, "error").removeprefix("Error: ")).startswith(_REFUSED):
        yield from dialog_replies.tool_refusal(tool, arguments, error.removeprefix(_REFUSED))
    elif tool == "plan_exit" and state["status"] == "completed":
        yield from dialog_replies.plan_approval()
    elif tool == "question" and state["status"] == "completed":
        for question, chosen in zip(arguments["questions"], state["metadata"]["answers"], strict=False):
            yield from dialog_replies.answer(question["question"], ", ".join(chosen))
