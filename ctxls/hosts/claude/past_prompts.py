"""The user's words as Claude Code's transcript shows them.

Each record names the one before it. Going back writes nothing: the next record just names an earlier one.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ctxls.hosts.claude.dialog_results import replies_in
from ctxls.hosts.claude.typed_prompts import typed_in
from ctxls.hosts.events import PastPrompt
from ctxls.hosts.fields import Json, mapping, objects, string, text_of
from ctxls.hosts.hooking.bounded_reads import all_records, last_records

_SIGNS = ("parentUuid", "queue-operation", "explicit")
_TURN_BYTES = 1_000_000
_FORK_BYTES = 8_000_000  # from the end of a transcript: room for all that a first request records
# A command that Claude Code runs itself is recorded with its name first, and reaches no hook.
_COMMAND = re.compile(
    r"<command-message>[^\n]*\s*<command-name>([^<]*)</command-name>(?:\s*<command-args>(.*)</command-args>)?", re.S
)
_LONG_AGO = 1.0
_TYPISTS = ("", "human")


def origin(transcript: str, conversation: str) -> str:
    """Of a fork, whose transcript is written only after its first prompt. Each copied reply names who asked for it."""
    askers = (string(each, "requestSessionId") for each in last_records(transcript, _FORK_BYTES, "requestSessionId"))
    return next((each for each in askers if each not in ("", conversation)), "")


def past_prompts(transcript: str, conversation: str, *, compacted: bool, last_message: str) -> list[PastPrompt]:
    """A compaction is recorded only after its hook has run. `last_message`, if known, ends what it summarises."""
    tree = _Tree(_with_originals(transcript, conversation))
    tree.go_to(last_message)
    return tree.prompts(compacted=compacted)


def has_changed(transcript: str) -> bool:
    """Whether the turn that is ending may have undone another, or has words that no hook delivered."""
    turn: list[Json] = []
    for record in last_records(transcript, _TURN_BYTES, *_SIGNS):
        turn.append(record)
        if record.get("subtype") == "stop_hook_summary":
            tree = _Tree(reversed(turn))
            return tree.has_loose_end or any(each.reply_to or each.state == "undone" for each in tree.prompts())
    return bool(turn)


def undone_since(transcript: str) -> float:
    """Return the time to which the user went back since the last turn ended, or 0."""
    return _Tree(all_records(transcript, *_SIGNS)).undone_since()


def _with_originals(transcript: str, conversation: str) -> Iterator[Json]:
    """A fork's transcript begins at the last compaction of its original, which has the records before that."""
    first = next(all_records(transcript, "parentUuid"), {})
    if (summarised := string(first, "logicalParentUuid")) and (original := origin(transcript, conversation)):
        earlier = []
        for record in all_records(Path(transcript).with_name(f"{Path(original).name}.jsonl"), *_SIGNS):
            earlier.append(record)
            if record.get("uuid") == summarised:
                yield from earlier
                break
    yield from all_records(transcript, *_SIGNS)


