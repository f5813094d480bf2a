"""These are the pieces of Gemini CLI's record of a chat that both the hooks and the transcript reader look for."""

from contextlib import suppress
from typing import Any

from ctxls.hosts.json_fields import SHAPE_ERRORS, Json, get_dict, get_str

SUMMARY_TAG = "<state_snapshot>"
REPLY_TO_SUMMARY = "Got it. Thanks for the additional context!"  # Gemini CLI writes this in the model's role
FILES_HEADING = "--- Content from referenced files ---"


def parts_of(content: object) -> list[Json]:
    """Return a message's content as a list of parts. It may be recorded as text, one part, or a list of either."""
    listed: list[Any] = content if isinstance(content, list) else [content or ""]
    return [{"text": each} if isinstance(each, str) else each for each in listed]


def tool_results(message: Json) -> list[Json]:
    return [result for each in parts_of(message.get("content")) if (result := get_dict(each, "functionResponse"))]


def shortened_calls(record: Json) -> tuple[str, ...]:
    """Return the calls whose results a patch rewrites, which it does to mask or collapse them."""
    with suppress(*SHAPE_ERRORS):
        results = (result for message in record["$patch"]["updates"] for result in tool_results(message))
        return tuple(filter(None, (get_str(each, "id") for each in results)))
    return ()
