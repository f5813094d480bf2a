"""Lists what a change affects: the callers and other occurrences of what it changed, and imports of deleted files."""

from typing import NamedTuple

from ctxls.code.files.changed_files import ChangedFile
from ctxls.code.files.file_roles import Role, role_of
from ctxls.code.files.file_text import printable_path
from ctxls.code.graph import calls
from ctxls.code.graph.index.reader import IncomingUses
from ctxls.code.graph.occurrences import Occurrences, Site
from ctxls.code.graph.overloads import scope_of_uses
from ctxls.code.graph.queries import Symbol
from ctxls.code.languages import language_of, rules_for, same_family
from ctxls.code.languages.facts import CLASSES, IMPORTS
from ctxls.code.packs.change_review.affected_tests import is_test_case, tests_to_run_section
from ctxls.code.packs.change_review.changed_definitions import DefinitionChange
from ctxls.code.packs.formatting import format_certainties, join_names, mark_if, place_of, pluralize
from ctxls.code.packs.layout import Entry, Form, Section, fixed_entry, more_line, note_section
from ctxls.code.packs.scopes import USES
from ctxls.code.packs.sections import other_occurrences
from ctxls.code.packs.sections.other_occurrences import code_at, format_site, likeliest_uses, sites_of, sites_within
from ctxls.code.snapshot import Snapshot

_MAX_FOLLOWED = 60  # symbols whose callers are looked for
_MAX_SHOWN = 3  # of a symbol's callers, and of its other occurrences
_MAX_IMPORTS_SHOWN = 8
_BREAKING_KINDS = ("removed", "signature changed")
_KINDS_BY_URGENCY = (*_BREAKING_KINDS, "changed", "added")


class _Impact(NamedTuple):
    change: DefinitionChange
    uses: list[IncomingUses]
    others: Occurrences  # the occurrences of the name that are not listed as callers


def affected_sections(
    snapshot: Snapshot, files: list[ChangedFile], changes: list[DefinitionChange], advice: str
) -> list[Section]:
    """`advice` says how to ask for a part of the changes."""
    in_code = [each for each in changes if language_of(each.path) and not each.moved]
    non_tests = [each for each in in_code if not _is_test(snapshot, each)]  # Only the test runner calls a test.
    non_tests.sort(key=lambda each: (role_of(each.path) == Role.TEST, _KINDS_BY_URGENCY.index(each.kind)))
    impacts = [_impact_of(snapshot, each) for each in non_tests[:_MAX_FOLLOWED]]
    entries = [entry for at, each in enumerate(impacts) if (entry := _impact_entry(snapshot, each, at / len(impacts)))]
    unsearched = {path: why for each in impacts for path, why in each.others.unsearched.items()}
    symbols = [symbol for each in in_code if (symbol := each.current_symbol(snapshot.graph))]
    paths = [each.path for each in files if each.path == printable_path(each.path)]
    excess = len(non_tests) - len(impacts)
    not_followed = f"({pluralize(excess, 'more symbol')} were not followed to their callers and tests: {advice})"
    return [
        _deleted_files_section(snapshot, files),
        Section("Callers", entries, "## Callers outside tests, and other occurrences of the names", more_line()),
        other_occurrences.unsearched_section(unsearched),
        tests_to_run_section(snapshot, paths, symbols, [each.uses for each in impacts]),
        note_section("Not followed", 1.1, not_followed if excess else ""),
    ]


def _is_test(snapshot: Snapshot, change: DefinitionChange) -> bool:
    if symbol := change.current_symbol(snapshot.graph):
        return is_test_case(snapshot, symbol)
    return change.old is not None and change.old.kind == "test"


def _deleted_files_section(snapshot: Snapshot, files: list[ChangedFile]) -> Section:
    """An import of a missing file looks like one of a library and has no edge, so it is found by its text."""
    graph, entries = snapshot.graph, []
    gone = [old.path for each in files if (old := each.old) and old.path == printable_path(old.path)]
    gone = [path for path in gone if language_of(path) and not graph.file(path) and not (snapshot.root / path).exists()]
    for path in gone[:_MAX_FOLLOWED]:
        module = other_occurrences.module_name(path)
        imports = [site for site in graph.dangling_imports(module) if same_family(site[0], path)]
        others = snapshot.occurrences(module, True).without(imports)
        parts = []
        if imports:
            parts.append(f"may still be imported at {_join_sites(imports, len(imports), _MAX_IMPORTS_SHOWN)}")
        if others.lines:
            sites = likeliest_uses(graph, others, path, _MAX_SHOWN)
            parts.append(f"its name stands at {_join_sites(sites, others.total, _MAX_SHOWN)}")
        if parts:
            advice = mark_if(len(imports) > _MAX_IMPORTS_SHOWN or others.total > _MAX_SHOWN, f"all: {USES}:{module}")
            entries.append(fixed_entry(1.2 if imports else 3, f"{path} is gone, and {'; '.join(parts)}{advice}"))
    return Section("Left behind", entries, "## Left behind", more_line())


