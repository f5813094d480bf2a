"""How the protected things read: constraints, project facts and the task state."""

from dataclasses import replace

from ctxls.memory.state import Shown, WindowState
from ctxls.task.notice_mark import as_notice
from ctxls.task.state import TaskState
from ctxls.task.task_text import NEWS, NO_PROGRESS, UNCONFIRMED, WITHDRAWN, progress

_MOST_RETIRED = 10


def listed(heading: str, items: list[str]) -> str:
    return "\n".join([heading, *(f"- {each}" for each in items)]) if items else ""


def _joined(*parts: str) -> str:
    return "\n".join(filter(None, parts))


def _rules(state: WindowState, rules: list[str]) -> str:
    dated = [rule + (f" (turn {state.rule_turns[rule]})" if rule in state.rule_turns else "") for rule in rules]
    return listed("The user's constraints, in order. They still bind you; later instructions win:", dated)


def retired(state: WindowState, task: TaskState) -> list[str]:
    """A retired rule may still be read in the user's old words, so it is named."""
    return [rule for rule in state.rule_turns if rule not in task.constraints][-_MOST_RETIRED:]


def fixed_text(state: WindowState, task: TaskState, facts: list[str]) -> str:
    text = _joined(
        _rules(state, list(task.confirmed_constraints)),
        listed(WITHDRAWN, retired(state, task)),
        listed("Project facts:", facts),
    )
    return as_notice(text)


def _checks(state: WindowState, task: TaskState) -> str:
    if task.phase != "verify":
        return ""
    required = [*filter(None, [task.goal]), *task.confirmed_constraints, *task.decisions]
    changed = list(state.archive.ledger.changed)[-50:]
    return _joined(
        listed("Verify each of these requirements:", [*required, "what the user asked for"]),
        listed("against what changed:", changed or ["nothing, so far"]),
    )


def state_text(state: WindowState, task: TaskState) -> str:
    return _joined(progress(task), _checks(state, task), listed("Notes from earlier work:", state.shown.recalled or []))


def _new_progress(state: WindowState, text: str) -> str:
    """Empty if it is as it was, or a tool's result since the last request has told it."""
    if text == state.shown.task:
        return ""
    if not text:
        return NO_PROGRESS if state.shown.phase else "The task has ended."
    unsent = state.messages[max(state.sent, default=0) :]
    return "" if any(text in result.text for each in unsent for result in each.results) else text


def news(state: WindowState, task: TaskState, facts: list[str], recalled: list[str]) -> str:
    """What has changed since the last request."""
    shown = state.shown
    told = (*shown.rules, *shown.suggested, *shown.facts)
    text = _joined(
        _new_progress(state, progress(task)),
        _checks(state, task) if task.phase != shown.phase else "",
        _rules(state, [rule for rule in task.confirmed_constraints if rule not in shown.rules]),
        listed(
            WITHDRAWN,
            [each for each in dict.fromkeys(told) if each not in (*task.constraints, *facts)],
        ),
        listed(UNCONFIRMED, [rule for rule in shown.rules if rule in task.suggested_constraints]),
        listed("Project facts:", [fact for fact in facts if fact not in shown.facts]),
        listed("Notes from earlier work:", recalled),
    )
    return f"{NEWS}\n{text}" if text else ""


def now_shown(state: WindowState, task: TaskState, facts: list[str]) -> Shown:
    rules, suggested = list(task.confirmed_constraints), list(task.suggested_constraints)
    return replace(state.shown, rules=rules, suggested=suggested, facts=facts, task=progress(task), phase=task.phase)
