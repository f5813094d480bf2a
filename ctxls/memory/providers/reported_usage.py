"""Parses the `usage` that comes with a reply, in either API's format."""

from typing import NamedTuple

from ctxls.memory.message import Json, Malformed

_ANTHROPIC_INPUT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class ReportedUsage(NamedTuple):
    """Numbers of tokens, as the provider counted them."""

    request: int | None  # None where it is a sum over the several requests that a server's tools made
    reply: int
    thinking: int | None  # the part of `reply` that is thinking, if the provider reports it


def _number(usage: Json, name: str) -> int:
    value = usage.get(name) or 0
    if type(value) is not int or not 0 <= value < 10**9:
        raise Malformed(f"its usage has {str(value)[:50]!r} for `{name}`, which is no count of tokens")
    return value


def parse_usage(usage: object, used_server_tools: bool) -> ReportedUsage:
    if not isinstance(usage, dict):
        raise Malformed("its `usage` must be a dict, or the SDK's object")
    details = usage.get("output_tokens_details") or usage.get("completion_tokens_details")
    thinking = None
    if isinstance(details, dict):
        thinking = _number(details, "thinking_tokens") or _number(details, "reasoning_tokens") or None
    if "prompt_tokens" in usage or "completion_tokens" in usage:  # here the cached tokens are included
        return ReportedUsage(_number(usage, "prompt_tokens"), _number(usage, "completion_tokens"), thinking)
    iterations = usage.get("iterations")
    first = iterations[0] if isinstance(iterations, list) and iterations else None
    request: int | None = None
    if isinstance(first, dict) and first.get("type") == "message":
        request = sum(_number(first, name) for name in _ANTHROPIC_INPUT)
    elif first is None and not used_server_tools:
        request = sum(_number(usage, name) for name in _ANTHROPIC_INPUT)
    return ReportedUsage(request, _number(usage, "output_tokens"), thinking)
