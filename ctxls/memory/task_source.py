"""Gives a window its task, the user's prompts and the notes. This base class keeps them in memory only."""

from collections.abc import Callable, Sequence

from ctxls.task.prompt_record import Prompt
from ctxls.task.state import TaskState


class TaskSource:
    was_known = False  # it held this conversation's task before the window was opened
    is_sub_agents = False  # the window is a sub-agent's, so the prompts are the main agent's

    def __init__(self, task: TaskState | None = None) -> None:
        self._task = task or TaskState()
        self._ended = 0
        self._prompts: list[Prompt] = []

    def task(self) -> TaskState:
        return self._task

    def change(self, edit: Callable[[TaskState], TaskState], origin: str, turn: int | None = None) -> TaskState:
        self._task = edit(self._task)
        return self._task

    def prompts(self) -> Sequence[Prompt]:
        return self._prompts

    def add_prompts(self, prompts: Sequence[Prompt]) -> None:
        self._prompts += prompts
        for prompt in prompts:
            self._task = self._task.with_rules(prompt.confirmed, prompt.suggested)

    def replace_prompts(self, prompts: Sequence[Prompt]) -> None:
        """Drop the rules of the prompts that go. The caller must add the rules of the new ones."""
        self._task, self._prompts = self._task.without_rules_of(self._prompts, unless_in=prompts), list(prompts)

    def end_task(self) -> None:
        self._prompts = []
        self._task = TaskState(project_constraints=self._task.project_constraints)
        self._ended += 1

    def tasks_ended(self) -> int:
        return self._ended

    def facts(self) -> list[str]:
        """Return the notes that the user has pinned."""
        return []

    def recall(self, subject: str) -> list[str]:
        """Return the other notes that bear on the subject."""
        return []
