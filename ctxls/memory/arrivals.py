"""Taking a message in: checking it, recording a prompt, storing what is long, and pairing results with calls."""

import re
import time
from dataclasses import replace
from functools import partial

from ctxls.activity.tool_calls import ToolCall
from ctxls.activity.window_policy import WindowPolicy
from ctxls.base.secrets import mask_output, secret_quoted_in
from ctxls.code.packs.pack_parser import is_pack
from ctxls.memory.compression import Compressor
from ctxls.memory.history_repairs import ServerCallRepairs
from ctxls.memory.messages import BadMessage, Json, Level, Malformed, Message
from ctxls.memory.names import identifiers
from ctxls.memory.providers import server_tools
from ctxls.memory.providers.attachment_costs import MEDIA, refusal_reason
from ctxls.memory.providers.message_building import (
    failed_result_wire,
    for_anthropic,
    is_empty,
    merge_messages,
    without_bound_thinking,
)
from ctxls.memory.providers.message_parsing import ParsedMessage, parse_message
from ctxls.memory.secret_masking import masked_copy
from ctxls.memory.state import WindowState
from ctxls.memory.summaries import conclusions_in
from ctxls.memory.task_source import TaskSource
from ctxls.memory.token_correction import correct_counts
from ctxls.outputs.failure_lines import failure_lines
from ctxls.outputs.store import OutputStore
from ctxls.task.notice_mark import NOTICE_MARK
from ctxls.task.prompts.from_message import prompt_from

# A short answer to a call on a file, or to a command, that says that it was not carried out.
_DECLINED = re.compile(
    r"(?:the )?(?:user|tool use|permission to|(?:this )?(?:command|call) was)"
    r"\b.{0,40}\b(?:declin|reject|den[iy]|cancel|doesn't want)",
    re.IGNORECASE,
)
_REFUSED = re.compile(
    r"\W*(?:error|failed|cannot|could not|couldn't|unable|no match|no such|permission denied)\b"
    r"|.{0,200}\b(?:not found|does not exist)\b",
    re.IGNORECASE,
)
_FAILED = re.compile(r"<returncode>-?[1-9]|(?:Error: )?Exit code [1-9]")
_INTERRUPTED = "[ctxls] No result: the call was interrupted."
_FAILURE_LINES = 6
_LONGEST_NOTICE = 300  # characters
_PREVIEW_SHARE = 0.5  # of the largest message that may stay whole


