"""Formats the counts, lists, signatures and code that sections are made of."""

import re
from collections.abc import Iterable, Sequence

from ctxls.base.formats.markdown import in_fence
from ctxls.code.graph.queries import Symbol
from ctxls.code.languages import rules_for
from ctxls.code.packs.pack import Place

_MAX_QUOTED_CHARACTERS = 160


def pluralize(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def join_names(names: Iterable[str], limit: int) -> str:
    unique = list(dict.fromkeys(names))
    return ", ".join(unique[:limit]) + (f" and {len(unique) - limit:,} more" if len(unique) > limit else "")


def format_certainties(resolved: int, possible: int) -> str:
    return ", ".join(f"{count:,} {word}" for count, word in ((resolved, "resolved"), (possible, "possible")) if count)


def mark_if(condition: bool, word: str) -> str:
    return f" ({word})" if condition else ""


def fence_code(path: str, lines: Sequence[str], first: int) -> str:
    """Return the lines as a block of code, each after its number and a tab, as `cat -n` and agents' own tools do.

    The numbers are not padded and an empty line has none, since either would cost tokens and tell nothing.
    """
    numbered = (f"{number}\t{line}" if line else "" for number, line in enumerate(lines, first))
    return in_fence("\n".join(numbered), rules_for(path).name)


def fence_diff(lines: Sequence[str]) -> str:
    return in_fence("\n".join(lines), "diff")


def format_signature(symbol: Symbol, *, qualified: bool = True, with_doc: bool = False) -> str:
    """With `qualified`, the name in the signature is replaced by the qualified name."""
    definition, language = symbol.definition, rules_for(symbol.path)
    name, qualname, text = definition.name, definition.qualname, language.display_signature(definition)
    if definition.kind in ("test", "heading"):
        text = qualname if qualified else definition.signature.partition(", ")[0]
    elif qualified and qualname != name and qualname not in text and not text.startswith(language.receiver_prefixes):
        text, replaced = re.subn(rf"(?<![\w$.]){re.escape(name)}(?![\w$])", lambda _: qualname, text, count=1)
        text = text if replaced else f"{qualname}: {text}"
    return f"{text} — {definition.doc}" if with_doc and definition.doc else text


def quote_line(line: str) -> str:
    """Return a line of code for showing alone. A pack never cuts a line, so a long one gives an empty string."""
    return stripped if len(stripped := line.strip()) <= _MAX_QUOTED_CHARACTERS else ""


def place_of(symbol: Symbol) -> Place:
    return Place(symbol.definition.qualname, symbol.path, symbol.definition.start, symbol.definition.end)
