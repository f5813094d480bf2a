"""Retelling the user's prompts that a window no longer holds."""

from collections.abc import Callable, Sequence

from ctxls.activity.window_policy import WindowPolicy
from ctxls.memory import task_prompt
from ctxls.memory.messages import Level, Message
from ctxls.memory.state import WindowState
from ctxls.memory.task_source import TaskSource
from ctxls.outputs.store import OutputStore
from ctxls.task.notice_mark import NOTICE_MARK, as_notice
from ctxls.task.prompt_record import Prompt, retired_rules
from ctxls.task.prompts.rendering import Originals, render_for_sub_agent, render_prompts
from ctxls.task.state import TaskState
from ctxls.task.task_text import WITHDRAWN

_FEWEST_BYTES, _MOST_BYTES = 3, 5  # in a token
_LABEL_TOKENS = 8
_FRAMING_TOKENS = 70
_BACKGROUND_TOKENS = 600


class Prompts:
    def __init__(
        self,
        state: WindowState,
        policy: WindowPolicy,
        task_source: TaskSource,
        store: OutputStore,
        count: Callable[[str], int],
    ) -> None:
        self._state, self._policy, self._task_source, self._count = state, policy, task_source, count
        self._originals = Originals(store.put, store.program)

    def wanted(self, task: TaskState) -> int:
        """Return about how many tokens a slide should set aside for them."""
        most = self._policy.prompt_tokens
        if self._task_source.is_sub_agents:
            return min(most, _BACKGROUND_TOKENS) if task.suggested_constraints else 0
        tokens = 0
        for prompt in self._task_source.prompts():
            if (tokens := tokens + _LABEL_TOKENS + len(prompt.text.encode()) // _FEWEST_BYTES) >= most:
                break
        return min(most, tokens + _FRAMING_TOKENS) if tokens else 0

    def recorded(self) -> set[int]:
        """Return the fingerprints of the messages that need no other summary."""
        return {prompt.fingerprint for prompt in self._task_source.prompts()}

    def unseen(self, task: TaskState) -> str:
        """Return the record if some of it never passed through this window, as in a conversation that is reopened."""
        state = self._state
        if self._task_source.is_sub_agents:
            is_behind = not set(task.suggested_constraints) <= set(state.known.suggested)
        else:
            recorded = len(self._task_source.prompts())
            is_behind, state.prompts_seen = recorded > state.prompts_seen, recorded
        return self.text(task, [], self._state.messages, self.wanted(task)) if is_behind else ""

    def text(self, task: TaskState, opening: Sequence[Message], kept: Sequence[Message], tokens: int) -> str:
        """Return them within `tokens`, less those that `opening` and `kept` show whole."""
        room = tokens * _MOST_BYTES
        while (text := self._within(room, task, opening, kept)) and (size := self._count(text)) > tokens:
            room = int(0.95 * min(room, len(text.encode())) * tokens / size)
        return text

    def _within(self, room: int, task: TaskState, opening: Sequence[Message], kept: Sequence[Message]) -> str:
        record = self._task_source.prompts()
        if self._task_source.is_sub_agents:
            text = render_for_sub_agent(record, task.suggested_constraints, room).text
            return as_notice(text)
        opens = any(_shows(message, prompt) for message, prompt in zip(opening, record, strict=False))
        state, held = self._state, 0
        spoken = [each for each in (*kept, *state.unanswered, *state.held, *state.waiting) if each.from_user]
        for message, prompt in zip(reversed(spoken), reversed(record), strict=False):
            if not _shows(message, prompt):
                break
            held += 1
        named = task_prompt.retired(state, task)
        gone = task_prompt.listed(
            WITHDRAWN, [rule for rule in retired_rules(record, task.constraints) if rule not in named]
        )
        text = render_prompts(record, room - len(gone.encode()), self._originals, held=held, first_is_above=opens).text
        return text and f"{NOTICE_MARK} {text}\n{gone}".rstrip()


def _shows(message: Message, prompt: Prompt) -> bool:
    return message.fingerprint == prompt.fingerprint and message.level != Level.PREVIEW
