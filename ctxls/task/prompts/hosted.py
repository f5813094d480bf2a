"""Text that a host, or ctxls itself, puts in the user's role."""

import re
from typing import NamedTuple

from ctxls.base.lazy_patterns import lazy
from ctxls.base.spans import Span, blanked, replaced

_OPENINGS = (
    "[ctxls",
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
_IN_EVERY_WHOLE_MESSAGE = ("Implement the ", " hook ", "ummary")
# Where a host's message ends by passing on what the user typed.
_HANDOVER = lazy(r"^User feedback on this plan: |, the user said:\n", re.MULTILINE)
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
_PACK = lazy(
    r"""^(?: \[ctxls
    | \#\ Task\r?\n(?:(?:\(?Goal|Current\ step|Completed|Pending|Decided|Rejected|Phase|Project\ fact)\b.*\n)++
      (?=The\ user's\ constraints,\ binding|\r?\n(?:Note:|\#\ ))
    | (?:\#\ Task\r?\n)?The\ user's\ constraints,\ binding
    | \#\ [^\n]{1,200}?:\ \d[\d,]*\ files?(?:\ \(\d|,\ (?:[\d,]+\ lines?|\+\d|on\ branch))
    | \#\ [^\s:]{1,200}:\d+-\d+\b.*\n
      (?=```|In\ \S|Too\ long|Also\ of|The\ file|This\ file|Line\ \d|Part\ of|.*\n(?:Too\ long|\(Body)|\(Source) )""",
    re.MULTILINE | re.VERBOSE,
)
_IN_PLACE_OF_A_PACK = "[A pack from ctxls stood here]\n"
_IN_EVERY_PACK = ("# ", "[ctxls", "constraints, binding")
_PACK_GOES_ON = lazy(r"#|```|\(|\s|[^\s:]+:\d")
_PARAGRAPH = lazy(r"(?:^```.*\n(?:(?!```).*\n)*+.*\n?|^[^\S\n]*+\S.*\n?)++", re.MULTILINE)


class _Elements(NamedTuple):
    added: list[Span]  # a host's own, and the bare tags with which it wraps the user's words
    quoted: list[Span]  # those that a host may have made, or the user pasted


def _elements(text: str) -> _Elements:
    """A tag in mid-sentence is only a mention."""
    found = _Elements([], [])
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


def _packs(text: str) -> list[Span]:
    """A pack runs to the first paragraph that is neither a section, a snippet nor a note."""
    spans: list[Span] = []
    if not any(sign in text for sign in _IN_EVERY_PACK):
        return spans
    end = 0
    while opening := _PACK.search(text, end):
        for paragraph in _PARAGRAPH.finditer(text, opening.start()):
            if paragraph.start() > opening.start() and not _PACK_GOES_ON.match(paragraph[0]):
                break
            end = paragraph.end()
        spans.append((opening.start(), end))
    return spans


def _is_hosts_message(text: str) -> bool:
    if text.startswith(_OPENINGS):
        return True
    return any(sign in text for sign in _IN_EVERY_WHOLE_MESSAGE) and _WHOLE_MESSAGE.match(text) is not None


def quoted_elements(text: str) -> list[Span]:
    return _elements(text).quoted


def typed_in(message: str) -> str:
    """Return the message without what a host or ctxls added. It is empty if the user typed none of it."""
    text = message.removeprefix("\ufeff").strip()
    text = _INTERRUPTION.sub("", text).strip() if text.startswith("[Request") else text
    if not _is_hosts_message(text):
        text = replaced(text, _elements(text).added, lambda _: "").strip()
    if _is_hosts_message(text):
        handover = _HANDOVER.search(text)
        return text[handover.end() :].strip() if handover else ""
    packs = _packs(text)
    if not blanked(text, packs + quoted_elements(text)).strip():
        return ""
    return replaced(text, packs, lambda _: _IN_PLACE_OF_A_PACK).strip()
