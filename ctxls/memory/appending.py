"""Appends a message to a window: checks it, records a prompt, stores what is long, and pairs results with calls."""

import re
import time
from dataclasses import dataclass, replace
from functools import partial

from ctxls.activity.file_actions import FileAction
from ctxls.activity.tool_calls import ToolCall
from ctxls.activity.tool_results import ToolResult
from ctxls.activity.window_policy import WindowPolicy
from ctxls.base.secrets import mask_output, secret_quoted_in
from ctxls.code.packs.pack_parser import is_pack
from ctxls.memory.briefing.dialogue_summaries import conclusions_in
from ctxls.memory.briefing.name_usage import identifiers_in
from ctxls.memory.compression import Compressor
from ctxls.memory.history_repairs import ServerCallRepairs
from ctxls.memory.message import BadMessage, Kind, Level, Malformed, Message
from ctxls.memory.providers import message_building, server_tools
from ctxls.memory.providers.attachment_costs import MEDIA, refusal_reason
from ctxls.memory.providers.message_parsing import ParsedMessage, parse_message
from ctxls.memory.secret_masking import masked_copy
from ctxls.memory.task_source import TaskSource
from ctxls.memory.token_correction import correct_counts
from ctxls.memory.window_state import WindowState
from ctxls.outputs.failure_lines import failure_lines
from ctxls.task.notice_mark import as_notice, is_notice
from ctxls.task.prompts.from_message import prompt_from

# The short answers which say that the user declined a call, or that a tool refused a call on a file.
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
_INTERRUPTED = as_notice("No result: the call was interrupted.")
_FAILURE_LINES = 6
_LONGEST_REFUSAL, _LONGEST_HOST_NOTE = 600, 300  # characters
_PREVIEW_SHARE = 0.5  # of the largest message that may stay whole


