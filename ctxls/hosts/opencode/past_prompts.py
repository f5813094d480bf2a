"""This module lists the user's prompts from OpenCode's database, and the undone ones that only the plugin has."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ctxls.hosts.hooking import dialog_replies
from ctxls.hosts.hooking.events import HookEvent, PastPrompt
from ctxls.hosts.json_fields import SHAPE_ERRORS, Json, get_dict, get_dicts, get_str
from ctxls.hosts.opencode.database import open_snapshot
from ctxls.hosts.opencode.message_parts import first_kept_id, is_finished_summary, typed_text

_MESSAGES = "SELECT id, data FROM message WHERE session_id = ?"
_PARTS = """SELECT message_id, data FROM part WHERE session_id = ? AND (
    substr(data, 1, 200) NOT LIKE '%"type":%"tool"%' OR instr(data, '"question"') OR instr(data, '"plan_exit"')
    OR instr(data, 'following feedback')) ORDER BY id"""
_REFUSED = "The user rejected permission to use this specific tool call with the following feedback: "


def list_prompts(event: HookEvent, payload: Json) -> list[PastPrompt]:
    undone = [] if event.agent else get_dicts(payload, "undone")
    undone_ids = {each["info"]["id"] for each in undone}
    stored = _load_messages(Path(event.transcript), event.conversation)
    messages = [*undone, *(each for each in stored if each["info"]["id"] not in undone_ids)]
    messages.sort(key=lambda each: (each["info"]["time"]["created"], each["info"]["id"]))
    ids = [each["info"]["id"] for each in messages]
    if payload["event"] == "summary" and not event.agent:  # the database does not show this compaction yet
        first_held = ids.index(payload["summarised"]) + 1 if payload.get("summarised") in ids else len(ids)
    else:
        first_held = _first_unsummarised(messages, ids)
    found: list[PastPrompt] = []
    follows_overflow, last_prompt = False, ""
    for at, message in enumerate(messages):
        with suppress(*SHAPE_ERRORS):
            prompts = list(_prompts_in(message))
            if message["info"]["role"] == "user":
                # A prompt whose request was too large is sent again after the summary, and reaches no hook then.
                if follows_overflow and prompts and prompts[0].text == last_prompt:
                    prompts = []
                last_prompt = prompts[0].text if prompts else last_prompt
                follows_overflow = any(part.get("overflow") for part in message["parts"])
            if ids[at] in undone_ids:
                prompts = [each._replace(state="undone") for each in prompts]
            elif at < first_held:
                prompts = [each._replace(state="gone") for each in prompts]
            found += prompts
    return found


def _load_messages(database: Path, session: str) -> list[Json]:
    """Return the messages, without calls that showed no dialog. There are none if any cannot be read."""
    with suppress(sqlite3.Error, *SHAPE_ERRORS), open_snapshot(database) as db:
        messages: dict[str, Json] = {}
        for id, data in db.execute(_MESSAGES, (session,)):
            info = json.loads(data)
            messages[id] = {"info": info | {"id": id, "time": {"created": int(info["time"]["created"])}}, "parts": []}
        for id, data in db.execute(_PARTS, (session,)):
            messages[id]["parts"].append(json.loads(data))
        return list(messages.values())
    return []


def _first_unsummarised(messages: list[Json], ids: list[str]) -> int:
    """Return the index of the first message that the last finished compaction did not summarise."""
    for info in (each["info"] for each in reversed(messages)):
        if is_finished_summary(info):
            first = first_kept_id(messages[ids.index(info["parentID"])]["parts"]) if info.get("parentID") in ids else ""
            return ids.index(first if first in ids else info["id"])
    return 0


def _prompts_in(message: Json) -> Iterator[PastPrompt]:
    if message["info"]["role"] == "user":
        commands = [get_dict(part.get("metadata"), "ctxlsCommand") for part in message["parts"]]
        if (text := typed_text(message["parts"], max(commands, key=len))).strip():
            yield PastPrompt(text, "held")
        return
    for part in message["parts"]:
        state = get_dict(part, "state")
        for reply in _dialog_replies_in(get_str(part, "tool"), state):
            yield reply._replace(state="gone") if get_dict(state, "time").get("compacted") else reply


def _dialog_replies_in(tool: str, state: Json) -> Iterator[PastPrompt]:
    arguments = get_dict(state, "input")
    if (error := get_str(state, "error").removeprefix("Error: ")).startswith(_REFUSED):
        yield from dialog_replies.for_tool_refusal(tool, arguments, error.removeprefix(_REFUSED))
    elif tool == "plan_exit" and state["status"] == "completed":
        yield from dialog_replies.for_plan_approval()
    elif tool == "question" and state["status"] == "completed":
        for question, chosen in zip(arguments["questions"], state["metadata"]["answers"], strict=False):
            yield from dialog_replies.for_answer(question["question"], ", ".join(chosen))
