"""Builds and receives a handoff: a summary of limited size that one agent gives another in place of its history."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from heapq import merge
from typing import Any

from ctxls.memory.secret_masking import masked_copy
from ctxls.memory.task_source import TaskSource
from ctxls.memory.window_state import WindowState
from ctxls.task.notice_mark import NOTICE_MARK
from ctxls.task.prompt_record import Prompt, retired_rules
from ctxls.task.state import TaskState

_LISTS = {
    "pending": "Pending",
    "completed": "Completed",
    "changed": "Files changed",
    "rejected": "Rejected",
    "decisions": "Decisions and causes",
}


@dataclass(frozen=True)
class Handoff:
    sender: str
    goal: str
    summary: str
    constraints: tuple[str, ...]  # these are never cut, and so do not count against the limit
    decisions: tuple[str, ...]
    rejected: tuple[str, ...]
    changed: tuple[str, ...]
    completed: tuple[str, ...]
    pending: tuple[str, ...]
    ref: str | None = None  # the reference of the whole handoff, if this one is shortened
    suggested_constraints: tuple[str, ...] = ()  # those of `constraints` that the user has not confirmed
    prompts: tuple[Prompt, ...] = field(default=(), repr=False)  # all the user's prompts, for a ChatMemory
    record: str = ""  # as many of the prompts as fit the limit, for any other reader

    @property
    def confirmed_constraints(self) -> list[str]:
        return [rule for rule in self.constraints if rule not in self.suggested_constraints]

    def __str__(self) -> str:
        lines = [f"{NOTICE_MARK} A handoff from {self.sender}, not a request from the user."]
        lines += [f"Goal: {self.goal}" if self.goal else "", self.summary]
        for name, heading in reversed(_LISTS.items()):
            if items := getattr(self, name):
                lines.append(f"{heading}: {'; '.join(items)}")
        if confirmed := self.confirmed_constraints:
            lines += ["The user's constraints:", *(f"- {rule}" for rule in confirmed)]
        lines += [self.record, f"This is shortened. The whole is {self.ref}." if self.ref else ""]
        return "\n".join(filter(None, lines))


def handoff_from(state: WindowState, task: TaskState, sender: str, summary: str | None) -> Handoff:
    """By default the summary is the agent's last reply."""
    replies = (each.text for each in reversed(state.messages) if each.role == "assistant" and each.text)
    return Handoff(
        sender,
        task.goal,
        masked_copy(next(replies, "") if summary is None else summary),
        task.constraints,
        tuple(dict.fromkeys([*state.archive.conclusions, *task.decisions])),
        tuple(map(str, task.rejected)),
        tuple(state.archive.ledger.changed),
        task.completed,
        task.steps[len(task.completed) :],
        suggested_constraints=task.suggested_constraints,
    )


def shorten_handoff(
    whole: Handoff, tokens: int, count: Callable[[str], int], store: Callable[[str], str | None]
) -> Handoff:
    """Halve the longest part until the handoff fits in `tokens`. Lists keep their latest entries."""

    def fits(handoff: Handoff) -> bool:
        return count(str(replace(handoff, constraints=()))) <= tokens

    if fits(whole) or (ref := store(str(whole))) is None:
        return whole
    handoff = replace(whole, ref=ref)
    while not fits(handoff):
        name = max(("summary", "goal", *_LISTS), key=lambda each: len("".join(getattr(handoff, each))))
        if not (part := getattr(handoff, name)):
            break
        half = len(part) // 2
        shorter: Any = part[:half] if isinstance(part, str) else part[len(part) - half :]
        handoff = replace(handoff, **{name: shorter})
    return handoff


def merge_into_task(handoff: Handoff, task_source: TaskSource, turn: int) -> None:
    """Add the handoff's prompts to the task in the order of typing, and its constraints unless retired there."""
    own = task_source.prompts()
    retired, known = retired_rules(own, task_source.task().constraints), {prompt.key for prompt in own}
    new = [prompt for prompt in handoff.prompts if prompt.key not in known]
    if own:  # none of them is this conversation's current request
        new = [prompt._replace(reply_to=prompt.reply_to or "in another conversation") for prompt in new]
    if new:
        task_source.replace_prompts(list(merge(own, new, key=lambda prompt: prompt.time)))
    confirmed = [rule for rule in handoff.confirmed_constraints if rule not in retired]
    suggested = [rule for rule in handoff.suggested_constraints if rule not in retired]
    add_constraints(task_source, confirmed, suggested, turn)


def add_constraints(task_source: TaskSource, confirmed: Sequence[str], suggested: Sequence[str], turn: int) -> None:
    """The later of two constraints wins, so those that were typed keep the order of their prompts."""
    task = task_source.task()
    confirmed = [rule for rule in confirmed if rule not in task.confirmed_constraints]
    suggested = [rule for rule in suggested if rule not in task.constraints]
    typed = [rule for prompt in task_source.prompts() for rule in prompt.confirmed]

    def in_typed_order(now: TaskState) -> TaskState:
        both = now.with_rules(confirmed, suggested)
        return both.with_rules([rule for rule in typed if rule in both.own_constraints])

    if confirmed or suggested:
        task_source.change(in_typed_order, "library", turn)