def _join_sites(sites: list[Site], total: int, limit: int) -> str:
    names = join_names((f"{printable_path(path)}:{line}" for path, line in sites[:limit]), limit)
    return f"{names} and {total - limit:,} more" if total > limit else names


def _impact_of(snapshot: Snapshot, change: DefinitionChange) -> _Impact:
    graph, path = snapshot.graph, change.path
    if symbol := change.current_symbol(graph):
        uses = [each for each in calls.uses_of(graph, symbol) if each.kind != IMPORTS]
        name = other_occurrences.name_in_uses(graph, path, symbol)
        known = sites_of(uses) | sites_within(path, symbol.definition.start, symbol.definition.end)
    else:  # A call of a removed definition resolves to nothing. Those in tests are shown among the other occurrences.
        name, uses = change.definition.name if change.definition else "", []
        if change.old and not change.new and not rules_for(path).is_special(name):
            uses = calls.calls_by_name(graph, path, name, change.old.kind in calls.MEMBER_KINDS)
        known = sites_of(each for each in uses if each.role != Role.TEST)
    return _Impact(change, uses, snapshot.occurrences(name, change.kind in _BREAKING_KINDS).without(known))


def _format_callers(snapshot: Snapshot, sites: list[Site], certain: set[Site]) -> tuple[list[str], list[str]]:
    """Format the first few callers twice: by name only, and with the line of each one's first call."""
    first_calls: dict[Symbol | Site, Site] = {}
    for site in sites:
        caller = calls.caller_at(snapshot.graph, *site)
        first_calls.setdefault(caller if caller and caller.definition.kind not in CLASSES else site, site)
        if len(first_calls) == _MAX_SHOWN:
            break
    names, with_calls = [], []
    for owner, site in first_calls.items():
        path, line = site
        where = place_of(owner) if isinstance(owner, Symbol) else f"{path}:{line}-{line}"
        names.append(f"  {where}{mark_if(site not in certain, 'possible')}")
        with_calls.append(f"{names[-1]}\n    {line}: {code}" if (code := code_at(snapshot, site)) else names[-1])
    return names, with_calls


def _impact_entry(snapshot: Snapshot, impact: _Impact, rank: float) -> Entry | None:
    change, others = impact.change, impact.others
    uses = [each for each in impact.uses if each.role != Role.TEST]
    if not uses and not others.any:
        return None
    certain = sites_of(each for each in uses if each.certain)
    sites = [*sorted(certain), *sorted(sites_of(uses) - certain)]
    callers, with_calls = _format_callers(snapshot, sites, certain)
    likeliest = likeliest_uses(snapshot.graph, others, change.path, _MAX_SHOWN)
    occurrences = [f"  {format_site(snapshot, site, ' (other)')}" for site in likeliest]
    counts = [format_certainties(len(certain), len(sites) - len(certain))]
    if others.any:
        counts.append(("at least " if others.stopped else "") + pluralize(others.total, "other occurrence"))
    head = f"{change.label} ({change.kind}): {', '.join(filter(None, counts))}"
    symbol = change.current_symbol(snapshot.graph)
    scope = scope_of_uses(snapshot.graph, symbol) if symbol else others.name

    def form(priority: float, lines: list[str]) -> Form:
        is_complete = len(lines) == len(sites) + others.total and not others.stopped
        return Form(priority + rank, "\n".join([head if is_complete else f"{head}; all by {USES}:{scope}", *lines]))

    if change.kind in _BREAKING_KINDS:
        return Entry([form(1.3, []), form(2, callers + occurrences), form(4.5, with_calls + occurrences)])
    return Entry([form(2, []), form(4, callers), form(6.5, callers + occurrences)])
