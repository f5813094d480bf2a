"""Answers the requests about the task and the notes."""

from ctxls.lsp.folder import WorkspaceFolder
from ctxls.lsp.requests.registry import handles
from ctxls.protocol import messages
from ctxls.protocol.task_records import TaskResult


@handles(messages.TASK)
async def _task(folder: WorkspaceFolder, params: messages.ConversationParams) -> TaskResult:
    return await folder.in_order(
        lambda: folder.workspace.conversations.describe_task(folder.agent_key(params.conversation))
    )


@handles(messages.EDIT_TASK)
async def _edit_task(folder: WorkspaceFolder, params: messages.EditTaskParams) -> TaskResult:
    def edit() -> tuple[TaskResult, str | None]:
        workspace, agent_key = folder.workspace, folder.agent_key(params.conversation)
        state = workspace.task_editor.edit(params.action, params.text, params.detail, "panel", agent_key)
        return workspace.conversations.describe_task(agent_key), workspace.task_editor.advice_on(state)

    task, advice = await folder.in_order(edit)
    if advice:
        folder.warn(advice)
    return task


@handles(messages.EDIT_NOTE)
async def _edit_note(folder: WorkspaceFolder, params: messages.EditNoteParams) -> TaskResult:
    def edit() -> TaskResult:
        workspace = folder.workspace
        if params.action == "add":
            workspace.note_service.add(params.text, params.about, "panel")
        elif params.action == "remove":
            workspace.notes.remove(params.id or 0)
        else:
            workspace.notes.pin(params.id or 0, params.action == "pin")
        return workspace.conversations.describe_task(folder.agent_key(params.conversation))

    run = folder.reading if params.about else folder.in_order  # finding a scope needs the index
    return await run(edit)
