"""A message of OpenCode's is its `info` and a list of parts. These functions say what the model gets of them."""

import re

from ctxls.hosts.json_fields import Json, get_dict, get_str

# `opencode run` puts an argument that has a space between quotes, and what it read from stdin after it.
_QUOTED = re.compile(r'"((?:[^"\\]++|\\"?)*+)"(?=\n|\Z)')
_PLACEHOLDERS = {"compaction": "(A request for a summary.)", "subtask": "(The user ran a sub-agent.)"}


def part_text(part: Json) -> str:
    if part["type"] == "text":
        return "" if part.get("ignored") else get_str(part, "text")
    return _PLACEHOLDERS.get(part["type"], "")


def is_typed(part: Json) -> bool:
    return bool(part["type"] == "text" and not part.get("synthetic"))


def unquote(text: str) -> str:
    match = _QUOTED.match(text)
    return match[1].replace('\\"', '"') + text[match.end() :] if match else text


def typed_text(parts: list[Json], command: Json) -> str:
    """Return the user's words in a prompt. If it is a command's, they are its name and arguments, and not its text."""
    if command:
        name, arguments = get_str(command, "name"), unquote(get_str(command, "arguments"))
        return f"/{name} {arguments}".strip() if name else arguments
    return "\n\n".join(unquote(part_text(part)) for part in parts if is_typed(part))


def is_reply_sent(info: Json, parts: list[Json]) -> bool:
    """Say whether later requests hold a reply. One that failed is left out, unless the user stopped it midway."""
    begun = any(part["type"] not in ("step-start", "reasoning") for part in parts)
    return not info.get("error") or (get_str(info["error"], "name") == "MessageAbortedError" and begun)


def is_finished_summary(info: Json) -> bool:
    return bool(info.get("summary") is True and info.get("finish") and not info.get("error"))


def first_kept_id(summary_request: list[Json]) -> str:
    """Return the id of the first message that a compaction keeps, which the parts of its request name."""
    return next(filter(None, (get_str(part, "tail_start_id") for part in summary_request)), "")


def call_result(state: Json) -> tuple[str, bool]:
    """Return a call's result, and whether it is an error."""
    if state["status"] == "completed":
        return get_str(state, "output"), False
    if get_dict(state, "metadata").get("interrupted") and "output" in state["metadata"]:
        return get_str(state["metadata"], "output"), False
    return get_str(state, "error") or "(Interrupted.)", True


def has_token_counts(info: Json) -> bool:
    """OpenCode writes all three parts of the input, so with one missing their sum would be too low."""
    tokens = get_dict(info, "tokens")
    counts = (tokens.get("input"), *map(get_dict(tokens, "cache").get, ("read", "write")))
    return all(isinstance(each, int | float) for each in counts)


def input_tokens(info: Json) -> tuple[int, int]:
    """Return the provider's count of the request that a reply answered, and how much was read from the cache."""
    tokens = get_dict(info, "tokens")
    cache = get_dict(tokens, "cache")
    cached = int(cache.get("read", 0))
    return int(tokens.get("input", 0)) + cached + int(cache.get("write", 0)), cached
