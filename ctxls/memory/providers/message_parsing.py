"""Checks and parses OpenAI chat and Anthropic messages, given as dictionaries or as the SDKs' objects."""

import json
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ctxls.activity.message_size import message_tokens
from ctxls.activity.tool_calls import ToolCall
from ctxls.activity.tool_results import ToolResult
from ctxls.memory.message import THINKING, Format, Json, Malformed, Message, Role, server_call_id
from ctxls.memory.providers.attachment_costs import attachment_tokens
from ctxls.memory.providers.cache_breakpoints import remove_breakpoints
from ctxls.memory.providers.reported_usage import ReportedUsage, parse_usage
from ctxls.memory.providers.thinking_blocks import LIST_FIELDS, TEXT_FIELDS, signature_tokens, thinking_text

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
    "tool": "tool",
}
_OPENAI_FIELDS = ("tool_calls", "tool_call_id", "refusal", "audio", "extra_content", *TEXT_FIELDS, *LIST_FIELDS)
# What a request may hold. A response has more, which the API would refuse.
_FIELDS = ("role", "content", "name", *_OPENAI_FIELDS)
_OPENAI_PARTS = ("image_url", "input_audio", "file", "refusal")
# These are suffixes, as each of Anthropic's server tools has its own type of call and of result.
_ANTHROPIC_BLOCKS = ("tool_use", "_result", "thinking", "image", "document", "_upload", "_reference", "compaction")
_OTHER_ANTHROPIC_BLOCKS = ("browser_state", "fallback", "mcp_tool_listing")

_DEEPEST = 100


class ParsedMessage(NamedTuple):
    message: Message
    api: Format | None  # None when both APIs would take the message
    reported: ReportedUsage | None


def _to_json(value: Any, depth: int = 0) -> Any:
    """Return a copy that holds only JSON's types."""
    if depth > _DEEPEST:
        raise Malformed(f"it is nested more than {_DEEPEST} deep")
    if isinstance(value, str):
        value = value if type(value) is str else "".join(value)  # not an enumeration's member
        return value if value.isascii() else value.encode(errors="replace").decode()  # no API takes a lone surrogate
    if value is None or type(value) in (bool, int, float):
        return value
    if hasattr(value, "model_dump"):
        value = value.model_dump(exclude_none=True, by_alias=True, mode="json")
    if isinstance(value, Mapping):
        return {str(key): _to_json(each, depth + 1) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_to_json(each, depth + 1) for each in value]
    raise Malformed(f"it holds a {type(value).__name__}, which is not JSON")


def _field(block: object, name: str, kind: type, what: str) -> Any:
    if not isinstance(block, dict) or not isinstance(block.get(name), kind):
        raise Malformed(f"{what} needs `{name}`, a {kind.__name__}")
    return block[name]


def parse_message(source: object, usage: object = None) -> ParsedMessage:
    """`source` may also be a whole chat completion. `usage` replaces the one that it may hold."""
    raw = _to_json(source)
    if not isinstance(raw, dict):
        raise Malformed(f"it is a {type(source).__name__}, not a message")
    usage = raw.get("usage") if usage is None else _to_json(usage)
    is_completion = "choices" in raw and "role" not in raw
    if is_completion:
        if len(choices := _field(raw, "choices", list, "a completion")) != 1:
            raise Malformed(f"it is a completion with {len(choices)} choices: append the message of one")
        raw = _field(choices[0], "message", dict, "a completion's choice")
    message, api = _read_message(raw)
    reported = None
    if usage is not None and message.role == "assistant":
        reported = parse_usage(usage, any(map(server_call_id, message.attachments)))
    return ParsedMessage(message, api or ("openai" if is_completion else None), reported)


def parse_tools(tools: object) -> list[Json]:
    """Return a copy of the tool definitions that holds only JSON's types."""
    copy = _to_json(tools)
    if not isinstance(copy, list) or not all(isinstance(each, dict) for each in copy):
        raise Malformed("they must be a list of dicts")
    return copy


