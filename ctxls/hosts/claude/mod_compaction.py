"""This module translates between the messages of a mod's `session.compact` event and Anthropic's format.

The event's `messages` have a role, a text, calls and results; one that is handed back with its `handle` stays as the
host has it. They lack some of what the model was sent, which is taken from `sent`, the request's own messages.
"""

import re
from collections.abc import Iterator

from ctxls.hosts.claude.user_words import looks_typed
from ctxls.hosts.hooking.offered_history import HostHistory, KeptMessage, OfferedMessage
from ctxls.hosts.json_fields import Json, get_str, text_of

_NO_TEXT = "[This was not text, and is no longer shown.]"
_REMINDER = ("<system-reminder>", "<local-command-caveat>")  # the host repeats those that still matter
_MID_TURN_PROMPT = re.compile(
    r"The user sent a new message while you were working:.*?(?=\n\nThis is how Claude Code|</system-reminder>|\Z)", re.S
)


def offered_history(payload: Json) -> HostHistory:
    return HostHistory([offer for offer, _ in _offers(payload)], compacting=True)


def _offers(payload: Json) -> Iterator[tuple[OfferedMessage, Json | None]]:
    """Yield each message to offer, with the host's message that it stands for."""
    messages = payload["messages"]
    omitted = _omitted_texts(messages, payload.get("sent") or [])
    waiting: list[str] = []
    for at, each in enumerate(messages):
        if content := _to_blocks(each):
            typed = each["role"] == "user" and bool(each["text"]) and not each.get("toolResults")
            yield OfferedMessage({"role": each["role"], "content": content}, typed and looks_typed(each["text"])), each
        waiting += omitted.get(at, ())
        if not any(following.get("toolResults") for following in messages[at + 1 : at + 2]):
            yield from ((OfferedMessage({"role": "user", "content": [_text_block(text)]}), None) for text in waiting)
            waiting = []


def _omitted_texts(messages: list[Json], sent: list[Json]) -> dict[int, list[str]]:
    """Return expanded commands and skills, and what the user said in mid-turn, by the index of the message before."""
    results = {
        result["tool_use_id"]: (at, result)
        for at, each in enumerate(messages)
        for result in each.get("toolResults") or ()
    }
    texts = [(at, each["text"]) for at, each in enumerate(messages) if each["role"] == "user" and each["text"]]
    found: dict[int, list[str]] = {}
    last = 0
    for block in (block for each in sent if each["role"] == "user" for block in each["content"]):
        text = get_str(block, "text").strip()
        if block.get("tool_use_id") in results:
            last, result = results[block["tool_use_id"]]
            # Only what the host appended counts: a tool's own output must never pass for a message.
            whole, own = text_of(block).strip(), result["text"].strip()
            more = _MID_TURN_PROMPT.findall(whole[len(own) :]) if whole.startswith(own) else []
        elif text.startswith(_REMINDER):
            more = [match[0]] if (match := _MID_TURN_PROMPT.match(text.partition(">")[2].lstrip())) else []
        elif (known := next((at for at, each in texts if at >= last and text in each), None)) is None:
            more = [text]
        else:
            last, more = known if text else last, []
        found.setdefault(last, []).extend(filter(None, more))
    return found


def _text_block(text: str) -> Json:
    return {"type": "text", "text": text}


def _to_blocks(message: Json) -> list[Json]:
    results = [
        {"type": "tool_result", "tool_use_id": each["tool_use_id"], "content": each["text"] or _NO_TEXT}
        | ({"is_error": True} if each.get("isError") else {})
        for each in message.get("toolResults") or ()
    ]
    calls = [
        {"type": "tool_use", "id": each["tool_use_id"], "name": each["tool"], "input": each["input"]}
        for each in message.get("toolUses") or ()
    ]
    texts = [_text_block(message["text"])] if message["text"].strip() else []
    blocks = [*results, *texts, *calls]
    return [_text_block(_NO_TEXT)] if message["role"] == "user" and not blocks else blocks


def replacement_messages(payload: Json, kept: list[KeptMessage]) -> list[Json]:
    """Return the history for the mod to install. An unchanged prompt stays the host's own, and so keeps its images.

    Replies are built anew, as their signed thinking would not be valid after a change of what came before. The host
    then takes only the text of their results.
    """
    originals = [original for _, original in _offers(payload)]
    messages = []
    for each in kept:
        original = originals[each.origin] if each.whole and each.origin is not None else None
        is_prompt = original and original["role"] == "user" and not original.get("toolResults")
        messages.append(original if original and is_prompt else _to_mod_message(each.message))
    return messages


def _to_mod_message(message: Json) -> Json:
    blocks = message["content"] if isinstance(message["content"], list) else []
    calls = [
        {"tool_use_id": each["id"], "tool": each["name"], "input": each["input"]}
        for each in blocks
        if each["type"] == "tool_use"
    ]
    results = [
        {"tool_use_id": each["tool_use_id"], "text": text_of(each), "isError": bool(each.get("is_error"))}
        for each in blocks
        if each["type"] == "tool_result"
    ]
    built = {"role": message["role"], "text": text_of(message), "toolUses": calls}
    return built | {"toolResults": results} if results else built
