"""This module lists the user's prompts from Claude Code's transcript, and says which are undone, held or gone.

Each record names its parent. Going back writes nothing: the next record just names an earlier one as its parent.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ctxls.hosts.claude.record import COMPACTION, TURN_END, ClaudeRecord
from ctxls.hosts.claude.user_words import typed_text
from ctxls.hosts.hooking import dialog_replies
from ctxls.hosts.hooking.bounded_reads import all_records, last_records
from ctxls.hosts.hooking.events import HookEvent, PastPrompt
from ctxls.hosts.json_fields import SHAPE_ERRORS, Json, get_dict, get_str, text_of

_KEYWORDS = ("parentUuid", "queue-operation", "explicit")
_TURN_BYTES = 1_000_000
_LONG_AGO = 1.0
# The first wording is the terminal's, and the second the editor extension's.
_REFUSAL = re.compile(
    r"The user doesn't want to proceed with this tool use\..{0,200}?"
    r"(?:the user said:|the following reason for the rejection:)(.*?)(?:\n\nNote: The user's next message.*)?",
    re.DOTALL,
)
_PLAN_APPROVED = "User has approved"
_NO_ANSWER = ("[No preference]", "(notes only)")


def list_prompts(event: HookEvent, payload: Json) -> list[PastPrompt]:
    """Return the user's words, oldest first. A compaction is recorded only after its hook, so the event says that."""
    tree = _RecordTree(_records_with_origin(event))
    if compacted := event.kind == "compacted" and not event.agent:
        tree.continue_from(os.getenv("CTXLS_LAST_MESSAGE", ""))  # the mod names the last message that was summarised
    return list(tree.prompts(compacted=compacted))


def check_ending_turn(event: HookEvent) -> HookEvent:
    """Mark the event as rewound if the turn may have undone another, or has words that no hook delivered."""
    turn: list[ClaudeRecord] = []
    for record in map(ClaudeRecord, last_records(event.transcript, _TURN_BYTES, *_KEYWORDS)):
        turn.append(record)
        if record.kind == TURN_END:
            tree = _RecordTree(reversed(turn))
            if not tree.lacks_a_parent and not any(each.reply_to or each.state == "undone" for each in tree.prompts()):
                return event
            break
    if not turn:
        return event
    return event._replace(rewound=True, undone_since=_RecordTree(_records(event.transcript)).undone_since())


def _records(transcript: str | Path) -> Iterator[ClaudeRecord]:
    return map(ClaudeRecord, all_records(transcript, *_KEYWORDS))


def _records_with_origin(event: HookEvent) -> Iterator[ClaudeRecord]:
    """A fork's transcript begins at the last compaction of its origin, so the earlier records are taken from there."""
    last_summarised = get_str(next(all_records(event.transcript, "parentUuid"), {}), "logicalParentUuid")
    if last_summarised and event.find_origin and (origin := event.find_origin()):
        earlier = []
        for record in _records(Path(event.transcript).with_name(f"{Path(origin).name}.jsonl")):
            earlier.append(record)
            if record.uuid == last_summarised:
                yield from earlier
                break
    yield from _records(event.transcript)


