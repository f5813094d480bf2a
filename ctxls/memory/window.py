"""The window of a conversation, which takes its messages and builds each request under the ceiling."""

import hashlib
import json
import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

from ctxls.activity.known_task import KnownTask
from ctxls.activity.window_policy import WindowPolicy
from ctxls.base.settings import Settings
from ctxls.base.tokens.counter import Source, TokenCounter
from ctxls.memory import task_notices
from ctxls.memory.appending import Appender
from ctxls.memory.compression import Compressor
from ctxls.memory.history_repairs import ServerCallRepairs, drop_bound_thinking
from ctxls.memory.message import LAYERS, ZONES, DoesNotFit, Json, Level, Message, size_of
from ctxls.memory.prompt_retelling import PromptReteller
from ctxls.memory.providers import server_tools
from ctxls.memory.providers.attachment_costs import provider_limits, total_load
from ctxls.memory.providers.cache_breakpoints import add_breakpoint, keep_last_breakpoint, remove_breakpoints
from ctxls.memory.providers.message_building import blocks_of, deep_copy, for_anthropic, notice_message
from ctxls.memory.slide import Slide, Slider
from ctxls.memory.summariser import BackgroundSummariser, Summariser
from ctxls.memory.task_source import TaskSource
from ctxls.memory.window_state import WindowState
from ctxls.outputs.store import OutputStore
from ctxls.task.state import TaskState

log = logging.getLogger("ctxls")

ToolsByPhase = Callable[[str], list[Json]]  # returns the tool definitions for a phase of the task


@dataclass(frozen=True)
class Usage:
    """The size of one request and of its parts, in tokens."""

    window: int
    ceiling: int
    total: int
    source: Source
    zones: dict[str, int]
    layers: dict[str, int]
    tool_definitions: int  # of the system zone
    saved: int  # over all requests so far, net of what ctxls added and what the agent fetched again

    def __str__(self) -> str:
        layers = " ".join(f"{name}={tokens}" for name, tokens in self.layers.items())
        return f"[CTX] {layers} total={self.total}/{self.ceiling}"


