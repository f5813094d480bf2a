"""This module lists the user's prompts from Codex's rollouts, and says which are undone, held or gone."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ctxls.hosts.codex.rollout_chain import LONGEST_CHAIN, earlier_rollouts, find_base
from ctxls.hosts.codex.user_words import ANSWERS_TAG, PLAN_APPROVALS, typed_text
from ctxls.hosts.hooking import dialog_replies
from ctxls.hosts.hooking.bounded_reads import all_records
from ctxls.hosts.hooking.events import HookEvent, PastPrompt
from ctxls.hosts.json_fields import SHAPE_ERRORS, Json, get_dict, get_dicts, get_str, text_of
from ctxls.hosts.transcripts.response_items import window_items

_KEYWORDS = ("user", "compacted", "thread_rolled_back", "request_user_input", "function_call_output")
_NOTE_LABEL = "user_note: "
_NO_OPTION = "None of the above"

# A prompt's key is its rollout's name, the number of its record there, and its index in that record.
_PromptsByPosition = dict[tuple[str, int, int], PastPrompt]


def list_prompts(event: HookEvent, payload: Json) -> list[PastPrompt]:
    """Return the user's words. `payload` is empty unless it has words from a dialog, which the rollout still lacks."""
    file = Path(event.transcript)
    current = _RolloutPrompts(file)
    undone: _PromptsByPosition = {}  # those that the current rollout does not inherit
    for earlier in earlier_rollouts(file, event.conversation):
        undone |= {key: each._replace(state="undone") for key, each in _RolloutPrompts(earlier).prompts.items()}
    if event.kind == "compacted" and not current.ends_compacted:  # the rollout does not yet show what was kept
        current.keep_only([])
    # A rollout that cannot be read, or whose base is missing, shows nothing to be undone.
    recorded = undone | current.prompts if current.is_complete else current.prompts
    answers = _answers_in(get_dict(payload, "tool_input"), text_of(payload.get("tool_response")))
    return [*recorded.values(), *answers, *_prompts_in_text(get_str(payload, "prompt"))]


def _prompts_in_text(text: str) -> list[PastPrompt]:
    """Return the user's words in a message that an interface sent in the user's role."""
    if text.startswith(PLAN_APPROVALS):
        return dialog_replies.for_plan_approval()
    if text.lstrip().startswith(ANSWERS_TAG):
        with suppress(*SHAPE_ERRORS):
            answers, found = json.loads(text.lstrip().removeprefix(ANSWERS_TAG).rpartition("</")[0]), []
            for each in answers if isinstance(answers, list) else [answers]:
                found += dialog_replies.for_answer(get_str(each, "question"), get_str(each, "answer"))
            return found
    return [PastPrompt(typed, "held")] if (typed := typed_text(text)).strip() else []


def _answers_in(arguments: Json, output: str) -> Iterator[PastPrompt]:
    """Yield the answers in the result of `request_user_input`, except those that were asked for as secrets."""
    with suppress(*SHAPE_ERRORS):
        answers = json.loads(output)["answers"]
        for question in get_dicts(arguments, "questions"):
            if not question.get("isSecret"):
                chosen = get_dict(answers, get_str(question, "id")).get("answers", [])
                lines = [each.removeprefix(_NOTE_LABEL) for each in chosen if each != _NO_OPTION or len(chosen) == 1]
                yield from dialog_replies.for_answer(get_str(question, "question"), "\n".join(lines))


class _RolloutPrompts:
    """This holds the prompts of one rollout, after those of the rollouts that it continues."""

    def __init__(self, file: Path) -> None:
        self.prompts: _PromptsByPosition = {}
        self.is_complete = True  # every rollout that it continues was found
        self.ends_compacted = False
        self._questions: dict[str, Json] = {}  # by the ids of their calls
        self._turn_starts: list[int] = []  # how many of the prompts came before each message of the user's
        self._read_rollout(file)

    def _read_rollout(self, file: Path, end: int | None = None, depth: int = 1) -> None:
        """Read the rollouts that this one continues, and then this one up to the offset `end`."""
        meta = next(all_records(file, "session_meta"), {})
        history_base = get_dict(meta.get("payload"), "history_base")
        if depth < LONGEST_CHAIN and (base := find_base(file, history_base)):
            self._read_rollout(*base, depth + 1)
        elif history_base or not meta:
            self.is_complete = False
        for number, record in enumerate(all_records(file, *_KEYWORDS, end=end)):
            with suppress(*SHAPE_ERRORS):
                self.prompts |= {(file.name, number, at): prompt for at, prompt in enumerate(self._read(record))}

    def _read(self, record: Json) -> Iterable[PastPrompt]:
        item = record["payload"]
        if record["type"] == "compacted":
            kept = get_dicts(item, "replacement_history")
            self.keep_only([prompt for each in kept for prompt in _prompts_in_item(each) or ()])
        elif item["type"] == "thread_rolled_back":  # this is how older versions go back
            self._undo(item["num_turns"])
        elif record["type"] == "response_item":
            self.ends_compacted = False
            if item["type"] == "function_call" and item["name"] == "request_user_input":
                self._questions[item["call_id"]] = json.loads(item["arguments"])
            elif item["type"] == "function_call_output" and item["call_id"] in self._questions:
                return _answers_in(self._questions[item["call_id"]], text_of(item["output"]))
            elif (prompts := _prompts_in_item(item)) is not None:
                self._turn_starts.append(len(self.prompts))
                return prompts
        return []

    def keep_only(self, kept: list[PastPrompt]) -> None:
        """Mark all as gone but the newest, which a compaction keeps. One that it cut has another text, so is gone."""
        self.ends_compacted, unmatched = True, Counter(kept)
        for key, each in reversed(self.prompts.items()):
            if each.state == "held" and unmatched[each] > 0:
                unmatched[each] -= 1
            elif each.state == "held":
                self.prompts[key] = each._replace(state="gone")

    def _undo(self, turns: int) -> None:
        if turns > 0 and (undone := self._turn_starts[-turns:]):
            del self._turn_starts[-turns:]
            for key in list(self.prompts)[undone[0] :]:
                self.prompts[key] = self.prompts[key]._replace(state="undone")


def _prompts_in_item(item: Json) -> list[PastPrompt] | None:
    """Return None unless it is the user's message. Its texts are joined without image tags, as its hook got them."""
    if item.get("type") != "message" or item.get("role") != "user":
        return None
    texts = [each.text for each in window_items(item) if each.kind == "user" or each.text.startswith(ANSWERS_TAG)]
    joined = "".join(each for each in texts if not each.startswith(("<image", "</image>")))
    return _prompts_in_text(joined) if texts else None
