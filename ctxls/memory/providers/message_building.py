"""Builds and rewrites messages and tool definitions, in either API's format."""

import json
import marshal
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ctxls.memory.message import THINKING, Format, Json, Kind, Message, server_call_id
from ctxls.memory.providers.attachment_costs import total_load
from ctxls.memory.providers.thinking_blocks import is_bound, thinking_text, without_thinking


def blocks_of(wire: Json) -> list[Json]:
    content = wire.get("content") or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def notice_message(text: str, kind: Kind, api: Format | None) -> Message:
    """Build a message of ctxls's own. It goes in the user's role, the only one that both APIs take anywhere."""
    content = [{"type": "text", "text": text}] if api == "anthropic" else text
    return Message({"role": "user", "content": content}, "user", text, position=-1, kind=kind)


def failed_result_wire(api: Format | None, asking: Json, call_id: str, text: str) -> Json:
    """Build an error result for a call in the message `asking`. It names the same toolset as the call."""
    if api != "anthropic":
        return {"role": "tool", "tool_call_id": call_id, "content": text}
    toolset = next((each.get("toolset_name") for each in blocks_of(asking) if each.get("id") == call_id), None)
    block = {"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": True}
    return {"role": "user", "content": [block | ({"toolset_name": toolset} if toolset else {})]}


def for_anthropic(message: Message) -> Message:
    """Drop blank text, which Anthropic refuses, and put the results first, as it requires."""
    content = message.wire.get("content")
    if isinstance(content, list):
        kept = [block for block in content if block["type"] != "text" or block["text"].strip()]
        content = sorted(kept, key=lambda block: block["type"] != "tool_result")
    return replace(message, wire={"role": message.wire["role"], "content": content})


def merge_messages(first: Message, second: Message) -> Message:
    """Join two pieces of one Anthropic message."""
    merged = replace(
        first,
        wire=first.wire | {"content": blocks_of(first.wire) + blocks_of(second.wire)},
        text="\n".join(filter(None, (first.text, second.text))),
        thinking=first.thinking + second.thinking,
        calls=first.calls + second.calls,
        results=first.results + second.results,
        attachments=first.attachments + second.attachments,
        rules=first.rules + second.rules,
        tokens=first.tokens + second.tokens,
        thinking_tokens=max(first.thinking_tokens or 0, second.thinking_tokens or 0) or None,
        load=total_load([first, second]),
        kind=min(first, second, key=lambda each: each.priority).kind,
        level=max(first.level, second.level),
        from_user=first.from_user or second.from_user,
        fingerprint=second.fingerprint or first.fingerprint,
    )
    return for_anthropic(merged)


def _with_text(content: Any, text: str, keep_attachments: bool) -> Any:
    """Replace the content's text blocks with one, which goes before the first call that has no result yet."""
    if not isinstance(content, list):
        return text
    own = ("tool_use", "tool_result", *THINKING)
    others = [b for b in content if b["type"] in own or (b["type"] != "text" and keep_attachments)]
    done = {server_call_id(block) for block in others if "tool_use_id" in block}
    is_open_call = [block["type"].endswith("tool_use") and block["id"] not in done for block in others]
    at = is_open_call.index(True) if any(is_open_call) else len(others)
    return [*others[:at], *([{"type": "text", "text": text}] if text else []), *others[at:]]


def rewrite_message(
    message: Message,
    *,
    text: str | None = None,
    results: Mapping[str, str] = {},
    arguments: Mapping[str, Json] = {},
    keep_thinking: bool = True,
    keep_attachments: bool = True,
) -> Message:
    """Return a changed copy, whose tokens the caller must count again. `results` and `arguments` are by call id."""
    wire = dict(message.wire) if keep_thinking else without_thinking(message.wire)
    if wire["role"] == "tool":
        wire["content"] = results.get(wire["tool_call_id"], wire["content"])
    elif text is not None:
        wire["content"] = _with_text(wire.get("content"), text, keep_attachments)
    if isinstance(wire.get("content"), list):
        wire["content"] = [_rewrite_block(block, results, arguments, keep_attachments) for block in wire["content"]]
    if "tool_calls" in wire:
        wire["tool_calls"] = [_rewrite_openai_call(call, arguments) for call in wire["tool_calls"]]
    return replace(
        message,
        wire=wire,
        text=message.text if text is None else text,
        thinking=message.thinking if keep_thinking else "",
        calls=[each._replace(arguments=arguments.get(each.id, each.arguments)) for each in message.calls],
        results=[replace(each, text=results.get(each.id, each.text)) for each in message.results],
        attachments=message.attachments if keep_attachments else [],
    )


def without_bound_thinking(message: Message) -> Message:
    """Drop the signed thinking from what is sent. Its text stays in `thinking`, to be stored at a slide."""
    if not is_bound(message.wire):
        return message
    return replace(message, wire=without_thinking(message.wire), measured=False)


def is_empty(message: Message) -> bool:
    """Say whether it is a reply of which nothing is left to send."""
    wire = message.wire
    return message.role == "assistant" and not (
        wire.get("content") or message.calls or thinking_text(wire) or "refusal" in wire or "audio" in wire
    )


def _rewrite_block(
    block: Json, results: Mapping[str, str], arguments: Mapping[str, Json], keep_attachments: bool
) -> Json:
    if block["type"] == "tool_result" and block["tool_use_id"] in results:
        return block | {"content": _with_text(block.get("content"), results[block["tool_use_id"]], keep_attachments)}
    if block["type"] == "tool_use" and block["id"] in arguments:
        return block | {"input": arguments[block["id"]]}
    return block


def _rewrite_openai_call(call: Json, arguments: Mapping[str, Json]) -> Json:
    if call["id"] not in arguments:
        return call
    written = json.dumps(arguments[call["id"]], ensure_ascii=False)
    if call["type"] == "custom":
        return call | {"custom": call["custom"] | {"input": arguments[call["id"]].get("input", written)}}
    return call | {"function": call["function"] | {"arguments": written}}


def deep_copy(value: Any) -> Any:
    """Copy JSON, so that what a caller does to a request cannot change the history."""
    return marshal.loads(marshal.dumps(value, 2))  # the fastest deep copy; this version shares nothing


def tool_definition(api: Format | None, name: str, description: str, schema: Json) -> Json:
    if api == "anthropic":
        return {"name": name, "description": description, "input_schema": schema}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": schema}}
