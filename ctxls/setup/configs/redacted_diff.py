"""Writes the diff that set-up shows, without the values that are not ctxls's own.

An agent may read the diff, and a config can hold other servers' credentials under any name. So the diff has no lines
of context, and where other entries share a line with the change, it shows only their keys.
"""

import json
import re
from collections.abc import Iterator, Sequence
from difflib import unified_diff
from typing import Any

from ctxls.base.secrets import mask_typed
from ctxls.hosts.setup_changes import Change, KeyedChange
from ctxls.setup.configs.atomic_writes import Write

_HIDDEN = "…"
# This matches a comment, a string or a bare word of JSON or TOML. What stands between two matches is punctuation.
_TOKEN = re.compile(
    r"""(?P<comment>(?://|\#|/\*).*)
      | (?P<word>"(?:[^"\\]|\\.)*+"?|'[^']*+'?|[^\s"'{}\[\],:=\#]++)(?P<is_key>(?<=["'])\s*:|\s+=\s)?""",
    re.VERBOSE,
)
_ANY_LAUNCHER = re.compile(r"""[/\\]bin[/\\]+ctxls(\.cmd)?\b""")  # another installation's too


def redacted_diff(write: Write, path: str, changes: Sequence[Change]) -> str:
    """Return a unified diff of the write. `changes` are those that set-up makes in that file, or made there earlier."""
    versions = (write.before, write.after)
    old, new = ([line.decode(errors="replace") for line in (each or b"").splitlines(True)] for each in versions)
    old_name, new_name = ("/dev/null" if each is None else path for each in versions)
    ours = {word for change in changes for word in _words(change[1:])}
    on_both_sides = {line.strip() for line in old} & {line.strip() for line in new}
    shown = []
    for number, line in enumerate(unified_diff(old, new, old_name, new_name, n=0)):
        if number < 2 or line.startswith("@@"):
            shown.append(line)
            continue
        body = line[1:].rstrip("\r\n")
        if isinstance(changes[0], KeyedChange):
            body = _TOKEN.sub(lambda token: _redact_token(token, ours), body)
        elif body.strip() and body not in ours:
            body = _HIDDEN if body.strip() in on_both_sides else mask_typed(body)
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


def _redact_token(token: re.Match[str], ours: set[str]) -> str:
    word = token["word"] or ""
    quote = word[:1] if word[:1] in ('"', "'") else ""
    bare = word[1:-1] if quote else word
    if word and (bare in ours or ours.issuperset(bare.split("."))):
        return token[0]
    if token["is_key"] or _ANY_LAUNCHER.search(word):
        return mask_typed(token[0])
    return f"{quote}{_HIDDEN}{quote}"
