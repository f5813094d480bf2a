"""Conversations whose history an editor keeps and offers whole with each prompt, run through ChatMemory."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

from ctxls.base.agent_key import AgentKey
from ctxls.library.chat_memory import HOST, ChatMemory
from ctxls.memory.messages import Json
from ctxls.workspace import Workspace

_MOST_OPEN = 8


class _Open(NamedTuple):
    memory: ChatMemory
    window: int
    seen: list[Json]  # the history that it has taken, less what only ctxls added


class Dialogues:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._open: dict[str, _Open] = {}
        self._lock = threading.Lock()

    def request(self, name: str, window: int, history: Sequence[Json], prompt: str, context: str) -> list[Json]:
        """The messages to send. `context` goes with the prompt, and is not the user's words."""
        with self._lock:
            known = self._open.pop(name, None)
            if known and (known.window != window or list(history[: len(known.seen)]) != known.seen):
                known.memory.close()  # another model, or an edited history
                known = None
            agent_key, tasks = AgentKey.parse(f"{HOST}:{name}"), self._workspace.tasks
            retired = tasks.ever_pinned(agent_key) - set(tasks.read(agent_key).constraints)
            if known is None:  # the record is made again from the history, in which turns may have been edited
                tasks.rewrite_prompts(agent_key, lambda _: [])
            memory = known.memory if known else ChatMemory(window, root=self._workspace.root, conversation=name)
            try:
                _catch_up(memory, history[len(known.seen) if known else 0 :], retired)
                if context:
                    memory.append_pack(context)
                memory.append(asked := {"role": "user", "content": prompt})
                messages = memory.build()
            except BaseException:
                memory.close()
                raise
            self._open[name] = _Open(memory, window, [*history, asked])
            if len(self._open) > _MOST_OPEN:
                self._open.pop(next(iter(self._open))).memory.close()
            return messages

    def close(self) -> None:
        with self._lock:
            while self._open:
                self._open.popitem()[1].memory.close()


def _catch_up(memory: ChatMemory, messages: Sequence[Json], retired: set[str]) -> None:
    """Reading old prompts again must not bring back a rule that the user has retired."""
    for message in messages:
        memory.append(message)
    for rule in retired.intersection(memory.constraints):
        memory.edit_task("retire", rule)
