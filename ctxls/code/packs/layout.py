"""Fits a pack's sections to its cap.

A section is a list of entries. An entry has forms, from the shortest to the fullest, and each form has a priority.
Forms are taken in order of priority while they fit, and each section says how much it left out.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ctxls.base.errors import CtxlsError
from ctxls.base.tokens.counter import TokenCounter
from ctxls.code.packs.formatting import pluralize
from ctxls.code.packs.pack import LineRange, PackBlock, Place, join_blocks

Count = Callable[[str], int]
REQUIRED = 0.0

_SECTIONS_LEFT_OUT = "(More was left out: raise max_tokens.)"


class Form(NamedTuple):
    priority: float  # the lower, the sooner it is taken
    text: str
    source_range: LineRange | None = None  # the lines that the text shows as source
    is_cut: bool = False  # the text says that it leaves something out


class ElasticForm(NamedTuple):
    """A form that takes as many tokens as are left, such as the start of a long function."""

    priority: float
    fill: Callable[[int, Count], Form | None]


@dataclass(eq=False)
class Entry:
    forms: Sequence[Form | ElasticForm]
    place: Place | None = None
    group: str = ""  # a line that is shown once, above the entries that share it
    weight: int = 1  # how much of its section's `total` it stands for


def fixed_entry(priority: float, text: str, place: Place | None = None, weight: int = 1) -> Entry:
    """Return an entry that has only one form."""
    return Entry([Form(priority, text)], place, weight=weight)


@dataclass(eq=False)
class Section:
    name: str
    entries: list[Entry]
    heading: str = ""
    more: Callable[[int], str] | None = None  # returns the line that says that this many things are not shown
    total: int | None = None  # how many things there are, if not every one has an entry of its own
    caveat: str = ""  # is always shown, after the line from `more`
    if_shortened: str = ""  # is shown if any entry is in less than its fullest form

    def count_hidden(self, shown: Sequence[Entry]) -> int:
        return (len(self.entries) if self.total is None else self.total) - sum(entry.weight for entry in shown)

    def footer(self, shown: Sequence[Entry]) -> str:
        hidden = self.count_hidden(shown)
        return f"{self.more(hidden) if self.more and hidden > 0 else ''} {self.caveat}".strip()


def more_line(advice: str = "raise max_tokens.", noun: str = "") -> Callable[[int], str]:
    """Return a `Section.more` that gives a line such as "(3 more files: raise max_tokens.)"."""
    return lambda number: f"({pluralize(number, f'more {noun}') if noun else f'{number:,} more'}: {advice})"


def note_section(name: str, priority: float, text: str) -> Section:
    """Return a section that holds only this text. It is empty if the text is."""
    return Section(name, [fixed_entry(priority, text)] if text else [])


class CapTooSmall(CtxlsError):
    def __init__(self, cap: int, needed: int) -> None:
        super().__init__(
            f"A cap of {cap:,} tokens holds nothing useful. This pack needs at least {needed:,}: raise max_tokens."
        )


def is_far_too_long(text: str, max_tokens: int) -> bool:
    """Return whether the text is so long that counting its tokens would be a waste of time."""
    return len(text) > 12 * max_tokens + 2000


def longest_that_fits(render: Callable[[int], str], max_lines: int, max_tokens: int, count: Count) -> int:
    """Return the largest number of lines, up to `max_lines`, for which `render` gives a text that fits."""
    low, high = 0, min(max_lines, max_tokens)
    while low < high:
        middle = (low + high + 1) // 2
        text = render(middle)
        fits = not is_far_too_long(text, max_tokens) and count(f"{text}\n") <= max_tokens
        low, high = (middle, high) if fits else (low, middle - 1)
    return low


def fit(sections: Sequence[Section], cap: int, counter: TokenCounter) -> list[PackBlock]:
    if not counter.is_loaded():  # If everything fits even at its upper bound, the vocabulary is not needed.
        trial = _Layout(sections, cap, counter.upper_bound)
        if trial.took_everything and counter.upper_bound(join_blocks(blocks := trial.render())) <= cap:
            return blocks
    layout = _Layout(sections, cap, counter.count)
    # The counts of the pieces do not add up exactly, so the whole is counted, and shrunk step by step while it is over.
    while (tokens := counter.count(join_blocks(blocks := layout.render()))) > cap:
        if not layout.shrink():
            raise CapTooSmall(cap, tokens)
    return blocks


class _ChosenForm(NamedTuple):
    level: int  # its position among the entry's forms
    form: Form
    tokens: int


class _Layout:
    """Chooses a form for each entry that fits."""

    def __init__(self, sections: Sequence[Section], cap: int, count: Count) -> None:
        self.took_everything = True
        self._sections = sections
        self._count = count
        self._tokens_left = cap - count(_SECTIONS_LEFT_OUT)
        self._chosen: dict[Entry, _ChosenForm] = {}
        self._undo: list[tuple[Entry, _ChosenForm | None]] = []
        self._open_sections: list[Section] = []
        self._open_groups: set[tuple[Section, str]] = set()
        steps = [
            (form.priority, section, entry, level)
            for section in sections
            for entry in section.entries
            for level, form in enumerate(entry.forms)
        ]
        has_footers = False
        for priority, section, entry, level in sorted(steps, key=lambda step: step[0]):
            if priority > REQUIRED and not has_footers:
                has_footers = True
                self._open_sections_with_footers()
            is_superseded = entry in self._chosen and self._chosen[entry].level > level
            if not is_superseded and not self._take(section, entry, level):
                self.took_everything = False

    def _cost_to_open(self, section: Section) -> int:
        if section in self._open_sections:
            return 0
        return self._count(f"{section.heading}\n{section.footer([])}\n{section.if_shortened}")

    def _open_sections_with_footers(self) -> None:
        """Make room for each section to say at least how much it holds, before any optional entry is taken."""
        for section in self._sections:
            if section in self._open_sections or not section.footer([]):
                continue
            if (cost := self._cost_to_open(section)) <= self._tokens_left:
                self._tokens_left -= cost
                self._open_sections.append(section)
            else:
                self.took_everything = False

    def _take(self, section: Section, entry: Entry, level: int) -> bool:
        """Take that form of the entry, in place of the one chosen so far. Return False if it does not fit."""
        offered, previous = entry.forms[level], self._chosen.get(entry)
        is_optional = offered.priority > REQUIRED
        if is_optional and self._tokens_left < 2 and not previous:
            return False
        available = self._tokens_left - self._cost_to_open(section) + (previous.tokens if previous else 0)
        if entry.group and (section, entry.group) not in self._open_groups:
            available -= self._count(f"{entry.group}\n")
        form = offered if isinstance(offered, Form) else offered.fill(available, self._count)
        if form is None or (is_optional and is_far_too_long(form.text, available)):
            return False
        if (tokens := self._count(f"{form.text}\n")) > available and is_optional:
            return False
        if isinstance(offered, ElasticForm) and form.is_cut:
            self.took_everything = False
        self._tokens_left = available - tokens
        self._chosen[entry] = _ChosenForm(level, form, tokens)
        self._open_groups.add((section, entry.group))
        if section not in self._open_sections:
            self._open_sections.append(section)
        if is_optional:
            self._undo.append((entry, previous))
        return True

    def shrink(self) -> bool:
        """Give back the last form taken, or else a section with no entry. Return False if only the required is left."""
        if self._undo:
            entry, previous = self._undo.pop()
            if previous:
                self._chosen[entry] = previous
            else:
                del self._chosen[entry]
        elif empty := [each for each in self._open_sections if self._chosen.keys().isdisjoint(each.entries)]:
            self._open_sections.remove(empty[-1])
        else:
            return False
        return True

    def render(self) -> list[PackBlock]:
        blocks = [self._render_section(each) for each in self._sections if each in self._open_sections]
        if any(each.entries and each not in self._open_sections for each in self._sections):
            blocks.append(PackBlock(_SECTIONS_LEFT_OUT, is_cut=True))
        return blocks

    def _render_section(self, section: Section) -> PackBlock:
        forms = {entry: self._chosen[entry].form for entry in section.entries if entry in self._chosen}
        lines, group = [], ""
        for entry, form in forms.items():
            if entry.group and entry.group != group:
                lines.append(entry.group)
            group = entry.group
            lines.append(form.text)
        is_cut = section.count_hidden(list(forms)) > 0 or any(form.is_cut for form in forms.values())
        if section.if_shortened and any(self._chosen[entry].level < len(entry.forms) - 1 for entry in forms):
            lines.append(section.if_shortened)
            is_cut = True
        if footer := section.footer(list(forms)):
            lines.append(footer)
        text = "\n".join([section.heading, *lines] if section.heading and lines else lines)
        places = [(entry.place, form.text) for entry, form in forms.items() if entry.place]
        source_ranges = [form.source_range for form in forms.values() if form.source_range]
        return PackBlock(text, section.name, places, source_ranges, is_cut)
