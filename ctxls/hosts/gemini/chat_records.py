"""This module reads the pieces of Gemini CLI's record of a chat that its hooks and its transcript reader need.

Its hook events name no sub-agent, usage or loss of history, so hooks read those from the latest request's records.
"""

from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ctxls.hosts.hooking.bounded_reads import last_records
from ctxls.hosts.json_fields import SHAPE_ERRORS, Json, get_count, get_dict, get_dicts, get_str

SUMMARY_TAG = "<state_snapshot>"
REPLY_TO_SUMMARY = "Got it. Thanks for the additional context!"  # Gemini CLI writes this in the model's role
FILES_HEADING = "--- Content from referenced files ---"
_TAIL_BYTES = 1_000_000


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


class LatestRequest(NamedTuple):
    tokens: int
    model: str
    running_calls: list[Json]  # the calls of its reply that have not ended
    lost_history: bool  # results were shortened just before it, or the user has rewound the chat since
    rewound: bool

    def is_calling(self, name: str, arguments: Json) -> bool:
        return any(each.get("name") == name and each.get("args") == arguments for each in self.running_calls)


def read_latest_request(file: str | Path) -> LatestRequest:
    reply: Json = {}
    shortened = rewound = False
    for record in last_records(file, _TAIL_BYTES, "gemini", "$patch", "$rewindTo"):
        if record.get("type") == "gemini":
            if reply and record.get("id") != reply.get("id"):
                break
            reply = reply or record
        elif reply:
            shortened |= bool(shortened_calls(record))
        else:
            rewound |= "$rewindTo" in record
    tokens = get_count(get_dict(reply, "tokens"), "input")
    running = [each for each in get_dicts(reply, "toolCalls") if each.get("status") == "scheduled"]
    return LatestRequest(tokens, get_str(reply, "model"), running, shortened or rewound, rewound)
