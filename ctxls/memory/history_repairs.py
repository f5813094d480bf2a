"""Makes the few changes to history that cannot wait for a slide, because the provider would refuse the request."""

from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import compress

from ctxls.memory.compression import Compressor, transcript
from ctxls.memory.message import Message
from ctxls.memory.providers import server_tools
from ctxls.memory.providers.message_building import blocks_of, is_empty, without_bound_thinking
from ctxls.memory.window_state import WindowState
from ctxls.outputs.store import OutputStore
from ctxls.task.notice_mark import as_notice


def drop_bound_thinking(state: WindowState, start: int, counted: Callable[[Message], Message]) -> None:
    """Drop the thinking that a change at `start` has made invalid. Positions go on into `unanswered`."""

    def strip_from(messages: list[Message], first: int) -> list[Message]:
        changed = [each if at < first else without_bound_thinking(each) for at, each in enumerate(messages)]
        return [new if new is old else counted(new) for new, old in zip(changed, messages, strict=True)]

    state.altered_since_request |= start < max(state.sent, default=0)
    state.unanswered = strip_from(state.unanswered, start - len(state.messages))
    messages = strip_from(state.messages, start)
    stays = [new is old or not is_empty(new) for new, old in zip(messages, state.messages, strict=True)]
    state.sent = [sum(stays[:end]) for end in state.sent]
    state.messages = list(compress(messages, stays))


class ServerCallRepairs:
    """Keeps each of the server's calls next to its result."""

    def __init__(self, state: WindowState, compressor: Compressor, store: OutputStore) -> None:
        self._state = state
        self._compressor = compressor
        self._store = store

    def before_request(self) -> None:
        """Deal with open calls. The user's words end one, and any other message waits for its result."""
        state = self._state
        self.release()
        if not server_tools.call_ids(state.messages):
            return
        if server_tools.open_calls(state.messages) and not any(
            each.role == "user" and each.kind == "instruction" for each in state.messages[self._after_last_reply() :]
        ):
            self.hold()
        self.abandon(server_tools.broken_calls(state.messages))

    def _after_last_reply(self) -> int:
        messages = self._state.messages
        return next((at + 1 for at in reversed(range(len(messages))) if messages[at].role == "assistant"), 0)

    def hold(self) -> None:
        """Set aside all but the tool results that have come since the last reply."""
        state, start = self._state, self._after_last_reply()
        staying, held = [], []
        for message in state.messages[start:]:
            if message.role != "tool":
                held.append(message)
                continue
            results, rest = server_tools.split_results(message)
            staying.append(self._compressor.with_size(results) if rest else results)
            if rest:
                held.append(self._compressor.with_size(rest))
        state.messages[start:] = staying
        state.held = held + state.held
        state.sent = [min(end, len(state.messages)) for end in state.sent]

    def release(self) -> None:
        """Put back what was held, unless it would come between a reply and its results."""
        state = self._state
        if not state.unanswered:
            state.messages += state.held
            state.held = []

    def abandon(self, ids: Collection[str]) -> None:
        """Take those calls and results out, with a line that says so."""
        state, first = self._state, None
        for at, message in enumerate(state.messages if ids else ()):
            if (changed := server_tools.without_calls(message, ids)) is message:
                continue
            if changed.attachments != message.attachments:
                stored = self._store.put(transcript([message], self._store)) or "it could not be stored"
                line = as_notice(f"A server tool's call was interrupted, and left out: {stored}")
                changed = _with_line(changed, line)
            state.messages[at] = self._compressor.with_size(changed)
            first = at if first is None else first
        if first is not None:
            drop_bound_thinking(state, first, self._compressor.with_size)


def _with_line(reply: Message, line: str) -> Message:
    blocks = list(blocks_of(reply.wire))
    at = next((at for at, block in enumerate(blocks) if block["type"].endswith("tool_use")), len(blocks))
    blocks.insert(at, {"type": "text", "text": line})
    return replace(reply, wire=reply.wire | {"content": blocks}, text=f"{reply.text}\n{line}".strip())