class _RecordTree:
    """This holds the main agent's records, numbered in the order of the file, each with the number of its parent."""

    def __init__(self, records: Iterable[ClaudeRecord]) -> None:
        self.lacks_a_parent = False  # some record follows one that is not here
        self._numbers: dict[str, int] = {}  # by uuid
        self._parents: list[int] = []  # -1 stands for the start of the conversation
        self._times: dict[int, float] = {}
        self._compactions: list[int] = []
        self._last_turn_end = -1
        self._calls: dict[str, Json] = {}  # by id
        self._prompts: list[tuple[int, PastPrompt]] = []  # each with the number of its record
        for record in records:
            if record.kind == "queue-operation":
                self._add_withdrawn_prompt(record.fields)
            elif record.kind == "last-prompt":
                self.continue_from(get_str(record.fields, "leafUuid"))
            elif record.uuid and not record.is_sub_agents:
                self._add(record)

    def continue_from(self, uuid: str) -> None:
        """Note that the conversation goes on from that record, if no compaction has followed it."""
        if self._numbers.get(uuid, -1) > max(self._compactions, default=-1):
            self._parents.append(self._numbers[uuid])

    def _add_withdrawn_prompt(self, operation: Json) -> None:
        """A prompt's hook runs as it is queued, and the user can still take it out of the queue to edit it."""
        if get_str(operation, "operation").startswith("pop") and (text := typed_text(text_of(operation))):
            self._prompts.append((len(self._parents) - 1, PastPrompt(text, "undone")))

    def _add(self, record: ClaudeRecord) -> None:
        number = len(self._parents)
        if self._numbers.setdefault(record.uuid, number) != number:
            return  # it is written again, after a compaction that keeps it
        self._parents.append(self._parent_of(record, number - 1))
        self._times[number] = record.time
        if record.kind == COMPACTION or record.is_summary:
            self._compactions.append(number)
        elif record.kind == TURN_END:
            self._last_turn_end = number
        with suppress(*SHAPE_ERRORS):
            blocks = record.blocks
            self._calls |= {get_str(each, "id"): each for each in blocks if get_str(each, "type") == "tool_use"}
            if blocks and get_str(blocks[0], "type") == "tool_result":
                self._prompts += [(number, each) for each in _dialog_replies_in(record, self._calls)]
            elif text := record.typed_prompt:
                self._prompts.append((number, PastPrompt(text, "held")))

    def _parent_of(self, record: ClaudeRecord, previous: int) -> int:
        """Return the number of the parent. If that is unsure it is the `previous` record, so that nothing is undone."""
        if record.kind == COMPACTION:
            details = record.compaction_details
            is_command = details.get("trigger") == "manual" and "messagesSummarized" not in details
            last_summarised = self._numbers.get(get_str(record.fields, "logicalParentUuid"), previous)
            return min(last_summarised, previous) if is_command else previous
        if (parent := self._numbers.get(record.parent_uuid, previous + 1)) <= previous:
            return parent
        self.lacks_a_parent |= previous >= 0
        return -1 if record.has_no_parent else previous

    def _undone_records(self) -> set[int]:
        """Return the records that the newest one does not descend from, each stretch from its first prompt on.

        The results of calls that ran side by side are on branches too, but no prompt leads to them.
        """
        prompts = {number for number, each in self._prompts if not each.reply_to and each.state != "undone"}
        undone: set[int] = set()
        number = len(self._parents) - 1
        while number >= 0:
            parent = self._parents[number]
            start = max([parent, *(each for each in self._compactions if each < number)]) + 1
            first_prompt = next((each for each in range(start, number) if each in prompts), number)
            undone.update(range(first_prompt, number))
            number = parent
        return undone

    def undone_since(self) -> float:
        """Return the time to which the user went back since the last turn ended, or 0."""
        resumed = max(self._undone_records(), default=-1) + 1
        if resumed == 0 or resumed <= self._last_turn_end:
            return 0
        return self._times.get(self._parents[resumed]) or _LONG_AGO

    def prompts(self, *, compacted: bool = False) -> Iterator[PastPrompt]:
        undone = self._undone_records()
        first_held = len(self._parents) if compacted else max(self._compactions, default=-1)
        last_sent = {each.text.strip(): at for at, (_, each) in enumerate(self._prompts) if each.state != "undone"}
        for at, (number, prompt) in enumerate(self._prompts):
            if prompt.state == "undone":
                # Older versions run no hook for a queued prompt, so one that was sent after all is recorded once.
                if last_sent.get(prompt.text.strip(), -1) < at:
                    yield prompt
            elif number in undone:
                yield prompt._replace(state="undone")
            else:
                yield prompt._replace(state="gone") if number < first_held else prompt


def _dialog_replies_in(record: ClaudeRecord, calls: dict[str, Json]) -> list[PastPrompt]:
    """Return what the user typed into a dialog. Only the record of the call's result has it all."""
    result, *other_blocks = record.blocks
    call = calls.get(get_str(result, "tool_use_id"), {})
    tool, arguments = get_str(call, "name"), get_dict(call, "input")
    if tool == "AskUserQuestion":  # Claude Code words a refusal of this one itself
        return _answers(get_dict(record.fields, "toolUseResult"))
    if words := _reason_for_refusal(record.fields, result, tool):
        if tool == "ExitPlanMode":
            return dialog_replies.for_plan_refusal(words)
        return dialog_replies.for_tool_refusal(tool, arguments, words)
    words = typed_text(text_of(other_blocks)) if _may_be_users_decision(record.fields) else ""
    if tool == "ExitPlanMode" and text_of(result).startswith(_PLAN_APPROVED):
        return dialog_replies.for_plan_approval(words)
    return dialog_replies.for_tool_approval(tool, arguments, words)


def _may_be_users_decision(fields: Json) -> bool:
    """Older versions do not record who decided, and then it may have been the user."""
    return "permissionDecision" not in fields or get_str(fields["permissionDecision"], "source").startswith("user")


def _reason_for_refusal(fields: Json, result: Json, tool: str) -> str:
    if not result.get("is_error") or not _may_be_users_decision(fields) or fields.get("feedbackTyped") is False:
        return ""
    if "userFeedback" in fields:
        return get_str(fields, "userFeedback")
    # A server chooses the whole text of its errors, so it could word one as a refusal.
    if tool.startswith("mcp__") and get_str(fields.get("permissionDecision"), "decision") != "reject":
        return ""
    refusal = _REFUSAL.fullmatch(text_of(result))
    return typed_text(refusal[1]) if refusal else ""


def _answers(outcome: Json) -> list[PastPrompt]:
    if "afkTimeoutMs" in outcome:  # the dialog closed by itself
        return []
    found = []
    for question, chosen in get_dict(outcome, "answers").items():
        remarks = get_dict(get_dict(outcome, "annotations"), question)
        is_answer = isinstance(chosen, str) and chosen not in _NO_ANSWER and "unanswered" not in remarks
        found += dialog_replies.for_answer(question, f"{chosen if is_answer else ''}\n{get_str(remarks, 'notes')}")
    return found + dialog_replies.for_answer("", get_str(outcome, "response"))
