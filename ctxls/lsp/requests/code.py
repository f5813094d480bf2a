"""Requests about code: packs, the basket, search and lenses."""

from dataclasses import asdict
from functools import partial

from ctxls.base.errors import CtxlsError
from ctxls.code.files.editor_state import Cursor
from ctxls.code.packs.basket import BasketItem
from ctxls.code.service.callers import find_calls
from ctxls.code.service.lenses import lenses
from ctxls.code.service.search import DEFAULT_LIMIT, search
from ctxls.lsp.editor import file_of, lines_of
from ctxls.lsp.folder import WorkspaceFolder
from ctxls.lsp.requests.table import BOOLEAN, COUNT, POSITION, RANGE, STRING, VIA, Json, request
from ctxls.lsp.results import pack_result
from ctxls.task.state import TaskState
from ctxls.tools.calling.arguments import object_of
from ctxls.tools.calling.tool import Caller

_MOST_CALLS = 500
_DOCUMENT = object_of("uri", uri=STRING)
_WISH = object_of("scope", scope=STRING, form={"enum": ["source", "outline"]}, pinned=BOOLEAN, note=STRING)


def _path(folder: WorkspaceFolder, params: Json) -> str:
    file = file_of(params["textDocument"]["uri"])
    if not (path := file and folder.path_of(file)):
        raise CtxlsError("That document is not a file in this workspace folder.")
    return path


def _scope(folder: WorkspaceFolder, params: Json) -> str:
    if params.get("scope"):
        return str(params["scope"])
    if "textDocument" not in params:
        return (params.get("mode", "scoped") == "scoped" and folder.cursor_scope()) or ""
    path = _path(folder, params)
    if "range" in params:
        return Cursor(path, *lines_of(params["range"]["start"], params["range"]["end"])).scope
    return Cursor(path, *lines_of(params["position"])).scope if "position" in params else path


@request(
    "pack",
    mode=STRING,
    scope=STRING,
    maxTokens={"type": "integer"},
    refresh=BOOLEAN,
    textDocument=_DOCUMENT,
    position=POSITION,
    range=RANGE,
    conversation=STRING,
    withTask=BOOLEAN,
)
async def _pack(folder: WorkspaceFolder, params: Json) -> Json:
    mode, scope, cap = params.get("mode", "scoped"), _scope(folder, params), params.get("maxTokens")
    refresh, agent_key = params.get("refresh", False), folder.agent_key({"conversation": ""} | params)
    task = None if params.get("withTask", True) else TaskState()
    make = partial(
        folder.workspace.packs.pack, mode, scope, cap, agent_key=agent_key, task=task, in_editor=True, refresh=refresh
    )
    pack = await folder.reading(make)
    folder.remember(pack)
    return pack_result(pack)


@request(
    "basket", "items", items={"type": "array", "items": _WISH}, maxTokens=COUNT, conversation=STRING, withTask=BOOLEAN
)
async def _basket(folder: WorkspaceFolder, params: Json) -> Json:
    wishes = [
        BasketItem(**{name: each[name] for name in BasketItem._fields if name in each}) for each in params["items"]
    ]
    agent_key = folder.agent_key({"conversation": ""} | params) if params.get("withTask", True) else None
    pack, items = await folder.reading(
        partial(folder.workspace.packs.basket, wishes, params.get("maxTokens"), agent_key)
    )
    folder.remember(pack)
    return pack_result(pack) | {"items": list(map(asdict, items))}


@request("search", "query", query=STRING, limit={"type": "integer"}, via=VIA)
async def _search(folder: WorkspaceFolder, params: Json) -> Json:
    def find() -> Json:
        found = search(folder.workspace.code, params["query"], params.get("limit", DEFAULT_LIMIT))
        text = found.capped_text(folder.workspace.vocabulary.counter())
        if via := params.get("via"):
            folder.workspace.accounting.record_search(found.query, text, via)
        return {"hits": [hit._asdict() for hit in found.hits], "text": text}

    return await folder.reading(find)


@request("context")
async def _context(folder: WorkspaceFolder, params: Json) -> Json:
    return await folder.reading(lambda: folder.context(folder.staged(wait=True)))


@request("lenses", "textDocument", textDocument=_DOCUMENT)
async def _lenses(folder: WorkspaceFolder, params: Json) -> Json:
    found = await folder.reading(partial(lenses, folder.workspace.code, _path(folder, params)))
    return {"lenses": [each._asdict() for each in found]}


@request("lens", "scope", scope=STRING)
async def _lens(folder: WorkspaceFolder, params: Json) -> Json:
    def weigh() -> Json:
        pack = folder.workspace.packs.pack("scoped", params["scope"], in_editor=True, wait=False)
        calls = find_calls(folder.workspace.code, params["scope"], wait=False)
        resolved = sum(each.certainty == "resolved" for each in calls)
        places = [each._asdict() for each in calls[:_MOST_CALLS]]
        figures = {"resolved": resolved, "possible": len(calls) - resolved, "calls": places}
        return figures | {"tokens": pack.tokens, "source": pack.source}

    return await folder.reading(weigh)


@request("callTool", "name", name=STRING, input={"type": "object"}, host=STRING, maxCharacters=COUNT, maxTokens=COUNT)
async def _call_tool(folder: WorkspaceFolder, params: Json) -> Json:
    caller = Caller(
        host=params.get("host", ""),
        max_bytes=params.get("maxCharacters"),
        max_tokens=params.get("maxTokens"),
        in_editor=True,
    )
    work = partial(folder.workspace.tools.call, params["name"], params.get("input"), caller)
    return {"text": await (folder.in_order if params["name"] == "update_task" else folder.reading)(work)}


@request("updateTask", input={"type": "object"})
async def _update_task(folder: WorkspaceFolder, params: Json) -> Json:
    return await _call_tool(folder, params | {"name": "update_task"})
