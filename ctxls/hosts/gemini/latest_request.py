"""What only the end of a chat's record tells: Gemini CLI's events name no sub-agent, usage or loss of history."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctxls.hosts.fields import Json, count, mapping, string
from ctxls.hosts.hooking.bounded_reads import last_records

_MOST_BYTES = 1_000_000
_MOST_AGENTS = 8


class Latest(NamedTuple):
    """Of an agent's latest request."""

    tokens: int = 0
    model: str = ""
    running: tuple[Json, ...] = ()  # the calls of its reply that have not ended
    lost: bool = False  # results were shortened just before it, or the user has rewound the chat since
    rewound: bool = False  # it is the latter


def shortened(record: Json) -> tuple[str, ...]:
    """The calls whose results a patch rewrites, which it does to mask or collapse them."""
    with suppress(LookupError, TypeError, AttributeError):
        parts = (part for each in record["$patch"]["updates"] for part in each.get("content", ()))
        return tuple(filter(None, (string(mapping(each, "functionResponse"), "id") for each in parts)))
    return ()


def latest(file: str | Path) -> Latest:
    reply: Json = {}
    lost = rewound = False
    for record in last_records(file, _MOST_BYTES, "gemini", "$patch", "$rewindTo"):
        if record.get("type") == "gemini":
            if reply and record.get("id") != reply.get("id"):
                break
            reply = reply or record
        elif reply:
            lost |= bool(shortened(record))
        else:
            rewound |= "$rewindTo" in record
    tokens, calls = count(mapping(reply, "tokens"), "input"), reply.get("toolCalls")
    running = (each for each in calls if string(each, "status") == "scheduled") if isinstance(calls, list) else ()
    return Latest(tokens, string(reply, "model"), tuple(running), lost or rewound, rewound)


def is_calling(agent: Latest, name: str, arguments: Json) -> bool:
    return any(each.get("name") == name and each.get("args") == arguments for each in agent.running)


def sub_agents(file: str, session: str) -> list[Path]:
    """The records of those that were active last."""
    with suppress(OSError, ValueError):
        files = Path(file).with_name(session).glob("*.jsonl")
        return sorted(files, key=lambda each: -each.stat().st_mtime)[:_MOST_AGENTS]
    return []
