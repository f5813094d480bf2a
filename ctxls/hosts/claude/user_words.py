"""These functions tell the user's own words from the other text that Claude Code puts in the user's role."""

import os
import re

from ctxls.hosts.json_fields import Json, get_str
from ctxls.task.notice_mark import is_notice

_ADDED_BLOCK = r"(?sm)(?:^[ \t]*|(?<=>))<(ide_\w+|system-reminder)>(?:.*?</\1>|\n.*)"
# The host's known kinds may have more text after them. A user's own tags seldom have attributes, and the host's do.
_HOST_MESSAGE = (
    r"(?s)<((?:local-)?command-[\w-]+|bash-\w+|(?:teammate|agent|[\w-]*session)-message|[\w-]+-notification"
    r"|channel|tick)[ >].*</\1>\s*(?:$|\n)"
    r"|<(\w+-[\w-]+) \w+=.*</\2>\s*$|\[Request interrupted[^\]]*\]\s*$|Implement the following plan:\s*\n"
    r"|The \S+ plugin sent a message[^.\n]{0,60}:?\.?\n"
)
_HOST_MESSAGE_STARTS = ("<", "[", "Implement", "The ")  # without one, the pattern need not be compiled
_PLAN = "Implement the following plan:"
_PLAN_FEEDBACK = "\n\nUser feedback on this plan: "
_HOST_OPENINGS = ("This session is being continued from", "Another Claude session sent")


def looks_typed(text: str) -> bool:
    """Say whether the text looks like the user's, and not like the host's or ctxls's."""
    text = text.lstrip()
    is_hosts = text.startswith(_HOST_MESSAGE_STARTS) and re.match(_HOST_MESSAGE, text)
    return not (is_hosts or text.startswith(_HOST_OPENINGS) or is_notice(text))


def is_automatic(payload: Json) -> bool:
    """Say whether a program sent the prompt. Our plugin, the mod, marks them all; without it only some show it."""
    text, marked = get_str(payload, "prompt"), os.getenv("CTXLS_DELIVERED")
    return (
        payload.get("source", "user") not in ("user", "sdk")
        or text.startswith("<task-notification>")
        or bool(marked and text.startswith(marked))
    )


def typed_text(text: str) -> str:
    """Return the part of a prompt that the user typed. A command reaches the hook as it was typed, not expanded."""
    text = re.sub(_ADDED_BLOCK, "", text) if "<" in text else text
    if text.startswith(_PLAN) and _PLAN_FEEDBACK in text:
        return text.rpartition(_PLAN_FEEDBACK)[2]
    return text if looks_typed(text) else ""
