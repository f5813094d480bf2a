"""Lists what uses the code that a pack is about: its callers and its tests."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ctxls.code.files.file_roles import Role
from ctxls.code.graph import calls
from ctxls.code.graph.index.reader import IncomingUses
from ctxls.code.graph.inheritance import find_dispatched_calls
from ctxls.code.graph.members import find_outside_members
from ctxls.code.graph.occurrences import Occurrences, Site
from ctxls.code.graph.overloads import scope_of_uses
from ctxls.code.graph.queries import Graph, Symbol
from ctxls.code.languages.facts import CALLS, CLASSES, EXTENDS, FUNCTIONS, IMPORTS
from ctxls.code.languages.language import shared_path_depth
from ctxls.code.packs.formatting import format_certainties, mark_if, place_of, quote_line
from ctxls.code.packs.layout import Entry, Form, Section, fixed_entry, more_line, note_section
from ctxls.code.packs.pack import Place
from ctxls.code.packs.scopes import USES, Region
from ctxls.code.packs.sections import other_occurrences
from ctxls.code.packs.sections.other_occurrences import find_other_occurrences, sites_of, sites_within
from ctxls.code.snapshot import Snapshot

# Up to this many uses are all quoted. Of more, the first few are, and the rest are listed by file and line.
_MAX_QUOTED_CALLS, _FIRST_QUOTED_CALLS = 40, 10
_MAX_QUOTED_USES, _FIRST_QUOTED_USES = 12, 4  # the same for a type or a file, whose uses say less
_MAX_LISTED_FILES = 300
_MAX_GUESSES_ALONE = 30  # Calls that match by name alone are folded above this, if there are no better ones,
_MAX_GUESSES_BESIDE = 8  # and else above this, if they are also most of the calls.
_GUESSES_QUOTED_IF_FOLDED = 2
_MAX_FILES = 6
_MAX_CALLERS_FOLLOWED = 8
_MAX_TESTS = 4
_MAX_INDIRECT_TESTS = 2
_MAX_MEMBERS = 400


class _CallingCode(NamedTuple):
    """One definition that uses the code, with the lines where it does."""

    path: str
    symbol: Symbol | None  # None at a file's top level
    lines: list[int]
    certain: bool

    @property
    def place(self) -> Place:
        """For a use outside any function this is only its line, as a class or a file is too much to read for it."""
        if self.symbol is not None and self.symbol.definition.kind not in CLASSES:
            return place_of(self.symbol)
        label = f"(in {self.symbol.definition.qualname})" if self.symbol else "(top level)"
        return Place(label, self.path, self.lines[0], self.lines[0])


def uses_of(graph: Graph, region: Region) -> list[IncomingUses]:
    """Return the uses of a region. For a class or a file, those are the uses from outside of anything that it holds."""
    subject = region.subject
    uses = calls.uses_of(graph, subject) if subject else []
    if subject is not None and subject.definition.kind not in CLASSES:
        return [each for each in uses if each.kind != IMPORTS]
    inside = (each for each in graph.definitions(region.path) if region.start <= each.start <= region.end)
    targets = [Symbol(region.path, each).target for each in inside if not subject or each != subject.definition]
    for target in list(dict.fromkeys(targets))[:_MAX_MEMBERS]:
        uses += graph.incoming(target)
    if region.whole_file:
        uses += graph.incoming((region.path, ""))
    using_files = {each.path for each in uses if each.kind != IMPORTS}  # Their imports would add nothing.
    uses = [each for each in uses if each.kind != IMPORTS or not (subject or each.path in using_files)]
    outside = (each._replace(lines=[n for n in each.lines if not region.contains(each.path, n)]) for each in uses)
    return [each for each in outside if each.lines]


def caller_sections(snapshot: Snapshot, region: Region) -> list[Section]:
    graph = snapshot.graph
    uses, subject = uses_of(graph, region), region.subject
    members = find_outside_members(graph, region.symbol).symbols if region.symbol else []
    in_members = set().union(*(sites_within(each.path, each.definition.start, each.definition.end) for each in members))
    uses = _without(uses, in_members)
    others = Occurrences("", {}, {})
    if subject is not None or region.whole_file:
        known = sites_of(uses) | sites_within(*region.lines) | in_members
        others = find_other_occurrences(snapshot, region, known, exhaustive=False)
    extending = _extending_uses(graph, region)
    uses = [each for each in uses if each not in extending]
    tests = [each for each in uses if each.role == Role.TEST]
    is_used = len(uses) > len(tests)
    occurrences = other_occurrences.occurrence_sections(
        snapshot, others, region.path, _scope_of(snapshot.graph, region), is_used
    )
    if_none = _say_none(others, (" outside tests" if tests else "") + (" besides its subtypes" if extending else ""))
    line = subject.definition.line if subject else region.start
    if graph.is_test(region.path, 0 if region.whole_file else line):  # A test's helper has callers, not tests.
        return [_callers(snapshot, region, uses, if_none), *occurrences]
    callers = [each for each in uses if each.role != Role.TEST]
    return [
        _callers(snapshot, region, callers, if_none),
        _tests(graph, region, tests) if tests else _tests_of_callers(graph, callers),
        *occurrences,
    ]


def _without(uses: Iterable[IncomingUses], sites: set[Site]) -> list[IncomingUses]:
    kept = (each._replace(lines=[line for line in each.lines if (each.path, line) not in sites]) for each in uses)
    return [each for each in kept if each.lines]


def _extending_uses(graph: Graph, region: Region) -> list[IncomingUses]:
    """Return the uses of a type as a base, which the section on inheritance lists."""
    if region.symbol is None or region.symbol.definition.kind not in CLASSES:
        return []
    return [each for each in graph.incoming(region.symbol.target) if each.kind == EXTENDS and each.certain]


def _say_none(others: Occurrences, where: str) -> str:
    """A plain "none found" is said only if the name occurs nowhere else."""
    if others.any:
        return f"none in the call graph{where}, but see the name's other occurrences."
    return f"none{where} in the files that were searched." if others.unsearched else f"none found{where}."


def _scope_of(graph: Graph, region: Region) -> str:
    if subject := region.subject:
        return scope_of_uses(graph, subject)
    return region.path if region.whole_file else str(region.lines)


def _section_of_uses(
    graph: Graph, name: str, title: str, entries: list[Entry], uses: list[IncomingUses], region: Region
) -> Section:
    """Add a heading that counts the uses, and a last line with the scope that lists them all."""
    resolved = len(sites_of(each for each in uses if each.certain))
    possible = len(sites_of(uses)) - resolved
    heading = f"## {title}: {format_certainties(resolved, possible)}"
    if (files := len({each.path for each in uses})) > 1:
        heading += f", in {files:,} files"
    return Section(name, entries, heading, more_line(f"ask for {USES}:{_scope_of(graph, region)}"), resolved + possible)


def _group_by_caller(graph: Graph, use: IncomingUses) -> Iterator[_CallingCode]:
    by_caller: dict[Symbol | None, list[int]] = {}
    for line in dict.fromkeys(use.lines[:200]):
        by_caller.setdefault(calls.caller_at(graph, use.path, line), []).append(line)
    return (_CallingCode(use.path, symbol, lines, use.certain) for symbol, lines in by_caller.items())


def _take_in_turn(files: Iterable[Iterator[_CallingCode]], limit: int) -> list[_CallingCode]:
    """Take one caller from each file in turn, since callers in different places say more than many in one."""
    queue = list(files)
    chosen: dict[tuple[str, Symbol | None], _CallingCode] = {}
    while queue and len(chosen) < limit:
        if (caller := next(file := queue.pop(0), None)) is not None:
            chosen.setdefault((caller.path, caller.symbol), caller)
            queue.append(file)
    return list(chosen.values())


def _callers(snapshot: Snapshot, region: Region, uses: list[IncomingUses], if_none: str) -> Section:
    graph, subject, working_set = snapshot.graph, region.subject, snapshot.activity.paths
    name = "Callers" if subject and subject.definition.kind in FUNCTIONS else "Used by"
    if not uses:
        own = subject.definition if subject else None
        expects_callers = own and own.kind not in ("test", "heading") and not own.name.startswith("test")
        return note_section(name, 4, f"## {name}: {if_none}" if expects_callers and snapshot.state.ready else "")
    ordered = sorted(
        uses,
        key=lambda each: (
            each.role != Role.SOURCE,
            each.kind == IMPORTS,
            each.kind != CALLS,
            each.path not in working_set,
            -shared_path_depth(each.path, region.path),
            -len(each.lines),
        ),
    )
    resolved = _by_file((each for each in ordered if each.certain), set())
    possible = _by_file((each for each in ordered if not each.certain), sites_of(resolved))
    dispatched = sites_of(find_dispatched_calls(graph, subject)) if subject and possible else set()
    guesses = _by_file(possible, dispatched)
    listed = [*resolved, *_by_file(possible, sites_of(guesses))]
    if not _swamps(len(sites_of(guesses)), len(sites_of(listed))):
        return _section_of_uses(
            snapshot.graph, name, name, _entries(snapshot, region, [*listed, *guesses]), uses, region
        )
    nearest = _take_in_turn((_group_by_caller(graph, each) for each in guesses), _GUESSES_QUOTED_IF_FOLDED)
    entries = _entries(snapshot, region, listed)
    entries += [_caller_entry(snapshot, region, each, at) for at, each in enumerate(nearest, len(entries))]
    busiest = Counter({each.path: len(each.lines) for each in guesses}).most_common(_MAX_FILES)
    files = ", ".join(f"{path} ({count})" for path, count in busiest)
    entries.append(fixed_entry(6, f"Calls that match by name alone are mostly in: {files}", weight=0))
    return _section_of_uses(snapshot.graph, name, name, entries, uses, region)


def _by_file(uses: Iterable[IncomingUses], without: set[Site]) -> list[IncomingUses]:
    """Merge the uses in each file, so that each line stands once. The lines in `without` are left out."""
    merged: dict[str, IncomingUses] = {}
    for each in _without(uses, without):
        known = merged.get(each.path, each)
        merged[each.path] = known._replace(lines=sorted({*known.lines, *each.lines}))
    return list(merged.values())


def _swamps(guesses: int, better: int) -> bool:
    """Return whether that many calls that match by name alone would bury the others, or be too many to check."""
    return guesses > (max(_MAX_GUESSES_BESIDE, better) if better else _MAX_GUESSES_ALONE)


def _entries(snapshot: Snapshot, region: Region, uses: list[IncomingUses]) -> list[Entry]:
    """List every one of these uses: with its code if they are few, else most of them by file and line alone."""
    is_function = region.subject is not None and region.subject.definition.kind in FUNCTIONS
    most, first = (_MAX_QUOTED_CALLS, _FIRST_QUOTED_CALLS) if is_function else (_MAX_QUOTED_USES, _FIRST_QUOTED_USES)
    if sum(len(each.lines) for each in uses) <= most:
        quoted = [caller for each in uses for caller in _group_by_caller(snapshot.graph, each)]
    else:
        first_lines = (each._replace(lines=each.lines[:1]) for each in uses[:first])
        quoted = [caller for each in first_lines for caller in _group_by_caller(snapshot.graph, each)]
    quoted.sort(key=lambda each: (not each.certain, each.place.label.startswith("(")))
    entries = [_caller_entry(snapshot, region, each, at) for at, each in enumerate(quoted)]
    shown = {(each.path, line) for each in quoted for line in each.lines}
    for at, each in enumerate(uses[:_MAX_LISTED_FILES]):
        if lines := [line for line in each.lines if (each.path, line) not in shown]:
            row = f"{each.path}:{', '.join(map(str, lines))}{mark_if(not each.certain, 'possible')}"
            row += mark_if(each.path in snapshot.graph.overlay_texts and snapshot.text(each.path).unsaved, "unsaved")
            place = Place(posixpath.basename(each.path), each.path, lines[0], lines[0])
            entries.append(fixed_entry(5.6 + at / _MAX_LISTED_FILES, row, place, len(lines)))
    return entries


def _caller_entry(snapshot: Snapshot, region: Region, caller: _CallingCode, at: int) -> Entry:
    text = snapshot.text(caller.path)
    short = f"{caller.place}{mark_if(not caller.certain, 'possible')}{mark_if(text.unsaved, 'unsaved')}"
    if region.contains(caller.path, caller.lines[0]):
        own = region.symbol and region.symbol.definition
        has_overloads = own and (own.start, own.end) != (region.start, region.end)
        remark = "in the source above" if has_overloads else "recursive"
        return fixed_entry(4, f"{short} ({remark})", caller.place, len(caller.lines))
    quoted = (row for line in caller.lines for row in _quote_call(text.between(line, line + 3), line))
    with_calls = "\n".join([short, *dict.fromkeys(quoted)])
    forms = [Form((2 if at < 3 else 4) + at / 100, short), Form(5 + at / 100, with_calls)]
    return Entry(forms, caller.place, weight=len(caller.lines))


def _quote_call(lines: list[str], first: int) -> Iterator[str]:
    """Yield the line of a call, and the next few if its arguments start there."""
    for at, code in enumerate(map(quote_line, lines)):
        if at and (not code or code[0] in ")]}"):
            return
        yield f"  {first + at}: {code or '(a long line)'}"
        if not code.endswith("(" if at == 0 else ","):
            return


def _mentions(text: str, name: str) -> bool:
    """Return whether the text holds the name, whatever their case and punctuation."""
    return re.sub(r"[^a-z0-9]", "", name.lower()) in re.sub(r"[^a-z0-9]", "", text.lower())


def _tests(graph: Graph, region: Region, uses: list[IncomingUses]) -> Section:
    """Test files and test functions that are named after the code come first."""
    stem = posixpath.splitext(posixpath.basename(region.path))[0]
    name = region.subject.definition.name if region.subject else stem

    def file_order(use: IncomingUses) -> tuple[bool, bool, bool, bool, int]:
        lacks_name, lacks_stem = not _mentions(use.path, name), not _mentions(use.path, stem)
        return use.kind == IMPORTS, not use.certain, lacks_name, lacks_stem, -len(use.lines)

    def tests_in(use: IncomingUses) -> Iterator[_CallingCode]:
        tests = _group_by_caller(graph, use)
        yield from sorted(tests, key=lambda each: not (each.symbol and _mentions(each.symbol.definition.name, name)))

    entries = []
    for at, test in enumerate(_take_in_turn(map(tests_in, sorted(uses, key=file_order)[:_MAX_TESTS]), _MAX_TESTS)):
        line = f"{test.place}{mark_if(not test.certain, 'possible')}"
        entries.append(fixed_entry(2.2 if at == 0 else 4.5, line, test.place, len(test.lines)))
    return _section_of_uses(graph, "Tests", "Uses in tests", entries, uses, region)


def _tests_of_callers(graph: Graph, uses: list[IncomingUses]) -> Section:
    """For code that no test uses directly, list the tests of its callers."""
    callers = _take_in_turn((_group_by_caller(graph, each) for each in uses if each.certain), _MAX_CALLERS_FOLLOWED)
    entries: dict[Symbol, Entry] = {}
    for caller in (each.symbol for each in callers if each.symbol):
        in_tests = (each for each in graph.incoming(caller.target) if each.role == Role.TEST)
        for each in [each for each in in_tests if each.certain and each.kind == CALLS][:2]:
            if (test := calls.caller_at(graph, each.path, each.lines[0])) and len(entries) < _MAX_INDIRECT_TESTS:
                line = f"{place_of(test)}, through {caller.definition.qualname}"
                entries.setdefault(test, fixed_entry(4.5, line, place_of(test)))
    return Section("Tests", list(entries.values()), "## Tests: none uses it directly")
