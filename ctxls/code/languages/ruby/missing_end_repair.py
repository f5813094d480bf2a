"""Supplies the `end`s that a person has not typed yet in Ruby. Indentation shows where they belong."""

import re

STRINGS = (
    rb""""(?:\\.|\#\{[^{}\n]*+\}|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'"""
    rb"""|(?<=[(,~ ])/(?![ =])(?:\\.|[^/\\\n])++/|^=begin(?s:.*?)(?:^=end|\Z)"""
    rb"""|(?<=[\s(=])%[qQr]?\{(?:[^{}]|\{[^{}]*+\})*+\}"""
)
_HIDDEN = re.compile(
    STRINGS + rb"""|\#.*|<<[~-]?['"]?(?P<tag>[A-Z_]+)\b.*(?P<text>(?s:.*?)(?:^[ \t]*(?P=tag)\r?$|\Z))""",
    re.MULTILINE,
)
_ENDLESS = rb"(?!\s+[\w.?!]+(?:\([^()]*\)\s*|\s+)=\s)"
_OPENER = re.compile(
    rb"(?:(?:^|[=(;]|<<|\|\||&&)\s*(?:class|module|if|unless|case|begin|(?P<loop>while|until|for))"
    rb"|(?<![\w.:@$])(?:def" + _ENDLESS + rb"|(?P<do>do)|(?P<end>end)))(?![\w:?!])"
)
_SAME_LEVEL = re.compile(rb"(end|else|elsif|when|in|rescue|ensure|private|protected|public)\b|[)\]}]")


def add_missing_ends(source: bytes) -> bytes:
    """Return the source with its missing `end`s. Every line keeps its number."""
    masked = _HIDDEN.sub(_mask, source).split(b"\n")
    changes = [_depth_change(line.strip()) for line in masked]
    missing = sum(changes)
    lines = source.split(b"\n")
    indents: list[int] = []
    ends: dict[int, int] = {}
    last = indent = 0
    for row, line in enumerate(masked):
        code = line.lstrip()
        if not code:
            continue
        if line[0] != 0 and not (row and masked[last].rstrip().endswith((b",", b"\\"))):
            indent = len(line) - len(code)
            depth = indent + 1 if _SAME_LEVEL.match(code) else indent  # an `else` is within its `if`
            while missing > 0 and indents and depth <= indents[-1]:
                ends[last] = ends.get(last, 0) + 1
                missing -= 1
                indents.pop()
        if changes[row] < 0:
            del indents[changes[row] :]
        indents += [indent] * changes[row]
        last = row
    if missing > 0 and indents:
        ends[last] = ends.get(last, 0) + min(missing, len(indents))
    for row, count in ends.items():
        if masked[row][:1] == b"\0" and row + 1 < len(lines):  # nothing may follow the end of a here document
            lines[row + 1] = b"end; " * count + lines[row + 1]
        else:
            lines[row] = lines[row][: len(masked[row].rstrip())] + b"; end" * count
    return b"\n".join(lines)


def _depth_change(code: bytes) -> int:
    """Return how many more blocks a line opens than it closes."""
    found = [match.lastgroup for match in _OPENER.finditer(code)]
    if "loop" in found and "do" in found:  # `while x do` opens only one
        found.remove("do")
    return len(found) - 2 * found.count("end")


def _mask(match: re.Match[bytes]) -> bytes:
    hidden = match["text"] or match[0]  # the line that starts a here document is code
    return match[0][: -len(hidden)] + re.sub(rb"[^\n]", b" " if match[0][:1] in b"#=" else b"\0", hidden)
