"""Telling the panels what has changed, whichever process changed it."""

import asyncio
import logging
from contextlib import suppress
from functools import partial
from typing import Any

from pygls.lsp.server import LanguageServer

from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.base.errors import loggable
from ctxls.budget.conversations import catch_up
from ctxls.code.service.freshness import Status
from ctxls.lsp.editor import Editor
from ctxls.lsp.folder import WorkspaceFolder
from ctxls.lsp.progress import Progress
from ctxls.lsp.results import status_result

log = logging.getLogger(__name__)

NOTIFICATIONS = {
    name: f"ctxls/didChange{name}" for name in ("Status", "Task", "Context", "Budget", "Conversations", "Held")
}
_POLL_SECONDS = 0.25
_IDLE_POLL_SECONDS = 0.75
_IDLE_POLLS = 12  # without a change, after which the slower pace holds
_SETTLE_SECONDS = 0.01  # keys come in bursts


class Pusher:
    def __init__(self, server: LanguageServer, folder: WorkspaceFolder, editor: Editor) -> None:
        self._server = server
        self._folder = folder
        self._editor = editor
        self._woken = asyncio.Event()
        self._sent: dict[str, object] = {}
        self._progress: Progress | None = None
        self._task = asyncio.create_task(self._run())

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._task.cancel()
        self._end_progress()

    async def _run(self) -> None:
        folder, quiet = self._folder, 0
        seen: tuple[object, AgentKey, int] | None = None
        while True:
            self._woken.clear()
            quiet += 1
            try:
                status, agent_key, version = await folder.reading(self._look)
                if status["state"] != "ready" or self._progress:
                    self._push_status(status)
                    quiet = 0
                if (now := (version, agent_key, self._editor.view.revision)) != seen:
                    if seen and seen[2] != now[2]:  # the cursor is what the user is watching
                        self._push("Context", await folder.reading(lambda: folder.context(folder.staged(wait=False))))
                    self._push("Task", await folder.in_order(partial(folder.task, agent_key)))
                    self._push("Conversations", await folder.reading(partial(folder.conversations, agent_key)))
                    if agent_key != DRAFT:  # it need not wait for the cursor's pack
                        self._push("Budget", await folder.reading(partial(folder.budget, agent_key)))
                    for name, value in (await folder.reading(partial(self._panels, agent_key))).items():
                        self._push(name, value)
                    seen, quiet = now, 0
                self._push_status(status)
            except Exception as error:  # the panels must recover once the cause is mended
                failed = status_result(Status("failed", message=str(error)), folder.root)
                if self._sent.get("Status") != failed:
                    log.warning("%s", loggable(error))
                self._push_status(failed)
            with suppress(TimeoutError):
                # Not `wait_for`, which in Python 3.11 swallows a cancellation that comes just after the event.
                async with asyncio.timeout(_IDLE_POLL_SECONDS if quiet > _IDLE_POLLS else _POLL_SECONDS):
                    await self._woken.wait()
                await asyncio.sleep(_SETTLE_SECONDS)

    def _look(self) -> tuple[dict[str, Any], AgentKey, object]:
        folder = self._folder
        agent_key = folder.agent_key({})
        return folder.status(), agent_key, (catch_up(folder.workspace, agent_key), folder.workspace.version())

    def _panels(self, agent_key: AgentKey) -> dict[str, dict[str, Any]]:
        staged = self._folder.staged(wait=False)
        budget = {"Budget": self._folder.budget(agent_key, staged)} if agent_key == DRAFT else {}
        return {"Context": self._folder.context(staged), "Held": self._folder.held(agent_key)} | budget

    def _push(self, name: str, value: dict[str, Any]) -> None:
        if self._sent.get(name) != value:
            self._sent[name] = value
            self._server.protocol.notify(NOTIFICATIONS[name], value | {"folder": self._folder.uri})

    def _push_status(self, status: dict[str, Any]) -> None:
        self._push("Status", status)
        window = self._server.client_capabilities.window
        if status["state"] != "indexing":
            self._end_progress()
        elif window and window.work_done_progress:
            self._progress = self._progress or Progress(self._server, f"ctxls: indexing {self._folder.base.name}")
            self._progress.report(100 * status["done"] // max(1, status["total"]))

    def _end_progress(self) -> None:
        if self._progress is not None:
            self._progress.end()
            self._progress = None
