"""The user's words as Codex's rollouts show them.

Going back starts a new rollout, which names the part of an earlier one that it continues. So does a fork.
"""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ctxls.hosts.codex.response_items import items_of
from ctxls.hosts.codex.rollout_chain import MOST_BASES, find_base, rollouts_of
from ctxls.hosts.codex.typed_prompts import ANSWERS, PLAN_APPROVALS, typed_in
from ctxls.hosts.events import PastPrompt
from ctxls.hosts.fields import Json, count, mapping, objects, string, text_of
from ctxls.hosts.hooking import dialog_replies
from ctxls.hosts.hooking.bounded_reads import all_records
from ctxls.hosts.transcripts.unreadable_records import UNFORESEEN

_SIGNS = ("user", "compacted", "thread_rolled_back", "request_user_input", "function_call_output")
_NOTE = "user_note: "
_OTHER = "None of the above"

# Each by its rollout, the number of its record there, and its place in that record.
_Words = dict[tuple[str, int, int], PastPrompt]


def past_prompts(rollout: str, thread: str, *, compacted: bool) -> list[PastPrompt]:
    """If a hook says that it was `compacted` and the rollout does not yet show that, no prompt is sure to be held."""
    file = Path(rollout)
    reader = _Reader(file)
    every: _Words = {}
    for earlier in rollouts_of(file, thread):
        every |= {key: each._replace(state="undone") for key, each in _Reader(earlier).words.items()}
    if compacted and not reader.ends_compacted:
        reader.keep_only([])
    # A rollout that cannot be read, or whose base is missing, shows nothing to be undone.
    return list((every | reader.words if reader.is_whole else reader.words).values())


def said_in(prompt: str) -> list[PastPrompt]:
    """Return the user's words in a message that an interface sent in the user's role."""
    if prompt.startswith(PLAN_APPROVALS):
        return dialog_replies.plan_approval()
    if prompt.lstrip().startswith(ANSWERS):
        with suppress(*UNFORESEEN):
            given = json.loads(prompt.lstrip().removeprefix(ANSWERS).rpartition("</")[0])
            listed = given if isinstance(given, list) else [given]
            return [
                each for one in listed for each in dialog_replies.answer(string(one, "question"), string(one, "answer"))
            ]
    return [PastPrompt(text, "held")] if (text := typed_in(prompt)).strip() else []


def answers_in(arguments: Json, output: str) -> list[PastPrompt]:
    """Return the answers in the result of `request_user_input`, but for those that were asked as secrets."""
    found = []
    with suppress(*UNFORESEEN):
        answers = json.loads(output)["answers"]
        for question in objects(arguments, "questions"):
            if not question.get("isSecret"):
                given = mapping(answers, string(question, "id")).get("answers", [])
                lines = [each.removeprefix(_NOTE) for each in given if each != _OTHER or len(given) == 1]
                found += dialog_replies.answer(string(question, "question"), "\n".join(lines))
    return found


class _Reader:
    """One rollout, after all that it continues."""

    def __init__(self, file: Path) -> None:
        self.words: _Words = {}
        self.is_whole = True
        self.ends_compacted = False
        self._questions: dict[str, Json] = {}
        self._turns: list[int] = []  # how many of the words came before each message of the user's
        for each, end in reversed(list(self._chain(file))):
            for number, record in enumerate(all_records(each, *_SIGNS, end=end)):
                with suppress(*UNFORESEEN):
                    self.words |= {(each.name, number, at): said for at, said in enumerate(self._read(record))}

    def _chain(self, file: Path) -> Iterator[tuple[Path, int | None]]:
        """Yield the rollouts from the newest back, each with the offset at which the next leaves it."""
        end = None
        for _ in range(MOST_BASES):
            yield file, end
            if (meta := next(all_records(file, "session_meta"), None)) is None:
                break
            if not (base := mapping(mapping(meta, "payload"), "history_base")):
                return
            end = count(base, "end_byte_offset", -1)
            if end < 0 or (earlier := find_base(file, string(base, "thread_id"))) is None:
                break
            file = earlier
        self.is_whole = False

    def _read(self, record: Json) -> list[PastPrompt]:
        item = record["payload"]
        if record["type"] == "compacted":
            self.keep_only([said for each in objects(item, "replacement_history") for said in _said(each) or ()])
        elif item["type"] == "thread_rolled_back":  # how older versions go back
            self._undo(item["num_turns"])
        elif record["type"] == "response_item":
            self.ends_compacted = False
            if item["type"] == "function_call" and item["name"] == "request_user_input":
                self._questions[item["call_id"]] = json.loads(item["arguments"])
            elif item["type"] == "function_call_output" and item["call_id"] in self._questions:
                return answers_in(self._questions[item["call_id"]], text_of(item["output"]))
            elif (said := _said(item)) is not None:
                self._turns.append(len(self.words))
                return said
        return []

    def keep_only(self, kept: list[PastPrompt]) -> None:
        """A compaction keeps the newest prompts. The oldest of them may be cut, and then has another text."""
        self.ends_compacted, left = True, Counter(kept)
        for key, each in reversed(self.words.items()):
            if each.state == "held" and left[each] > 0:
                left[each] -= 1
            elif each.state == "held":
                self.words[key] = each._replace(state="gone")

    def _undo(self, turns: int) -> None:
        if undone := self._turns[-turns:] if turns > 0 else []:
            del self._turns[-turns:]
            for key in list(self.words)[undone[0] :]:
                self.words[key] = self.words[key]._replace(state="undone")


def _said(item: Json) -> list[PastPrompt] | None:
    """None unless it is a message of the user's. Its hook gets the texts as one, without the tags around images."""
    if item.get("type") != "message" or item.get("role") != "user":
        return None
    texts = [each.text for each in items_of(item) if each.kind == "user" or each.text.startswith(ANSWERS)]
    return said_in("".join(each for each in texts if not each.startswith(("<image", "</image>")))) if texts else None
