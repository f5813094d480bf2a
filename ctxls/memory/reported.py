"""Correcting our count by the `usage` that comes with a reply."""

from dataclasses import dataclass

from ctxls.memory.messages import Json, Malformed, Message, size_of
from ctxls.memory.state import WindowState

_ANTHROPIC_INPUT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_LEAST_BELIEVED = 0.5  # of our count: a server that reports less has cut the prompt, or leaves its cache out
_MOST_OVERHEAD = 0.5  # of the ceiling


@dataclass(frozen=True)
class Reported:
    """Tokens, by the provider's count."""

    request: int | None  # None where it is a sum over the several requests that a server's tools made
    reply: int
    thinking: int | None  # of the reply's, where the provider says


def _number(usage: Json, name: str) -> int:
    value = usage.get(name) or 0
    if type(value) is not int or not 0 <= value < 10**9:
        raise Malformed(f"its usage has {str(value)[:50]!r} for `{name}`, which is no count of tokens")
    return value


def read_usage(usage: object, used_server_tools: bool) -> Reported:
    if not isinstance(usage, dict):
        raise Malformed("its `usage` must be a dict, or the SDK's object")
    details = usage.get("output_tokens_details") or usage.get("completion_tokens_details")
    thinking = None
    if isinstance(details, dict):
        thinking = _number(details, "thinking_tokens") or _number(details, "reasoning_tokens") or None
    if "prompt_tokens" in usage or "completion_tokens" in usage:  # here the cached tokens are included
        return Reported(_number(usage, "prompt_tokens"), _number(usage, "completion_tokens"), thinking)
    iterations = usage.get("iterations")
    first = iterations[0] if isinstance(iterations, list) and iterations else None
    request: int | None = None
    if isinstance(first, dict) and first.get("type") == "message":
        request = sum(_number(first, name) for name in _ANTHROPIC_INPUT)
    elif first is None and not used_server_tools:
        request = sum(_number(usage, name) for name in _ANTHROPIC_INPUT)
    return Reported(request, _number(usage, "output_tokens"), thinking)


def correct(state: WindowState, request: list[Message], tools: int, reported: int, ceiling: int) -> None:
    """Make the request's tokens add up to what was reported.

    The difference goes to the messages that caused it, so that it leaves with them at a slide. Those are the ones that
    no earlier reply has measured. What they cannot explain is overhead, such as a system prompt sent apart from ours.
    """
    counted = state.overhead + tools + size_of(request)
    if not request or reported < _LEAST_BELIEVED * counted:
        return
    before, difference = size_of(request), reported - counted
    new = [each for each in request if not each.measured]
    guessed = [each for each in new if each.attachments or each.thinking]
    if difference > 0:
        difference -= _spread(min(difference, size_of(new)), new)  # another tokenizer may count twice as many
        difference -= _spread(difference, [each for each in new if each.attachments])
        overhead = min(difference, max(0, int(ceiling * _MOST_OVERHEAD) - state.overhead))
        dialogue = [each for each in request if each.role != "system"]
        state.overhead += difference - _spread(difference - overhead, dialogue)
    else:
        difference -= _spread(max(difference, -size_of(guessed) // 2), guessed)
        difference -= _spread(max(difference, -size_of(new) // 4), new)
        overhead = min(-difference, max(0, state.overhead + tools // 2))  # the tools may count less, too
        state.overhead -= overhead
        _spread(max(difference + overhead, -size_of(request)), request)
    for message in request:
        message.measured = True
    state.everything += size_of(request) - before


def _spread(tokens: int, messages: list[Message]) -> int:
    """Share the tokens among the messages by their size, and return how many were given out."""
    left, size = tokens, size_of(messages)
    for message in messages:
        share = left * message.tokens // size if size else 0
        left, size = left - share, size - message.tokens
        message.tokens += share
    return tokens - left
