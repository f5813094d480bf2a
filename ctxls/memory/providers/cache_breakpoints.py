"""Sets and removes Claude's cache breakpoints. A request may have four, and none may last longer than one before it.

The caller's own would add up to more, and leave at a slide, so they are removed and only their lifetime is kept.
In OpenAI's format, which gateways to Claude take with `cache_control`, ours are set only if the caller has set any.
"""

from ctxls.memory.message import THINKING, Json

_UNMARKABLE = (*THINKING, "fallback", "mcp_tool_listing", "refusal")


def remove_breakpoints(value: object) -> list[object]:
    """Remove and return each `cache_control` of a message, of its calls and blocks, and of the blocks in those."""
    if isinstance(value, list):
        return [mark for each in value for mark in remove_breakpoints(each)]
    if not isinstance(value, dict):
        return []
    mark = value.pop("cache_control", None)
    inner = remove_breakpoints([value.get(name) for name in ("content", "source", "tool_calls")])
    return [mark, *inner] if mark else inner


def _breakpoint(for_an_hour: bool) -> Json:
    return {"type": "ephemeral"} | ({"ttl": "1h"} if for_an_hour else {})


def add_breakpoint(wires: list[Json], *, for_an_hour: bool) -> None:
    """Put a breakpoint on the last block that can take one."""
    blocks = (b for w in reversed(wires) if isinstance(w.get("content"), list) for b in reversed(w["content"]))
    if block := next((each for each in blocks if each["type"] not in _UNMARKABLE), None):
        block["cache_control"] = _breakpoint(for_an_hour)


def keep_last_breakpoint(tools: list[Json], *, for_an_hour: bool) -> None:
    """Leave only the last of the tools' breakpoints, and make it last as long as those that follow."""
    marked = [tool for tool in tools if tool.get("cache_control")]
    remove_breakpoints(marked[:-1])
    if marked and for_an_hour:
        marked[-1]["cache_control"] = _breakpoint(True)
