"""Replaces a message's content by a preview and a reference. Nothing is cut unless it has been stored."""

import itertools
import json
import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ctxls.activity.file_actions import FileAction, strings_in
from ctxls.activity.shown_lines import shown_lines
from ctxls.activity.tool_results import ToolResult
from ctxls.base.secrets import mask_secrets, mask_typed
from ctxls.base.settings import Settings
from ctxls.memory.briefing.code_excerpts import choose_excerpts, format_excerpts, outline
from ctxls.memory.briefing.name_usage import Interest
from ctxls.memory.message import Json, Level, Message
from ctxls.memory.providers.attachment_costs import MEDIA, attachment_tokens, load_of
from ctxls.memory.providers.message_building import rewrite_message
from ctxls.memory.providers.message_parsing import parse_message, thinking_tokens, tokens_of
from ctxls.memory.providers.thinking_blocks import is_interleaved
from ctxls.outputs.limits import Cap
from ctxls.outputs.store import OutputStore
from ctxls.outputs.trimming import trim
from ctxls.task.notice_mark import as_notice
from ctxls.task.prompts.shortening import rule_sentences

log = logging.getLogger("ctxls")

_FRAMING_TOKENS = 80
_SAMPLE = 20_000  # characters
_LEAST_CUT = 120  # characters: cutting less would save nothing


def transcript(messages: list[Message], store: OutputStore) -> str:
    """Write the messages out for reading and searching: every text exactly, less what came from a secret file."""
    parts: list[str] = []
    for message in messages:
        thinking = f"(thinking) {message.thinking}" if message.thinking else ""
        parts += filter(None, [f"=== Turn {message.turn}, {message.role}", thinking, message.text])
        for call in message.calls:
            secret = call.action.secret
            parts.append(f"--- Call of {call.name} ({call.id})" + (f", on the secret file {secret}" if secret else ""))
            for name, value in () if secret else call.arguments.items():
                parts.append(f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}")
        for result in message.results:
            parts += [f"--- Result of {result.id}", secret_placeholder(result) if result.secret else result.text]
        for block in () if any(result.secret for result in message.results) else message.attachments:
            parts.append(f"--- Attached {block['type']}: {store.put(json.dumps(block))}")
    return "\n".join(parts)


def secret_placeholder(result: ToolResult) -> str:
    reason = f"This showed {result.secret}, which may hold secrets, so it was not kept."
    return as_notice(f"{reason} Read it again if need be.")


