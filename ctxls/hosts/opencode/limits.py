"""When OpenCode compacts a history, and when it cuts a result."""

from ctxls.hosts.fields import Json, count
from ctxls.hosts.opencode import HOST

OUTPUT_ROOM = 32_000  # tokens that it leaves of the context, unless the model cannot write as much
_INPUT_ROOM = 20_000  # the same, of a limit on input
_LINE_BYTES = 40  # of a line of ours


def window_of(limit: Json) -> int | None:
    """`limit` is the model's."""
    return count(limit, "input") or count(limit, "context") or None


def compaction_size(limit: Json, config: Json) -> int | None:
    """0 if it never compacts by itself. `config` is its setting `compaction`."""
    if not count(limit, "context"):
        return None
    if config.get("auto") is False:
        return 0
    room = min(count(limit, "output"), OUTPUT_ROOM) or OUTPUT_ROOM
    if count(limit, "input"):
        return max(0, count(limit, "input") - count(config, "reserved", min(_INPUT_ROOM, room)))
    return max(0, count(limit, "context") - room)


def shown_of(text: str, config: Json, spare: int = 0) -> int | None:
    """About how many characters are left of a result that is cut, or would be with `spare` bytes more.

    `config` is its setting `tool_output`.
    """
    size, lines = count(config, "max_bytes", HOST.inline_bytes or 0), count(config, "max_lines", HOST.inline_lines or 0)
    if len(text.encode(errors="replace")) + spare <= size and text.count("\n") + spare // _LINE_BYTES < lines:
        return None
    return len("\n".join(text.split("\n", lines)[:lines])[:size])
