"""Works out a message's size in tokens, in the same way for ChatMemory and for managed history."""

import json
from collections.abc import Callable, Sequence

from ctxls.activity.tool_calls import ToolCall

CHARACTERS_PER_TOKEN = 4  # for a rough size: trimming does not wait for the vocabulary
UNMEASURED_IMAGE_TOKENS = 1_600
_FRAME_TOKENS = 4  # what a provider puts around each message, call and result


def message_tokens(count: Callable[[str], int], text: str, calls: Sequence[ToolCall], results: Sequence[str]) -> int:
    """Return the size of a message, apart from its thinking and its attachments."""
    written_calls = (f"{call.name} {json.dumps(call.arguments, ensure_ascii=False)}" for call in calls)
    content = sum(count(each) for each in (text, *results, *written_calls) if each)
    return content + _FRAME_TOKENS * (1 + len(calls) + len(results))
