"""Answers the requests about code: packs, the basket, search, lenses and the agent's tools."""

from functools import partial

from ctxls.base.errors import CtxlsError
from ctxls.code.files.editor_state import Cursor
from ctxls.code.packs.pack import Pack
from ctxls.code.service.callers import find_calls
from ctxls.code.service.lenses import lenses
from ctxls.code.service.search import search
from ctxls.lsp.editor_state import file_of, lines_of
from ctxls.lsp.folder import WorkspaceFolder
from ctxls.lsp.panel_records import context_result, pack_summary
from ctxls.lsp.requests.registry import handles
from ctxls.protocol import messages
from ctxls.protocol.code_records import BasketPack, ContextResult, LensesResult, LensResult, PackResult, SearchResult
from ctxls.task.state import TaskState
from ctxls.tools.calling.tool import Caller

_MOST_CALLS = 500


def _path_of(folder: WorkspaceFolder, document: messages.DocumentId) -> str:
    file = file_of(document.uri)
    if not (path := file and folder.path_of(file)):
        raise CtxlsError("That document is not a file in this workspace folder.")
    return path


def _scope_of(folder: WorkspaceFolder, params: messages.PackParams) -> str:
    if params.scope:
        return params.scope
    if params.textDocument is None:
        return (folder.cursor_scope() or "") if params.mode == "scoped" else ""
    path, place = _path_of(folder, params.textDocument), params.range or params.position
    return Cursor(path, *lines_of(place)).scope if place else path


def _hand_out(folder: WorkspaceFolder, pack: Pack) -> PackResult:
    """Return the pack's record, and remember the pack for a request that names its id."""
    folder.remember_pack(pack)
    return {**pack_summary(pack), "id": pack.id, "text": pack.text, "cached": pack.cached}


@handles(messages.PACK)
async def _pack(folder: WorkspaceFolder, params: messages.PackParams) -> PackResult:
    scope, agent_key = _scope_of(folder, params), folder.agent_key(params.conversation)
    task = None if params.withTask else TaskState()
    pack = await folder.reading(
        lambda: folder.workspace.packs.pack(
            params.mode, scope, params.maxTokens, agent_key=agent_key, task=task, in_editor=True, refresh=params.refresh
        )
    )
    return _hand_out(folder, pack)


@handles(messages.BASKET)
async def _basket(folder: WorkspaceFolder, params: messages.BasketParams) -> BasketPack:
    agent_key = folder.agent_key(params.conversation) if params.withTask else None
    pack, items = await folder.reading(lambda: folder.workspace.packs.basket(params.items, params.maxTokens, agent_key))
    return {**_hand_out(folder, pack), "items": items}


@handles(messages.SEARCH)
async def _search(folder: WorkspaceFolder, params: messages.SearchParams) -> SearchResult:
    def find() -> SearchResult:
        found = search(folder.workspace.code, params.query, params.limit)
        text = found.capped_text(folder.workspace.vocabulary.counter())
        if params.via:
            folder.workspace.accounting.record_search(found.query, text, params.via)
        return SearchResult(found.hits, text)

    return await folder.reading(find)


@handles(messages.CONTEXT)
async def _context(folder: WorkspaceFolder, params: messages.NoParams) -> ContextResult:
    return await folder.reading(lambda: context_result(folder, folder.stage_cursor_pack(wait=True)))


@handles(messages.LENSES)
async def _lenses(folder: WorkspaceFolder, params: messages.LensesParams) -> LensesResult:
    path = _path_of(folder, params.textDocument)
    return LensesResult(await folder.reading(lambda: lenses(folder.workspace.code, path)))


@handles(messages.LENS)
async def _lens(folder: WorkspaceFolder, params: messages.LensParams) -> LensResult:
    def measure() -> LensResult:
        pack = folder.workspace.packs.pack("scoped", params.scope, in_editor=True, wait=False)
        calls = find_calls(folder.workspace.code, params.scope, wait=False)
        resolved = sum(call.certainty == "resolved" for call in calls)
        return LensResult(resolved, len(calls) - resolved, calls[:_MOST_CALLS], pack.tokens, pack.source)

    return await folder.reading(measure)


@handles(messages.CALL_TOOL)
async def _call_tool(folder: WorkspaceFolder, params: messages.CallToolParams) -> messages.ToolAnswer:
    caller = Caller(host=params.host, max_bytes=params.maxCharacters, max_tokens=params.maxTokens, in_editor=True)
    run = folder.in_order if params.name == "update_task" else folder.reading
    return messages.ToolAnswer(await run(partial(folder.workspace.tools.call, params.name, params.input, caller)))


@handles(messages.UPDATE_TASK)
async def _update_task(folder: WorkspaceFolder, params: messages.UpdateTaskParams) -> messages.ToolAnswer:
    return await _call_tool(folder, messages.CallToolParams("update_task", params.input))
