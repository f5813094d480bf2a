"""The user's words as Gemini CLI's record of a chat shows them."""

import json
from contextlib import suppress

from ctxls.hosts.events import PastPrompt
from ctxls.hosts.fields import Json, mapping, objects, string, text_of
from ctxls.hosts.gemini.typed_prompts import Commands, hint_in, typed
from ctxls.hosts.gemini.user_settings import AFTER_A_SUMMARY
from ctxls.hosts.hooking import dialog_replies
from ctxls.hosts.hooking.bounded_reads import all_records
from ctxls.hosts.transcripts.unreadable_records import UNFORESEEN

_SIGNS = ("user", "gemini", "$patch", "$rewindTo")
# How the messages begin that Gemini CLI adds in the user's role. They reach no hook.
_HOSTS_OWN = (
    "<session_context>",
    "<state_snapshot>",
    "I ran the following shell command:",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "System: Potential loop detected",
)
_NUDGE = "Please continue."
_PLAN_REFUSED = "Plan rejected. User feedback: "
_PLAN_FILE = "\n\nThe plan is stored at: "
_PLAN_APPROVED = "The approved implementation plan is stored at: "


def past_prompts(record_file: str, project: str, *, compacting: bool, in_turn: bool) -> list[PastPrompt]:
    """A compaction that is due keeps about the last third of the history, of which only a running turn is sure."""
    chat = _Chat(Commands(project))
    for record in all_records(record_file, *_SIGNS):
        with suppress(*UNFORESEEN):
            chat.read(record)
    chat.end_copying()
    if compacting:
        chat.lose(chat.ids[: chat.turn_start if in_turn else None])
    return chat.words


def replies_in(tool: str, arguments: Json, output: str) -> list[PastPrompt]:
    """Return the user's words in the result of a tool that shows a dialog."""
    found = []
    if tool == "ask_user":
        with suppress(*UNFORESEEN):
            for number, text in json.loads(output)["answers"].items():
                found += dialog_replies.answer(arguments["questions"][int(number)]["question"], text)
    elif tool == "exit_plan_mode" and output.startswith(_PLAN_REFUSED):
        found += dialog_replies.plan_refusal(output.removeprefix(_PLAN_REFUSED).rpartition(_PLAN_FILE)[0])
    elif tool == "exit_plan_mode" and _PLAN_APPROVED in output:
        found += dialog_replies.plan_approval()
    return found


class _Chat:
    def __init__(self, commands: Commands) -> None:
        self.words: list[PastPrompt] = []
        self.ids: list[str] = []  # of the messages, in their order
        self.turn_start = 0  # the place among them of the last that a compaction can begin its kept part with
        self._commands = commands
        self._seen: set[str] = set()
        self._holders: list[str] = []  # for each of the words, the message that has it
        self._texts: dict[str, str] = {}  # of the messages with words, by which their copies are known
        self._calls: dict[str, Json] = {}
        self._copies: list[Json] | None = None

    def read(self, record: Json) -> None:
        changes = mapping(record, "$set")
        if "$rewindTo" in record:
            self.end_copying()
            self._rewind(record["$rewindTo"])
        elif patch := mapping(record, "$patch"):
            self.end_copying()
            self.lose([*patch.get("removeIds", ()), *(each["id"] for each in objects(patch, "updates"))])
        elif "messages" in changes:  # how older versions replace the history
            self._copies = objects(changes, "messages")
            self.end_copying()
        elif record.get("type") in ("user", "gemini"):
            self._message(record)

    def _message(self, message: Json) -> None:
        self._calls |= {each["id"]: mapping(each, "args") for each in objects(message, "toolCalls")}
        if message["id"] in self._seen:
            return
        if message["type"] == "gemini":
            if "model" in message:  # it answers a request
                self.end_copying()
            elif self._copies is None and text_of(message) == AFTER_A_SUMMARY:
                self._copies = []
        if self._copies is not None:
            self._copies.append(message)
            return
        self._place(message)
        if message["type"] == "user" and (said := self._said(message)):
            self._texts[message["id"]] = _content(message)
            self._holders += [message["id"]] * len(said)
            self.words += said

    def _place(self, message: Json) -> None:
        if message["type"] == "user" and not _results(message):
            self.turn_start = len(self.ids)
        self.ids.append(message["id"])
        self._seen.add(message["id"])

    def _said(self, message: Json) -> list[PastPrompt]:
        if results := _results(message):
            found = []
            for each in results:
                found += replies_in(each["name"], self._calls.get(each.get("id", ""), {}), _output(each))
            return found + dialog_replies.hint(hint_in(text_of(message)))
        shown, parts = text_of(message.get("displayContent")), objects(message, "content")
        sent = "".join(string(each, "text") for each in parts) if parts else text_of(message)
        if sent.startswith(_HOSTS_OWN) or sent == _NUDGE:
            return []
        text = shown if shown.startswith("/") else typed(sent, self._commands)
        return [PastPrompt(text, "held")] if text else []

    def end_copying(self) -> None:
        """What a compaction keeps is written again after its summary, under new ids."""
        if self._copies is None:
            return
        copies, self._copies = self._copies, None
        originals = [id for id in self.ids if id in self._texts]
        renamed = {}
        for copy in reversed(copies):
            if originals and self._texts[originals[-1]] == _content(copy):
                renamed[originals.pop()] = copy["id"]
        self.lose([id for id in self.ids if id not in renamed])
        self._holders = [renamed.get(id, id) for id in self._holders]
        self._texts = {new: self._texts[old] for old, new in renamed.items()}
        self.ids, self.turn_start = [], 0
        for copy in copies:
            self._place(copy)

    def lose(self, ids: list[str]) -> None:
        lost = set(ids)
        for at, holder in enumerate(self._holders):
            if holder in lost and self.words[at].state == "held":
                self.words[at] = self.words[at]._replace(state="gone")

    def _rewind(self, first: str) -> None:
        place = self.ids.index(first)
        undone, self.ids = set(self.ids[place:]), self.ids[:place]
        for at, holder in enumerate(self._holders):
            if holder in undone:
                self.words[at] = self.words[at]._replace(state="undone")


def _content(message: Json) -> str:
    return json.dumps(message.get("content"), sort_keys=True)


def _results(message: Json) -> list[Json]:
    return [found for each in objects(message, "content") if (found := mapping(each, "functionResponse"))]


def _output(result: Json) -> str:
    """Return it without what a hook added."""
    return string(result.get("response"), "output").partition("\n\n<hook_context>")[0]
