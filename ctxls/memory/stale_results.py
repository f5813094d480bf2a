"""Finds the results in a window that repeat others or that later ones have superseded. They go first at a slide."""

from dataclasses import replace

from ctxls.activity.repeated_answers import Answer, call_in_pointer, shorten_repeat
from ctxls.activity.shown_lines import shown_lines
from ctxls.memory.compression import Compressor, secret_placeholder
from ctxls.memory.message import Exchange, Level, Message, calls_with_results
from ctxls.memory.providers.message_building import is_empty, rewrite_message, without_bound_thinking
from ctxls.task.notice_mark import as_notice


def pointer_to(text: str, messages: list[Message]) -> str | None:
    """Return a pointer to send in place of the text, if the window holds that very result."""
    results = (result for each in messages if each.level == Level.WHOLE for result in each.results)
    if (held := next((each for each in results if each.text == text), None)) is None:
        return None
    answer = Answer.of_text("", text)
    return shorten_repeat(answer, held=answer, call_id=held.id)


def expand_pointers(messages: list[Message], compressor: Compressor) -> list[Message]:
    """Replace each pointer by the result that it points to, as that may be about to leave the window."""
    results = {result.id: result for each in messages for result in each.results}
    found = []
    for message in messages:
        pointers = {each.id: call_in_pointer(each.text) for each in message.results}
        if targets := {at: results[target] for at, target in pointers.items() if target and target in results}:
            texts = {at: each.text for at, each in targets.items()}
            message = compressor.with_size(rewrite_message(message, results=texts))
            message.results = [replace(targets.get(each.id, each), id=each.id) for each in message.results]
        found.append(message)
    return found


def without_stale_results(exchanges: list[Exchange], newest: int, compressor: Compressor) -> list[Exchange]:
    """Put a reference in place of each superseded result, except in the last `newest` exchanges.

    What secret files showed goes too, and so does all signed thinking, which a rewritten history makes invalid.
    """
    lines_read_later: dict[str, set[int]] = {}
    seen_later: set[str] = set()  # the labels of reads, the kinds of errors, and the references of other results
    fresh = []
    for age, exchange in enumerate(reversed(exchanges)):
        replacements = {}
        for call, result in reversed(calls_with_results(exchange)):
            action, why = call.action, ""
            if action.reads and not result.failure:
                lines = shown_lines(action, result.text).get(action.reads, {}).keys()
                read_later = lines_read_later.setdefault(action.reads, set())
                if action.label in seen_later or (lines and lines <= read_later):
                    why = f"{action.reads} is read again below"
                if all(message.level == Level.WHOLE for message in exchange):
                    read_later.update(lines)
                    seen_later.add(action.label)
            elif result.ref:
                if (key := result.error_kind or result.ref) in seen_later:
                    why = f"The same {'error' if result.failure else 'result'} comes again below"
                seen_later.add(key)
            if age >= newest and result.secret:
                replacements[result.id] = secret_placeholder(result)
            elif age >= newest and why and result.ref:
                replacements[result.id] = as_notice(f"{why}. This one: {result.ref}")
        messages = []
        for message in exchange:
            unbound = without_bound_thinking(message)
            if unbound is not message or any(result.id in replacements for result in message.results):
                message = compressor.with_size(rewrite_message(unbound, results=replacements))
            if not is_empty(message):
                messages.append(message)
        fresh.append(messages)
    return fresh[::-1]
