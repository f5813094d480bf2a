"""Answers the requests about code: packs, the basket, search, lenses and the agent's tools."""

from functools import partial
from typing import Annotated, Any

from ctxls.base.errors import CtxlsError
from ctxls.code.files.editor_state import Cursor
from ctxls.code.packs.pack import Pack
from ctxls.code.service.callers import find_calls
from ctxls.code.service.code_lenses import lenses
from ctxls.code.service.search import DEFAULT_LIMIT, search
from ctxls.lsp.editor_state import file_of, lines_of
from ctxls.lsp.folder import WorkspaceFolder, pack_summary
from ctxls.lsp.requests.registry import request
from ctxls.protocol import code_records as records
from ctxls.protocol.lsp_records import ANY_STRING, Count, DocumentId, TextPosition, TextRange, ToolAnswer, Via
from ctxls.task.state import TaskState
from ctxls.tools.calling.tool import Caller

_MOST_CALLS = 500


def _path_of(folder: WorkspaceFolder, document: DocumentId) -> str:
    file = file_of(document.uri)
    if not (path := file and folder.path_of(file)):
        raise CtxlsError("That document is not a file in this workspace folder.")
    return path


def _hand_out(folder: WorkspaceFolder, pack: Pack) -> records.PackResult:
    """Return the pack's record, and remember the pack for a request that names its id."""
    folder.remember_pack(pack)
    return {**pack_summary(pack), "id": pack.id, "text": pack.text, "cached": pack.cached}


@request("ctxls/pack")
async def _pack(
    folder: WorkspaceFolder,
    mode: Annotated[records.Mode, ANY_STRING] = "scoped",
    scope: str = "",
    max_tokens: int | None = None,
    refresh: bool = False,
    text_document: DocumentId | None = None,
    position: TextPosition | None = None,
    range: TextRange | None = None,
    conversation: str = "",
    with_task: bool = True,
    question: str = "",
) -> records.PackResult:
    """Make a pack of `scope`, else of the document or a place in it. Failing those and a `question`, use the cursor."""
    if not scope and text_document:
        path, place = _path_of(folder, text_document), range or position
        scope = Cursor(path, *lines_of(place)).scope if place else path
    elif not scope and not question.strip() and mode == "scoped":
        scope = folder.cursor_scope() or ""
    agent_key, task = folder.agent_key(conversation), None if with_task else TaskState()
    pack = await folder.reading(
        lambda: folder.workspace.packs.pack(
            mode, scope, max_tokens, question=question, agent_key=agent_key, task=task, in_editor=True, refresh=refresh
        )
    )
    return _hand_out(folder, pack)


@request("ctxls/basket")
async def _basket(
    folder: WorkspaceFolder,
    items: list[records.BasketItem],
    max_tokens: Count | None = None,
    conversation: str = "",
    with_task: bool = True,
) -> records.BasketPack:
    """Make one pack of several scopes. Turn `withTask` off for an attached agent, which has its task."""
    agent_key = folder.agent_key(conversation) if with_task else None
    pack, results = await folder.reading(lambda: folder.workspace.packs.basket(items, max_tokens, agent_key))
    return {**_hand_out(folder, pack), "items": results}


@request("ctxls/search")
def _search(
    folder: WorkspaceFolder, query: str, limit: int = DEFAULT_LIMIT, via: Via | None = None
) -> records.SearchResult:
    """Search the code. With `via`, the draft's budget counts the answer's text."""
    found = search(folder.workspace.code, query, limit)
    text = found.capped_text(folder.workspace.vocabulary.counter())
    if via:
        folder.workspace.accounting.record_search(found.query, text, via)
    return records.SearchResult(found.hits, text)


@request("ctxls/context")
def _context(folder: WorkspaceFolder) -> records.ContextResult:
    """List the files that are being worked on, with the cursor's pack."""
    return folder.context(wait=True)


@request("ctxls/lenses")
def _lenses(folder: WorkspaceFolder, text_document: DocumentId) -> records.LensesResult:
    """List a document's functions and methods."""
    return records.LensesResult(lenses(folder.workspace.code, _path_of(folder, text_document)))


@request("ctxls/lens")
def _lens(folder: WorkspaceFolder, scope: str) -> records.LensResult:
    """Get a scope's callers and the size of its pack."""
    pack = folder.workspace.packs.pack("scoped", scope, in_editor=True, wait=False)
    calls = find_calls(folder.workspace.code, scope, wait=False)
    resolved = sum(call.certainty == "resolved" for call in calls)
    return records.LensResult(resolved, len(calls) - resolved, calls[:_MOST_CALLS], pack.tokens, pack.source)


@request("ctxls/callTool")
async def _call_tool(
    folder: WorkspaceFolder,
    name: str,
    input: dict[str, Any] | None = None,
    host: str = "",
    max_characters: Count | None = None,
    max_tokens: Count | None = None,
) -> ToolAnswer:
    """Call one of the agent's tools. The two limits are the most that the host shows inline."""
    caller = Caller(host=host, max_bytes=max_characters, max_tokens=max_tokens, in_editor=True)
    run = folder.in_order if name == "update_task" else folder.reading
    return ToolAnswer(await run(partial(folder.workspace.tools.call, name, input, caller)))


@request("ctxls/updateTask")
async def _update_task(folder: WorkspaceFolder, input: dict[str, Any] | None = None) -> ToolAnswer:
    """Call the tool `update_task`."""
    return await _call_tool(folder, "update_task", input)
