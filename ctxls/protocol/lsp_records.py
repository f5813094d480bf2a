"""The notifications of `ctxls lsp`, and the records of its requests that no command prints.

Each request is defined by its handler's signature, in `ctxls.lsp.requests`. `Annotated` adds keywords to the JSON
schema that checks a parameter.
"""

from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple, TypedDict

from ctxls.protocol.budget_records import Budget, ConversationsResult, HeldResult
from ctxls.protocol.code_records import ContextResult
from ctxls.protocol.setup_records import StatusResult
from ctxls.protocol.task_records import TaskResult

ANY_STRING = ("type", "string")  # for a choice that the service checks, with a message that lists the choices
Count = Annotated[int, ("minimum", 1)]
Coordinate = Annotated[int, ("minimum", 0), ("maximum", 2**31 - 1)]
Via = Literal["chat", "tool", "clipboard"]


class TextPosition(NamedTuple):
    line: Coordinate  # from 0, as in LSP
    character: Coordinate


class TextRange(NamedTuple):
    start: TextPosition
    end: TextPosition


class DocumentId(NamedTuple):
    uri: str


class PostResult(NamedTuple):
    inline: bool  # if false, the agent gets a reference to read


class ToolAnswer(NamedTuple):
    text: str


class StoredText(NamedTuple):
    text: str
    cut: bool  # it was cut at 10 MB


class ChatMessage(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


class ChatResult(NamedTuple):
    messages: list[ChatMessage]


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


# The method that carries each record.
CLIENT_NOTIFICATIONS = {EditorsParams: "ctxls/didChangeEditors", ModelParams: "ctxls/didChangeModel"}
SERVER_NOTIFICATIONS: dict[type, str] = {
    Budget: "ctxls/didChangeBudget",
    ContextResult: "ctxls/didChangeContext",
    TaskResult: "ctxls/didChangeTask",
    StatusResult: "ctxls/didChangeStatus",
    ConversationsResult: "ctxls/didChangeConversations",
    HeldResult: "ctxls/didChangeHeld",
}
