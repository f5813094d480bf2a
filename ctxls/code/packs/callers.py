"""The sections on who uses the code: its callers and its tests."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ctxls.code.files.roles import Role
from ctxls.code.graph import calls
from ctxls.code.graph.index.stored import Incoming
from ctxls.code.graph.occurrences import Occurrences
from ctxls.code.graph.view import Graph, Symbol
from ctxls.code.languages.facts import CALLS, CLASSES, EXTENDS, FUNCTIONS, IMPORTS
from ctxls.code.languages.language import closeness
from ctxls.code.packs.layout import Entry, Form, Place, Section, more
from ctxls.code.packs.material import Material
from ctxls.code.packs.mentions import (
    NO_OCCURRENCES,
    USES,
    occurrence_sections,
    other_occurrences,
    sites_of,
    sites_within,
)
from ctxls.code.packs.phrases import command, listed, place_of, quoted_line, tallied
from ctxls.code.packs.scopes import Region

_CALLERS = 8
_POSSIBLE_CALLERS = 4
_TESTS = 4
_FILES = 6
_MOST_MEMBERS = 400


class _Caller(NamedTuple):
    path: str
    symbol: Symbol | None  # None at a file's top level
    lines: list[int]
    certain: bool
    kind: str

    @property
    def place(self) -> Place:
        """A class's body is no caller to read whole."""
        line = self.lines[0]
        if self.symbol is None or self.symbol.definition.kind in CLASSES:
            return Place(
                f"(in {self.symbol.definition.qualname})" if self.symbol else "(top level)", self.path, line, line
            )
        return place_of(self.symbol)


def subject_of(graph: Graph, region: Region) -> Symbol | None:
    """The one definition whose callers matter: the region itself, or the function that holds all of it."""
    if region.symbol is not None or region.whole_file:
        return region.symbol
    around = graph.around(region.path, region.start)
    return around if around and around.definition.end >= region.end and around.definition.kind in FUNCTIONS else None


def uses_of(graph: Graph, region: Region) -> list[Incoming]:
    """From outside the region. Of a class or a file, the uses of what it holds count too."""
    subject = subject_of(graph, region)
    found = calls.users(graph, subject) if subject else []
    if subject is None or subject.definition.kind in CLASSES:
        inside = (each for each in graph.definitions(region.path) if region.start <= each.start <= region.end)
        targets = [Symbol(region.path, each).target for each in inside if not subject or each != subject.definition]
        for target in list(dict.fromkeys(targets))[:_MOST_MEMBERS] + [(region.path, "")] * region.whole_file:
            found += graph.incoming(target)
    if subject is not None and subject.definition.kind not in CLASSES:
        return [each for each in found if each.kind != IMPORTS]
    outside = (
        each._replace(lines=[n for n in each.lines if not region.holds(each.path, n)])
        if each.path == region.path
        else each
        for each in found
    )
    using = {each.path for each in found if each.kind != IMPORTS}  # of which the import says nothing more
    return [each for each in outside if each.lines and (each.kind != IMPORTS or not (subject or each.path in using))]


def user_sections(material: Material, region: Region) -> list[Section]:
    uses = uses_of(material.graph, region)
    subject = subject_of(material.graph, region)
    tests = [each for each in uses if each.role == Role.TEST]
    line = subject.definition.line if subject else 0 if region.whole_file else region.start
    named = subject is not None or region.whole_file
    known = sites_of(uses) | sites_within(region.path, region.start, region.end)
    others = other_occurrences(material, region.path, subject, known) if named else NO_OCCURRENCES
    none = _no_callers(others, " outside tests" if tests else "")
    occurrences = occurrence_sections(material, others, region.path, _scope(region, subject))
    if material.graph.is_test(region.path, line):  # a test's helper has callers, not tests
        return [_callers(material, region, subject, uses, none), *occurrences]
    callers = [each for each in uses if each.role != Role.TEST]
    return [
        _callers(material, region, subject, callers, none),
        _tests(material, region, subject, tests, callers),
        *occurrences,
    ]


def _no_callers(others: Occurrences, where: str) -> str:
    """A plain "none found" is said only if the name stands nowhere else."""
    if others.any:
        return f"none in the call graph{where}, but see the name's other occurrences."
    return f"none{where} in the files that were searched." if others.unsearched else f"none found{where}."


