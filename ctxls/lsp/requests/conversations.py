"""Answers the requests about conversations: the budget, held items, the timeline and the chat participant."""

from typing import cast

from ctxls.attach.pack_delivery import queue_pack
from ctxls.budget.timeline_search import TimelineQuery
from ctxls.lsp.folder import WorkspaceFolder
from ctxls.lsp.panel_records import budget_result, conversations_result, held_result
from ctxls.lsp.requests.registry import handles
from ctxls.protocol import messages
from ctxls.protocol.budget_records import Budget, ConversationsResult, EventRecord, HeldResult, TimelineResult
from ctxls.protocol.messages import ConversationParams

_MOST_BYTES = 10_000_000


@handles(messages.CONVERSATIONS)
async def _conversations(folder: WorkspaceFolder, params: messages.NoParams) -> ConversationsResult:
    return await folder.reading(lambda: conversations_result(folder, folder.agent_key()))


@handles(messages.SHOW_CONVERSATION)
async def _show_conversation(folder: WorkspaceFolder, params: ConversationParams) -> ConversationsResult:
    folder.chosen = None if params.conversation is None else folder.agent_key(params.conversation)
    return await _conversations(folder, messages.NoParams())


@handles(messages.BUDGET)
async def _budget(folder: WorkspaceFolder, params: ConversationParams) -> Budget:
    return await folder.reading(lambda: budget_result(folder, folder.agent_key(params.conversation)))


@handles(messages.RESET_BUDGET)
async def _reset_budget(folder: WorkspaceFolder, params: ConversationParams) -> Budget:
    await folder.in_order(lambda: folder.workspace.accounting.reset())
    return await _budget(folder, params)


@handles(messages.RECORD_SENT)
async def _record_sent(folder: WorkspaceFolder, params: messages.RecordSentParams) -> Budget:
    pack = folder.recent_pack(params.id)
    await folder.in_order(lambda: folder.workspace.accounting.record_pack(pack, params.via))
    return await _budget(folder, ConversationParams(params.conversation))


@handles(messages.HELD)
async def _held(folder: WorkspaceFolder, params: ConversationParams) -> HeldResult:
    return await folder.reading(lambda: held_result(folder, folder.agent_key(params.conversation)))


@handles(messages.POST)
async def _post(folder: WorkspaceFolder, params: messages.PostParams) -> messages.PostResult:
    pack, conversation = folder.recent_pack(params.id), params.conversation
    inline = await folder.in_order(
        lambda: queue_pack(folder.workspace.sessions, folder.agent_key(conversation), pack, params.scopes)
    )
    return messages.PostResult(inline)


@handles(messages.UNPOST)
async def _unpost(folder: WorkspaceFolder, params: messages.UnpostParams) -> HeldResult:
    await folder.in_order(
        lambda: folder.workspace.sessions.dequeue_pack(folder.agent_key(params.conversation), params.label)
    )
    return await _held(folder, ConversationParams(params.conversation))


@handles(messages.TIMELINE)
async def _timeline(folder: WorkspaceFolder, params: messages.TimelineParams) -> TimelineResult:
    def find() -> TimelineResult:
        agent_key = folder.agent_key(params.conversation)
        query = TimelineQuery(agent_key, tuple(params.kinds), params.phrase, params.file, params.limit)
        return TimelineResult([EventRecord._make(event) for _, event in folder.workspace.timeline_search.events(query)])

    return await folder.reading(find)


@handles(messages.REF)
async def _ref(folder: WorkspaceFolder, params: messages.RefParams) -> messages.StoredText:
    def read() -> messages.StoredText:
        with folder.workspace.outputs.open(params.ref) as file:
            return messages.StoredText(file.read(_MOST_BYTES).decode(errors="replace"), cut=bool(file.read(1)))

    return await folder.reading(read)


@handles(messages.ITEM)
async def _item(folder: WorkspaceFolder, params: messages.ItemParams) -> messages.StoredText:
    text = await folder.reading(
        lambda: folder.workspace.timeline_search.item_text(folder.agent_key(params.conversation), params.digest)
    )
    return messages.StoredText(text[:_MOST_BYTES], cut=len(text) > _MOST_BYTES)


@handles(messages.CHAT)
async def _chat(folder: WorkspaceFolder, params: messages.ChatParams) -> messages.ChatResult:
    history = [dict(message) for message in params.history]
    to_send = await folder.reading(
        lambda: folder.chats.request(params.id, params.window, history, params.prompt, params.context)
    )
    return messages.ChatResult(cast(list[messages.ChatMessage], to_send))
