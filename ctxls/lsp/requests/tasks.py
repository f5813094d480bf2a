"""Answers the requests about the task and the notes."""

from typing import Annotated, Literal

from ctxls.lsp.folder import WorkspaceFolder
from ctxls.lsp.requests.registry import request
from ctxls.protocol.lsp_records import ANY_STRING, Count
from ctxls.protocol.task_records import TaskAction, TaskResult


@request("ctxls/task")
async def _task(folder: WorkspaceFolder, conversation: str | None = None) -> TaskResult:
    """Get the task and the notes."""
    return await folder.in_order(lambda: folder.workspace.conversations.describe_task(folder.agent_key(conversation)))


@request("ctxls/editTask")
async def _edit_task(
    folder: WorkspaceFolder,
    action: Annotated[TaskAction, ANY_STRING],
    text: str = "",
    detail: str = "",
    conversation: str | None = None,
) -> TaskResult:
    """Make one of the user's [edits](tasks.md#edits). Any advice on it comes as a `window/showMessage`."""

    def edit() -> tuple[TaskResult, str | None]:
        workspace, agent_key = folder.workspace, folder.agent_key(conversation)
        state = workspace.task_editor.edit(action, text, detail, "panel", agent_key)
        return workspace.conversations.describe_task(agent_key), workspace.task_editor.advice_on(state)

    task, advice = await folder.in_order(edit)
    if advice:
        folder.warn(advice)
    return task


@request("ctxls/editNote")
async def _edit_note(
    folder: WorkspaceFolder,
    action: Literal["add", "pin", "unpin", "remove"],
    id: Count = 0,
    text: str = "",
    about: str = "",
    conversation: str | None = None,
) -> TaskResult:
    """Add a note with `text` and `about`, or else change the note with that `id`."""

    def edit() -> TaskResult:
        if action == "add":
            folder.workspace.note_service.add(text, about, "panel")
        elif action == "remove":
            folder.workspace.notes.remove(id)
        else:
            folder.workspace.notes.pin(id, action == "pin")
        return folder.workspace.conversations.describe_task(folder.agent_key(conversation))

    return await (folder.reading(edit) if about else folder.in_order(edit))  # finding a scope needs the index
