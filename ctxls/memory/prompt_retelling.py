"""Retells the user's prompts that a window no longer holds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from ctxls.memory import task_notices
from ctxls.memory.message import Level, Message
from ctxls.memory.task_source import TaskSource
from ctxls.memory.window_state import WindowState
from ctxls.outputs.store import OutputStore
from ctxls.task.notice_mark import as_notice
from ctxls.task.prompt_record import Prompt, retired_rules
from ctxls.task.prompts.rendering import Originals, render_for_sub_agent, render_prompts
from ctxls.task.state import TaskState
from ctxls.task.task_text import WITHDRAWN

_FEWEST_BYTES, _MOST_BYTES = 3, 5  # in a token
_LABEL_TOKENS = 8
_FRAMING_TOKENS = 70
_SUB_AGENT_TOKENS = 600


@dataclass
class PromptReteller:
    state: WindowState
    most_tokens: int
    task_source: TaskSource
    store: OutputStore
    count: Callable[[str], int]

    def tokens_needed(self, task: TaskState) -> int:
        """Return about how many tokens a slide should set aside for the prompts."""
        if self.task_source.is_sub_agents:
            return min(self.most_tokens, _SUB_AGENT_TOKENS) if task.suggested_constraints else 0
        tokens = 0
        for prompt in self.task_source.prompts():
            if (tokens := tokens + _LABEL_TOKENS + len(prompt.text.encode()) // _FEWEST_BYTES) >= self.most_tokens:
                break
        return min(self.most_tokens, tokens + _FRAMING_TOKENS) if tokens else 0

    def retell_if_behind(self, task: TaskState) -> str:
        """Return the prompts if some never passed through this window, as in a conversation that is reopened."""
        state = self.state
        if self.task_source.is_sub_agents:
            is_behind = not set(task.suggested_constraints) <= set(state.known.suggested)
        else:
            recorded = len(self.task_source.prompts())
            is_behind, state.prompts_seen = recorded > state.prompts_seen, recorded
        return self.retell(task, [], state.messages, self.tokens_needed(task)) if is_behind else ""

    def retell(self, task: TaskState, opening: Sequence[Message], kept: Sequence[Message], tokens: int) -> str:
        """Return the prompts within `tokens`, less those that `opening` and `kept` show whole."""
        most_bytes = tokens * _MOST_BYTES
        while (text := self._render(most_bytes, task, opening, kept)) and (size := self.count(text)) > tokens:
            most_bytes = int(0.95 * min(most_bytes, len(text.encode())) * tokens / size)
        return text

    def _render(self, most_bytes: int, task: TaskState, opening: Sequence[Message], kept: Sequence[Message]) -> str:
        state, record = self.state, self.task_source.prompts()
        if self.task_source.is_sub_agents:
            return as_notice(render_for_sub_agent(record, task.suggested_constraints, most_bytes).text)
        first_is_above = any(map(_shows_whole, opening, record))
        typed = [each for each in (*kept, *state.unanswered, *state.held, *state.waiting) if each.from_user]
        held = len(list(takewhile(bool, map(_shows_whole, reversed(typed), reversed(record)))))
        named_already = task_notices.retired_rules_to_name(state, task)
        retired = [rule for rule in retired_rules(record, task.constraints) if rule not in named_already]
        withdrawal = task_notices.bullet_list(WITHDRAWN, retired)
        most_bytes -= len(withdrawal.encode())
        originals = Originals(self.store.put, self.store.program)
        text = render_prompts(record, most_bytes, originals, held=held, first_is_above=first_is_above).text
        return as_notice(f"{text}\n{withdrawal}".rstrip()) if text else ""


def _shows_whole(message: Message, prompt: Prompt) -> bool:
    return message.fingerprint == prompt.fingerprint and message.level != Level.PREVIEW
