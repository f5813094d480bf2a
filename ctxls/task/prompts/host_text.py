"""Separates what the user typed from the text that a host, or ctxls itself, puts in the user's role."""

import re
from typing import NamedTuple

from ctxls.base.lazy_patterns import lazy
from ctxls.base.spans import Span, blank_spans, replace_spans
from ctxls.code.packs.pack_parser import find_packs
from ctxls.task.notice_mark import NOTICE_MARK, notice_starts
from ctxls.task.task_text import task_text_starts

_HOST_OPENINGS = (
    NOTICE_MARK,
    "This session is being continued from",
    "Caveat: The messages below",
    "Base directory for this skill:",
    "<command-name>",
    "<command-message>",
    "<task-notification>",
    "# AGENTS.md instructions",
    "Operation stopped by hook",
    "Another language model started to solve",
    "Your task is to create a detailed summary of the conversation",
    "You are an expert code reviewer. Follow these steps",
    "The user doesn't want to proceed",
)
_WHOLE_MESSAGE = lazy(
    r"Implement the following plan:\s*\n#|[A-Z]\w++(?::\w++)? hook (?:feedback|success|blocking error[^:\n]{0,30}):"
    r"|(?:Here is a |#+ |\[)?(?:[Ss]ummary of (?:the |our )?(?:earlier |previous )?conversation"
    r"|(?:Previous c|C)onversation [Ss]ummary)(?: so far| to date)?(?:[:\]]|\r?\n)"
    r"|(?:.*+\s++)?Implement the plan as specified, it is attached"
)
_INTERRUPTION = lazy(r"^\[Request interrupted[^\]\n]{0,40}\]")
_WHOLE_MESSAGE_KEYWORDS = ("Implement the ", " hook ", "ummary")  # without one, the pattern need not be compiled
# Where a host's message ends by passing on what the user typed.
_USER_WORDS_FOLLOW = lazy(r"^User feedback on this plan: |, the user said:\n", re.MULTILINE)
_TAG = lazy(r"<(/?)([A-Za-z][\w-]{0,40})(?: [^<>\n]{0,300})?>")
_WRAPPER = lazy(r"user_(?:query|message|request|input)|userRequest")
# Users wrap their own words in tags too, so only these are taken for a host's or for a paste.
_HOSTS_TAG = lazy(
    r"\w+_(?:results?|response|output|context|description(?<=pr_description))|(?:bash|command|teammate)-\w+|output"
    r"|returncode|warning|error|stdout|stderr|observation|file|attachments?|logs?|summary|skill|document|code|diff"
    r"|editorContext|reminderInstructions|INSTRUCTIONS|user_instructions|user_info|additional_data|turn_aborted"
)
# Nobody types these, so they are the host's even beside the user's words, and even if they are cut short.
_NEVER_TYPED = ("system-reminder", "task-notification", "local-command-", "bash-std", "ide_", "environment_details")
_IN_PLACE_OF_A_PACK = "[A pack from ctxls stood here]\n"


class TagElements(NamedTuple):
    added: list[Span]  # a host's own, and the bare tags with which it wraps the user's words
    quoted: list[Span]  # those that a host may have made, or the user pasted


def find_elements(text: str) -> TagElements:
    """Find the XML-like elements. A tag in mid-sentence is only a mention, and starts none."""
    found = TagElements([], [])
    opened: dict[str, list[Span]] = {}
    for tag in _TAG.finditer(text) if "<" in text else ():
        closes, name = tag.groups()
        if not closes:
            if name == "system-reminder" or _starts_line(text, tag.start()):
                opened.setdefault(name, []).append(tag.span())
        elif opened.get(name):
            opening = opened[name].pop()
            if name.startswith(_NEVER_TYPED):
                found.added.append((opening[0], tag.end()))
            elif _WRAPPER.fullmatch(name) and text[tag.end() : tag.end() + 1] in "\r\n<":
                found.added.extend([opening, tag.span()])
            elif _HOSTS_TAG.fullmatch(name):
                found.quoted.append((opening[0], tag.end()))
    for name, unclosed in opened.items():
        if name.startswith(_NEVER_TYPED):
            found.added.extend((start, len(text)) for start, end in unclosed if text[end : end + 1] in "\r\n")
    return found


def _starts_line(text: str, at: int) -> bool:
    return text[max(at - 16, 0) : at].rstrip(" \t")[-1:] in ("", "\n", ">")


def _is_hosts_message(text: str) -> bool:
    if text.startswith(_HOST_OPENINGS):
        return True
    return any(word in text for word in _WHOLE_MESSAGE_KEYWORDS) and _WHOLE_MESSAGE.match(text) is not None


def typed_in(message: str) -> str:
    """Return the message without what a host or ctxls added. It is empty if the user typed none of it."""
    text = message.removeprefix("\ufeff").strip()
    text = _INTERRUPTION.sub("", text).strip() if text.startswith("[Request") else text
    if not _is_hosts_message(text):
        text = replace_spans(text, find_elements(text).added, lambda _: "").strip()
    if _is_hosts_message(text):
        lead_in = _USER_WORDS_FOLLOW.search(text)
        return text[lead_in.end() :].strip() if lead_in else ""
    packs = find_packs(text, notice_starts(text) + task_text_starts(text))
    if not blank_spans(text, packs + find_elements(text).quoted).strip():
        return ""
    return replace_spans(text, packs, lambda _: _IN_PLACE_OF_A_PACK).strip()
