"""Gives a window its task, the user's prompts and the notes."""

from collections.abc import Callable, Sequence

from ctxls.base.agent_key import AgentKey
from ctxls.task.note_service import NoteService
from ctxls.task.prompt_record import Prompt
from ctxls.task.state import TaskState
from ctxls.task.store import TaskStore


class TaskSource:
    """Keeps the task and the prompts in memory only, and has no notes."""

    was_known = False  # it held this conversation's task before the window was opened
    is_sub_agents = False  # the window is a sub-agent's, so the prompts are the main agent's

    def __init__(self) -> None:
        self._task = TaskState()
        self._ended = 0
        self._prompts: list[Prompt] = []
        self._notes: NoteService | None = None

    def _catch_up(self) -> None:
        """Read what others have changed. Only a stored task can be changed by others."""

    def task(self) -> TaskState:
        self._catch_up()
        return self._task

    def change(self, edit: Callable[[TaskState], TaskState], origin: str, turn: int | None = None) -> TaskState:
        self._task = edit(self._task)
        return self._task

    def prompts(self) -> Sequence[Prompt]:
        self._catch_up()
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
        self._catch_up()
        return self._ended

    def facts(self) -> list[str]:
        """Return the notes that the user has pinned."""
        return list(map(str, self._notes.all(only_pinned=True))) if self._notes else []

    def recall(self, subject: str) -> list[str]:
        """Return the other notes that bear on the subject."""
        return list(map(str, self._notes.recall(subject, pinned_too=False))) if self._notes else []


class ReadOnlyTaskSource(TaskSource):
    """Reads the stored task once, for a window over a history that the hooks have seen already."""

    def __init__(self, tasks: TaskStore, notes: NoteService, agent_key: AgentKey) -> None:
        super().__init__()
        self._task, self._prompts, self._notes = tasks.read(agent_key), tasks.prompts(agent_key), notes
        self.is_sub_agents = bool(agent_key.agent)

    def add_prompts(self, prompts: Sequence[Prompt]) -> None:
        """Ignore the prompts, as the hooks have recorded them already."""


class StoredTaskSource(ReadOnlyTaskSource):
    """Keeps the task in the workspace's store, where the panel and the command line edit it too."""

    def __init__(self, tasks: TaskStore, notes: NoteService, agent_key: AgentKey) -> None:
        super().__init__(tasks, notes, agent_key)
        self._tasks, self._agent_key = tasks, agent_key
        self._version: object = None  # of the store, when the task was last read
        self.was_known = tasks.knows(agent_key)
        tasks.adopt(agent_key)

    def _catch_up(self) -> None:
        tasks = self._tasks
        if (version := tasks.version()) != self._version:
            ended = tasks.ended(self._agent_key)
            if ended != self._ended or self.is_sub_agents:  # otherwise only this object adds to the record
                self._prompts = tasks.prompts(self._agent_key)
            self._task, self._ended, self._version = tasks.read(self._agent_key), ended, version

    def add_prompts(self, prompts: Sequence[Prompt]) -> None:
        self._catch_up()
        self._prompts += self._tasks.add_prompts(self._agent_key, prompts)

    def replace_prompts(self, prompts: Sequence[Prompt]) -> None:
        self._prompts = list(prompts)
        self._tasks.rewrite_prompts(self._agent_key, lambda _: list(prompts), with_new_rules=False)

    def change(self, edit: Callable[[TaskState], TaskState], origin: str, turn: int | None = None) -> TaskState:
        return self._tasks.change(self._agent_key, edit, origin, turn)

    def end_task(self) -> None:
        self._tasks.end(self._agent_key)
