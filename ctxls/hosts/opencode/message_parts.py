"""What the model gets of OpenCode's messages, each of which is its `info` and a list of parts."""

import re

from ctxls.hosts.fields import Json, mapping, string

# `opencode run` puts an argument that has a space between quotes, and what it read from stdin after it.
_QUOTED = re.compile(r'"((?:[^"\\]++|\\"?)*+)"(?=\n|\Z)')
_OWN_TEXTS = {"compaction": "(A request for a summary.)", "subtask": "(The user ran a sub-agent.)"}


def text_in(part: Json) -> str:
    if part["type"] == "text":
        return "" if part.get("ignored") else string(part, "text")
    return _OWN_TEXTS.get(part["type"], "")


def is_typed(part: Json) -> bool:
    return bool(part["type"] == "text" and not part.get("synthetic"))


def unquoted(text: str) -> str:
    match = _QUOTED.match(text)
    return match[1].replace('\\"', '"') + text[match.end() :] if match else text


def typed_in(parts: list[Json], command: Json) -> str:
    """Return the user's words in a prompt. If it is a command's, they are its name and arguments, and not its text."""
    if command:
        name, arguments = string(command, "name"), unquoted(string(command, "arguments"))
        return f"/{name} {arguments}".strip() if name else arguments
    return "\n\n".join(unquoted(text_in(part)) for part in parts if is_typed(part))


def is_sent(info: Json, parts: list[Json]) -> bool:
    """Of a reply. One that failed is not, unless the user stopped it after it had said or done something."""
    begun = any(part["type"] not in ("step-start", "reasoning") for part in parts)
    return not info.get("error") or (string(info["error"], "name") == "MessageAbortedError" and begun)


def result_of(state: Json) -> tuple[str, bool]:
    """A call's result, and whether it is an error."""
    if state["status"] == "completed":
        return string(state, "output"), False
    if mapping(state, "metadata").get("interrupted") and "output" in state["metadata"]:
        return string(state["metadata"], "output"), False
    return string(state, "error") or "(Interrupted.)", True


def input_of(info: Json) -> tuple[int, int]:
    """The provider's count of the request that a reply answered, and how much of it was read from the cache."""
    tokens = mapping(info, "tokens")
    cache = mapping(tokens, "cache")
    cached = int(cache.get("read", 0))
    return int(tokens.get("input", 0)) + cached + int(cache.get("write", 0)), cached
