"""Adds, updates and removes ctxls's one block in a Markdown file. Its first line names the hosts that need it."""

import re
from collections.abc import Callable

from ctxls.base.errors import BadConfig
from ctxls.hosts.setup_changes import TextBlock
from ctxls.setup.configs.edits import ConfigEdit

_MARKER = re.compile(r"^\ufeff?[ \t]*<!-- ctxls:(?:begin(?P<hosts>(?: \w+)*)|end) -->[ \t]*(?=\r?$)", re.MULTILINE)
_UNPAIRED = "<!-- ctxls:begin --> and <!-- ctxls:end --> must come as a pair"


def without_block(text: str) -> str:
    markers = list(_MARKER.finditer(text))
    return text[: markers[0].start()] + text[markers[-1].end() :] if markers else text


def apply_edit(text: str, edit: ConfigEdit, text_for: Callable[[str], str]) -> str:
    """Return the edited text. `text_for` takes another host's name, and returns the lines that it needs here."""
    markers = list(_MARKER.finditer(text))
    for position, marker in enumerate(markers):
        if position > 1:
            raise BadConfig("there is a second block of ctxls's", text, marker.start())
        is_end = marker["hosts"] is None
        if len(markers) == 1 or is_end != (position == 1):
            raise BadConfig(_UNPAIRED, text, marker.start())
    hosts = set(markers[0]["hosts"].split()) if markers else set()
    own = [each.text for each in edit.make if isinstance(each, TextBlock)]
    if not own and edit.host not in hosts:
        return text
    texts = {host: text_for(host) for host in hosts - {edit.host}}
    if own:
        texts[edit.host] = "\n".join(own)
    lines: list[str] = []
    for host in sorted(texts):
        lines += [line for line in texts[host].splitlines() if line not in lines]
    block = "\n".join([f"<!-- ctxls:begin {' '.join(sorted(texts))} -->", *lines, "<!-- ctxls:end -->"])
    if markers:
        before, after = text[: markers[0].start()], text[markers[1].end() :]
        return before + block + after if texts else _close_gap(before, after)
    if not text:
        return f"{block}\n"
    return f"{text}\n{block}\n" if text.endswith("\n") else f"{text}\n\n{block}"


def _close_gap(before: str, after: str) -> str:
    """Join the texts around a removed block, without the line breaks that were added with it."""
    if not after:
        return before.removesuffix("\n").removesuffix("\n")
    after = after.removeprefix("\r").removeprefix("\n")
    if not before:
        return after.removeprefix("\n")
    return before[:-1] + after if before.endswith("\n\n") and after[:1] in ("", "\n") else before + after