@dataclass
class Appender:
    state: WindowState
    policy: WindowPolicy
    compressor: Compressor
    task_source: TaskSource
    server_calls: ServerCallRepairs

    def append(self, raw: object, from_user: bool, as_pack: bool, usage: object) -> None:
        state = self.state
        try:
            message, api, reported = self._parse(raw, usage)
        except Malformed as error:
            raise BadMessage(f"Message {state.appended} (counted from 0) was refused: {error}.") from None
        message.position, message.time = state.appended, time.time()
        message.turn = state.unanswered[0].turn if message.results else state.turn
        if message.role in ("user", "tool") and from_user and message.text:
            self._record_prompt(message)
        state.appended += 1
        state.settle_api(api)
        state.note_breakpoints(message)
        self._classify(message, from_user, as_pack)
        open_server_calls = server_tools.open_calls(state.messages) if message.attachments else []
        if server_tools.call_ids([message]) & {each["id"] for each in open_server_calls}:
            self.server_calls.hold()  # what was appended while this reply was on its way
        if reported and reported.request and (request := self._answered_request()):
            correct_counts(state, request, state.tools_tokens, reported.request, self.policy.ceiling)
        if reported and message.thinking:
            message = self.compressor.with_thinking_size(message, reported.reply, reported.thinking)
        if message.thinking and not self._reply_saw_this_history():
            message = message_building.without_bound_thinking(message)
        if state.api == "anthropic":
            message = message_building.for_anthropic(message)
        message = self.compressor.with_size(message)
        self._store_originals(message)
        self._add_to_archive(message)
        self._place(self._preview_if_oversize(self._without_refused_media(message)))

    def interrupt(self) -> None:
        """Give an error to each open call, as the conversation has gone on. Neither API takes a call with no result."""
        for call in self._open_calls().values():
            reply = self.state.unanswered[0]
            wire = message_building.failed_result_wire(self.state.api, reply.wire, call.id, _INTERRUPTED)
            message = parse_message(wire).message
            message.position, message.turn, message.kind = -1, reply.turn, "output"
            self._place(self.compressor.with_size(message))

    def _open_calls(self) -> dict[str, ToolCall]:
        unanswered = self.state.unanswered
        answered = {result.id for message in unanswered for result in message.results}
        return {call.id: call for call in unanswered[0].calls if call.id not in answered} if unanswered else {}

    def _parse(self, raw: object, usage: object) -> ParsedMessage:
        message, api, _ = parsed = parse_message(raw, usage)
        if api and self.state.api not in (None, api) and not self.state.api_is_guessed:
            raise Malformed(f"it is in {api}'s format, and the conversation is in {self.state.api}'s")
        calls, waiting = [call.id for call in message.calls], self._open_calls()
        if len(set(calls)) < len(calls) or not waiting.keys().isdisjoint(calls):
            raise Malformed("two calls have the same id")
        for result in message.results:
            if waiting.pop(result.id, None) is None:
                raise Malformed(f"it is the result of call {result.id[:100]!r}, and no such call is waiting for one")
        return parsed

    def _since_request(self) -> list[Message]:
        state = self.state
        return [*state.messages[max(state.sent, default=0) :], *state.unanswered, *state.waiting]

    def _awaits_reply(self) -> bool:
        return bool(self.state.sent) and all(each.role != "assistant" for each in self._since_request())

    def _answered_request(self) -> list[Message]:
        """Return the messages that the reply now arriving answers, or none if it is a later piece of a reply."""
        state = self.state
        if self._awaits_reply():
            return state.messages[: state.sent[-1]]
        return [] if state.unanswered or (state.messages and state.messages[-1].role == "assistant") else state.messages

    def _reply_saw_this_history(self) -> bool:
        """Say whether the reply now arriving was written after the messages that it will follow, as they are here."""
        state, unsent = self.state, self._since_request()
        if state.altered_since_request:
            return False
        if self._awaits_reply():
            return not unsent
        interrupts = state.unanswered and (state.waiting or len(state.unanswered) > 1 or state.api != "anthropic")
        return not interrupts and all(each.level != Level.PREVIEW and each.position >= 0 for each in unsent)

    def _record_prompt(self, message: Message) -> None:
        if prompt := prompt_from(message.text, message.turn, self.compressor.store.put):
            message.from_user, message.fingerprint, message.rules = True, prompt.fingerprint, list(prompt.rules)
            self.task_source.add_prompts([prompt])
            self.state.rule_turns |= dict.fromkeys(prompt.rules, message.turn)
            self.state.known = self.state.known.with_rules(prompt.confirmed, prompt.suggested)
            self.state.prompts_seen += 1

    def _classify(self, message: Message, from_user: bool, as_pack: bool) -> None:
        """Set the message's kind, and note it as the opening if it is the task's first instruction."""
        state, text = self.state, message.text
        # A plan that a host passes on is no prompt, but it is a request. What a host adds is short, or marked.
        is_plan = from_user and len(text) > _LONGEST_HOST_NOTE and not (text.startswith("<") or is_notice(text))
        if message.role == "system":
            message.kind, message.level = "system", Level.PROTECTED
        elif message.role == "assistant":
            message.kind = "conclusion" if conclusions_in(text) else "dialogue"
        elif message.role == "user" and (as_pack or is_pack(text)):
            message.kind = "pack"
        elif message.role == "user" and (message.from_user or is_plan or message.position == state.opening):
            message.kind = "instruction"
            if state.opening in (None, message.position):
                state.opening, state.archive.subject = message.position, set(identifiers_in(masked_copy(text)))
        calls = self._open_calls()
        for result in message.results:
            _find_failure(result, calls[result.id].action)
            message.kind = _kind_of_result(result, calls[result.id])

    def _store_originals(self, message: Message) -> None:
        """Store each long text now, so that its summary can carry a reference."""
        long = self.policy.settings.summary_tokens
        if message.tokens <= long or message.role == "system":
            return
        if self.compressor.is_longer(message.text, long):
            message.ref = self.compressor.store.put(message.text)
        is_all_one_result = len(message.results) == 1 and not message.text and not message.attachments
        for result in message.results:
            if not result.secret and (is_all_one_result or self.compressor.is_longer(result.text, long)):
                result.ref = self.compressor.store.put(result.text)

    def _add_to_archive(self, message: Message) -> None:
        state, calls = self.state, self._open_calls()
        if not any(calls[each.id].name.endswith("read_ref") for each in message.results):
            state.appended_tokens += message.tokens
        if message.role != "system":
            masked = masked_copy(replace(message, wire={}, calls=[], attachments=[]))
            state.archive.observe_text(masked)
            for result in masked.results:
                state.archive.observe_call(masked_copy(calls[result.id]), result, message.turn)

    def _without_refused_media(self, message: Message) -> Message:
        """Drop any image that the provider refuses, as it would fail this request and every later one."""
        media = enumerate(block for block in message.attachments if block["type"] in MEDIA)
        reasons = {number: reason for number, block in media if (reason := refusal_reason(block, self.state.api))}
        return self.compressor.without_media(message, reasons) if reasons else message

    def _preview_if_oversize(self, message: Message) -> Message:
        most = self.policy.largest_message
        is_oversize = message.tokens > most and self.compressor.cuttable_tokens(message) > most
        if not is_oversize or message.kind in ("system", "pack"):
            return message
        if len(message.results) == 1 and (action := self._open_calls()[message.results[0].id].action).reads:
            interest = partial(self.state.archive.interest, turn=message.turn)
            if preview := self.compressor.preview_file(message, action, most, interest):
                return preview
        return self.compressor.preview(message, int(most * _PREVIEW_SHARE))

    def _place(self, message: Message) -> None:
        """Put the message into the history, or set it aside until every open call has its result."""
        state = self.state
        if state.unanswered and message.role == "assistant":
            if state.api == "anthropic" and not state.waiting:  # one reply, appended block by block
                message.turn = state.unanswered[0].turn
                state.unanswered[0] = message_building.merge_messages(state.unanswered[0], message)
                return
            self.interrupt()
        if message.role == "assistant":
            if not state.messages or state.messages[-1].role != "assistant":
                state.replies += 1
            message.turn = state.replies
        elif not message.results:
            self.server_calls.release()
        if message.calls or message.results:
            if state.api == "anthropic" and len(state.unanswered) > 1:
                state.unanswered[-1] = message_building.merge_messages(state.unanswered[-1], message)
            else:
                state.unanswered.append(message)
            if not self._open_calls():
                state.messages += state.unanswered + state.held + state.waiting
                state.unanswered, state.held, state.waiting = [], [], []
        elif (  # the provider would refuse an empty message
            message.text.strip()
            or message.attachments
            or (message.thinking and not message_building.is_empty(message))
            or (state.api == "openai" and message.wire.get("content") is not None)
            or message.wire.keys() & {"refusal", "audio"}
        ):
            (state.waiting if state.unanswered else state.messages).append(message)


def _find_failure(result: ToolResult, action: FileAction) -> None:
    """Note in `result` whether it may show a secret, whether the call was carried out, and what failed."""
    text = result.text
    result.secret = action.secret or secret_quoted_in(text)
    is_on_file = not action.command and (action.reads or action.changes)
    if len(text) < _LONGEST_REFUSAL and (_DECLINED.match(text) or (is_on_file and _REFUSED.match(text))):
        result.is_error = result.not_run = True
    if not result.secret and (result.is_error or _FAILED.match(text) or not action.reads):
        result.failure = failure_lines(text, _FAILURE_LINES)
        if result.is_error and not result.failure:
            result.failure = [line[:300] for line in mask_output(text).strip().split("\n")[:2]]


def _kind_of_result(result: ToolResult, call: ToolCall) -> Kind:
    if call.name.endswith("get_project_context") or is_pack(result.text):
        return "pack"
    if result.failure:
        return "error"
    return "file" if call.action.reads else "output"
