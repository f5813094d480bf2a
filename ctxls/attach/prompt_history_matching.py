"""Brings the record of prompts into line with what a host's own history shows."""

from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher

from ctxls.hosts.hooking.events import PastPrompt
from ctxls.task.prompt_record import Prompt, fingerprint


class PromptHistory:
    """The prompts in a host's history. Each is matched by its text and its neighbours, as a user may repeat one."""

    def __init__(self, past: Sequence[PastPrompt]) -> None:
        self._past = past
        self._keys = [(fingerprint(each.text), bool(each.reply_to)) for each in past]

    def _matches(self, record: Sequence[Prompt]) -> dict[int, int]:
        """Map positions in the record to positions in the history."""
        keys = [(each.fingerprint, bool(each.reply_to)) for each in record]
        blocks = SequenceMatcher(None, keys, self._keys, autojunk=False).get_matching_blocks()
        return {block.a + step: block.b + step for block in blocks for step in range(block.size)}

    def update(self, record: Sequence[Prompt], parse: Callable[[str, str], Prompt | None]) -> list[Prompt]:
        """Return the record without the words of undone turns, and with those that were typed into dialogs."""
        matches = self._matches(record)
        matched = set(matches.values())

        def new_replies(start: int, turn: int | None) -> Iterator[Prompt]:
            for index in range(start, len(self._past)):
                reply = self._past[index]
                if index in matched or not reply.reply_to:
                    return
                if reply.state != "undone" and (prompt := parse(reply.text, reply.reply_to)):
                    yield prompt._replace(turn=turn)

        # A conversation that the host opened itself, as with an approved plan, may begin with replies.
        leading = matches.get(0, len(self._past))
        updated = list(new_replies(0, 1)) if all(each.reply_to for each in self._past[:leading]) else []
        for index, prompt in enumerate(record):
            if index in matches:
                updated.append(_as_undone(prompt) if self._past[matches[index]].state == "undone" else prompt)
                updated += new_replies(matches[index] + 1, prompt.turn)
            else:
                is_in_undone_turn = prompt.reply_to and updated and updated[-1].kind == "undone"
                updated.append(_as_undone(prompt) if is_in_undone_turn else prompt)
        return updated

    def count_held(self, record: Sequence[Prompt]) -> int:
        """Return how many prompts at the end of the record are still in the agent's window, skipping undone ones."""
        matches, count = self._matches(record), 0
        for index, prompt in enumerate(record):
            if prompt.kind != "undone":
                is_held = index in matches and self._past[matches[index]].state == "held"
                count = count + 1 if is_held or (count and prompt.kind == "gap") else 0
        return count

    def shared_part(self, record: Sequence[Prompt]) -> list[Prompt]:
        """Return the part of an original's record that comes before this history was forked from it."""
        return list(record[: max(self._matches(record), default=len(record)) + 1])


def _as_undone(prompt: Prompt) -> Prompt:
    return prompt._replace(text="", kind="undone", confirmed=(), suggested=())
