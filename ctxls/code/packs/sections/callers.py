"""Lists what uses the code that a pack is about: its callers and its tests."""

import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ctxls.code.files.file_roles import Role
from ctxls.code.graph import calls
from ctxls.code.graph.index.reader import IncomingUses
from ctxls.code.graph.occurrences import Occurrences
from ctxls.code.graph.queries import Graph, Symbol
from ctxls.code.languages.facts import CALLS, CLASSES, EXTENDS, FUNCTIONS, IMPORTS
from ctxls.code.languages.language import shared_path_depth
from ctxls.code.packs.formatting import format_certainties, join_names, mark_if, place_of, quote_line
from ctxls.code.packs.layout import Entry, Form, Section, fixed_entry, more_line, note_section
from ctxls.code.packs.pack import Place
from ctxls.code.packs.scopes import USES, Region
from ctxls.code.packs.sections import other_occurrences
from ctxls.code.packs.sections.other_occurrences import find_other_occurrences, sites_of, sites_within
from ctxls.code.snapshot import Snapshot

_MAX_CALLERS = 8
_MAX_POSSIBLE_CALLERS = 4
_MAX_TESTS = 4
_MAX_FILES = 6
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
    others = Occurrences("", {}, {})
    if subject is not None or region.whole_file:
        others = find_other_occurrences(
            snapshot, region, sites_of(uses) | sites_within(*region.lines), exhaustive=False
        )
    occurrences = other_occurrences.occurrence_sections(snapshot, others, region.path, _scope_of(region))
    tests = [each for each in uses if each.role == Role.TEST]
    if_none = _say_none(others, " outside tests" if tests else "")
    line = subject.definition.line if subject else region.start
    if graph.is_test(region.path, 0 if region.whole_file else line):  # A test's helper has callers, not tests.
        return [_callers(snapshot, region, uses, if_none), *occurrences]
    callers = [each for each in uses if each.role != Role.TEST]
    return [
        _callers(snapshot, region, callers, if_none),
        _tests(graph, region, tests) if tests else _tests_of_callers(graph, callers),
        *occurrences,
    ]


def _say_none(others: Occurrences, where: str) -> str:
    """A plain "none found" is said only if the name occurs nowhere else."""
    if others.any:
        return f"none in the call graph{where}, but see the name's other occurrences."
    return f"none{where} in the files that were searched." if others.unsearched else f"none found{where}."


def _scope_of(region: Region) -> str:
    if subject := region.subject:
        return f"{subject.path}:{subject.definition.line}"
    return region.path if region.whole_file else str(region.lines)


def _section_of_uses(name: str, title: str, entries: list[Entry], uses: list[IncomingUses], region: Region) -> Section:
    """Add a heading that counts the uses, and a last line with the scope and the command that list them all."""
    resolved = len(sites_of(each for each in uses if each.certain))
    possible = len(sites_of(each for each in uses if not each.certain))
    heading = f"## {title}: {format_certainties(resolved, possible)}"
    if (files := len({each.path for each in uses})) > 1:
        heading += f", in {files:,} files"
    scope = _scope_of(region)
    option = " --all" if region.subject and region.subject.definition.kind not in FUNCTIONS else ""
    advice = f"ask for {USES}:{scope} or run `ctxls callers {shlex.quote(scope)}{option}`"
    return Section(name, entries, heading, more_line(advice), resolved + possible)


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
        (each for each in uses if each.kind != EXTENDS or subject is None),
        key=lambda each: (
            each.role != Role.SOURCE,
            each.kind == IMPORTS,
            each.kind != CALLS,
            each.path not in working_set,
            -shared_path_depth(each.path, region.path),
            -len(each.lines),
        ),
    )
    chosen = _take_in_turn((_group_by_caller(graph, each) for each in ordered if each.certain), _MAX_CALLERS)
    max_possible = min(_MAX_POSSIBLE_CALLERS, max(1, _MAX_CALLERS - len(chosen)))
    chosen += _take_in_turn((_group_by_caller(graph, each) for each in ordered if not each.certain), max_possible)
    chosen.sort(key=lambda each: (not each.certain, each.place.label.startswith("(")))
    entries = [_caller_entry(snapshot, region, each, at) for at, each in enumerate(chosen)]
    if len({each.path for each in uses} - {each.path for each in chosen}) > 1:
        by_file = Counter(dict.fromkeys((each.path for each in uses), 0))
        for each in [each for each in uses if each.certain] or uses:
            by_file[each.path] += len(each.lines)
        busiest = ", ".join(f"{path} ({count})" for path, count in by_file.most_common(_MAX_FILES) if count)
        entries.append(fixed_entry(6, f"Most in: {busiest}", weight=0))
    return _section_of_uses(name, name, entries, uses, region)


