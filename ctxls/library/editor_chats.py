"""Runs an editor's chats through ChatMemory. The editor keeps each history, and sends all of it with every prompt."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ctxls.base.agent_key import AgentKey
from ctxls.memory.message import Json
from ctxls.task.store import TaskStore

if TYPE_CHECKING:  # It is slow to import, and many editor sessions have no chat.
    from ctxls.library.chat_memory import ChatMemory

_MAX_OPEN_CHATS = 8


class _OpenChat(NamedTuple):
    memory: "ChatMemory"
    window: int
    history: list[Json]  # the editor's messages that `memory` has been given


class EditorChats:
    def __init__(self, root: Path, tasks: TaskStore) -> None:
        self._root, self._tasks = root, tasks
        self._open: dict[str, _OpenChat] = {}
        self._lock = threading.Lock()

    def request(self, name: str, window: int, history: Sequence[Json], prompt: str, context: str) -> list[Json]:
        """Return the messages to send. `context` goes with the prompt, but does not count as the user's words."""
        from ctxls.library.chat_memory import HOST, ChatMemory

        with self._lock:
            chat = self._open.pop(name, None)
            if chat and (chat.window != window or list(history[: len(chat.history)]) != chat.history):
                chat.memory.close()  # the user chose another model, or edited the history
                chat = None
            agent_key, tasks = AgentKey.parse(f"{HOST}:{name}"), self._tasks
            retired = tasks.constraints_ever_given(agent_key) - set(tasks.read(agent_key).constraints)
            if chat is None:  # the prompts are recorded again from the history, in which they may have been edited
                tasks.rewrite_prompts(agent_key, lambda _: [])
                chat = _OpenChat(ChatMemory(window, root=self._root, conversation=name), window, [])
            memory, question = chat.memory, {"role": "user", "content": prompt}
            try:
                for message in history[len(chat.history) :]:
                    memory.append(message)
                for rule in retired.intersection(memory.constraints):  # an old prompt must not bring one back
                    memory.edit_task("retire", rule)
                if context:
                    memory.append_pack(context)
                memory.append(question)
                messages = memory.build()
            except BaseException:
                memory.close()
                raise
            self._open[name] = _OpenChat(memory, window, [*history, question])
            if len(self._open) > _MAX_OPEN_CHATS:
                self._open.pop(next(iter(self._open))).memory.close()
            return messages

    def close(self) -> None:
        with self._lock:
            while self._open:
                self._open.popitem()[1].memory.close()
