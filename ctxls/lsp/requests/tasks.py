"""Requests about the task and the notes."""

from ctxls.lsp.folder import WorkspaceFolder
from ctxls.lsp.requests.table import COUNT, STRING, Json, request


@request("task", conversation=STRING)
async def _task(folder: WorkspaceFolder, params: Json) -> Json:
    return await folder.in_order(lambda: folder.task(folder.agent_key(params)))


@request("editTask", "action", action=STRING, text=STRING, detail=STRING, conversation=STRING)
async def _edit_task(folder: WorkspaceFolder, params: Json) -> Json:
    def edit() -> Json:
        workspace, agent_key = folder.workspace, folder.agent_key(params)
        state = workspace.task_editor.edit(
            params["action"], params.get("text", ""), params.get("detail", ""), "panel", agent_key
        )
        return folder.task(agent_key) | {"advice": workspace.task_editor.advice_on(state)}

    return await folder.in_order(edit)


@request(
    "editNote", "action", action={"enum": ["add", "pin", "unpin", "remove"]}, id=COUNT, text=STRING, about=STRING,
    conversation=STRING,
)  # fmt: skip
async def _edit_note(folder: WorkspaceFolder, params: Json) -> Json:
    def edit() -> Json:
        workspace, action, number = folder.workspace, params["action"], params.get("id", 0)
        if action == "add":
            workspace.note_service.add(params.get("text", ""), params.get("about", ""), "panel")
        elif action == "remove":
            workspace.notes.remove(number)
        else:
            workspace.notes.pin(number, action == "pin")
        return folder.task(folder.agent_key(params))

    return await (folder.reading if params.get("about") else folder.in_order)(edit)  # a scope needs the index
