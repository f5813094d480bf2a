"""Telling the user's own words from the other text that Claude Code puts in the user's role."""

import os
import re

from ctxls.hosts.fields import Json, string

_ADDED = r"(?sm)(?:^[ \t]*|(?<=>))<(ide_\w+|system-reminder)>(?:.*?</\1>|\n.*)"
# The host's known kinds may have more text after them. A user's own tags seldom have attributes, and the host's do.
_TAGGED = (
    r"(?s)<((?:local-)?command-[\w-]+|bash-\w+|(?:teammate|agent|[\w-]*session)-message|[\w-]+-notification"
    r"|channel|tick)[ >].*</\1>\s*(?:$|\n)"
    r"|<(\w+-[\w-]+) \w+=.*</\2>\s*$|\[Request interrupted[^\]]*\]\s*$|Implement the following plan:\s*\n"
    r"|The \S+ plugin sent a message[^.\n]{0,60}:?\.?\n"
)
_PLAN = "Implement the following plan:"
_PLAN_FEEDBACK = "\n\nUser feedback on this plan: "
_WRITTEN = (
    "This session is being continued from",
    "Another Claude session sent",
    "[ctxls]",
)


def is_typed(text: str) -> bool:
    """By its look alone."""
    text = text.lstrip()
    return not text.startswith(_WRITTEN) and not re.match(_TAGGED, text)


def is_delivered(payload: Json) -> bool:
    """Whether a prompt is a notification, a schedule's or another agent's. Few say so; the mod marks them all."""
    text, marked = string(payload, "prompt"), os.getenv("CTXLS_DELIVERED")
    return (
        payload.get("source", "user") not in ("user", "sdk")
        or text.startswith("<task-notification>")
        or bool(marked and text.startswith(marked))
    )


def typed_in(text: str) -> str:
    """A command arrives as it was typed, not expanded."""
    text = re.sub(_ADDED, "", text) if "<" in text else text
    if text.startswith(_PLAN) and _PLAN_FEEDBACK in text:
        return text.rpartition(_PLAN_FEEDBACK)[2]
    return text if is_typed(text) else ""