def _caller_entry(snapshot: Snapshot, region: Region, caller: _CallingCode, at: int) -> Entry:
    text, (line, *other_lines) = snapshot.text(caller.path), caller.lines
    short = f"{caller.place}{mark_if(not caller.certain, 'possible')}{mark_if(text.unsaved, 'unsaved')}"
    if region.contains(caller.path, line):
        return fixed_entry(4, f"{short} (recursive)", caller.place, len(caller.lines))
    forms = [Form((2 if at < 3 else 4) + at / 100, short)]
    if call := "\n".join(_quote_call(text.between(line, line + 3), line)):
        also = f" (also line {join_names(map(str, other_lines), 3)})" if other_lines else ""
        forms.append(Form(5 + at / 100, f"{short}{also}\n{call}"))
    if at < 3 and caller.certain and caller.symbol and (names := _names_of_callers(snapshot.graph, caller.symbol)):
        forms.append(Form(7.5, f"{forms[-1].text}\n  ← called by {names}"))
    return Entry(forms, caller.place, weight=len(caller.lines))


def _quote_call(lines: list[str], first: int) -> Iterator[str]:
    """Yield the line of a call, and the next few if its arguments start there."""
    for at, code in enumerate(map(quote_line, lines)):
        if not code or (at and code[0] in ")]}"):
            return
        yield f"  {first + at}: {code}"
        if not code.endswith("(" if at == 0 else ","):
            return


def _names_of_callers(graph: Graph, symbol: Symbol) -> str:
    incoming = graph.incoming(symbol.target) if symbol.definition.kind in FUNCTIONS else []
    uses = [each for each in incoming if each.certain and each.kind == CALLS and each.role != Role.TEST]
    callers = (calls.caller_at(graph, each.path, line) for each in uses[:4] for line in each.lines[:4])
    names = list(dict.fromkeys(each.definition.qualname for each in callers if each and each != symbol))
    return ", ".join(names[:3]) + (" and more" if len(names) > 3 or len(uses) > 4 else "")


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
    return _section_of_uses("Tests", "Uses in tests", entries, uses, region)


def _tests_of_callers(graph: Graph, uses: list[IncomingUses]) -> Section:
    """For code that no test uses directly, list the tests of its callers."""
    callers = _take_in_turn((_group_by_caller(graph, each) for each in uses if each.certain), _MAX_CALLERS)
    entries: dict[Symbol, Entry] = {}
    for caller in (each.symbol for each in callers if each.symbol):
        in_tests = (each for each in graph.incoming(caller.target) if each.role == Role.TEST)
        for each in [each for each in in_tests if each.certain and each.kind == CALLS][:2]:
            if (test := calls.caller_at(graph, each.path, each.lines[0])) and len(entries) < _MAX_TESTS:
                line = f"{place_of(test)}, through {caller.definition.qualname}"
                entries.setdefault(test, fixed_entry(4.5, line, place_of(test)))
    return Section("Tests", list(entries.values()), "## Tests: none uses it directly")
