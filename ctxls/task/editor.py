"""Applies the user's edits and the agent's updates to the stored task."""

from collections.abc import Callable
from dataclasses import dataclass

from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.base.settings import Settings
from ctxls.base.tokens.counter import ESTIMATOR, Vocabulary
from ctxls.task import task_text
from ctxls.task.edits import END, TaskUpdate, edit_named
from ctxls.task.state import TaskState
from ctxls.task.store import TaskStore


@dataclass(frozen=True)
class TaskEditor:
    tasks: TaskStore
    settings: Callable[[], Settings]
    vocabulary: Vocabulary

    def edit(self, action: str, text: str, detail: str, origin: str, agent_key: AgentKey = DRAFT) -> TaskState:
        if action == END:
            return self.tasks.end(agent_key)
        return self.tasks.change(agent_key, edit_named(action, text, detail), origin)

    def update(self, update: TaskUpdate, agent_key: AgentKey = DRAFT) -> TaskState:
        if update == TaskUpdate():
            return self.tasks.read(agent_key)
        return self.tasks.change(agent_key, update.apply, "agent")

    def advice_on(self, task: TaskState) -> str | None:
        """Return a warning for the user if the constraints have grown too long."""
        text, limit = task_text.constraints_text(task), self.settings().constraint_tokens
        if ESTIMATOR.count(text) <= limit or (tokens := self.vocabulary.counter().count(text)) <= limit:
            return None
        return f"The constraints take {tokens:,} tokens of every pack. Retire or shorten some."
