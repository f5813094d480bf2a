"""Upgrades a conversation that was saved in format 1, which had no record of prompts.

That format called every rule that it found in a prompt binding, and kept the user's words only in the messages and in
the lines of its briefing.
"""

from ctxls.base.secrets import mask_typed
from ctxls.memory.history_repairs import drop_bound_thinking
from ctxls.memory.window_state import WindowState
from ctxls.task.prompt_record import Prompt, fingerprint
from ctxls.task.state import TaskState

_LABEL = "User: "


def upgrade_format_1(task: TaskState, state: WindowState) -> tuple[TaskState, list[Prompt]]:
    """Return the task with those rules as suggestions, and the record. `state` is brought up to date."""
    # Format 1 also left out what secret files showed, but kept the thinking that this made invalid.
    for index, message in enumerate(state.messages + state.unanswered):
        if any(each.secret for each in message.results) or any(each.action.secret for each in message.calls):
            drop_bound_thinking(state, index, lambda each: each)  # they are counted on loading
            break
    pinned = tuple(rule for rule in task.own_constraints if rule in state.rule_turns)
    confirmed = tuple(rule for rule in task.own_constraints if rule not in pinned)
    typed = [(line.turn, (line.whole or line.text).removeprefix(_LABEL)) for line in state.archive.user_lines]
    for message in (*state.messages, *state.unanswered, *state.waiting):
        if message.from_user:
            message.fingerprint = fingerprint(message.text)
            typed.append((message.turn, message.text))
    record = [
        Prompt(mask_typed(text), turn, fingerprint=fingerprint(text), suggested=tuple(r for r in pinned if r in text))
        for turn, text in typed
    ]
    lost = (rule for rule in pinned if not any(rule in prompt.suggested for prompt in record))
    record += [Prompt(mask_typed(rule), state.rule_turns[rule], "excerpt", suggested=(rule,)) for rule in lost]
    state.archive.user_lines, state.prompts_seen = [], len(record)
    if not state.slides:  # so the agent was never told that they bind
        state.known = state.known.without_rules(pinned)._replace(suggested=pinned)
    upgraded = task._replace(own_constraints=confirmed, suggested_constraints=pinned)
    return upgraded, sorted(record, key=lambda prompt: prompt.turn or 0)
