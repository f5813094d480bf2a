"""Fitting a pack to its cap.

A pack is sections of entries. An entry has forms, from the shortest to the fullest, and each form has a
priority. Forms are taken in order of priority while they fit, and each section says what it left out.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ctxls.base.errors import CtxlsError

Count = Callable[[str], int]
REQUIRED = 0.0


class Form(NamedTuple):
    priority: float  # the lower, the sooner
    text: str | Callable[[int], str | None]  # or the most of it that a number of tokens can hold


class Place(NamedTuple):
    label: str
    path: str
    start: int
    end: int


@dataclass(eq=False)
class Entry:
    forms: Sequence[Form]
    place: Place | None = None
    group: str = ""  # a line that stands once, above the entries that share it
    weight: int = 1  # how many things it stands for


@dataclass(eq=False)
class Section:
    name: str
    entries: list[Entry]
    heading: str = ""
    # A line on the entries that are not shown. It stands even when none are, unless it is empty.
    rest: Callable[[list[Entry]], str] = lambda entries: ""
    abridged: str = ""  # a line that stands if any entry is shown in less than its fullest form


class Item(NamedTuple):
    place: Place
    tokens: int


class Part(NamedTuple):
    name: str
    tokens: int
    items: tuple[Item, ...]


class Fitted(NamedTuple):
    text: str
    tokens: int
    parts: tuple[Part, ...]


class TooSmall(CtxlsError):
    def __init__(self, cap: int, needed: int) -> None:
        super().__init__(
            f"A cap of {cap:,} tokens holds nothing useful. This pack needs at least {needed:,}: raise max_tokens."
        )


_LEFT_OUT = "(More was left out: raise max_tokens.)"


class _Choice(NamedTuple):
    level: int
    text: str
    tokens: int


def fit(sections: Sequence[Section], cap: int, count: Count) -> Fitted:
    steps = sorted(
        ((form.priority, order, level, entry) for order, entry in enumerate(e for s in sections for e in s.entries)
         for level, form in enumerate(entry.forms)),
        key=lambda step: step[:3],
    )  # fmt: skip
    section_of = {entry: section for section in sections for entry in section.entries}
    chosen: dict[Entry, _Choice] = {}
    undo: list[tuple[Entry, _Choice | None]] = []
    groups: set[tuple[Section, str]] = set()
    open_sections: list[Section] = []
    used = count(_LEFT_OUT)
    announced = False

    def opening(section: Section) -> int:
        return (
            0
            if section in open_sections
            else count(f"{section.heading}\n{section.rest(section.entries)}\n{section.abridged}")
        )

    for priority, _, level, entry in steps:
        if priority > REQUIRED and not announced:  # a count is the least that is said of anything
            announced = True
            for section in sections:
                if section not in open_sections and section.rest(section.entries) and used + opening(section) <= cap:
                    used += opening(section)
                    open_sections.append(section)
        section, old = section_of[entry], chosen.get(entry)
        if (old and old.level > level) or (priority > REQUIRED and cap - used < 2 and not old):
            continue
        extra = opening(section) - (old.tokens if old else 0)
        if entry.group and (section, entry.group) not in groups:
            extra += count(f"{entry.group}\n")
        written = entry.forms[level].text
        text = written if isinstance(written, str) else written(cap - used - extra)
        if text is None or (priority > REQUIRED and len(text) > 12 * (cap - used - extra) + 2000):
            continue
        tokens = count(f"{text}\n")
        if priority == REQUIRED or used + extra + tokens <= cap:
            used += extra + tokens
            chosen[entry] = _Choice(level, text, tokens)
            groups.add((section, entry.group))
            if section not in open_sections:
                open_sections.append(section)
            if priority > REQUIRED:
                undo.append((entry, old))
    # Tokens do not add up exactly, so the whole is counted, and given back step by step while it is over.
    while True:
        blocks = [(s, _render(s, chosen)) for s in sections if s in open_sections]
        silent = any(s.entries and s not in open_sections for s in sections)
        text = "\n\n".join([*(block for _, block in blocks if block), *([_LEFT_OUT] if silent else [])])
        tokens = count(text)
        if tokens <= cap:
            return Fitted(text, tokens, tuple(_part(s, block, chosen, count) for s, block in blocks if block))
        if undo:
            entry, old = undo.pop()
            if old:
                chosen[entry] = old
            else:
                del chosen[entry]
        elif empty := [s for s in open_sections if not any(entry in chosen for entry in s.entries)]:
            open_sections.remove(empty[-1])
        else:
            raise TooSmall(cap, tokens)


def _render(section: Section, chosen: dict[Entry, _Choice]) -> str:
    lines, group = [], ""
    for entry in section.entries:
        if entry in chosen:
            if entry.group != group and entry.group:
                lines.append(entry.group)
            group = entry.group
            lines.append(chosen[entry].text)
    shown = (entry for entry in section.entries if entry in chosen)
    if section.abridged and any(chosen[entry].level < len(entry.forms) - 1 for entry in shown):
        lines.append(section.abridged)
    if rest := section.rest([entry for entry in section.entries if entry not in chosen]):
        lines.append(rest)
    return "\n".join([section.heading, *lines] if section.heading and lines else lines)


def _part(section: Section, block: str, chosen: dict[Entry, _Choice], count: Count) -> Part:
    tokens = count(block)
    shown = (entry for entry in section.entries if entry in chosen)
    items = tuple(Item(entry.place, min(tokens, chosen[entry].tokens)) for entry in shown if entry.place)
    return Part(section.name, tokens, items)


def more(total: int, shown_from: Sequence[Entry], sentence: Callable[[int], str]) -> Callable[[list[Entry]], str]:
    """A `rest` line for `total` things, of which only some were made entries."""
    beyond = total - sum(entry.weight for entry in shown_from)

    def line(left_out: list[Entry]) -> str:
        missing = beyond + sum(entry.weight for entry in left_out)
        return sentence(missing) if missing > 0 else ""

    return line
