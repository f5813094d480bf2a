"""Defines the records that describe a tool and the agent that calls it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.hosts import host_named, host_of_client
from ctxls.memory.task_source import TaskSource
from ctxls.task.state import PHASES

Arguments = dict[str, Any]


class EditorListing(NamedTuple):
    """How VS Code's tool picker shows a tool."""

    title: str
    summary: str
    reference: str  # The user types it after `#` in chat.
    icon: str  # This is the name of a codicon.


class Tool(NamedTuple):
    """One tool.

    `handler` takes the checked arguments and the `Caller`, and returns the answer's text. Each further parameter is
    named after a property of `Workspace`, and receives that store or service. A `CtxlsError` is shown to the model.
    """

    description: str
    schema: dict[str, Any]
    handler: Callable[..., str]
    read_only: bool
    phases: tuple[str, ...] = PHASES  # ChatMemory offers the tool in these phases.
    editor: EditorListing | None = None  # The extension offers only the tools that have one.
    position: int = 100  # Tools are listed by position, then by name.


class Caller(NamedTuple):
    """The agent that calls a tool, and the limits on what it can receive."""

    agent_key: AgentKey = DRAFT
    host: str = ""
    # ChatMemory gives its own. Its window already holds the task, and counts the tokens of each answer.
    task_source: TaskSource | None = None
    max_tokens: int | None = None
    max_bytes: int | None = None  # The host cuts a longer answer, or replaces it with a file's path.
    in_editor: bool = False  # The agent edits the editor's buffers, and not the files on disk.
    has_hooks: bool = False  # Its hooks send it the task, and report which answers arrived.

    @classmethod
    def through_mcp(cls, agent_key: AgentKey, client_name: str) -> "Caller":
        host = host_of_client(client_name)
        return cls(agent_key, host, max_bytes=host_named(host).inline_bytes) if host else cls(agent_key)


def text_argument(description: str) -> dict[str, Any]:
    return {"type": "string", "description": description}
