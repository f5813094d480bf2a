"""Corrects our token counts by the number that the provider reports with a reply."""

from ctxls.memory.message import Message, size_of
from ctxls.memory.window_state import WindowState

_MIN_CREDIBLE_SHARE = 0.5  # of our count: a server that reports less has cut the prompt, or leaves its cache out
_MAX_OVERHEAD = 0.5  # of the ceiling


def correct_counts(state: WindowState, request: list[Message], tools: int, reported: int, ceiling: int) -> None:
    """Make the request's tokens add up to what was reported.

    The difference goes to the messages that caused it, so that it leaves with them at a slide. Those are the ones that
    no earlier reply has measured. What they cannot explain is overhead, such as a system prompt sent apart from ours.
    """
    counted = state.overhead + tools + size_of(request)
    if not request or reported < _MIN_CREDIBLE_SHARE * counted:
        return
    before, difference = size_of(request), reported - counted
    new = [each for each in request if not each.measured]
    estimated = [each for each in new if each.attachments or each.thinking]
    if difference > 0:
        difference -= _spread(min(difference, size_of(new)), new)  # another tokenizer may count twice as many
        difference -= _spread(difference, [each for each in new if each.attachments])
        overhead = min(difference, max(0, int(ceiling * _MAX_OVERHEAD) - state.overhead))
        dialogue = [each for each in request if each.role != "system"]
        state.overhead += difference - _spread(difference - overhead, dialogue)
    else:
        difference -= _spread(max(difference, -size_of(estimated) // 2), estimated)
        difference -= _spread(max(difference, -size_of(new) // 4), new)
        overhead = min(-difference, max(0, state.overhead + tools // 2))  # the tools may count less, too
        state.overhead -= overhead
        _spread(max(difference + overhead, -size_of(request)), request)
    for message in request:
        message.measured = True
    state.appended_tokens += size_of(request) - before


def _spread(tokens: int, messages: list[Message]) -> int:
    """Share the tokens among the messages by their size, and return how many were given out."""
    left, size = tokens, size_of(messages)
    for message in messages:
        share = left * message.tokens // size if size else 0
        left, size = left - share, size - message.tokens
        message.tokens += share
    return tokens - left
