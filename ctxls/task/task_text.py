"""Writes the task state for an agent or a user to read, and recognises that text when a user pastes it back."""

import re
from collections.abc import Iterable, Sequence
from itertools import count

from ctxls.base.lazy_patterns import lazy
from ctxls.base.secrets import mask_secrets
from ctxls.task.notice_mark import NOTICE_MARK
from ctxls.task.state import TaskState

NEWS = f"{NOTICE_MARK} From the task's record, not a new request:"
NO_PROGRESS = "The task now has no goal, steps or decisions."
RULES = "The user's constraints, binding (where two conflict, the later wins):"
WITHDRAWN = "No longer in force:"
UNCONFIRMED = "These are not confirmed constraints. Judge by the user's prompts whether they still hold:"
_HEADING = "# Task"
_LONGEST_REQUIRED = 300  # characters of goal and step that are never left out
# It matches the start of what `_with_heading` writes, if constraints or a pack follow, and of `constraints_text`.
_TASK_TEXT = lazy(
    r"^(?:# Task\r?\n(?:(?:\(?Goal|Current step|Completed|Pending|Decided|Rejected|Phase|Project fact)\b.*\n)++"
    r"(?=The user's constraints, binding|\r?\n(?:Note:|# ))|(?:# Task\r?\n)?The user's constraints, binding)",
    re.MULTILINE,
)


def task_text_starts(text: str) -> list[int]:
    """Return the positions at which text that this module wrote starts."""
    is_possible = _HEADING in text or "constraints, binding" in text
    return [found.start() for found in _TASK_TEXT.finditer(text)] if is_possible else []


def constraints_text(state: TaskState) -> str:
    rules = state.confirmed_constraints
    return mask_secrets("\n".join([RULES, *(f"- {rule}" for rule in rules)])) if rules else ""


def _with_heading(lines: Iterable[str]) -> str:
    body = "\n".join(filter(None, lines))
    return f"{_HEADING}\n{body}" if body else ""


def _headline(state: TaskState) -> list[str]:
    fields = {"Goal": state.goal, "Current step": state.current_step}
    return [f"{name}: {text}" for name, text in fields.items() if text]


def required_text(state: TaskState) -> str:
    """Return the text that every pack must hold, however small its cap."""
    headline = _headline(state)
    if sum(map(len, headline)) > _LONGEST_REQUIRED:
        headline = ["(Goal and step left out: update_task shows them.)"]
    return _with_heading([*headline, constraints_text(state)])


def short_text(state: TaskState) -> str:
    """Return the goal, the current step and the constraints."""
    return _with_heading([*_headline(state), constraints_text(state)])


def full_text(state: TaskState, facts: Sequence[str] = ()) -> str:
    lists = {
        "Completed": state.completed,
        "Pending": state.pending,
        "Decided": state.decisions,
        "Rejected": tuple(map(str, state.rejected)),
    }
    lines = [*_headline(state), *(f"{name}: {'; '.join(items)}" for name, items in lists.items() if items)]
    phase = f"Phase: {state.phase}" if lines or state.phase != TaskState().phase else ""
    return _with_heading([*lines, phase, *(f"Project fact: {fact}" for fact in facts), constraints_text(state)])


def progress_text(state: TaskState) -> str:
    """Return the whole task without its constraints."""
    return full_text(state.without_constraints())


def numbered_text(state: TaskState) -> str:
    """Return the task with the numbers by which the user's edits can name its steps and constraints."""
    number = count(1)
    marks = dict.fromkeys(state.completed, "x") | {state.current_step: ">"}
    sections = {
        "Steps": [f"{next(number)}. [{marks.get(step, ' ')}] {step}" for step in state.steps],
        "Decisions": [f"{next(number)}. {each}" for each in state.decisions],
        "Rejected": [f"{next(number)}. {each}" for each in state.rejected],
        "Constraints": [
            f"{at}. {rule}" + (" (project)" if rule in state.project_constraints else "")
            for at, rule in enumerate(state.confirmed_constraints, 1)
        ],
        "Suggested from the prompts (`confirm` makes one a constraint)": [
            f"{at}. {rule}" for at, rule in enumerate(state.suggested_constraints, len(state.confirmed_constraints) + 1)
        ],
    }
    lines = [f"Goal: {state.goal or '(none)'}", f"Phase: {state.phase}"]
    for name, items in sections.items():
        lines += [f"{name}:", *(f"  {item}" for item in items)] if items else []
    return "\n".join(lines)
