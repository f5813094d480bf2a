"""What a hook tells ctxls and what ctxls answers, in terms that are the same for every host.

Every hook imports this, so it imports nothing slow.
"""

import re
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, Protocol

from ctxls.activity.tool_calls import ToolCall

Json = dict[str, Any]

Kind = Literal[
    "start",  # a conversation was opened or resumed, or a sub-agent begins
    "prompt",
    "before_tool",  # needed for ctxls's own tools alone: it tells the server who is about to call
    "tool",
    "request",  # any other moment at which context can be added
    "compacted",  # the history was replaced; or is about to be, where no event follows that
    "pruned",  # the host dropped tool results, and kept the rest
    "history",  # the host offers its history to be managed
]

_OWN = re.compile(r"(?:mcp[_:]+)?ctxls[_.:/]+(\w+)", re.IGNORECASE)


class TodoItem(NamedTuple):
    """Of the host's own to-do list. An update that names a step by `id` may leave its text empty."""

    text: str
    status: Literal["pending", "active", "done", "dropped"]
    id: str = ""


class TodoList(NamedTuple):
    steps: tuple[TodoItem, ...]
    whole: bool = True  # it replaces the earlier plan, instead of adding to it


class ToolUse(NamedTuple):
    name: str  # of one of ctxls's own, without the host's prefix
    arguments: Json
    kind: Literal["shell", "mcp", "own", "other"] = "other"  # the output of the first two is trimmed
    output: str = ""  # all of it, even where the host would show less; for "own", just what the model gets
    command: str = ""
    failed: bool = False
    exit_status: int | None = None
    replaceable: bool = False
    shown: int | None = None  # the characters that the host would show, if it would cut the output itself
    inline_bytes: int | None = None  # where the user has set the host's limits on a result, in place of its usual ones
    inline_lines: int | None = None
    plan: TodoList | None = None
    schedules: str = ""  # text that will come back later as if it were the user's prompt

    @property
    def call(self) -> ToolCall:
        """Return the call as ctxls models it. A shell command has one form, whatever the host calls its arguments."""
        return ToolCall(self.name, {"command": self.command} if self.command else self.arguments)


class PastPrompt(NamedTuple):
    """A prompt that the user typed, as the host's own record shows it now."""

    text: str  # as `HookEvent.prompt` gave it
    # "held" if the model's next request is sure to hold all of it, "undone" if the user took its turn back or edited
    # it, and otherwise "gone".
    state: Literal["held", "gone", "undone"]
    # Set for words typed into a dialog in mid-turn, which no `HookEvent.prompt` gave: what they reply to, in one short
    # line such as `refusing Bash (rm -rf build)`.
    reply_to: str = ""


class HookEvent(NamedTuple):
    kind: Kind
    conversation: str
    agent: str = ""  # a sub-agent's id
    folder: str = ""  # where the agent works: the workspace is the git top level around it
    root: str = ""  # the workspace itself, where the host is the editor that chose it
    injects: bool = False  # context in the reply will reach the model
    unheard: bool = False  # the context of the last reply never reached the model
    compacting: bool = False  # the history will be replaced before the next request, which will hold this reply
    compacted_at: float = 0  # the time of a compaction of which no event told. ctxls may know of it already
    undone_since: float = 0  # the user has, or may have, taken back the turns that began then, with all that they held
    forked_from: str | None = None  # the conversation whose history this one starts with; empty if not yet known
    origin: Callable[[], str] | None = None  # looks that up, in a host that records it later
    transcript: str = ""
    prompt: str = ""  # only what the user typed: never a sub-agent's prompt or the host's own text
    reply_to: str = ""  # as in `PastPrompt`, where a tool's result gives `prompt`
    # Lists the main agent's prompts before this event's, oldest first. It may read a whole transcript, so it is called
    # only when they are about to be retold, or `rewound` is set.
    past_prompts: Callable[[], list[PastPrompt]] | None = None
    rewound: bool = False  # the user may have undone or edited a turn, or typed into a dialog, since the last event
    tool: ToolUse | None = None
    title: str = ""  # a sub-agent's type
    model: str = ""
    window: int | None = None
    compacts_at: int | None = None  # the size of request at which it compacts, if it tells; 0 for never
    history: Any = None


class Reply(NamedTuple):
    context: str = ""
    output: str | None = None  # in place of the tool's
    history: Any = None
    warning: str = ""  # for the user to read


class Dialect(Protocol):
    """A host's `hooks` module."""

    def read(self, payload: Json) -> HookEvent | None:
        """None for an event that is of no use, or unknown."""

    def write(self, payload: Json, reply: Reply) -> Json | None:
        """What to print. It is asked even for an empty reply. It never blocks, and never grants a permission."""


def own_name(tool: str) -> str | None:
    """Which of ctxls's MCP tools a host means by that name."""
    match = _OWN.fullmatch(tool)
    return match[1] if match else None