class Window:
    def __init__(
        self,
        state: WindowState,
        settings: Settings,
        counter: TokenCounter,
        store: OutputStore,
        task_source: TaskSource,
        summariser: Summariser | None = None,
    ) -> None:
        self.state, self.task_source = state, task_source
        self.policy = policy = WindowPolicy(settings, settings.ceiling(state.window_tokens))
        self._counter = counter
        self._tasks_ended = task_source.tasks_ended()
        self._tools: ToolsByPhase | None = None  # until it is set, the caller sends any tools without telling us
        self._count_tools = lru_cache(4)(counter.count)
        self._compressor = compressor = Compressor(store, settings, counter.count)
        self._server_calls = ServerCallRepairs(state, compressor)
        self._appender = Appender(state, policy, compressor, task_source, self._server_calls)
        prompt_tokens = policy.share(settings.requirements_share)
        self._prompts = PromptReteller(state, prompt_tokens, task_source, store, counter.count)
        background = BackgroundSummariser(summariser) if summariser else None
        self._slider = Slider(state, policy, compressor, store, self._prompts, background)

    def append(self, message: object, *, from_user: bool = True, is_pack: bool = False, usage: object = None) -> None:
        self.follow_task()
        self._appender.append(message, from_user, is_pack, usage)

    def recount(self) -> None:
        """Count afresh the messages that no reply has measured, as saving may have changed them."""
        state = self.state
        for messages in (state.messages, state.unanswered, state.waiting, state.held):
            messages[:] = [each if each.measured else self._compressor.with_size(each) for each in messages]

    def follow_task(self) -> None:
        """If the task was ended, here or elsewhere, drop its conclusions. The user's next message opens another."""
        state, ended = self.state, self.task_source.tasks_ended()
        if ended != self._tasks_ended:
            state.opening, state.recalled_notes, state.archive.conclusions = None, None, {}
            state.known, state.prompts_seen, self._tasks_ended = state.known._replace(phase=""), 0, ended

    def retell_prompts(self, tokens: int) -> str:
        """Return the user's prompts for a reader who holds none of them."""
        return self._prompts.retell(self.task_source.task(), [], [], tokens)

    def offer_tools(self, tools: list[Json], own: ToolsByPhase | None = None) -> None:
        """Set the tool definitions that go with each request from now on, and count against the ceiling."""
        self._tools = lambda phase: [*tools, *(own(phase) if own else ())]

    def tools(self) -> list[Json]:
        """Return the definitions for the request that was prepared last."""
        tools: list[Json] = deep_copy(self._tools(self.state.tools_phase)) if self._tools else []
        keep_last_breakpoint(tools, for_an_hour=bool(self.state.hour_cached))
        return tools

    def own_tool_definitions(self, own: ToolsByPhase) -> list[Json]:
        """Return ctxls's own definitions, to a caller who may put them into the request itself."""
        state = self.state
        tools = own(state.tools_phase or self.task_source.task().phase)
        digest = _tools_digest(tools)
        if state.own_tools_digest not in ("", digest) and self._tools is None:
            drop_bound_thinking(state, 0, self._compressor.with_size)
        state.own_tools_digest = digest
        return tools

    def prepare(self, *, slide_for: str | None = None, with_news: bool = True) -> Slide | None:
        """Bring the history up to date for a request. Without a slide, that only appends, unless the API forbids it.

        Return the slide, if one was made. `slide_for` forces one, and is its reason. Without `with_news`, a change of
        the task is told only by a slide.
        """
        self.follow_task()
        state = self.state
        if state.waiting:
            self._appender.interrupt()
        elif state.unanswered:
            log.warning("The last reply is left out of this request, as some of its tool calls have no result yet.")
        task, facts = self.task_source.task(), self.task_source.facts()
        self._server_calls.before_request()
        self._choose_tools(state.tools_phase or task.phase)
        is_new_phase, slide = False, None
        # A notice may not come before a reply that was written without it, or after a server's open call.
        if not state.unanswered and not server_tools.open_calls(state.messages):
            is_new_phase = state.known.phase not in ("", task.phase)
            self._add_news(task, facts, is_new_phase, with_news)
        is_repeat = state.sent[-1:] == [len(state.messages)] and self._total() <= self.policy.ceiling
        if slide_for or is_new_phase or not is_repeat:
            if reason := slide_for or self._reason_to_slide(task, facts, is_new_phase):
                slide = self._slide(reason, task, facts)
            state.sent = [*state.sent, len(state.messages)][-2:]
            state.saved += state.appended_tokens - size_of(state.messages)
        state.altered_since_request = False
        return slide

    def _choose_tools(self, phase: str) -> None:
        state = self.state
        state.tools_phase = phase
        if self._tools is None:
            return
        tools = self._tools(phase)
        if (digest := _tools_digest(tools)) != state.tools_digest and state.sent:
            drop_bound_thinking(state, 0, self._compressor.with_size)
            calls = server_tools.open_calls(state.messages)
            self._server_calls.abandon([call["id"] for call in calls if not server_tools.is_offered(call, tools)])
            self._server_calls.before_request()
        state.tools_digest, state.tools_tokens = digest, self._tokens_of(tools)

    def _tokens_of(self, tools: list[Json]) -> int:
        return self._count_tools(json.dumps(tools, ensure_ascii=False)) if tools else 0

    def _add_news(self, task: TaskState, facts: list[str], is_new_phase: bool, with_news: bool) -> None:
        state, recalled = self.state, []
        if is_new_phase or (state.recalled_notes is None and (state.opening is not None or task.goal)):
            requests = [each.text[:1000] for each in state.messages if each.kind == "instruction"]
            subject = "\n".join([task.goal, task.current_step, *dict.fromkeys(requests[:1] + requests[-1:])])
            recalled = state.recalled_notes = self.task_source.recall(subject)
        if with_news:
            level = Level.WHOLE if set(task.confirmed_constraints) == set(state.known.rules) else Level.PROTECTED
            texts = self._prompts.retell_if_behind(task), task_notices.news_text(state, task, facts, recalled)
            for text in filter(None, texts):
                news = replace(notice_message(text, "state", state.api), turn=state.turn, level=level)
                state.messages.append(self._compressor.with_size(news))
        state.known = KnownTask.of(task, facts)

    def _overhead(self) -> int:
        """Return the tokens of a request that are in none of its messages."""
        return max(0, self.state.tools_tokens + self.state.overhead)

    def _total(self) -> int:
        return self._overhead() + size_of(self.state.messages)

    def _reason_to_slide(self, task: TaskState, facts: list[str], is_new_phase: bool) -> str | None:
        total, forecast = self._total(), self._slider.forecast(task, facts, self._overhead())
        self.state.carrying_cost += self.policy.carrying_cost(total, forecast.size_after)
        reason = self.policy.reason_to_slide(total, forecast, self.state.carrying_cost, is_new_phase)
        return reason or ("size" if self._slider.is_too_large() else None)

    def _slide(self, reason: str, task: TaskState, facts: list[str]) -> Slide | None:
        state, tools = self.state, self._tools(task.phase) if self._tools else []
        slide = self._slider.slide(reason, task, facts, (self._tokens_of(tools) or state.tools_tokens) + state.overhead)
        if slide is None:
            sendable = provider_limits(state.api, state.window_tokens).allow(total_load(state.messages))
            if self._total() > self.policy.ceiling or not sendable:
                raise DoesNotFit(
                    "The request is too large, and nothing may be cut because no folder is writable to store it in. "
                    "Set CTXLS_HOME or TMPDIR to one that is."
                )
            return None
        drop_bound_thinking(state, len(state.messages), self._compressor.with_size)
        state.tools_phase, state.known = task.phase, KnownTask.of(task, facts)
        if self._tools:
            state.tools_digest, state.tools_tokens = _tools_digest(tools), self._tokens_of(tools)
        return slide

    def usage(self) -> Usage:
        state, fixed = self.state, self._overhead()
        zones, layers = dict.fromkeys(ZONES, 0) | {"system": fixed}, dict.fromkeys(LAYERS, 0) | {"fixed": fixed}
        for message in state.messages:
            zones[message.zone] += message.tokens
            layers[message.layer] += message.tokens
        source = "reported" if self._is_counted_by_provider() else self._counter.source
        tools = min(state.tools_tokens, fixed)
        return Usage(state.window_tokens, self.policy.ceiling, self._total(), source, zones, layers, tools, state.saved)

    def _is_counted_by_provider(self) -> bool:
        """Say whether the provider has counted the request that the last reply answered, and all that still stands."""
        messages, end = self.state.messages, self.state.after_last_reply
        request = messages[: end - 1] if end else messages
        return bool(request) and all(each.measured for each in request)

    def wires(
        self, messages: list[Message] | None = None, *, system_apart: bool = False
    ) -> tuple[list[Json], list[Json]]:
        """Return the system prompt's blocks, if they are wanted apart, and the messages to send.

        Only some of Anthropic's models take a system message among the others, so there it goes as the user's.
        """
        state = self.state
        messages = state.messages if messages is None else messages
        is_anthropic = state.api == "anthropic"
        if not is_anthropic and not state.cached:
            return [], deep_copy([each.wire for each in messages])
        leading = next((at for at, each in enumerate(messages) if each.role != "system"), len(messages))
        wires = deep_copy([_for_anthropic_request(each) if is_anthropic else each.wire for each in messages])
        if system_apart:  # only a block can be marked
            wires = [wire | {"content": blocks_of(wire)} if wire.get("content") else wire for wire in wires]
        add_breakpoint(wires[:leading], for_an_hour=bool(state.hour_cached))
        for end in state.sent:  # the previous request's too: the API looks only 20 blocks back for a cached prefix
            add_breakpoint(wires[leading:end], for_an_hour=bool(state.hour_cached - {"system"}))
        apart = leading if system_apart and is_anthropic else 0
        return [block for wire in wires[:apart] for block in wire["content"]], wires[apart:]


def _tools_digest(tools: list[Json]) -> str:
    """Return a digest that changes whenever the tools would invalidate signed thinking. It is empty for no tools."""
    unmarked = deep_copy(tools)
    remove_breakpoints(unmarked)
    return hashlib.sha256(json.dumps(unmarked, sort_keys=True).encode()).hexdigest()[:16] if tools else ""


def _for_anthropic_request(message: Message) -> Json:
    return for_anthropic(message).wire | {"role": "user"} if message.role == "system" else message.wire