class _Tree:
    """The main agent's records, numbered in the order of the file."""

    def __init__(self, records: Iterable[Json]) -> None:
        self.has_loose_end = False  # some record follows one that is not here
        self._numbers: dict[str, int] = {}
        self._parents: list[int] = []  # -1 for the start of the conversation
        self._times: dict[int, object] = {}
        self._compactions: list[int] = []
        self._last_stop = -1
        self._calls: dict[str, Json] = {}
        self._words: list[tuple[int, PastPrompt]] = []
        for record in records:
            if record.get("type") == "queue-operation":
                self._take_back(record)
            elif record.get("type") == "last-prompt":
                self.go_to(string(record, "leafUuid"))
            elif not record.get("isSidechain") and string(record, "uuid"):
                self._add(record)

    def go_to(self, uuid: str) -> None:
        """Note that the conversation goes on from that record, if no compaction has followed it."""
        if self._numbers.get(uuid, -1) > max(self._compactions, default=-1):
            self._parents.append(self._numbers[uuid])

    def _take_back(self, operation: Json) -> None:
        """A prompt's hook runs as it is queued, and the user can still take it out of the queue to edit it."""
        if string(operation, "operation").startswith("pop") and (text := typed_in(text_of(operation))):
            self._words.append((len(self._parents) - 1, PastPrompt(text, "undone")))

    def _add(self, record: Json) -> None:
        number = len(self._parents)
        if self._numbers.setdefault(record["uuid"], number) != number:
            return  # it is written again, after a compaction that keeps it
        self._parents.append(self._parent(record, number - 1))
        self._times[number] = record.get("timestamp")
        if record.get("subtype") == "compact_boundary" or record.get("isCompactSummary"):
            self._compactions.append(number)
        elif record.get("subtype") == "stop_hook_summary":
            self._last_stop = number
        blocks = objects(mapping(record, "message"), "content")
        self._calls |= {string(each, "id"): each for each in blocks if each.get("type") == "tool_use"}
        if blocks and blocks[0].get("type") == "tool_result":
            self._words += [(number, each) for each in replies_in(record, self._calls)]
        elif text := _typed(record):
            self._words.append((number, PastPrompt(text, "held")))

    def _parent(self, record: Json, previous: int) -> int:
        """In doubt it is the `previous` record, by which nothing is undone."""
        if record.get("subtype") == "compact_boundary":
            about = mapping(record, "compactMetadata")
            is_command = about.get("trigger") == "manual" and "messagesSummarized" not in about
            summarised = self._numbers.get(string(record, "logicalParentUuid"), previous)
            return min(summarised, previous) if is_command else previous
        if (parent := self._numbers.get(string(record, "parentUuid"), previous + 1)) <= previous:
            return parent
        self.has_loose_end |= previous >= 0
        return -1 if record.get("parentUuid", "") is None else previous

    def _undone(self) -> set[int]:
        """Return the records that the newest one does not descend from, each stretch from its first prompt on.

        The results of calls that ran side by side are on branches too, but no prompt leads to them.
        """
        prompts = {number for number, each in self._words if not each.reply_to and each.state != "undone"}
        undone: set[int] = set()
        number = len(self._parents) - 1
        while number >= 0:
            parent = self._parents[number]
            start = max([parent, *(each for each in self._compactions if each < number)]) + 1
            undone.update(range(next((each for each in range(start, number) if each in prompts), number), number))
            number = parent
        return undone

    def undone_since(self) -> float:
        from ctxls.hosts.transcripts.following import seconds_of

        resumed = max(self._undone(), default=-1) + 1
        if resumed == 0 or resumed <= self._last_stop:
            return 0
        return seconds_of(self._times.get(self._parents[resumed])) or _LONG_AGO

    def prompts(self, *, compacted: bool = False) -> list[PastPrompt]:
        undone, lost = self._undone(), len(self._parents) if compacted else max(self._compactions, default=-1)
        last_sent = {each.text.strip(): at for at, (_, each) in enumerate(self._words) if each.state != "undone"}
        found = []
        for at, (number, prompt) in enumerate(self._words):
            if prompt.state == "undone":
                # Older versions run no hook for a queued prompt, so one that was sent after all is recorded once.
                if last_sent.get(prompt.text.strip(), -1) < at:
                    found.append(prompt)
            elif number in undone:
                found.append(prompt._replace(state="undone"))
            else:
                found.append(prompt._replace(state="gone") if number < lost else prompt)
        return found


def _typed(record: Json) -> str:
    """Return what the hook of that prompt took for the user's words."""
    queued = mapping(record, "attachment")
    if queued.get("type") == "queued_command" and queued.get("commandMode", "prompt") == "prompt":
        record, text = queued, text_of(queued.get("prompt"))
    elif record.get("type") == "user":
        text = text_of(record.get("message"))
    else:
        return ""
    is_added = record.get("isMeta") or record.get("isCompactSummary") or record.get("rowSource") == "hook"
    if is_added or record.get("promptSource") == "system" or string(record.get("origin"), "kind") not in _TYPISTS:
        return ""
    if command := _COMMAND.match(text):
        return f"{command[1]} {command[2] or ''}".strip()
    return typed_in(text).strip()
