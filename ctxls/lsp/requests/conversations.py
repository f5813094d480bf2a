"""Answers the requests about conversations: the budget, held items, the timeline and the chat participant."""

from collections.abc import Sequence
from typing import Annotated, cast

from ctxls.attach.pack_delivery import queue_pack
from ctxls.budget.timeline_search import TimelineQuery
from ctxls.lsp.folder import WorkspaceFolder
from ctxls.lsp.requests.registry import request
from ctxls.protocol import budget_records as records
from ctxls.protocol.lsp_records import ANY_STRING, ChatMessage, ChatResult, Count, PostResult, StoredText, Via

_MOST_BYTES = 10_000_000


@request("ctxls/conversations")
def _conversations(folder: WorkspaceFolder) -> records.ConversationsResult:
    """List the recent conversations."""
    return folder.conversations(folder.agent_key())


@request("ctxls/showConversation")
async def _show_conversation(folder: WorkspaceFolder, conversation: str | None = None) -> records.ConversationsResult:
    """Show that conversation, or else whichever is active."""
    folder.chosen = None if conversation is None else folder.agent_key(conversation)
    return await folder.reading(lambda: _conversations(folder))


@request("ctxls/budget")
def _budget(folder: WorkspaceFolder, conversation: str | None = None) -> records.Budget:
    """Get what `ctxls budget --json` prints."""
    return folder.budget(folder.agent_key(conversation))


@request("ctxls/resetBudget")
async def _reset_budget(folder: WorkspaceFolder, conversation: str | None = None) -> records.Budget:
    """Forget what was sent to the draft, then answer as `ctxls/budget` does."""
    await folder.in_order(lambda: folder.workspace.accounting.reset())
    return await folder.reading(lambda: _budget(folder, conversation))


@request("ctxls/recordSent")
async def _record_sent(folder: WorkspaceFolder, id: str, via: Via, conversation: str | None = None) -> records.Budget:
    """Count a recent pack in the draft's budget, then answer as `ctxls/budget` does."""
    pack = folder.recent_pack(id)
    await folder.in_order(lambda: folder.workspace.accounting.record_pack(pack, via))
    return await folder.reading(lambda: _budget(folder, conversation))


@request("ctxls/held")
def _held(folder: WorkspaceFolder, conversation: str | None = None) -> records.HeldResult:
    """List the packs and files that an attached agent holds."""
    return folder.held(folder.agent_key(conversation))


@request("ctxls/post")
async def _post(
    folder: WorkspaceFolder, id: str, conversation: str | None = None, scopes: Sequence[str] = ()
) -> PostResult:
    """Send a recent pack with an attached agent's next prompt. `scopes` are those by which to send it again."""
    workspace, pack = folder.workspace, folder.recent_pack(id)
    inline = await folder.in_order(lambda: queue_pack(workspace.sessions, folder.agent_key(conversation), pack, scopes))
    return PostResult(inline)


@request("ctxls/unpost")
async def _unpost(folder: WorkspaceFolder, label: str, conversation: str | None = None) -> records.HeldResult:
    """Withdraw a pack that waits for the next prompt."""
    await folder.in_order(lambda: folder.workspace.sessions.dequeue_pack(folder.agent_key(conversation), label))
    return await folder.reading(lambda: _held(folder, conversation))


@request("ctxls/timeline")
def _timeline(
    folder: WorkspaceFolder,
    conversation: str | None = None,
    kinds: Sequence[Annotated[records.EventKind, ANY_STRING]] = (),
    phrase: str | None = None,
    file: str | None = None,
    limit: Count = 50,
) -> records.TimelineResult:
    """List the latest events, oldest first. With `phrase` or `file`, list when it entered and left the window."""
    query = TimelineQuery(folder.agent_key(conversation), tuple(kinds), phrase, file, limit)
    events = folder.workspace.timeline_search.events(query)
    return records.TimelineResult([records.EventRecord._make(event) for _, event in events])


@request("ctxls/ref")
def _ref(folder: WorkspaceFolder, ref: str) -> StoredText:
    """Read a stored output."""
    with folder.workspace.outputs.open(ref) as file:
        return StoredText(file.read(_MOST_BYTES).decode(errors="replace"), cut=bool(file.read(1)))


@request("ctxls/item")
def _item(folder: WorkspaceFolder, digest: int, conversation: str | None = None) -> StoredText:
    """Read a `BudgetItem` from the transcript, with keys and tokens masked. One that shows a secret file is refused."""
    text = folder.workspace.timeline_search.item_text(folder.agent_key(conversation), digest)
    return StoredText(text[:_MOST_BYTES], cut=len(text) > _MOST_BYTES)


@request("ctxls/chat")
def _chat(
    folder: WorkspaceFolder, id: str, window: Count, prompt: str, context: str = "", history: Sequence[ChatMessage] = ()
) -> ChatResult:
    """Get the messages to send, from a ChatMemory named `chat:ID`.

    `context` is a pack. `history` is all earlier prompts and replies, without their `context`.
    """
    messages = folder.chats.request(id, window, [dict(each) for each in history], prompt, context)
    return ChatResult(cast(list[ChatMessage], messages))
