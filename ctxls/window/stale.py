"""Results that later ones have made pointless. They are the first to go at a slide."""

from ctxls.window.compression import Compressor, without_secret
from ctxls.window.ledger import kind_of
from ctxls.window.messages import Level, Message, answered
from ctxls.window.shown import shown_lines
from ctxls.window.writing import rewritten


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
                same = kind_of(result.failure) if result.failure else result.ref
                why = f"The same {'error' if result.failure else 'result'} comes again below" if same in later else ""
                later.add(same)
            if age >= newest and result.secret:
                texts[result.id] = without_secret(result)
            elif age >= newest and why and result.ref:
                texts[result.id] = f"[ctxls] {why}. This one: {result.ref}"
        messages = []
        for message in exchange:
            signed = bool(message.thinking) and "reasoning_content" not in message.wire
            if signed or any(result.id in texts for result in message.results):
                message = compressor.counted(rewritten(message, results=texts, keep_thinking=not signed))
            if message.wire.get("content") != [] or message.calls:
                messages.append(message)
        found.append(messages)
    return found[::-1]
