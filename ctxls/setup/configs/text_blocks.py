"""ctxls's one block in a Markdown file. Its first line names the hosts that it is there for."""

import re
from collections.abc import Callable

from ctxls.hosts.setup_changes import TextBlock
from ctxls.setup.configs.edits import ConfigEdit, UneditableConfig

_MARK = re.compile(r"^\ufeff?[ \t]*<!-- ctxls:(?:begin(?P<hosts>(?: \w+)*)|end) -->[ \t]*(?=\r?$)", re.MULTILINE)


def without_block(text: str) -> str:
    marks = list(_MARK.finditer(text))
    return text[: marks[0].start()] + text[marks[-1].end() :] if marks else text


def edited(text: str, wish: ConfigEdit, text_for: Callable[[str], str]) -> str:
    """`text_for` gives what another host wants in this file."""
    marks = list(_MARK.finditer(text))
    for position, mark in enumerate(marks):
        if position > 1:
            raise UneditableConfig("there is a second block of ctxls's", text, mark.start())
        if (mark["hosts"] is None) != (position == 1) or len(marks) == 1:
            raise UneditableConfig(
                "<!-- ctxls:begin --> and <!-- ctxls:end --> must come as a pair", text, mark.start()
            )
    named = set(marks[0]["hosts"].split()) if marks else set()
    own = [each.text for each in wish.make if isinstance(each, TextBlock)]
    if not own and wish.host not in named:
        return text
    texts = {host: text_for(host) for host in named - {wish.host}} | ({wish.host: "\n".join(own)} if own else {})
    lines: list[str] = []
    for host in sorted(texts):
        lines += [line for line in texts[host].splitlines() if line not in lines]
    block = "\n".join([f"<!-- ctxls:begin {' '.join(sorted(texts))} -->", *lines, "<!-- ctxls:end -->"])
    if not marks:
        return f"{block}\n" if not text else f"{text}\n{block}\n" if text.endswith("\n") else f"{text}\n\n{block}"
    before, after = text[: marks[0].start()], text[marks[1].end() :]
    if texts:
        return before + block + after
    if not after:
        return before.removesuffix("\n").removesuffix("\n")
    after = after.removeprefix("\r").removeprefix("\n")
    if not before:
        return after.removeprefix("\n")
    return before[:-1] + after if before.endswith("\n\n") and after[:1] in ("", "\n") else before + after