def _read_message(raw: Json) -> tuple[Message, Format | None]:
    if not isinstance(raw.get("role"), str) or raw["role"] not in _ROLES:
        raise Malformed(f"its role is {str(raw.get('role'))[:50]!r}, not one of {', '.join(_ROLES)}")
    if raw.get("cache_control") and raw.get("content") and isinstance(raw["content"], str):
        raw["content"] = [{"type": "text", "text": raw["content"]}]  # so that it can take our breakpoint
    breakpoints = remove_breakpoints(raw)
    wire = {
        name: raw[name] for name in _FIELDS if raw.get(name) not in (None, []) or (name == "content" and name in raw)
    }
    if raw.get("function_call"):
        raise Malformed("it uses `function_call`, which `tool_calls` has replaced")
    if raw.get("output_config") or raw.get("clear_at") not in (None, "never"):
        raise Malformed("a system message cannot have `clear_at` or `output_config`, as a slide moves it")
    message = Message(wire, _ROLES[raw["role"]])
    formats: set[Format] = {"anthropic"} if raw.get("type") == "message" and "stop_reason" in raw else set()
    if raw["role"] in ("tool", "developer") or any(name in wire for name in _OPENAI_FIELDS):
        formats.add("openai")
    content = wire.get("content")
    if isinstance(content, list):
        content = wire["content"] = _without_declined(content)
        message.text = _read_blocks(message, content, formats)
    elif isinstance(content, str):
        message.text = content
    elif content is not None or message.role != "assistant":
        raise Malformed("its content must be text or a list of blocks")
    _read_breakpoints(message, breakpoints)
    _read_openai_fields(message)
    message.thinking = thinking_text(wire)
    if len(formats) > 1:
        raise Malformed("it mixes OpenAI's format with Anthropic's")
    if message.calls and raw["role"] != "assistant":
        raise Malformed("only the assistant can call tools")
    if message.results and raw["role"] not in ("user", "tool"):
        raise Malformed("a tool result must come in the user's role")
    if message.results:
        message.role = "tool"
    return message, next(iter(formats), None)


def _without_declined(blocks: list[Any]) -> list[Any]:
    """Where one model declined and another took over, the first one's thinking and open calls may not be sent back."""
    kinds = [_field(block, "type", str, "each block") for block in blocks]
    if "fallback" not in kinds:
        return blocks
    last = len(kinds) - 1 - kinds[::-1].index("fallback")
    answered = {str(block["tool_use_id"]) for block in blocks if "tool_use_id" in block}
    open_calls = {
        at for at in range(last) if kinds[at].endswith("tool_use") and str(blocks[at].get("id")) not in answered
    }
    return [block for at, block in enumerate(blocks) if at >= last or not (at in open_calls or kinds[at] in THINKING)]


def _read_breakpoints(message: Message, breakpoints: list[object]) -> None:
    for mark in breakpoints:
        message.cached = True
        if not isinstance(mark, dict) or mark.get("ttl") not in (None, "5m", "1h"):
            raise Malformed("`cache_control` must be a dict, whose `ttl` is '5m' or '1h'")
        message.hour_cached |= mark.get("ttl") == "1h"


def _read_text(block: Json) -> str:
    block.pop("parsed_output", None)  # the SDK's own
    for citation in _field(block, "citations", list, "a text block") if block.get("citations") else ():
        of_search = "search_result" in _field(citation, "type", str, "each citation")
        citation.setdefault("title" if of_search else "document_title", None)  # required, even if null
    return str(_field(block, "text", str, "a text block"))


