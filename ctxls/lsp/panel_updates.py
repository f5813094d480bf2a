"""Notifies the editor's panels of what has changed, whichever process changed it."""

import asyncio
import logging
import time
from contextlib import suppress
from functools import partial
from typing import TypeVar

from pygls.lsp.server import LanguageServer

from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.base.errors import describe_for_log
from ctxls.code.service.index_freshness import IndexStatus
from ctxls.lsp.folder import WorkspaceFolder
from ctxls.lsp.progress import Progress
from ctxls.protocol import to_json
from ctxls.protocol.budget_records import Budget, ConversationsResult, HeldResult
from ctxls.protocol.code_records import ContextResult
from ctxls.protocol.lsp_records import SERVER_NOTIFICATIONS
from ctxls.protocol.setup_records import StatusResult
from ctxls.protocol.task_records import TaskResult

log = logging.getLogger(__name__)

Record = TypeVar("Record")

_POLL_SECONDS = 0.25
_IDLE_POLL_SECONDS = 0.75
_IDLE_POLLS = 12  # after this many polls without a change, the slower pace holds
_SETTLE_SECONDS = 0.01  # keys come in bursts


class PanelUpdater:
    def __init__(self, server: LanguageServer, folder: WorkspaceFolder) -> None:
        self._server = server
        self._folder = folder
        self._woken = asyncio.Event()
        self._sent: dict[type, object] = {}
        self._progress: Progress | None = None
        self._task = asyncio.create_task(self._run())

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._task.cancel()
        self._end_progress()

    async def _run(self) -> None:
        quiet_polls, pushed_versions, pushed_revision = 0, None, None
        while True:
            self._woken.clear()
            quiet_polls += 1
            try:
                status, shown, versions = await self._folder.reading(self._poll)
                if status.state != "ready" or self._progress:
                    self._push_status(status)
                    quiet_polls = 0
                revision = self._folder.editor.view.revision
                if (versions, revision) != (pushed_versions, pushed_revision):
                    await self._push_panels(shown, editor_changed=pushed_revision not in (None, revision))
                    quiet_polls, pushed_versions, pushed_revision = 0, versions, revision
                self._push_status(status)
            except Exception as error:  # the panels must recover once the cause is mended
                failed = self._folder.status(IndexStatus("failed", message=str(error)))
                if self._sent.get(StatusResult) != failed:
                    log.warning("%s", describe_for_log(error))
                self._push_status(failed)
            with suppress(TimeoutError):
                # Not `wait_for`, which in Python 3.11 swallows a cancellation that comes just after the event.
                async with asyncio.timeout(_IDLE_POLL_SECONDS if quiet_polls > _IDLE_POLLS else _POLL_SECONDS):
                    await self._woken.wait()
                await asyncio.sleep(_SETTLE_SECONDS)

    def _poll(self) -> tuple[StatusResult, AgentKey, object]:
        """Return the status, the shown conversation, and a cheap value that changes when that or any store does."""
        workspace, shown, status = self._folder.workspace, self._folder.agent_key(), self._folder.status()
        versions = (
            shown,
            workspace.follower.catch_up(workspace.conversations.recent_sessions(), shown),
            workspace.settings(),
            workspace.vocabulary.counter().source,
            workspace.code.freshness.state()[:2],
            workspace.repository and workspace.repository.stamp(),
            [store.version() for store in (workspace.windows, workspace.tasks, workspace.timeline)],
            [store.version() for store in (workspace.sessions, workspace.notes)],
            time.monotonic() // 60,  # budgets lapse, and windows crash, without a write
        )
        return status, shown, versions

    async def _push_panels(self, shown: AgentKey, editor_changed: bool) -> None:
        folder, read = self._folder, self._folder.reading
        context, budget = partial(folder.context, wait=False), partial(folder.budget, shown)
        if editor_changed:  # the cursor is what the user is watching, so its pack goes first
            self._push(ContextResult, await read(context))
        task = await folder.in_order(lambda: folder.workspace.conversations.describe_task(shown))
        self._push(TaskResult, task)
        self._push(ConversationsResult, await read(lambda: folder.conversations(shown)))
        if shown != DRAFT:  # only the draft's budget has to wait for the cursor's pack
            self._push(Budget, await read(budget))
        self._push(ContextResult, await read(context))
        self._push(HeldResult, await read(lambda: folder.held(shown)))
        if shown == DRAFT:
            self._push(Budget, await read(budget))

    def _push(self, record: type[Record], value: Record) -> None:
        if self._sent.get(record) != value:
            self._sent[record] = value
            self._server.protocol.notify(SERVER_NOTIFICATIONS[record], to_json(value) | {"folder": self._folder.uri})

    def _push_status(self, status: StatusResult) -> None:
        self._push(StatusResult, status)
        window = self._server.client_capabilities.window
        if status.state != "indexing":
            self._end_progress()
        elif window and window.work_done_progress:
            self._progress = self._progress or Progress(self._server, f"ctxls: indexing {self._folder.base.name}")
            self._progress.report(100 * status.done // max(1, status.total))

    def _end_progress(self) -> None:
        if self._progress is not None:
            self._progress.end()
            self._progress = None