def _scope(region: Region, subject: Symbol | None) -> str:
    if subject is not None:
        return f"{subject.path}:{subject.definition.line}"
    return region.path if region.whole_file else region.place


def _total(uses: Iterable[Incoming], certain: bool) -> int:
    return len({(each.path, line) for each in uses if each.certain == certain for line in each.lines})


def _tally(uses: list[Incoming]) -> str:
    files = len({each.path for each in uses})
    return tallied(_total(uses, True), _total(uses, False)) + (f", in {files:,} files" if files > 1 else "")


def _grouped(graph: Graph, uses: Incoming) -> Iterator[_Caller]:
    by_caller: dict[Symbol | None, list[int]] = {}
    for line in dict.fromkeys(uses.lines[:200]):
        by_caller.setdefault(calls.caller_at(graph, uses.path, line), []).append(line)
    return (_Caller(uses.path, symbol, lines, uses.certain, uses.kind) for symbol, lines in by_caller.items())


def _spread(groups: list[Iterator[_Caller]], most: int) -> list[_Caller]:
    """One from each file in turn: callers in different places tell more than many in one."""
    chosen: dict[tuple[str, Symbol | None], _Caller] = {}
    while groups and len(chosen) < most:
        if (caller := next(group := groups.pop(0), None)) is not None:
            chosen.setdefault(caller[:2], caller)
            groups.append(group)
    return list(chosen.values())


def _callers(material: Material, region: Region, subject: Symbol | None, uses: list[Incoming], none: str) -> Section:
    """`none` is what to say if there is no use."""
    graph, working = material.graph, material.activity.paths
    single = subject is not None and subject.definition.kind not in CLASSES
    name = "Callers" if single and subject and subject.definition.kind in FUNCTIONS else "Used by"
    if not uses:
        callable_ = (
            subject is not None
            and subject.definition.kind not in ("test", "heading")
            and not subject.definition.name.startswith("test")
        )
        return Section(name, [Entry([Form(4, f"## {name}: {none}")])] if callable_ and material.complete else [])
    ordered = sorted(
        (each for each in uses if each.kind != EXTENDS or subject is None),
        key=lambda each: (
            each.role != Role.SOURCE,
            each.kind == IMPORTS,
            each.kind != CALLS,
            each.path not in working,
            -closeness(each.path, region.path),
            -len(each.lines),
        ),
    )
    chosen = _spread([_grouped(graph, each) for each in ordered if each.certain], _CALLERS)
    guesses = min(_POSSIBLE_CALLERS, max(1, _CALLERS - len(chosen)))
    chosen += _spread([_grouped(graph, each) for each in ordered if not each.certain], guesses)
    chosen.sort(key=lambda each: (not each.certain, each.place.label.startswith("(")))
    entries = [_caller_entry(material, region, each, at) for at, each in enumerate(chosen)]
    shown = {each.path for each in chosen}
    by_file = Counter[str]()
    any_certain = any(each.certain for each in uses)
    for each in uses:
        by_file[each.path] += len(each.lines) * (each.certain or not any_certain)
    if len(by_file.keys() - shown) > 1:
        most = ", ".join(f"{path} ({count})" for path, count in by_file.most_common(_FILES) if count)
        entries.append(Entry([Form(6, f"Most in: {most}")], weight=0))
    return Section(name, entries, f"## {name}: {_tally(uses)}", _rest(region, subject, uses, entries))


def _rest(
    region: Region, subject: Symbol | None, uses: list[Incoming], entries: list[Entry]
) -> Callable[[list[Entry]], str]:
    """How many are left out, and the scope and the command that list them all."""
    scope = _scope(region, subject)
    wide = ["--all"] if subject is not None and subject.definition.kind not in FUNCTIONS else []
    how = f"ask for {USES}:{scope} or run {command('callers', scope, *wide)}"
    return more(_total(uses, True) + _total(uses, False), entries, lambda n: f"({n:,} more: {how})")