@dataclass
class Compressor:
    store: OutputStore
    settings: Settings
    count: Callable[[str], int]

    def with_size(self, message: Message) -> Message:
        return replace(message, tokens=tokens_of(message, self.count), measured=False, load=load_of(message))

    def with_thinking_size(self, reply: Message, output: int, thinking: int | None) -> Message:
        """Note the size of the reply's thinking. If only `output` is reported, it is the part that is not shown."""
        shown = tokens_of(replace(reply, thinking="", attachments=[]), self.count)
        return replace(reply, thinking_tokens=thinking or max(0, output - shown) or None)

    def is_longer(self, text: str, tokens: int) -> bool:
        return len(text) > 6 * tokens or (len(text.encode()) > tokens and self.count(text) > tokens)

    def cuttable_tokens(self, message: Message) -> int:
        """Return the message's tokens less its images and thinking, which are of no use in part."""
        return message.tokens - attachment_tokens(message, self.count) - thinking_tokens(message, self.count)

    def without_media(self, message: Message, reasons: Mapping[int, str]) -> Message:
        """Put a line in place of some of its images, documents and audio. `reasons` are by their order among those."""
        numbers = itertools.count()
        secret = any(result.secret for result in message.results)

        def replace_media(block: Json) -> Json:
            if block["type"] == "tool_result" and isinstance(block.get("content"), list):
                return block | {"content": list(map(replace_media, block["content"]))}
            if block["type"] not in MEDIA or not (reason := reasons.get(next(numbers))):
                return block
            what = block["type"].removesuffix("_url").removeprefix("input_")
            log.warning("An attachment (%s) was left out of the request: %s.", what, reason)
            ref = None if secret else self.store.put(json.dumps(block))
            line = as_notice(f"This {what} was left out: {reason}.")
            return {"type": "text", "text": f"{line} It is stored as {ref}." if ref else line}

        new = parse_message(message.wire | {"content": list(map(replace_media, message.wire["content"]))}).message
        results = [replace(old, text=each.text) for old, each in zip(message.results, new.results, strict=True)]
        changed = replace(message, wire=new.wire, text=new.text, results=results, attachments=new.attachments)
        return self.with_size(replace(changed, level=Level.PREVIEW))

    def preview(self, message: Message, tokens: int, *, drastic: bool = False) -> Message:
        """Cut it to about `tokens`, apart from its constraints. Only if `drastic` do secrets and attachments go too."""
        pieces = [message.text, *(each.text for each in message.results if drastic or not each.secret)]
        pieces += (text for call in message.calls for text in strings_in(call.arguments))
        share = tokens / max(1, self.cuttable_tokens(message))
        most = _longest_allowed([len(each) for each in pieces], share * sum(map(len, pieces)))
        ref = None
        thinks_long = drastic and thinking_tokens(message, self.count) > tokens
        if (drastic and message.attachments) or thinks_long or is_interleaved(message.wire):
            ref = self.store.put(transcript([message], self.store))
        mark = "\n" + as_notice(f"Attachments or thinking left out: {ref}") if ref else ""
        text = self._cut_text(message.text, most, _rules_of(message, most))
        results = {each.id: self._cut_result(each, most, drastic) + mark for each in message.results}
        if not results:
            text += mark
        changed = rewrite_message(
            message,
            text=text if text != message.text or ref else None,
            results={each.id: results[each.id] for each in message.results if results[each.id] != each.text},
            arguments={
                call.id: self._cut_arguments(call.arguments, most, bool(call.action.secret))
                for call in message.calls
                if (drastic or not call.action.secret) and len(json.dumps(call.arguments)) > most
            },
            keep_thinking=not ref,
            keep_attachments=not (ref and drastic),
        )
        changed = self.with_size(replace(changed, level=Level.PREVIEW))
        return changed if changed.tokens < message.tokens else message

    def preview_file(self, message: Message, action: FileAction, tokens: int, interest: Interest) -> Message | None:
        """Cut a result that shows one file to the excerpts that fit, without the number on each line."""
        [result] = message.results
        lines = shown_lines(action, result.text).get(action.reads)
        if not lines or result.secret or message.text or not (ref := result.ref or self.store.put(result.text)):
            return None
        whole = "\n".join(lines.values())
        whole_tokens = self.count(whole[:_SAMPLE]) * len(whole) / len(whole[:_SAMPLE] or " ")
        characters = len(whole) * (tokens - _FRAMING_TOKENS) / max(1, whole_tokens)
        while characters > _LEAST_CUT:
            excerpts = choose_excerpts(lines, int(characters), interest)
            shown = sum(len(each.lines) for each in excerpts)
            mark = as_notice(f"Too long as it came: {shown:,} of its {len(lines):,} lines follow. The whole is {ref}.")
            if others := outline(lines, excerpts, int(characters) // 10):
                mark += f" Left out, by line: {others}"
            text = f"{mark}\n{format_excerpts(action.reads, excerpts)}"
            preview = self.with_size(rewrite_message(message, results={result.id: text}))
            if preview.tokens <= tokens:
                return replace(preview, level=Level.PREVIEW) if shown else None
            characters *= 0.99 * tokens / preview.tokens
        return None

    def _cut_text(self, text: str, most: int, rules: Sequence[str] = ()) -> str:
        if len(text) <= most + _LEAST_CUT or (ref := self.store.put(text)) is None:
            return text
        text = mask_secrets(text)  # half a key would not be recognised later
        head, tail = text[: most * 2 // 3], text[len(text) - most // 3 :]
        head, tail = head.rpartition("\n")[0] or head, tail.partition("\n")[2] or tail
        kept = "".join(f"\n{rule}" for rule in rules if rule not in head and rule not in tail)
        mark = as_notice(f"{len(text) - len(head) - len(tail):,} characters left out; the whole is {ref}.")
        return f"{head}\n{mark}{f' They include:{kept}' if kept else ''}\n{tail}".strip()

    def _cut_result(self, result: ToolResult, most: int, drastic: bool) -> str:
        if result.secret:
            return secret_placeholder(result) if drastic else result.text
        if len(result.text) <= most + _LEAST_CUT:
            return result.text
        trimmed = trim(result.text, self.store, self.settings, cap=Cap(most)).text if most >= 500 else result.text
        return self._cut_text(result.text, most, result.failure[:1]) if len(trimmed) > most + _LEAST_CUT else trimmed

    def _cut_arguments(self, arguments: dict[str, Any], most: int, secret: bool) -> dict[str, Any]:
        def cut(value: Any) -> Any:
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            if len(text) <= most + _LEAST_CUT:
                return value
            return as_notice("Left out, as it may hold secrets.") if secret else self._cut_text(text, most)

        return {name: cut(value) for name, value in arguments.items()}


def _longest_allowed(lengths: list[int], total: float) -> int:
    """Return the length to which the long ones must be cut, for all to add up to `total`."""
    lengths = sorted(lengths)
    for at, length in enumerate(lengths):
        if length * (len(lengths) - at) > total:
            return int(total / (len(lengths) - at))
        total -= length
    return lengths[-1]


def _rules_of(message: Message, most: int) -> list[str]:
    """Return its constraints, with the user's other sentences that may lay down or lift a rule, in their order."""
    if not message.from_user or len(message.text) <= most:
        return message.rules
    text = mask_typed(message.text)
    others = [each for each in rule_sentences(text, most) if not any(rule in each for rule in message.rules)]
    return sorted(dict.fromkeys([*message.rules, *others]), key=text.find)
