"""Every host's hook events are translated into a `HookEvent`, and ctxls answers each with a `HookReply`.

Every hook imports this module, so it imports nothing slow.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from ctxls.activity.tool_calls import ToolCall
from ctxls.base.lazy_patterns import lazy
from ctxls.hosts.json_fields import Json

if TYPE_CHECKING:
    from ctxls.hosts.hooking.offered_history import HostHistory, KeptMessage

EventKind = Literal[
    "start",  # a conversation was opened or resumed, or a sub-agent begins
    "prompt",
    "before_tool",  # this is needed only for ctxls's own tools: it tells the server who is about to call
    "tool",
    "request",  # any other moment at which context can be added
    "compacted",  # the history was replaced, or is about to be in a host that sends no event afterwards
    "pruned",  # the host dropped tool results, and kept the rest
    "history",  # the host offers its history to be managed
]

_OWN_TOOL = lazy(r"(?i)(?:mcp[_:]+)?ctxls[_.:/]+(\w+)")


class TodoItem(NamedTuple):
    text: str  # it may be empty in an update that names the item by `id`
    status: Literal["pending", "active", "done", "dropped"]
    id: str = ""


class TodoList(NamedTuple):
    steps: tuple[TodoItem, ...]
    whole: bool = True  # it replaces the host's earlier list, instead of adding to it


class ToolReport(NamedTuple):
    """This is what a hook reports of a tool call and its result."""

    name: str  # for one of ctxls's own tools, it is without the host's prefix
    arguments: Json
    kind: Literal["shell", "mcp", "own", "other"] = "other"  # the output of the first two is trimmed
    output: str = ""  # all of it, even where the host would show less; for "own", just what the model gets
    command: str = ""
    failed: bool = False
    exit_status: int | None = None
    replaceable: bool = False  # the hook's reply can replace the output
    shown: int | None = None  # how many characters the host would show, if it would cut the output itself
    inline_bytes: int | None = None  # these two replace the `Host`'s limits, where the user has set others
    inline_lines: int | None = None
    plan: TodoList | None = None  # what the call wrote to the host's own to-do list
    schedules: str = ""  # text that will come back later as if it were the user's prompt

    @property
    def call(self) -> ToolCall:
        """Return the call as ctxls models it. A shell command has one form, whatever the host calls its arguments."""
        return ToolCall(self.name, {"command": self.command} if self.command else self.arguments)


class PastPrompt(NamedTuple):
    """This is a prompt that the user typed, as the host's own record shows it now."""

    text: str  # as `HookEvent.prompt` gave it
    # It is "held" if the model's next request is sure to hold all of it, "undone" if the user took its turn back or
    # edited it, and otherwise "gone".
    state: Literal["held", "gone", "undone"]
    reply_to: str = ""  # for words typed into a dialog, one line on what they reply to, such as `refusing Bash: rm a`


class HookEvent(NamedTuple):
    kind: EventKind
    conversation: str
    agent: str = ""  # a sub-agent's id
    folder: str = ""  # where the agent works: the workspace is the git top level around it
    root: str = ""  # the workspace itself, where the host is the editor that chose it
    can_inject: bool = False  # context in the reply will reach the model
    context_lost: bool = False  # the context of the last reply never reached the model
    compacting: bool = False  # the history will be replaced before the next request, which will hold this reply
    compacted_at: float = 0  # the time of a compaction that no event reported. ctxls may know of it already
    undone_since: float = 0  # the user has, or may have, taken back the turns from this time on, with all they held
    forked_from: str | None = None  # the conversation whose history this one starts with; empty if not yet known
    find_origin: Callable[[], str] | None = None  # looks up `forked_from`, in a host that records it later
    transcript: str = ""
    prompt: str = ""  # only what the user typed: never a sub-agent's prompt or the host's own text
    reply_to: str = ""  # as in `PastPrompt`, where a tool's result gives `prompt`
    # This lists the main agent's prompts before this event's, oldest first. It may read a whole transcript, so it is
    # called only when the prompts are about to be repeated to the agent, or `rewound` is set.
    past_prompts: Callable[[], list[PastPrompt]] | None = None
    rewound: bool = False  # the user may have undone or edited a turn, or typed into a dialog, since the last event
    tool: ToolReport | None = None
    title: str = ""  # a sub-agent's type
    model: str = ""
    window: int | None = None
    compacts_at: int | None = None  # the size of request at which the host compacts, if it says; 0 for never
    history: "HostHistory | None" = None


class HookReply(NamedTuple):
    context: str = ""  # this is added to what the model gets
    output: str | None = None  # this replaces the tool's output
    history: "list[KeptMessage] | None" = None
    warning: str = ""  # this is for the user to read


class HookAdapter(Protocol):
    """A host's `hooks` module has these functions."""

    def read(self, payload: Json) -> HookEvent | None:
        """Translate the host's event. Return None for one that is unknown or of no use."""

    def write(self, payload: Json, reply: HookReply) -> Json | None:
        """Return what to print, even for an empty reply. It never blocks a call, and never grants a permission."""


def own_tool_name(tool: str) -> str | None:
    """Return the name of the MCP tool of ctxls's that a host means by `tool`, if it means one."""
    match = _OWN_TOOL.fullmatch(tool) if "ctxls" in tool.lower() else None  # most hooks need not compile it
    return match[1] if match else None