class Arrivals:
    def __init__(
        self,
        state: WindowState,
        policy: WindowPolicy,
        compressor: Compressor,
        store: OutputStore,
        task_source: TaskSource,
    ) -> None:
        self._state = state
        self._policy = policy
        self._compressor = compressor
        self._store = store
        self._task_source = task_source
        self._server_calls = ServerCallRepairs(state, compressor, store)

    def _open_calls(self) -> dict[str, ToolCall]:
        unanswered = self._state.unanswered
        done = {result.id for message in unanswered for result in message.results}
        return {call.id: call for call in unanswered[0].calls if call.id not in done} if unanswered else {}

    def _checked(self, given: object, usage: object) -> ParsedMessage:
        state = self._state
        message, api, _ = reading = parse_message(given, usage)
        if not state.accepts(api):
            raise Malformed(f"it is in {api}'s format, and the conversation is in {state.api}'s")
        calls, waiting = [call.id for call in message.calls], self._open_calls()
        if len(set(calls)) < len(calls) or not waiting.keys().isdisjoint(calls):
            raise Malformed("two calls have the same id")
        for result in message.results:
            if waiting.pop(result.id, None) is None:
                raise Malformed(f"it is the result of call {result.id[:100]!r}, and no such call is waiting for one")
        return reading

    def add(self, given: object, from_user: bool, as_pack: bool, usage: object, tools: int) -> None:
        """`tools` is the size of the tool definitions in the last request."""
        state = self._state
        try:
            message, api, reported = self._checked(given, usage)
        except Malformed as error:
            raise BadMessage(f"Message {state.appended} (counted from 0) was refused: {error}.") from None
        message.position, message.time = state.appended, time.time()
        message.turn = state.unanswered[0].turn if message.results else state.turn
        if message.role in ("user", "tool") and from_user and message.text:
            self._record(message)
        state.appended += 1
        state.settle_api(api)
        state.cached |= message.cached
        if message.cached and state.api is None:
            state.api, state.api_is_guessed = "anthropic", True
        if message.hour_cached:
            state.hour_cached.add(message.role)
        # A plan that a host passes on is no prompt, but it is a request. What a host adds is short, or marked.
        asks = message.from_user or (
            from_user and len(message.text) > _LONGEST_NOTICE and not message.text.startswith(("<", NOTICE_MARK))
        )
        self._classify(message, asks or message.position == state.opening)
        message.kind = "pack" if as_pack else message.kind
        if message.kind == "instruction" and state.opening in (None, message.position):
            state.opening = message.position
            state.archive.subject = set(identifiers(masked_copy(message.text)))
        if server_tools.call_ids([message]) & {each["id"] for each in self._open_server_calls(message)}:
            self._server_calls.hold()  # what was appended while this reply was on its way
        if reported and reported.request and (request := self._request_answered()):
            correct_counts(state, request, tools, reported.request, self._policy.ceiling)
        if reported and message.thinking:
            message = self._compressor.reply_with_thinking(message, reported.reply, reported.thinking)
        if message.thinking and not self._saw_our_history():
            message = without_bound_thinking(message)
        message = self._compressor.counted(for_anthropic(message) if state.api == "anthropic" else message)
        self._keep_originals(message)
        fetched = any(self._open_calls()[each.id].name.endswith("read_ref") for each in message.results)
        state.everything += 0 if fetched else message.tokens
        if message.role != "system":
            clean = masked_copy(replace(message, wire={}, calls=[], attachments=[]))
            state.archive.hear(clean)
            for result in clean.results:
                state.archive.observe(masked_copy(self._open_calls()[result.id]), result, message.turn)
        self._place(self._guarded(self._sendable(message)))

    def _open_server_calls(self, message: Message) -> list[Json]:
        return server_tools.open_calls(self._state.messages) if message.attachments else []

    def _since_request(self) -> list[Message]:
        state = self._state
        return [*state.messages[max(state.sent, default=0) :], *state.unanswered, *state.waiting]

    def _awaits_reply(self) -> bool:
        return bool(self._state.sent) and all(each.role != "assistant" for each in self._since_request())

    def _request_answered(self) -> list[Message]:
        """Return the messages that the reply now arriving answers, or none if it is a later piece of a reply."""
        state = self._state
        if self._awaits_reply():
            return state.messages[: state.sent[-1]]
        return [] if state.unanswered or (state.messages and state.messages[-1].role == "assistant") else state.messages

    def _saw_our_history(self) -> bool:
        """Whether the reply now arriving was written after the messages that it will follow, as they are here."""
        state, unsent = self._state, self._since_request()
        if state.altered_since_request:
            return False
        if self._awaits_reply():
            return not unsent
        interrupts = state.unanswered and (state.waiting or len(state.unanswered) > 1 or state.api != "anthropic")
        return not interrupts and all(each.level != Level.PREVIEW and each.position >= 0 for each in unsent)

    def _sendable(self, message: Message) -> Message:
        """An image that the provider refuses would fail this request and every later one."""
        media = (block for block in message.attachments if block["type"] in MEDIA)
        faults = {at: fault for at, block in enumerate(media) if (fault := refusal_reason(block, self._state.api))}
        return self._compressor.without_media(message, faults) if faults else message

    def _record(self, message: Message) -> None:
        state = self._state
        if (prompt := prompt_from(message.text, message.turn, self._store.put)) is None:
            return
        message.from_user, message.fingerprint, message.rules = True, prompt.fingerprint, list(prompt.rules)
        self._task_source.add_prompts([prompt])
        state.rule_turns |= dict.fromkeys(prompt.rules, message.turn)
        state.known = state.known.with_rules(prompt.confirmed, prompt.suggested)
        state.prompts_seen += 1

    def _classify(self, message: Message, asks: bool) -> None:
        if message.role == "system":
            message.kind, message.level = "system", Level.PROTECTED
        elif message.role == "assistant":
            message.kind = "conclusion" if conclusions_in(message.text) else "dialogue"
        elif message.role == "user":
            message.kind = "pack" if is_pack(message.text) else "instruction" if asks else "dialogue"
        calls = self._open_calls()
        for result in message.results:
            action = calls[result.id].action
            result.secret = action.secret or secret_quoted_in(result.text)
            on_file = not action.command and (action.reads or action.changes)
            if len(result.text) < 2 * _LONGEST_NOTICE and (
                _DECLINED.match(result.text) or (on_file and _REFUSED.match(result.text))
            ):
                result.is_error = result.not_run = True
            failed = result.is_error or _FAILED.match(result.text)
            if not result.secret and (failed or not action.reads):
                result.failure = failure_lines(result.text, _FAILURE_LINES)
                if result.is_error and not result.failure:
                    result.failure = [line[:300] for line in mask_output(result.text).strip().split("\n")[:2]]
            packed = calls[result.id].name.endswith("get_project_context") or is_pack(result.text)
            message.kind = "pack" if packed else "error" if result.failure else "file" if action.reads else "output"

    def _keep_originals(self, message: Message) -> None:
        """So that its summary can carry a reference."""
        long = self._policy.settings.summary_tokens
        if message.tokens <= long or message.role == "system":
            return
        if self._compressor.is_longer(message.text, long):
            message.ref = self._store.put(message.text)
        for result in message.results:
            alone = len(message.results) == 1 and not message.text and not message.attachments  # so, counted already
            if not result.secret and (alone or self._compressor.is_longer(result.text, long)):
                result.ref = self._store.put(result.text)

    def _guarded(self, message: Message) -> Message:
        guard = self._policy.largest_message
        if message.tokens <= guard or self._compressor.cuttable(message) <= guard or message.kind in ("system", "pack"):
            return message
        if len(message.results) == 1 and (action := self._open_calls()[message.results[0].id].action).reads:
            heat = partial(self._state.archive.interest, turn=message.turn)
            if preview := self._compressor.file_preview(message, action, guard, heat):
                return preview
        return self._compressor.previewed(message, int(guard * _PREVIEW_SHARE))

    def _place(self, message: Message) -> None:
        state = self._state
        if state.unanswered and message.role == "assistant":
            if state.api == "anthropic" and not state.waiting:  # one reply, appended block by block
                message.turn = state.unanswered[0].turn
                state.unanswered[0] = merge_messages(state.unanswered[0], message)
                return
            self.interrupt()
        if message.role == "assistant":
            follows_reply = state.messages and state.messages[-1].role == "assistant"
            state.replies += not follows_reply
            message.turn = state.replies
        elif not message.results:
            self._server_calls.release()
        if message.calls or message.results:
            if state.api == "anthropic" and len(state.unanswered) > 1:
                state.unanswered[-1] = merge_messages(state.unanswered[-1], message)
            else:
                state.unanswered.append(message)
            if not self._open_calls():
                state.messages += state.unanswered + state.held + state.waiting
                state.unanswered, state.held, state.waiting = [], [], []
        elif (
            message.text.strip()
            or message.attachments
            or (message.thinking and not is_empty(message))
            or (state.api == "openai" and message.wire.get("content") is not None)
            or "refusal" in message.wire
            or "audio" in message.wire
        ):
            (state.waiting if state.unanswered else state.messages).append(message)

    def interrupt(self) -> None:
        """The conversation has gone on without some results. Neither API takes a call that has none."""
        for call in self._open_calls().values():
            asking = self._state.unanswered[0]
            message = parse_message(failed_result_wire(self._state.api, asking.wire, call.id, _INTERRUPTED)).message
            message.position, message.turn, message.kind = -1, asking.turn, "output"
            self._place(self._compressor.counted(message))
