"""Splits the scope `A, B, C` into its scopes, without splitting a path or a name that holds a comma."""

import re

from ctxls.base.errors import CtxlsError
from ctxls.code.packs import scopes
from ctxls.code.snapshot import Snapshot

MAX_SCOPES = 50
_MAX_COMMAS_IN_NAME = 8
# A comma in brackets or quotes is part of a name, as in `Map<K, V>` or `add(int, int)`.
_GROUP_OR_COMMA = re.compile(r"""\((?:[^()]|\([^()]*\))*\)|\[[^\]]*\]|<(?:[^<>]|<[^<>]*>)*(?<!-)>|`[^`]*`|"[^"]*"|,""")
_OWNER = re.compile(r"(?:\w+(?:\.|::|#))+")
_BARE_LINES = re.compile(r"\d{1,9}(?:-\d{1,9})?")


def split_scopes(snapshot: Snapshot, text: str) -> list[str]:
    """Return each scope in the text once. In `a.py:1-5, 20-30`, the second range is of the same file."""
    if "," not in text or len(text) > scopes.MAX_SCOPE_LENGTH or "\0" in text:
        return [text]
    text = scopes.without_surrogates(text)
    if is_literal(snapshot, text):
        return [text]
    commas = [match.start() for match in _GROUP_OR_COMMA.finditer(text) if match[0] == ","]
    if len(commas) >= MAX_SCOPES:
        raise CtxlsError(f"One call takes at most {MAX_SCOPES} scopes.")
    starts, ends = [0, *(at + 1 for at in commas)], [*commas, len(text)]
    found: list[str] = []
    first = 0
    while first < len(starts):
        longer = range(min(first + _MAX_COMMAS_IN_NAME, len(starts) - 1), first, -1)
        last = next((at for at in longer if is_literal(snapshot, text[starts[first] : ends[at]].strip())), first)
        scope = text[starts[first] : ends[last]].strip()
        if found and _BARE_LINES.fullmatch(scope) and (previous := scopes.PATH_AND_LINES.fullmatch(found[-1])):
            scope = f"{previous[1]}:{scope}"
        if scope:
            found.append(scope)
        first = last + 1
    return list(dict.fromkeys(found)) or [text]


def is_literal(snapshot: Snapshot, scope: str) -> bool:
    """Return whether the scope's commas and arrows are all part of the path or the name of something."""
    graph, scope = snapshot.graph, scopes.without_report_prefix(scope).strip("`'\"")

    def files_at(written: str) -> list[str]:
        return graph.files_ending_with(scopes.normalise_path(written, snapshot.root))

    if files_at(scope) or graph.has_folder(scopes.normalise_path(scope, snapshot.root)):
        return True
    if (lines := scopes.PATH_AND_LINES.fullmatch(scope)) and files_at(lines[1]):
        return True
    if member := scopes.PATH_AND_NAME.fullmatch(scope):
        names = (each.qualname.lower() for path in files_at(member[1]) for each in graph.definitions(path))
        if any(name.endswith(member[2].lower().replace("::", ".")) for name in names):
            return True
    # The name may stand alone or after its owner, as in `Pointer::operator->`.
    owner = _OWNER.match(scope)
    return bool(graph.definitions_named(scope) or (owner and graph.definitions_named(scope[owner.end() :])))
