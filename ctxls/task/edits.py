"""Defines the edits that a user or an agent can make. Each is a function from one task state to the next."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ctxls.base.errors import CtxlsError
from ctxls.base.secrets import mask_typed
from ctxls.task.prompt_record import LONGEST_TEXT
from ctxls.task.state import PHASES, Rejected, TaskState


def _check_text(text: str, what: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise CtxlsError(f"That is {len(text):,} characters; {what} may have {LONGEST_TEXT:,}. Nothing changed.")
    if not text.strip():
        raise CtxlsError(f"Give the text of {what}.")
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise CtxlsError(f"The text of {what} is not valid Unicode. Nothing changed.")
    return mask_typed(text.strip())


def _check_line(text: str, what: str) -> str:
    """Return the text on one line, so that nothing an agent writes can pose as a constraint."""
    return " ".join(_check_text(text, what).split())


def _pick(name: str, among: Sequence[str], what: str) -> str:
    """Return the item that has that text, or else that number."""
    name = mask_typed(name.strip())
    for spelling in (name, " ".join(name.split())):
        if spelling in among:
            return spelling
    if name.isdecimal() and len(name) < 9 and 1 <= int(name) <= len(among):
        return among[int(name) - 1]
    known = "".join(f"\n{number}. {each[:100]}" for number, each in enumerate(among, 1))
    raise CtxlsError(
        f"No {what} is {name[:100]!r}. " + (f"Give its text or its number:{known}" if known else "There is none.")
    )


def _without(items: tuple[str, ...], item: str) -> tuple[str, ...]:
    return tuple(each for each in items if each != item)


def _replace_item(items: tuple[str, ...], old: str, new: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(new if each == old else each for each in items))


def _without_step(state: TaskState, step: str) -> TaskState:
    return state._replace(
        completed=_without(state.completed, step),
        pending=_without(state.pending, step),
        current_step="" if state.current_step == step else state.current_step,
    )


def _set_goal(state: TaskState, text: str) -> TaskState:
    return state._replace(goal=_check_line(text, "a goal") if text.strip() else "")


def _add_step(state: TaskState, text: str) -> TaskState:
    step = _check_line(text, "a step")
    return state if step in (state.current_step, *state.pending) else _as_pending(state, step)


def _as_pending(state: TaskState, step: str) -> TaskState:
    return _without_step(state, step)._replace(pending=(*_without(state.pending, step), step))


def _start_step(state: TaskState, text: str) -> TaskState:
    step = _pick(text, state.steps, "step") if text.strip().isdecimal() else _check_line(text, "a step")
    return _as_current(state, step)


def _as_current(state: TaskState, step: str) -> TaskState:
    state = _without_step(state, step)
    paused = (state.current_step,) if state.current_step else ()
    return state._replace(current_step=step, pending=paused + state.pending)


def _complete_step(state: TaskState, text: str) -> TaskState:
    if not text and not state.current_step:
        raise CtxlsError("No step is current. Name the step that is done.")
    step = _pick(text, state.steps, "step") if text else state.current_step
    after = _as_completed(state, step)
    return _as_current(after, after.pending[0]) if step == state.current_step and after.pending else after


def _as_completed(state: TaskState, step: str) -> TaskState:
    return state if step in state.completed else _without_step(state, step)._replace(completed=(*state.completed, step))


def _reopen_step(state: TaskState, text: str) -> TaskState:
    return _as_pending(state, _pick(text, state.steps, "step"))


def _rename_step(state: TaskState, text: str, detail: str) -> TaskState:
    old, new = _pick(text, state.steps, "step"), _check_line(detail, "a step")
    if new != old and new in state.steps:
        raise CtxlsError(f"There is already a step {new[:100]!r}.")
    return state._replace(
        completed=_replace_item(state.completed, old, new),
        pending=_replace_item(state.pending, old, new),
        current_step=new if state.current_step == old else state.current_step,
    )


def _move_step(state: TaskState, text: str, detail: str) -> TaskState:
    step = _pick(text, state.steps, "step")
    target = _pick(detail, state.steps, "step") if detail else None
    if target == step:
        return state
    moved = _without_step(state, step)
    if target in moved.completed and step in state.completed:
        at = moved.completed.index(target)
        return moved._replace(completed=(*moved.completed[:at], step, *moved.completed[at:]))
    if target is not None and target not in moved.pending:  # ahead of all that is still to do
        return _as_current(moved, step)
    at = len(moved.pending) if target is None else moved.pending.index(target)
    return moved._replace(pending=(*moved.pending[:at], step, *moved.pending[at:]))


def _drop_item(state: TaskState, text: str) -> TaskState:
    approaches = [each.approach for each in state.rejected]
    item = _pick(text, [*state.steps, *state.decisions, *approaches], "step, decision or rejected approach")
    if item in state.steps:
        return _without_step(state, item)
    if item in state.decisions:
        return state._replace(decisions=_without(state.decisions, item))
    return state._replace(rejected=tuple(each for each in state.rejected if each.approach != item))


def _add_constraint(state: TaskState, text: str) -> TaskState:
    rule = _check_text(text, "a constraint")
    return state if rule in state.confirmed_constraints else state.with_rules([rule])


def _confirm(state: TaskState, text: str) -> TaskState:
    return _add_constraint(state, _pick(text, state.constraints, "constraint"))


def _map_constraints(state: TaskState, change: Callable[[tuple[str, ...]], tuple[str, ...]]) -> TaskState:
    return state._replace(
        project_constraints=change(state.project_constraints),
        inherited_constraints=change(state.inherited_constraints),
        own_constraints=change(state.own_constraints),
        suggested_constraints=change(state.suggested_constraints),
    )


def _reword(state: TaskState, text: str, detail: str) -> TaskState:
    old, new = _pick(text, state.constraints, "constraint"), _check_text(detail, "a constraint")
    return _add_constraint(_map_constraints(state, lambda rules: _replace_item(rules, old, new)), new).deduplicated()


def _retire(state: TaskState, text: str) -> TaskState:
    rule = _pick(text, state.constraints, "constraint")
    return _map_constraints(state, lambda rules: _without(rules, rule))


def _promote(state: TaskState, text: str) -> TaskState:
    rule = _pick(text, state.constraints, "constraint")
    return _retire(state, rule)._replace(project_constraints=tuple(dict.fromkeys((*state.project_constraints, rule))))


def _add_decision(state: TaskState, text: str) -> TaskState:
    return state._replace(decisions=tuple(dict.fromkeys((*state.decisions, _check_line(text, "a decision")))))


def _add_rejection(state: TaskState, text: str, detail: str) -> TaskState:
    reasons = dict(state.rejected)
    approach = _check_line(text, "an approach")
    reasons[approach] = _check_line(detail, "a reason") if detail.strip() else reasons.get(approach, "")
    return state._replace(rejected=tuple(map(Rejected._make, reasons.items())))


def _set_phase(state: TaskState, text: str) -> TaskState:
    if text not in PHASES:
        raise CtxlsError(f"{text[:100]!r} is not a phase. The phases are: {', '.join(PHASES)}.")
    return state._replace(phase=text)


class EditAction(NamedTuple):
    apply: Callable[..., TaskState]  # it takes the state, and a text for each of `arguments`
    arguments: tuple[str, ...]  # their names on the command line, in brackets if optional
    help: str


END = "end"  # this action starts a new task, so the store carries it out
ACTIONS = {
    "goal": EditAction(_set_goal, ("GOAL",), "Set the goal; an empty text clears it."),
    "step": EditAction(_add_step, ("STEP",), "Add a pending step."),
    "start": EditAction(_start_step, ("STEP",), "Make a step the current one, adding it if it is new."),
    "done": EditAction(_complete_step, ("[STEP]",), "Complete a step; by default the current one."),
    "reopen": EditAction(_reopen_step, ("STEP",), "Make a step pending again."),
    "rename": EditAction(_rename_step, ("STEP", "TEXT"), "Give a step a new text."),
    "move": EditAction(_move_step, ("STEP", "[BEFORE]"), "Put a step before another, or last."),
    "drop": EditAction(_drop_item, ("ITEM",), "Remove a step, a decision or a rejected approach."),
    "constrain": EditAction(_add_constraint, ("RULE",), "Add a constraint, verbatim."),
    "confirm": EditAction(_confirm, ("CONSTRAINT",), "Make a suggested constraint binding."),
    "reword": EditAction(_reword, ("CONSTRAINT", "TEXT"), "Give a constraint a new text."),
    "retire": EditAction(_retire, ("CONSTRAINT",), "Remove a constraint."),
    "promote": EditAction(_promote, ("CONSTRAINT",), "Make a constraint the project's, so that it outlives the task."),
    "decide": EditAction(_add_decision, ("DECISION",), "Record a decision."),
    "reject": EditAction(_add_rejection, ("APPROACH", "[WHY]"), "Record a rejected approach."),
    "phase": EditAction(_set_phase, ("PHASE",), f"Set the phase: {', '.join(PHASES)}."),
}


def edit_named(action: str, text: str, detail: str) -> Callable[[TaskState], TaskState]:
    if action not in ACTIONS:
        raise CtxlsError(f"{action[:100]!r} is not an edit. The edits are: {', '.join([*ACTIONS, END])}.")

    def edit(state: TaskState) -> TaskState:
        after = ACTIONS[action].apply(state, *(text, detail)[: len(ACTIONS[action].arguments)])
        if action not in ("goal", "step"):  # only these make the text the user's own
            return after
        return after._replace(written_by_agent=_without(after.written_by_agent, " ".join(text.split())))

    return edit


@dataclass(frozen=True)
class TaskUpdate:
    """Holds an agent's changes. None leaves a field as it is. The goal and the steps that the user wrote stay."""

    task: str | None = None
    current_step: str | None = None
    completed: Sequence[str] = ()
    pending: Sequence[str] | None = None
    decision: str = ""
    rejected: str = ""
    why: str = ""
    phase: str | None = None

    def apply(self, state: TaskState) -> TaskState:
        if self.why and not self.rejected and not self.decision:
            raise CtxlsError("`why` explains `rejected` or `decision`: give one of them too. Nothing changed.")
        before = state
        if self.task and not state.was_written_by_user(state.goal):
            state = _set_goal(state, self.task)
        for step in self.completed:
            state = _as_completed(state, _check_line(step, "a step"))
        if self.current_step:
            state = _as_current(state, _check_line(self.current_step, "a step"))
        if self.pending is not None:
            users = [step for step in state.pending if step in before.steps and before.was_written_by_user(step)]
            state = state._replace(pending=())
            for step in (*self.pending, *users):
                state = _add_step(state, step)
        if self.decision:
            state = _add_decision(state, self.decision + (f" ({self.why})" if self.why and not self.rejected else ""))
        if self.rejected:
            state = _add_rejection(state, self.rejected, self.why)
        return (_set_phase(state, self.phase) if self.phase else state).as_agents_change_of(before)

    def refusals(self, after: TaskState) -> list[str]:
        """Return a message for the agent about each part of the user's own that it tried to remove."""
        found = []
        if self.task and _check_line(self.task, "a goal") != after.goal:
            found.append("The user wrote the goal, so it stays. Record your own aim as a step.")
        if self.pending is not None and set(after.pending) - {_check_line(step, "a step") for step in self.pending}:
            found.append("The steps that the user wrote stay until you mark them as completed.")
        return found