def _caller_entry(material: Material, region: Region, caller: _Caller, at: int) -> Entry:
    text = material.text(caller.path)
    line = caller.lines[0]
    place = caller.place
    marks = ("" if caller.certain else " (possible)") + (" (unsaved)" if text.unsaved else "")
    short = f"{place.path}:{place.start}-{place.end} {place.label}{marks}"
    if region.holds(caller.path, line):
        return Entry([Form(4, f"{short} (recursive)")], place, weight=len(caller.lines))
    forms = [Form((2 if at < 3 else 4) + at / 100, short)]
    call = "\n".join(f"  {number}: {code}" for number, code in _call_lines(text.between(line, line + 3), line))
    others = f" (also line {listed(map(str, caller.lines[1:]), 3)})" if caller.lines[1:] else ""
    if call:
        forms.append(Form(5 + at / 100, f"{short}{others}\n{call}"))
    if (
        caller.certain
        and caller.symbol
        and caller.symbol.definition.kind in FUNCTIONS
        and at < 3
        and (above := _callers_above(material.graph, caller.symbol))
    ):
        forms.append(Form(7.5, f"{forms[-1].text}\n  ← called by {above}"))
    return Entry(forms, place, weight=len(caller.lines))


def _call_lines(lines: list[str], first: int) -> Iterator[tuple[int, str]]:
    """The line of a call, and the next few if its arguments start there."""
    for at, line in enumerate(lines):
        code = quoted_line(line)
        if not code or (at and code[0] in ")]}"):
            return
        yield first + at, code
        if not code.endswith("(" if at == 0 else ","):
            return


def _callers_above(graph: Graph, symbol: Symbol) -> str:
    uses = [
        each for each in graph.incoming(symbol.target) if each.certain and each.kind == CALLS and each.role != Role.TEST
    ]
    found = (calls.caller_at(graph, each.path, line) for each in uses[:4] for line in each.lines[:4])
    names = list(dict.fromkeys(each.definition.qualname for each in found if each and each != symbol))
    return ", ".join(names[:3]) + (" and more" if len(names) > 3 or len(uses) > 4 else "")


def _words(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", text.lower())


def _tests(
    material: Material, region: Region, subject: Symbol | None, uses: list[Incoming], others: list[Incoming]
) -> Section:
    graph = material.graph
    stem = _words(posixpath.splitext(posixpath.basename(region.path))[0])
    name = _words(subject.definition.name) if subject else stem
    if not uses:
        return _indirect_tests(graph, others)
    ordered = sorted(
        uses,
        key=lambda each: (
            each.kind == IMPORTS,
            not each.certain,
            name not in _words(each.path),
            stem not in _words(each.path),
            -len(each.lines),
        ),
    )

    def best_first(each: Incoming) -> Iterator[_Caller]:
        found = _grouped(graph, each)
        yield from sorted(found, key=lambda c: c.symbol is None or name not in _words(c.symbol.definition.name))

    chosen = _spread([best_first(each) for each in ordered[:_TESTS]], _TESTS)
    entries = []
    for at, caller in enumerate(chosen):
        place = caller.place
        written = f"{place.path}:{place.start}-{place.end} {place.label}{'' if caller.certain else ' (possible)'}"
        entries.append(Entry([Form(2.2 if at == 0 else 4.5, written)], place, weight=len(caller.lines)))
    return Section("Tests", entries, f"## Uses in tests: {_tally(uses)}", _rest(region, subject, uses, entries))


def _indirect_tests(graph: Graph, uses: list[Incoming]) -> Section:
    """Tests of its callers, where it has none of its own."""
    entries: dict[Symbol, Entry] = {}
    for caller in _spread([_grouped(graph, each) for each in uses if each.certain], _CALLERS):
        tests = (
            [each for each in graph.incoming(caller.symbol.target) if each.role == Role.TEST] if caller.symbol else []
        )
        for each in [each for each in tests if each.certain and each.kind == CALLS][:2]:
            test = calls.caller_at(graph, each.path, each.lines[0])
            if test is not None and caller.symbol is not None and len(entries) < _TESTS:
                written = f"{test.place} {test.definition.qualname}, through {caller.symbol.definition.qualname}"
                entries.setdefault(test, Entry([Form(4.5, written)], place_of(test)))
    return Section("Tests", list(entries.values()), "## Tests: none uses it directly")
