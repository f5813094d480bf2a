"""Gives a window the task and notes in the workspace's stores, where the panel and the command line edit them too."""

from collections.abc import Callable, Sequence

from ctxls.base.agent_key import AgentKey
from ctxls.memory.task_source import TaskSource
from ctxls.task.note_service import NoteService
from ctxls.task.prompt_record import Prompt
from ctxls.task.state import TaskState
from ctxls.task.store import TaskStore


class ReadOnlyTaskSource(TaskSource):
    """Reads the task once, and ignores every change that the window makes to it."""

    def __init__(self, tasks: TaskStore, notes: NoteService, agent_key: AgentKey) -> None:
        super().__init__(tasks.read(agent_key))
        self._notes = notes
        self._prompts = tasks.prompts(agent_key)
        self.is_sub_agents = bool(agent_key.agent)

    def change(self, edit: Callable[[TaskState], TaskState], origin: str, turn: int | None = None) -> TaskState:
        return self._task

    def add_prompts(self, prompts: Sequence[Prompt]) -> None:
        """Ignore the prompts, as the hooks have recorded them already."""

    def facts(self) -> list[str]:
        return list(map(str, self._notes.all(only_pinned=True)))

    def recall(self, subject: str) -> list[str]:
        return list(map(str, self._notes.recall(subject, pinned_too=False)))


class StoredTaskSource(ReadOnlyTaskSource):
    def __init__(self, tasks: TaskStore, notes: NoteService, agent_key: AgentKey) -> None:
        super().__init__(tasks, notes, agent_key)
        self._tasks, self._agent_key = tasks, agent_key
        self._version: object = None  # of the store, when the task was last read
        self.was_known = tasks.knows(agent_key)
        tasks.adopt(agent_key)

    def task(self) -> TaskState:
        self._catch_up()
        return self._task

    def tasks_ended(self) -> int:
        self._catch_up()
        return self._ended

    def _catch_up(self) -> None:
        tasks = self._tasks
        if (version := tasks.version()) != self._version:
            ended = tasks.ended(self._agent_key)
            if ended != self._ended or self.is_sub_agents:  # otherwise only this object adds to the record
                self._prompts = tasks.prompts(self._agent_key)
            self._task, self._ended, self._version = tasks.read(self._agent_key), ended, version

    def prompts(self) -> Sequence[Prompt]:
        self._catch_up()
        return self._prompts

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
