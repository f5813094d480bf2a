"""This module lists the user's prompts from Gemini CLI's record of a chat, and says which are undone, held or gone."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from ctxls.hosts.gemini.chat_records import REPLY_TO_SUMMARY, SUMMARY_TAG, parts_of, tool_results
from ctxls.hosts.gemini.user_words import CustomCommands, steering_text, typed_text
from ctxls.hosts.hooking import dialog_replies
from ctxls.hosts.hooking.bounded_reads import all_records
from ctxls.hosts.hooking.events import HookEvent, PastPrompt
from ctxls.hosts.json_fields import SHAPE_ERRORS, Json, get_dict, get_dicts, get_str, text_of

_KEYWORDS = ("user", "gemini", "$patch", "$rewindTo")
# The messages that Gemini CLI adds in the user's role begin like this. They reach no hook.
_HOST_OPENINGS = (
    "<session_context>",
    SUMMARY_TAG,
    "I ran the following shell command:",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "System: Potential loop detected",
)
_HOST_NUDGE = "Please continue."
_PLAN_REFUSED = "Plan rejected. User feedback: "
_PLAN_FILE = "\n\nThe plan is stored at: "
_PLAN_APPROVED = "The approved implementation plan is stored at: "


def list_prompts(event: HookEvent, payload: Json) -> list[PastPrompt]:
    """Return the user's words. A due compaction keeps about a third, but only a running turn is sure to stay."""
    chat = _ChatPrompts(CustomCommands(event.folder))
    for record in all_records(get_str(payload, "transcript_path"), *_KEYWORDS):  # this is always the main agent's
        with suppress(*SHAPE_ERRORS):
            chat.read(record)
    chat.finish_compaction()
    if not event.agent and (event.compacting or event.kind == "compacted"):
        chat.mark("gone", chat.ids[: chat.turn_start if event.kind == "tool" else None])
    if not event.agent and event.kind == "tool" and event.tool:  # the record gets this result only after the hook
        output = text_of(get_dict(payload, "tool_response").get("llmContent"))
        chat.prompts += _dialog_replies_in(event.tool.name, event.tool.arguments, output)
    return chat.prompts


def _dialog_replies_in(tool: str, arguments: Json, output: str) -> Iterator[PastPrompt]:
    """Yield the user's words in the result of a tool that shows a dialog."""
    if tool == "ask_user":
        with suppress(*SHAPE_ERRORS):
            for number, text in json.loads(output)["answers"].items():
                yield from dialog_replies.for_answer(arguments["questions"][int(number)]["question"], text)
    elif tool == "exit_plan_mode" and output.startswith(_PLAN_REFUSED):
        yield from dialog_replies.for_plan_refusal(output.removeprefix(_PLAN_REFUSED).rpartition(_PLAN_FILE)[0])
    elif tool == "exit_plan_mode" and _PLAN_APPROVED in output:
        yield from dialog_replies.for_plan_approval()


class _ChatPrompts:
    def __init__(self, commands: CustomCommands) -> None:
        self.prompts: list[PastPrompt] = []
        self.ids: list[str] = []  # the messages in the history, in their order
        self.turn_start = 0  # the index in `ids` of the last message at which a compaction's kept part can begin
        self._commands = commands
        self._seen_ids: set[str] = set()
        self._prompt_ids: list[str] = []  # for each of the prompts, the message that holds it
        self._contents: dict[str, str] = {}  # those messages' contents, by which their copies are recognised
        self._call_arguments: dict[str, Json] = {}
        self._copies: list[Json] | None = None  # the messages that a compaction has written again so far

    def read(self, record: Json) -> None:
        changes = get_dict(record, "$set")
        if "$rewindTo" in record:
            self.finish_compaction()
            start = self.ids.index(record["$rewindTo"])
            self.mark("undone", self.ids[start:])
            del self.ids[start:]
        elif patch := get_dict(record, "$patch"):
            self.finish_compaction()
            self.mark("gone", [*patch.get("removeIds", ()), *(each["id"] for each in get_dicts(patch, "updates"))])
        elif "messages" in changes:  # this is how older versions replace the history
            self._copies = get_dicts(changes, "messages")
            self.finish_compaction()
        elif record.get("type") in ("user", "gemini"):
            self._read_message(record)

    def _read_message(self, message: Json) -> None:
        self._call_arguments |= {each["id"]: get_dict(each, "args") for each in get_dicts(message, "toolCalls")}
        if message["id"] in self._seen_ids:
            return
        if message["type"] == "gemini":
            if "model" in message:  # it answers a request
                self.finish_compaction()
            elif self._copies is None and text_of(message) == REPLY_TO_SUMMARY:
                self._copies = []
        if self._copies is not None:
            self._copies.append(message)
            return
        self._append(message)
        if message["type"] == "user" and (prompts := self._prompts_in(message)):
            self._contents[message["id"]] = _comparable_content(message)
            self._prompt_ids += [message["id"]] * len(prompts)
            self.prompts += prompts

    def _append(self, message: Json) -> None:
        if message["type"] == "user" and not tool_results(message):
            self.turn_start = len(self.ids)
        self.ids.append(message["id"])
        self._seen_ids.add(message["id"])

    def _prompts_in(self, message: Json) -> list[PastPrompt]:
        if results := tool_results(message):
            found: list[PastPrompt] = []
            for each in results:
                output = get_str(each.get("response"), "output").partition("\n\n<hook_context>")[0]
                found += _dialog_replies_in(each["name"], self._call_arguments.get(each.get("id", ""), {}), output)
            return found + dialog_replies.for_steering(steering_text(text_of(message)))
        shown = text_of(message.get("displayContent"))
        sent = "".join(get_str(each, "text") for each in parts_of(message.get("content")))
        if sent.startswith(_HOST_OPENINGS) or sent == _HOST_NUDGE:
            return []
        text = shown if shown.startswith("/") else typed_text(sent, self._commands)
        return [PastPrompt(text, "held")] if text else []

    def finish_compaction(self) -> None:
        """A compaction writes what it keeps again, under new ids. Match those copies, and mark the rest as gone."""
        if self._copies is None:
            return
        copies, self._copies = self._copies, None
        originals = [id for id in self.ids if id in self._contents]
        new_ids = {}
        for copy in reversed(copies):
            if originals and self._contents[originals[-1]] == _comparable_content(copy):
                new_ids[originals.pop()] = copy["id"]
        self.mark("gone", [id for id in self.ids if id not in new_ids])
        self._prompt_ids = [new_ids.get(id, id) for id in self._prompt_ids]
        self._contents = {new: self._contents[old] for old, new in new_ids.items()}
        self.ids, self.turn_start = [], 0
        for copy in copies:
            self._append(copy)

    def mark(self, state: Literal["gone", "undone"], ids: list[str]) -> None:
        marked = set(ids)
        for at, id in enumerate(self._prompt_ids):
            if id in marked and self.prompts[at].state != "undone":
                self.prompts[at] = self.prompts[at]._replace(state=state)


def _comparable_content(message: Json) -> str:
    return json.dumps(message.get("content"), sort_keys=True)
