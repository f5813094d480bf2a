"""Makes the few changes to history that cannot wait for a slide, because the provider would refuse the request."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from itertools import compress

from ctxls.memory.compression import Compressor, transcript
from ctxls.memory.message import Message
from ctxls.memory.providers import server_tools
from ctxls.memory.providers.message_building import blocks_of, is_empty, without_bound_thinking
from ctxls.memory.window_state import WindowState
from ctxls.task.notice_mark import as_notice


def drop_bound_thinking(state: WindowState, start: int, counted: Callable[[Message], Message]) -> None:
    """Drop the thinking that a change at `start` has made invalid. Positions go on into `unanswered`."""
    state.altered_since_request |= start < max(state.sent, default=0)
    old = state.messages + state.unanswered
    stripped = old[:start] + list(map(without_bound_thinking, old[start:]))
    new = [each if each is before else counted(each) for each, before in zip(stripped, old, strict=True)]
    messages, state.unanswered = new[: len(state.messages)], new[len(state.messages) :]
    stays = [each is before or not is_empty(each) for each, before in zip(messages, state.messages, strict=True)]
    state.sent = [sum(stays[:end]) for end in state.sent]
    state.messages = list(compress(messages, stays))


@dataclass
class ServerCallRepairs:
    """Keeps each of the server's calls next to its result."""

    state: WindowState
    compressor: Compressor

    def before_request(self) -> None:
        """Deal with open calls. The user's words end one, and any other message waits for its result."""
        state = self.state
        self.release()
        if not server_tools.call_ids(state.messages):
            return
        has_user_spoken = any(each.kind == "instruction" for each in state.messages[state.after_last_reply :])
        if server_tools.open_calls(state.messages) and not has_user_spoken:
            self.hold()
        self.abandon(server_tools.broken_calls(state.messages))

    def hold(self) -> None:
        """Set aside all but the tool results that have come since the last reply."""
        state, start = self.state, self.state.after_last_reply
        staying, held = [], []
        for message in state.messages[start:]:
            if message.role != "tool":
                held.append(message)
                continue
            results, rest = server_tools.split_results(message)
            staying.append(self.compressor.with_size(results) if rest else results)
            if rest:
                held.append(self.compressor.with_size(rest))
        state.messages[start:] = staying
        state.held = held + state.held
        state.sent = [min(end, len(state.messages)) for end in state.sent]

    def release(self) -> None:
        """Put back what was held, unless it would come between a reply and its results."""
        state = self.state
        if not state.unanswered:
            state.messages += state.held
            state.held = []

    def abandon(self, ids: Collection[str]) -> None:
        """Take those calls and results out, with a line that says so."""
        state, store, first = self.state, self.compressor.store, None
        for at, message in enumerate(state.messages if ids else ()):
            if (changed := server_tools.without_calls(message, ids)) is message:
                continue
            if changed.attachments != message.attachments:
                stored = store.put(transcript([message], store)) or "it could not be stored"
                line = as_notice(f"A server tool's call was interrupted, and left out: {stored}")
                changed = _with_line(changed, line)
            state.messages[at] = self.compressor.with_size(changed)
            first = at if first is None else first
        if first is not None:
            drop_bound_thinking(state, first, self.compressor.with_size)


def _with_line(reply: Message, line: str) -> Message:
    blocks = list(blocks_of(reply.wire))
    at = next((at for at, block in enumerate(blocks) if block["type"].endswith("tool_use")), len(blocks))
    blocks.insert(at, {"type": "text", "text": line})
    return replace(reply, wire=reply.wire | {"content": blocks}, text=f"{reply.text}\n{line}".strip())
