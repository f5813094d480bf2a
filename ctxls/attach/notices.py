"""What an attached agent is told: only what it does not know, constraints first, within the host's limit."""

import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ctxls.activity.sessions import Session
from ctxls.base.secrets import mask_secrets
from ctxls.task import task_text
from ctxls.task.notice_mark import NOTICE_MARK
from ctxls.task.prompt_record import Prompt, retired_rules
from ctxls.task.state import TaskState

if TYPE_CHECKING:
    from ctxls.task.prompts.rendering import PromptsText

_RECAP = f"{NOTICE_MARK} The history was compacted. This is from the task's record, and is not a new request."
_RESERVE = 400  # bytes, to say what was left out
_LIST_BYTES = 1_500
_LEDGER_SHARE = 0.2  # of the room, which the user's prompts leave for what the agent did


class NoticeFacts(NamedTuple):
    """What there is to tell."""

    task: TaskState
    pinned: list[str]
    recalled: Sequence[str] = ()
    gone: Sequence[str] = ()  # the packs that the last compaction took
    prompts: Sequence[Prompt] = ()  # the record, if the agent may have lost any of it
    retell: "Callable[[int], PromptsText] | None" = None  # writes that out within so many bytes


class _Page:
    def __init__(self, room: int) -> None:
        self.lines: list[str] = []
        self.room = room

    def add(self, text: str) -> bool:
        text = mask_secrets(text)  # format 1 stored rules unmasked
        if (size := len(text.encode(errors="replace")) + 1) > self.room:
            return False
        self.lines.append(text)
        self.room -= size
        return True

    def add_list(self, heading: str, items: Sequence[str], most: int = _LIST_BYTES) -> None:
        """The first that fit."""
        part = _Page(min(most, self.room) - 30)
        if items and part.add(heading) and (taken := sum(part.add(f"- {each}") for each in items)):
            self.add("\n".join(part.lines + [f"- and {len(items) - taken:,} more"] * (taken < len(items))))


def tell(session: Session, facts: NoticeFacts, room: int, show_task: Callable[[], str]) -> str:
    """Notes in `session` that it was told. Constraints that do not fit stay untold, and so go with the next hook.

    `show_task` gives the command that prints the whole task.
    """
    task, page = facts.task, _Page(room - _RESERVE)
    left_out = _add_constraints(page, session, task)
    told = (*session.rules, *session.suggestions, *session.facts, *session.doubted_facts)
    gone = [each for each in told if each not in (*task.constraints, *facts.pinned)]
    page.add_list(task_text.WITHDRAWN, list(dict.fromkeys(gone + retired_rules(facts.prompts, task.constraints))), room)
    session.never_told(set(gone))
    session.doubted_facts = []
    unconfirmed = {rule: at for rule, at in session.rules.items() if rule in task.suggested_constraints}
    page.add_list(task_text.UNCONFIRMED, list(unconfirmed) if session.compacted else [], room)
    session.never_told(set(unconfirmed))
    session.suggestions |= unconfirmed

    text = task_text.progress(task)
    if text != session.task and not page.add(text or task_text.NO_PROGRESS):
        page.add(task_text.short(task.without_constraints()))
        left_out += 1
    page.add_list("Project facts:", [each for each in facts.pinned if each not in session.facts], room)
    session.task, session.facts = text, facts.pinned
    if facts.retell:
        _add_prompts(page, session, facts, facts.retell, room)
    if session.owed:
        _recap(page, session, facts.gone)
    page.add_list("Notes from earlier work:", facts.recalled, room)

    heading, session.owed = _RECAP if session.owed else task_text.NEWS, False
    more = [f"There is more than fits here. Before you go on, read it all: {show_task()}"] if left_out else []
    lines = list(filter(None, page.lines))
    return "\n".join([heading, *lines, *more]).rstrip() if lines else ""


def _add_constraints(page: _Page, session: Session, task: TaskState) -> int:
    """Return how many did not fit."""
    untold = [rule for rule in task.confirmed_constraints if not session.rules.get(rule)]
    left_out = 0
    if untold:
        page.add(task_text.RULES)
    whole_room = page.room
    for rule in untold:
        fits = not left_out and page.add(f"- {rule}")
        left_out += not fits
        if fits or len(rule.encode()) + 3 > whole_room:  # one that never will is pointed to, once
            session.rules[rule] = time.time()
    return left_out


def _add_prompts(
    page: _Page, session: Session, facts: NoticeFacts, retell: "Callable[[int], PromptsText]", room: int
) -> None:
    """If the rest has taken most of the room, they go with the next hook."""
    if page.room < room / 2:
        return
    ledger = _Page(int(room * _LEDGER_SHARE))
    unused = ledger.room
    if session.owed:
        _recap(ledger, session, facts.gone)
    text, rest = retell(page.room - (unused - ledger.room) - 2)
    if text:
        page.add(f"{text}\n")
    session.suggestions |= {rule: time.time() for rule in facts.task.suggested_constraints if rule in text}
    session.needs_prompts, session.untold_prompts = False, [prompt.key for prompt in rest]


def _one_line(name: str) -> str:
    """So that nothing an agent writes can pose as a constraint."""
    return " ".join(name.splitlines())


def _recap(page: _Page, session: Session, gone: Sequence[str]) -> None:
    changed = [path + f" ({times} times)" * (times > 1) for path, times in reversed(session.changed.items())]
    page.add_list("Files that you have changed:", list(map(_one_line, changed)))
    page.add_list(
        "You no longer hold this code. Before you rely on it, get it again with get_project_context or a read:",
        [_one_line(each) for each in (*reversed(gone), *reversed(session.lost))],
    )
    commands = [command + f" → {outcome}" * bool(outcome) for command, outcome in reversed(session.commands.items())]
    page.add_list("Commands that you have run, the latest first:", commands)
