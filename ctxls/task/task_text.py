"""The task state as an agent or a user reads it."""

from collections.abc import Iterable, Sequence
from itertools import count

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


def constraints_text(state: TaskState) -> str:
    rules = state.confirmed_constraints
    return mask_secrets("\n".join([RULES, *(f"- {rule}" for rule in rules)])) if rules else ""


def _joined(lines: Iterable[str]) -> str:
    body = "\n".join(filter(None, lines))
    return f"{_HEADING}\n{body}" if body else ""


def _headline(state: TaskState) -> list[str]:
    return [
        f"Goal: {state.goal}" * bool(state.goal),
        f"Current step: {state.current_step}" * bool(state.current_step),
    ]


def least(state: TaskState) -> str:
    """What no cap may cut."""
    headline = _headline(state)
    if sum(map(len, headline)) > _LONGEST_REQUIRED:
        headline = ["(Goal and step left out: update_task shows them.)"]
    return _joined([*headline, constraints_text(state)])


def short(state: TaskState) -> str:
    return _joined([*_headline(state), constraints_text(state)])


def whole(state: TaskState, facts: Sequence[str] = ()) -> str:
    lists = {
        "Completed": state.completed,
        "Pending": state.pending,
        "Decided": state.decisions,
        "Rejected": tuple(map(str, state.rejected)),
    }
    lines = [*_headline(state), *(f"{name}: {'; '.join(items)}" for name, items in lists.items() if items)]
    phase = f"Phase: {state.phase}" if any(lines) or state.phase != TaskState().phase else ""
    return _joined([*lines, phase, *(f"Project fact: {fact}" for fact in facts), constraints_text(state)])


def progress(state: TaskState) -> str:
    """All but the constraints."""
    return whole(state.without_constraints())


def numbered(state: TaskState) -> str:
    """With the numbers by which edits can name things."""
    number = count(1)
    marks = dict.fromkeys(state.completed, "x") | {state.current_step: ">"}
    sections = {
        "Steps": [f"{next(number)}. [{marks.get(step, ' ')}] {step}" for step in state.steps],
        "Decisions": [f"{next(number)}. {each}" for each in state.decisions],
        "Rejected": [f"{next(number)}. {each}" for each in state.rejected],
        "Constraints": [
            f"{at}. {rule}" + " (project)" * (rule in state.project_constraints)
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
