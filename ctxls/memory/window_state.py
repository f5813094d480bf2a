"""Everything that a window knows, as plain data that can be saved."""

from dataclasses import dataclass, field

from ctxls.activity.known_task import KnownTask
from ctxls.memory.briefing.archive import Archive
from ctxls.memory.message import Format, Message, Role


@dataclass
class WindowState:
    window_tokens: int
    api: Format | None = None
    messages: list[Message] = field(default_factory=list)
    unanswered: list[Message] = field(default_factory=list)  # a call and its first results, held until all have come
    waiting: list[Message] = field(default_factory=list)  # what else came meanwhile
    held: list[Message] = field(default_factory=list)  # what may not be sent until a server's tool has given its result
    archive: Archive = field(default_factory=Archive)
    known: KnownTask = field(default_factory=KnownTask)  # what the request says of the task
    recalled_notes: list[str] | None = None  # None until notes have been recalled for this task
    prompts_seen: int = 0  # how many of the record's prompts have passed through this window
    rule_turns: dict[str, int] = field(default_factory=dict)  # the turn in which the user typed each rule
    opening: int | None = None  # the position of the message that set the task
    appended: int = 0  # how many messages
    replies: int = 0
    sent: list[int] = field(default_factory=list)  # the lengths of the last two requests since the slide
    altered_since_request: bool = False  # so a reply that is on its way was signed after another history
    hour_cached: set[Role] = field(default_factory=set)  # the roles that have asked to be cached for an hour
    cached: bool = False  # some message has come with a cache breakpoint
    api_is_guessed: bool = False  # only a breakpoint has pointed to Anthropic's format, and OpenAI's may have one too
    tools_phase: str = ""  # the phase whose tools are on offer; empty before the first request
    tools_digest: str = ""  # of the last request's tools
    tools_tokens: int = 0  # of those
    own_tools_digest: str = ""  # of ctxls's tools, as the caller last fetched them to send them itself
    overhead: int = 0  # what the provider counts beyond the messages and our count of the tools; it may be negative
    slides: int = 0
    appended_tokens: int = 0  # of all the messages, less what was fetched again by reference
    saved: int = 0  # tokens over all requests, compared with sending everything
    carrying_cost: float = 0  # paid since the last slide, for cached tokens that a slide would have removed

    @property
    def turn(self) -> int:
        """Return the turn of the request that would be built now."""
        return self.replies + 1

    @property
    def after_last_reply(self) -> int:
        """Return the index that follows the last reply in `messages`, or 0 if there is no reply."""
        return max((at for at, each in enumerate(self.messages, 1) if each.role == "assistant"), default=0)

    def note_breakpoints(self, message: Message) -> None:
        self.cached |= message.cached
        if message.cached and self.api is None:
            self.api, self.api_is_guessed = "anthropic", True
        if message.hour_cached:
            self.hour_cached.add(message.role)

    def settle_api(self, api: Format | None) -> None:
        if api and (self.api is None or self.api_is_guessed):
            self.api, self.api_is_guessed = api, False
