"""How things are written in a pack."""

import re
import shlex
from collections.abc import Iterable, Sequence

from ctxls.base.markdown import in_fence
from ctxls.code.graph.view import Symbol
from ctxls.code.languages import Definition, language_of
from ctxls.code.packs.layout import Place

_LONGEST_LINE = 160


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[str], most: int) -> str:
    unique = list(dict.fromkeys(names))
    return ", ".join(unique[:most]) + (f" and {len(unique) - most:,} more" if len(unique) > most else "")


def tallied(resolved: int, possible: int) -> str:
    return ", ".join([f"{resolved:,} resolved"] * bool(resolved) + [f"{possible:,} possible"] * bool(possible))


def beyond_cap(number: int) -> str:
    return f"({number:,} more: raise max_tokens.)"


def fenced(path: str, lines: Sequence[str], label: str | None = None) -> str:
    language = language_of(path)
    return in_fence("\n".join(lines), label or (language.name if language else ""))


def signature(definition: Definition, qualified: bool = True) -> str:
    """With the name qualified, where it stands in the signature."""
    if definition.kind in ("test", "heading"):
        return definition.qualname if qualified else definition.signature.partition(", ")[0]
    text = definition.signature.removeprefix("export ").removesuffix(" =>")
    if definition.kind == "property" and text.startswith(("def ", "async def ")):
        text = f"@property {text}"
    if (
        not qualified
        or definition.qualname == definition.name
        or definition.qualname in text
        or text.startswith("func (")
    ):
        return text
    pattern = rf"(?<![\w$.]){re.escape(definition.name)}(?![\w$])"
    written, found = re.subn(pattern, lambda _: definition.qualname, text, count=1)
    return written if found else f"{definition.qualname}: {text}"


def described(definition: Definition, qualified: bool = True) -> str:
    return signature(definition, qualified) + (f" — {definition.doc}" if definition.doc else "")


def quoted_line(line: str) -> str | None:
    """A line of code to show alone. A pack never cuts a line, so a long one is not shown."""
    return stripped if len(stripped := line.strip()) <= _LONGEST_LINE else None


def place_of(symbol: Symbol) -> Place:
    return Place(symbol.definition.qualname, symbol.path, symbol.definition.start, symbol.definition.end)


def command(*words: str) -> str:
    return f"`ctxls {shlex.join(words)}`"
