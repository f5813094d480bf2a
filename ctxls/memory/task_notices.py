"""Writes the messages by which a window tells the agent its constraints, the project's facts and the task state."""

from ctxls.memory.window_state import WindowState
from ctxls.task.notice_mark import as_notice
from ctxls.task.state import TaskState
from ctxls.task.task_text import NEWS, NO_PROGRESS, UNCONFIRMED, WITHDRAWN, progress_text

_MOST_RETIRED = 10


def bullet_list(heading: str, items: list[str]) -> str:
    return "\n".join([heading, *(f"- {each}" for each in items)]) if items else ""


def join_parts(*parts: str) -> str:
    return "\n".join(filter(None, parts))


def _constraint_list(state: WindowState, rules: list[str]) -> str:
    dated = [rule + (f" (turn {state.rule_turns[rule]})" if rule in state.rule_turns else "") for rule in rules]
    return bullet_list("The user's constraints, in order. They still bind you; later instructions win:", dated)


def retired_rules_to_name(state: WindowState, task: TaskState) -> list[str]:
    """Return the retired rules that must be named, as the agent may still read them in the user's old words."""
    return [rule for rule in state.rule_turns if rule not in task.constraints][-_MOST_RETIRED:]


def rules_text(state: WindowState, task: TaskState, facts: list[str]) -> str:
    rules = _constraint_list(state, list(task.confirmed_constraints))
    withdrawn = bullet_list(WITHDRAWN, retired_rules_to_name(state, task))
    return as_notice(join_parts(rules, withdrawn, bullet_list("Project facts:", facts)))


def _verification_list(state: WindowState, task: TaskState) -> str:
    if task.phase != "verify":
        return ""
    required = [*filter(None, [task.goal]), *task.confirmed_constraints, *task.decisions]
    changed = list(state.archive.ledger.changed)[-50:]
    return join_parts(
        bullet_list("Verify each of these requirements:", [*required, "what the user asked for"]),
        bullet_list("against what changed:", changed or ["nothing, so far"]),
    )


def state_text(state: WindowState, task: TaskState) -> str:
    notes = bullet_list("Notes from earlier work:", state.recalled_notes or [])
    return join_parts(progress_text(task), _verification_list(state, task), notes)


def _progress_news(state: WindowState, text: str | None) -> str:
    """Return nothing if it is unchanged, or if a tool's result since the last request has told it."""
    if text is None:
        return ""
    if not text:
        return NO_PROGRESS if state.known.phase else "The task has ended."
    unsent = state.messages[max(state.sent, default=0) :]
    return "" if any(text in result.text for each in unsent for result in each.results) else text


def news_text(state: WindowState, task: TaskState, facts: list[str], recalled: list[str]) -> str:
    """Return the notice of what has changed since the last request, if anything has."""
    news = state.known.news(task, facts)
    text = join_parts(
        _progress_news(state, news.progress),
        _verification_list(state, task) if task.phase != state.known.phase else "",
        _constraint_list(state, news.rules),
        bullet_list(WITHDRAWN, news.withdrawn),
        bullet_list(UNCONFIRMED, news.unconfirmed),
        bullet_list("Project facts:", news.facts),
        bullet_list("Notes from earlier work:", recalled),
    )
    return f"{NEWS}\n{text}" if text else ""