def _read_blocks(message: Message, blocks: list[Any], formats: set[Format]) -> str:
    """Add the calls, results and attachments to `message` and their APIs to `formats`, and return the text."""
    texts = []
    for block in blocks:
        kind = _field(block, "type", str, "each block")
        if kind == "text":
            texts.append(_read_text(block))
            continue
        if kind in ("tool_addition", "tool_removal"):
            raise Malformed(f"a {kind} block would not outlast a slide: change the request's tools instead")
        if kind not in (*_OPENAI_PARTS, *_OTHER_ANTHROPIC_BLOCKS) and not kind.endswith(_ANTHROPIC_BLOCKS):
            raise Malformed(f"neither OpenAI's chat API nor Anthropic's has blocks of type {kind[:50]!r}")
        formats.add("openai" if kind in _OPENAI_PARTS else "anthropic")
        if kind == "thinking":
            _field(block, "thinking", str, "a thinking block")
        elif kind == "tool_use":
            shape = (("id", str), ("name", str), ("input", dict))
            identifier, name, arguments = (_field(block, key, each, "a tool_use block") for key, each in shape)
            message.calls.append(ToolCall(name, arguments, identifier).parsed())
        elif kind == "tool_result":
            message.results.append(_read_result(message, block, formats))
        elif kind not in THINKING:
            if server_call_id(block):
                _field(block, "id" if kind.endswith("_use") else "tool_use_id", str, f"a {kind} block")
            message.attachments.append(block)
    return "\n".join(texts)


def _read_result(message: Message, block: Json, formats: set[Format]) -> ToolResult:
    inner = block.get("content") or ""
    if not isinstance(inner, str | list):
        raise Malformed("a tool result's content must be text or a list of blocks")
    text = inner if isinstance(inner, str) else _read_blocks(message, inner, formats)
    call_id = _field(block, "tool_use_id", str, "a tool_result block")
    if block.get("status") == "running":
        raise Malformed("a call cannot be left `running`, as a slide may take it before its last result")
    return ToolResult(call_id, text, bool(block.get("is_error")) or block.get("status") == "failed")


def _read_openai_fields(message: Message) -> None:
    wire = message.wire
    for name in LIST_FIELDS:
        if name in wire and not all(isinstance(each, dict) for each in _field(wire, name, list, "the message")):
            raise Malformed(f"each item of `{name}` must be a dict")
    if audio := wire.get("audio"):  # a spoken reply goes back by its id alone
        wire["audio"] = {"id": _field(audio, "id", str, "audio")}
        message.text = message.text or str(audio.get("transcript", ""))
    if wire["role"] == "tool":
        message.results.append(ToolResult(_field(wire, "tool_call_id", str, "a tool message"), message.text))
        message.text = ""
    if "tool_calls" in wire:
        message.calls += map(_read_openai_call, _field(wire, "tool_calls", list, "the message"))


def _read_openai_call(call: Json) -> ToolCall:
    identifier = _field(call, "id", str, "each tool call")
    call.pop("index", None)
    if call.setdefault("type", "function") == "custom":
        tool, key = _field(call, "custom", dict, "a custom tool call"), "input"
    else:
        tool, key = _field(call, "function", dict, "each tool call"), "arguments"
        tool.pop("parsed_arguments", None)
    name, written = _field(tool, "name", str, "a tool call"), _field(tool, key, str, "a tool call")
    try:
        arguments = _to_json(json.loads(written))
    except (ValueError, RecursionError, Malformed):  # models do write broken JSON, and the API takes it back
        arguments = None
    return ToolCall(name, arguments if isinstance(arguments, dict) else {"input": written}, identifier).parsed()


def thinking_tokens(message: Message, count: Callable[[str], int]) -> int:
    """Thinking that is sent back counts at its full length, however little of it is shown."""
    if not message.thinking or not (shown := thinking_text(message.wire)):
        return 0
    return max(count(shown), message.thinking_tokens or signature_tokens(message.wire))


def tokens_of(message: Message, count: Callable[[str], int]) -> int:
    size = message_tokens(count, message.text, message.calls, [result.text for result in message.results])
    return size + attachment_tokens(message, count) + thinking_tokens(message, count)
