"""Text that a host, or ctxls itself, puts in the user's role."""

import re

_WHOLE_MESSAGE = re.compile(
    r"""\s*(?: \[ctxls | \[Request\ interrupted | This\ session\ is\ being\ continued\ from
    | Caveat:\ The\ messages\ below | Base\ directory\ for\ this\ skill: | Implement\ the\ following\ plan:\s*\n\#
    | <command-(?:name|message)> | \#\ AGENTS\.md\ instructions | \w+(?::\w+)?\ hook\ (?:feedback|blocking|success)
    | Another\ language\ model\ started\ to\ solve | Your\ task\ is\ to\ create\ a\ detailed\ summary
    | (?:Here\ is\ a\ |\#+\ |\[)?(?:[Ss]ummary\ of\ (?:the\ |our\ )?(?:earlier\ |previous\ )?conversation
                                  | (?:Previous\ c|C)onversation\ [Ss]ummary)
    | The\ user\ doesn't\ want\ to\ proceed )""",
    re.VERBOSE,
)
# Where a host's message ends by passing on what the user typed.
_HANDOVER = re.compile(r"^User feedback on this plan: |, the user said:\n", re.MULTILINE)
_TAG = re.compile(r"<(/?)([A-Za-z][\w-]{0,40})(?: [^<>\n]{0,300})?>")
_USERS_TAGS = frozenset("user_query user_message user_request user_input userRequest task feedback answer".split())
_HOST_TAGS = frozenset("output returncode warning error stdout stderr issue file attachment attachments log".split())
_NEVER_LEFT_OPEN = ("system-reminder", "task-notification", "local-command-", "bash-std", "ide_", "pr_description")
_PACK = re.compile(
    r"""^(?: \[ctxls | \#\ Task\r?\n(?:Goal:|Current\ step:|Completed:|Pending:|Decided:|Rejected:|Phase:|\(Goal\ and)
    | (?:\#\ Task\r?\n)?The\ user's\ constraints,\ binding
    | \#\ [^\n]{1,200}?(?::\ \d[\d,]*\ files?\b | :\d+-\d+\b) )""",
    re.MULTILINE | re.VERBOSE,
)
_PACK_GOES_ON = re.compile(r"#|```|\(|\s|[^\s:]+:\d")
_PARAGRAPH = re.compile(r"(?:^```.*\n(?:(?!```).*\n)*+.*\n?|^[^\S\n]*+\S.*\n?)++", re.MULTILINE)

Span = tuple[int, int]


def blanked(text: str, spans: list[Span]) -> str:
    """Positions are kept, and nothing reads across a gap: it becomes empty lines."""
    parts, at = [], 0
    for start, end in sorted(spans):
        if end > at:
            parts += [text[at:start], "\n" * (end - max(start, at))]
            at = end
    return "".join([*parts, text[at:]])


def _tagged(text: str) -> list[Span]:
    spans: list[Span] = []
    opened: dict[str, list[int]] = {}
    for tag in _TAG.finditer(text):
        closes, name = tag.groups()
        if name in _USERS_TAGS:
            spans.append(tag.span())
        elif not (name in _HOST_TAGS or "_" in name or "-" in name):
            continue
        elif not closes:
            opened.setdefault(name, []).append(tag.start())
        elif opened.get(name):
            spans.append((opened[name].pop(), tag.end()))
    for name, starts in opened.items():
        if name.startswith(_NEVER_LEFT_OPEN):
            spans += [(start, len(text)) for start in starts if start == 0 or text[start - 1] == "\n"]
    return spans


def _packs(text: str) -> list[Span]:
    """A pack runs to the first paragraph that is neither a section, a snippet nor a note."""
    spans, end = [], 0
    while opening := _PACK.search(text, end):
        for paragraph in _PARAGRAPH.finditer(text, opening.start()):
            if paragraph.start() > opening.start() and not _PACK_GOES_ON.match(paragraph[0]):
                break
            end = paragraph.end()
        spans.append((opening.start(), end))
    return spans


def without_host_text(text: str) -> str:
    """Of the same length as `text`."""
    if not text.lstrip().startswith("<command-") and "<" in text:
        text = blanked(text, _tagged(text))
    if _WHOLE_MESSAGE.match(text):
        handover = _HANDOVER.search(text)
        return blanked(text, [(0, handover.end() if handover else len(text))])
    return blanked(text, _packs(text))
