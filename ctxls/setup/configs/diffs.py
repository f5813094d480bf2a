"""The diff that set-up shows. An agent may read it, and a config holds other servers' credentials under any name.

So it has no lines of context, and of what shares a line with the change it shows only the keys.
"""

import json
import re
from collections.abc import Iterator, Sequence
from difflib import unified_diff
from typing import Any

from ctxls.base.secrets import mask_typed
from ctxls.hosts.setup_changes import Change, IgnoreRule, OwnFile, TextBlock
from ctxls.setup.configs.writing import Write

_HIDDEN = "…"
# A comment, a string or a bare word, of JSON or TOML. What stands between them is punctuation.
_PART = re.compile(
    r"""(?P<comment>(?://|\#|/\*).*)
      | (?P<word>"(?:[^"\\]|\\.)*+"?|'[^']*+'?|[^\s"'{}\[\],:=\#]++)(?P<is_key>(?<=["'])\s*:|\s+=\s)?""",
    re.VERBOSE,
)
_LAUNCHER = re.compile(r"""[/\\]bin[/\\]+ctxls(\.cmd)?\b""")


def diff_of(write: Write, path: str, changes: Sequence[Change]) -> str:
    """`changes` are those that set-up makes in that file, or made there earlier."""
    old, new = ([line.decode(errors="replace") for line in (each or b"").splitlines(True)] for each in write[1:3])
    old_name, new_name = ["/dev/null" if each is None else path for each in write[1:3]]
    is_text = isinstance(changes[0], OwnFile | TextBlock | IgnoreRule)
    ours = {word for change in changes for word in _words(change[1:])}
    on_both_sides = {line.strip() for line in old} & {line.strip() for line in new}
    shown = []
    for number, line in enumerate(unified_diff(old, new, old_name, new_name, n=0)):
        if number < 2 or line.startswith("@@"):
            shown.append(line)
            continue
        body = line[1:].rstrip("\r\n")
        body = _text_shown(body, ours, on_both_sides) if is_text else _PART.sub(lambda part: _shown(part, ours), body)
        shown.append(line[0] + body + ("\n" if line.endswith("\n") else "\n\\ No newline at end of file\n"))
    return "".join(shown)


def _words(value: Any) -> Iterator[str]:
    """Yield each key and value as a config spells it, and each line of a text."""
    if isinstance(value, dict):
        yield from _words([*value.items()])
    elif isinstance(value, list | tuple):
        yield from (word for each in value for word in _words(each))
    elif isinstance(value, str):
        yield from (value, *value.splitlines(), json.dumps(value, ensure_ascii=False)[1:-1])
    else:
        yield json.dumps(value)


def _shown(part: re.Match[str], ours: set[str]) -> str:
    word = part["word"] or ""
    quote = word[:1] if word[:1] in ('"', "'") else ""
    bare = word[1:-1] if quote else word
    if word and (bare in ours or ours.issuperset(bare.split("."))):
        return part[0]
    if part["is_key"] or _LAUNCHER.search(word):  # that of another installation, say
        return mask_typed(part[0])
    return f"{quote}{_HIDDEN}{quote}"


def _text_shown(line: str, ours: set[str], on_both_sides: set[str]) -> str:
    if line in ours or not line.strip():
        return line
    return _HIDDEN if line.strip() in on_both_sides else mask_typed(line)
