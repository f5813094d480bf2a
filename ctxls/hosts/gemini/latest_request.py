"""Gemini CLI's hook events name no sub-agent, usage or loss of history, so hooks read those from a chat's record."""

from pathlib import Path
from typing import NamedTuple

from ctxls.hosts.gemini.chat_records import shortened_calls
from ctxls.hosts.hooking.bounded_reads import last_records
from ctxls.hosts.json_fields import Json, get_count, get_dict, get_dicts, get_str

_TAIL_BYTES = 1_000_000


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
