"""These functions work out when OpenCode compacts a history, and when it cuts a tool's result."""

from ctxls.hosts.json_fields import Json, get_count
from ctxls.hosts.opencode import HOST

OUTPUT_RESERVE = 32_000  # tokens of the context that it keeps free, unless the model cannot write as much
_INPUT_RESERVE = 20_000  # tokens that it keeps free of a limit on input
_LINE_BYTES = 40  # the usual length of a line that ctxls adds


def compaction_size(limit: Json, config: Json) -> int | None:
    """Return the size at which it compacts, or 0 for never, from the model's `limit` and the setting `compaction`."""
    if not get_count(limit, "context"):
        return None
    if config.get("auto") is False:
        return 0
    reserve = min(get_count(limit, "output"), OUTPUT_RESERVE) or OUTPUT_RESERVE
    if input_limit := get_count(limit, "input"):
        return max(0, input_limit - get_count(config, "reserved", min(_INPUT_RESERVE, reserve)))
    return max(0, get_count(limit, "context") - reserve)


def length_after_cut(text: str, config: Json, spare: int = 0) -> int | None:
    """Return about how many characters are left of a result after the cut, or None if it fits with `spare` bytes more.

    `config` is OpenCode's setting `tool_output`.
    """
    size = get_count(config, "max_bytes", HOST.inline_bytes or 0)
    lines = get_count(config, "max_lines", HOST.inline_lines or 0)
    if len(text.encode(errors="replace")) + spare <= size and text.count("\n") + spare // _LINE_BYTES < lines:
        return None
    return len("\n".join(text.split("\n", lines)[:lines])[:size])
