"""Requests about conversations: budget, what is held, timeline and chat."""

from ctxls.attach.basket_delivery import post
from ctxls.budget.merged_timeline import Question, events, item_text
from ctxls.lsp.folder import WorkspaceFolder
from ctxls.lsp.requests.table import COUNT, STRING, STRINGS, VIA, Json, request
from ctxls.tools.calling.arguments import object_of

_MOST_BYTES = 10_000_000
_SAID = object_of("role", "content", role={"enum": ["system", "user", "assistant"]}, content=STRING)


@request("conversations")
async def _conversations(folder: WorkspaceFolder, params: Json) -> Json:
    return await folder.reading(lambda: folder.conversations(folder.agent_key({})))


@request("showConversation", conversation=STRING)
async def _show_conversation(folder: WorkspaceFolder, params: Json) -> Json:
    folder.chosen = folder.agent_key(params) if "conversation" in params else None
    return await _conversations(folder, params)


@request("budget", conversation=STRING)
async def _budget(folder: WorkspaceFolder, params: Json) -> Json:
    return await folder.reading(lambda: folder.budget(folder.agent_key(params)))


@request("resetBudget")
async def _reset_budget(folder: WorkspaceFolder, params: Json) -> Json:
    await folder.in_order(lambda: folder.workspace.accounting.sent_to().reset())
    return await _budget(folder, params)


@request("recordSent", "id", "via", id=STRING, via=VIA)
async def _record_sent(folder: WorkspaceFolder, params: Json) -> Json:
    pack = folder.recent(params["id"])
    await folder.in_order(lambda: folder.workspace.accounting.record_pack(pack, params["via"]))
    return await _budget(folder, params)


@request("held", conversation=STRING)
async def _held(folder: WorkspaceFolder, params: Json) -> Json:
    return await folder.reading(lambda: folder.held(folder.agent_key(params)))


@request("post", "id", id=STRING, conversation=STRING, scopes=STRINGS)
async def _post(folder: WorkspaceFolder, params: Json) -> Json:
    pack, scopes = folder.recent(params["id"]), params.get("scopes", [])
    return {"inline": await folder.in_order(lambda: post(folder.workspace, folder.agent_key(params), pack, scopes))}


@request("unpost", "label", label=STRING, conversation=STRING)
async def _unpost(folder: WorkspaceFolder, params: Json) -> Json:
    await folder.in_order(lambda: folder.workspace.sessions.unpost(folder.agent_key(params), params["label"]))
    return await _held(folder, params)


@request("timeline", conversation=STRING, kinds=STRINGS, phrase=STRING, file=STRING, limit=COUNT)
async def _timeline(folder: WorkspaceFolder, params: Json) -> Json:
    def find() -> Json:
        asked = {name: params[name] for name in ("phrase", "file", "limit") if name in params}
        question = Question(folder.agent_key(params), tuple(params.get("kinds", ())), **asked)
        return {"events": [event._asdict() for _, event in events(folder.workspace, question)]}

    return await folder.reading(find)


@request("ref", "ref", ref=STRING)
async def _ref(folder: WorkspaceFolder, params: Json) -> Json:
    def read() -> Json:
        with folder.workspace.outputs.open(params["ref"]) as file:
            return {"text": file.read(_MOST_BYTES).decode(errors="replace"), "cut": bool(file.read(1))}

    return await folder.reading(read)


@request("item", "digest", digest={"type": "integer"}, conversation=STRING)
async def _item(folder: WorkspaceFolder, params: Json) -> Json:
    text = await folder.reading(lambda: item_text(folder.workspace, folder.agent_key(params), params["digest"]))
    return {"text": text[:_MOST_BYTES], "cut": len(text) > _MOST_BYTES}


@request(
    "chat", "id", "window", "prompt", id=STRING, window=COUNT, prompt=STRING, context=STRING,
    history={"type": "array", "items": _SAID},
)  # fmt: skip
async def _chat(folder: WorkspaceFolder, params: Json) -> Json:
    asked = (params["id"], params["window"], params.get("history", []), params["prompt"], params.get("context", ""))
    return {"messages": await folder.reading(lambda: folder.chats.request(*asked))}
