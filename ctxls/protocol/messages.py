"""The `ctxls/...` requests and notifications, each with the records of its parameters and its result.

A parameter with a default may be left out. `Annotated` adds keywords to the JSON schema that checks a parameter.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Generic, Literal, NamedTuple, TypedDict, TypeVar

from ctxls.protocol.budget_records import Budget, ConversationsResult, EventKind, HeldResult, TimelineResult
from ctxls.protocol.code_records import (
    BasketItem,
    BasketPack,
    ContextResult,
    LensesResult,
    LensResult,
    Mode,
    PackResult,
    SearchResult,
)
from ctxls.protocol.setup_records import Diagnosis, HostsResult, SetupResult, SetupScope, StatusResult
from ctxls.protocol.task_records import TaskAction, TaskResult

Params = TypeVar("Params")
Result = TypeVar("Result")

ANY_STRING = ("type", "string")  # for a choice that the service checks, with a message that lists the choices
Count = Annotated[int, ("minimum", 1)]
Coordinate = Annotated[int, ("minimum", 0), ("maximum", 2**31 - 1)]
Via = Literal["chat", "tool", "clipboard"]


@dataclass(frozen=True)
class Request(Generic[Params, Result]):
    method: str
    params: type[Params]
    result: type[Result]
    summary: str


@dataclass(frozen=True)
class Notification(Generic[Params]):
    method: str
    params: type[Params]


class TextPosition(NamedTuple):
    line: Coordinate  # from 0, as in LSP
    character: Coordinate


class TextRange(NamedTuple):
    start: TextPosition
    end: TextPosition


class DocumentId(NamedTuple):
    uri: str


class NoParams(NamedTuple):
    pass


class ConversationParams(NamedTuple):
    conversation: str | None = None


class PackParams(NamedTuple):
    mode: Annotated[Mode, ANY_STRING] = "scoped"
    scope: str = ""
    maxTokens: int | None = None
    refresh: bool = False
    textDocument: DocumentId | None = None  # instead of `scope`, with `position` or `range` for a part of it
    position: TextPosition | None = None
    range: TextRange | None = None
    conversation: str = ""
    withTask: bool = True


class BasketParams(NamedTuple):
    items: list[BasketItem]
    maxTokens: Count | None = None
    conversation: str = ""
    withTask: bool = True  # false for an attached agent, which has its task


class RecordSentParams(NamedTuple):
    id: str
    via: Via
    conversation: str | None = None  # the one whose budget to return


class PostParams(NamedTuple):
    id: str
    conversation: str | None = None
    scopes: Sequence[str] = ()  # by which to send it again


class PostResult(NamedTuple):
    inline: bool  # if false, the agent gets a reference to read


class UnpostParams(NamedTuple):
    label: str
    conversation: str | None = None


class SearchParams(NamedTuple):
    query: str
    limit: int = 10
    via: Via | None = None  # if given, the draft's budget counts the answer's text


class LensesParams(NamedTuple):
    textDocument: DocumentId


class LensParams(NamedTuple):
    scope: str


class UpdateTaskParams(NamedTuple):
    input: dict[str, Any] | None = None


class CallToolParams(NamedTuple):
    name: str
    input: dict[str, Any] | None = None
    host: str = ""
    maxCharacters: Count | None = None  # the most that the host shows inline, like `maxTokens`
    maxTokens: Count | None = None


class ToolAnswer(NamedTuple):
    text: str


class TimelineParams(NamedTuple):
    conversation: str | None = None
    kinds: Sequence[Annotated[EventKind, ANY_STRING]] = ()
    phrase: str | None = None
    file: str | None = None  # instead of `phrase`
    limit: Count = 50


class RefParams(NamedTuple):
    ref: str


class ItemParams(NamedTuple):
    digest: int
    conversation: str | None = None


class StoredText(NamedTuple):
    text: str
    cut: bool  # it was cut at 10 MB


class ChatMessage(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


class ChatParams(NamedTuple):
    id: str
    window: Count
    prompt: str
    context: str = ""  # a pack
    history: Sequence[ChatMessage] = ()  # all earlier prompts and replies, without their `context`


class ChatResult(NamedTuple):
    messages: list[ChatMessage]


class EditTaskParams(NamedTuple):
    action: Annotated[TaskAction, ANY_STRING]
    text: str = ""
    detail: str = ""
    conversation: str | None = None


class EditNoteParams(NamedTuple):
    action: Literal["add", "pin", "unpin", "remove"]
    id: Count | None = None
    text: str = ""
    about: str = ""
    conversation: str | None = None


class PauseParams(NamedTuple):
    paused: bool


class SetupParams(NamedTuple):
    host: str
    scope: SetupScope = "project"
    dryRun: bool = False
    remove: bool = False


class EditorCursor(NamedTuple):
    uri: str
    position: TextPosition
    selection: Annotated[TextRange, ("type", ("object", "null"))] | None = None  # a range that is not empty


class EditorsParams(NamedTuple):
    open: Sequence[str] = ()  # the URIs of the tabs
    visible: Sequence[str] = ()
    cursor: EditorCursor | None = None


class ModelParams(NamedTuple):
    name: str | None = None
    window: Count | None = None  # in tokens
    assumed: bool = False  # true when the editor is guessing which model is in use, so that settings win


PACK = Request("ctxls/pack", PackParams, PackResult, "Make a pack. With no scope, a `scoped` one is for the cursor.")
BASKET = Request("ctxls/basket", BasketParams, BasketPack, "Make one pack of several scopes.")
RECORD_SENT = Request("ctxls/recordSent", RecordSentParams, Budget, "Count a recent pack in the draft's budget.")
POST = Request("ctxls/post", PostParams, PostResult, "Send a recent pack with an attached agent's next prompt.")
UNPOST = Request("ctxls/unpost", UnpostParams, HeldResult, "Withdraw a pack that waits for the next prompt.")
SEARCH = Request("ctxls/search", SearchParams, SearchResult, "Search the code.")
CONTEXT = Request("ctxls/context", NoParams, ContextResult, "List the working files, with the cursor's pack.")
LENSES = Request("ctxls/lenses", LensesParams, LensesResult, "List a document's functions and methods.")
LENS = Request("ctxls/lens", LensParams, LensResult, "Get a scope's callers and the size of its pack.")
CALL_TOOL = Request("ctxls/callTool", CallToolParams, ToolAnswer, "Call one of the agent's tools.")
UPDATE_TASK = Request("ctxls/updateTask", UpdateTaskParams, ToolAnswer, "Call the tool `update_task`.")
CONVERSATIONS = Request("ctxls/conversations", NoParams, ConversationsResult, "List the recent conversations.")
SHOW_CONVERSATION = Request(
    "ctxls/showConversation", ConversationParams, ConversationsResult, "Show one, or else whichever is active."
)
BUDGET = Request("ctxls/budget", ConversationParams, Budget, "Get what `ctxls budget --json` prints.")
RESET_BUDGET = Request("ctxls/resetBudget", ConversationParams, Budget, "Forget what was sent to the draft.")
HELD = Request("ctxls/held", ConversationParams, HeldResult, "List the packs and files that an attached agent holds.")
TIMELINE = Request("ctxls/timeline", TimelineParams, TimelineResult, "List the latest events, oldest first.")
REF = Request("ctxls/ref", RefParams, StoredText, "Read a stored output.")
ITEM = Request(
    "ctxls/item", ItemParams, StoredText, "Read a `BudgetItem` from the transcript, masked. A secret file is refused."
)
CHAT = Request("ctxls/chat", ChatParams, ChatResult, "Get the messages to send, from a ChatMemory named `chat:ID`.")
TASK = Request("ctxls/task", ConversationParams, TaskResult, "Get the task and the notes.")
EDIT_TASK = Request("ctxls/editTask", EditTaskParams, TaskResult, "Make one of the user's [edits](tasks.md#edits).")
EDIT_NOTE = Request("ctxls/editNote", EditNoteParams, TaskResult, "`add` a note's `text`, or change the note `id`.")
STATUS = Request("ctxls/status", NoParams, StatusResult, "Get the state of the index and the hooks.")
PAUSE = Request("ctxls/pause", PauseParams, StatusResult, "Pause or resume the hooks.")
HOSTS = Request("ctxls/hosts", NoParams, HostsResult, "List how far each host is set up.")
SETUP = Request("ctxls/setup", SetupParams, SetupResult, "Set a host up, or undo that.")
DOCTOR = Request("ctxls/doctor", NoParams, Diagnosis, "Check the installation.")

DID_CHANGE_EDITORS = Notification("ctxls/didChangeEditors", EditorsParams)
DID_CHANGE_MODEL = Notification("ctxls/didChangeModel", ModelParams)
CLIENT_NOTIFICATIONS = (DID_CHANGE_EDITORS, DID_CHANGE_MODEL)  # the server sends the others

DID_CHANGE_BUDGET = Notification("ctxls/didChangeBudget", Budget)
DID_CHANGE_CONTEXT = Notification("ctxls/didChangeContext", ContextResult)
DID_CHANGE_TASK = Notification("ctxls/didChangeTask", TaskResult)
DID_CHANGE_STATUS = Notification("ctxls/didChangeStatus", StatusResult)
DID_CHANGE_CONVERSATIONS = Notification("ctxls/didChangeConversations", ConversationsResult)
DID_CHANGE_HELD = Notification("ctxls/didChangeHeld", HeldResult)
