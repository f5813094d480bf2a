"""Results that later ones have made pointless. They are the first to go at a slide."""

from dataclasses import replace

from ctxls.activity.repeated_answers import Answer, call_in_pointer, shorten_repeat
from ctxls.activity.shown_lines import shown_lines
from ctxls.memory.compression import Compressor, without_secret
from ctxls.memory.messages import Level, Message, answered
from ctxls.memory.providers.message_building import is_empty, rewrite_message, without_bound_thinking


def pointer_to(text: str, messages: list[Message]) -> str | None:
    """Return a pointer to send in place of the text, if the window holds that very result."""
    results = (result for each in messages if each.level == Level.WHOLE for result in each.results)
    if (held := next((each for each in results if each.text == text), None)) is None:
        return None
    answer = Answer.of_text("", text)
    return shorten_repeat(answer, held=answer, call_id=held.id)


def without_pointers(messages: list[Message], compressor: Compressor) -> list[Message]:
    """What a pointer stands for may be about to leave, so it takes the pointer's place."""
    results = {result.id: result for each in messages for result in each.results}
    found = []
    for message in messages:
        pointers = {each.id: call_in_pointer(each.text) for each in message.results}
        if targets := {at: results[target] for at, target in pointers.items() if target and target in results}:
            message = compressor.counted(
                rewrite_message(message, results={at: each.text for at, each in targets.items()})
            )
            message.results = [replace(targets.get(each.id, each), id=each.id) for each in message.results]
        found.append(message)
    return found


def freshened(exchanges: list[list[Message]], newest: int, compressor: Compressor) -> list[list[Message]]:
    """Also drops what secret files showed, and signed thinking, which a rewritten history makes invalid.

    The results of the last `newest` exchanges stay as they are.
    """
    read_later: dict[str, set[int]] = {}
    later: set[str] = set()
    found = []
    for age, exchange in enumerate(reversed(exchanges)):
        texts = {}
        for call, result in reversed(answered(exchange)):
            action, why = call.action, ""
            if action.reads and not result.failure:
                lines = shown_lines(action, result.text).get(action.reads, {}).keys()
                seen = read_later.setdefault(action.reads, set())
                why = (
                    f"{action.reads} is read again below" if action.label in later or (lines and lines <= seen) else ""
                )
                if all(message.level == Level.WHOLE for message in exchange):
                    seen.update(lines)
                    later.add(action.label)
            elif result.ref:
                same = result.error_kind or result.ref
                why = f"The same {'error' if result.failure else 'result'} comes again below" if same in later else ""
                later.add(same)
            if age >= newest and result.secret:
                texts[result.id] = without_secret(result)
            elif age >= newest and why and result.ref:
                texts[result.id] = f"[ctxls] {why}. This one: {result.ref}"
        messages = []
        for message in exchange:
            unbound = without_bound_thinking(message)
            if unbound is not message or any(result.id in texts for result in message.results):
                message = compressor.counted(rewrite_message(unbound, results=texts))
            if not is_empty(message):
                messages.append(message)
        found.append(messages)
    return found[::-1]
