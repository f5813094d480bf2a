"""What a change reaches: whatever uses or names the symbols that it touched, and the tests to run."""

from ctxls.code.files.comparison import FileChange
from ctxls.code.files.roles import Role, role_of
from ctxls.code.files.text import shown_path
from ctxls.code.graph import calls
from ctxls.code.graph.index.stored import Incoming
from ctxls.code.graph.occurrences import OccurrenceQuery, Occurrences, Site
from ctxls.code.graph.resolution.linker import ANY_MEMBER, ANY_NAME
from ctxls.code.graph.view import Graph, Symbol
from ctxls.code.languages import language_of, same_family
from ctxls.code.languages.facts import CLASSES, IMPORTS
from ctxls.code.packs.affected_tests import is_test_case, tests_section
from ctxls.code.packs.layout import Entry, Form, Section, more
from ctxls.code.packs.material import Material
from ctxls.code.packs.mentions import (
    NO_OCCURRENCES,
    USES,
    how_many,
    line_at,
    module_name,
    most_telling,
    quoted,
    sites_of,
    sites_within,
    unsearched_section,
    written_name,
)
from ctxls.code.packs.phrases import beyond_cap, counted, listed, tallied
from ctxls.code.packs.touched import Touched

_MOST_FOLLOWED = 60  # symbols whose callers are looked for
_SHOWN = 3  # of a symbol's callers, and of its other occurrences
_BREAKING = ("removed", "signature changed")
_URGENCY = (*_BREAKING, "changed", "added")


def impact_sections(material: Material, files: list[FileChange], symbols: list[Touched], how: str) -> list[Section]:
    """`how` says how to ask for a part of the changes."""
    graph = material.graph
    code = [each for each in symbols if language_of(each.path) and not each.moved]
    used = [each for each in code if not _is_test(material, each)]
    used.sort(key=lambda each: (role_of(each.path) == Role.TEST, _URGENCY.index(each.what)))
    uses = [(each, _uses(graph, each)) for each in used[:_MOST_FOLLOWED]]
    others = [_others(material, touched, found) for touched, found in uses]
    unfollowed = []
    if len(used) > len(uses):
        beyond = f"{counted(len(used) - len(uses), 'more symbol')} were not followed to their callers and tests"
        unfollowed.append(Entry([Form(1.1, f"({beyond}: {how})")]))
    changed = [symbol for each in code if (symbol := each.now(graph))]
    paths = [each.path for each in files if each.path == shown_path(each.path)]
    return [
        _left_behind(material, files),
        _callers(material, uses, others),
        unsearched_section({path: why for each in others for path, why in each.unsearched.items()}),
        tests_section(material, paths, changed, [found for _, found in uses]),
        Section("Not followed", unfollowed),
    ]


def _is_test(material: Material, touched: Touched) -> bool:
    """Nothing but the runner calls a test."""
    if symbol := touched.now(material.graph):
        return is_test_case(material, symbol)
    return touched.old is not None and touched.old.kind == "test"


def _left_behind(material: Material, files: list[FileChange]) -> Section:
    """An import of a file that is not there looks like one of a library, so it has no edge: it is found by its text."""
    graph, entries = material.graph, []
    gone = [old.path for each in files if (old := each.difference.old) and old.path == shown_path(old.path)]
    gone = [path for path in gone if language_of(path) and not graph.file(path) and not (material.root / path).exists()]
    for path in gone[:_MOST_FOLLOWED]:
        module = module_name(path)
        imports = [site for site in graph.dangling_imports(module) if same_family(site[0], path)]
        others = material.occurrences(OccurrenceQuery(module, exhaustive=True)).without(imports)
        parts = [f"may still be imported at {_places(imports, len(imports), 8)}"] if imports else []
        if others.lines:
            places = _places(most_telling(graph, others, path, _SHOWN), others.total, _SHOWN)
            parts.append(f"its name stands at {places}")
        if parts:
            everything = f" (all: {USES}:{module})" if len(imports) > 8 or others.total > _SHOWN else ""
            entries.append(Entry([Form(1.2 if imports else 3, f"{path} is gone, and {'; '.join(parts)}{everything}")]))
    return Section("Left behind", entries, "## Left behind", more(len(entries), entries, beyond_cap))


def _places(sites: list[Site], total: int, most: int) -> str:
    named = listed((f"{shown_path(path)}:{line}" for path, line in sites[:most]), most)
    return f"{named} and {total - most:,} more" if total > most else named


def _uses(graph: Graph, touched: Touched) -> list[Incoming]:
    if symbol := touched.now(graph):
        return [each for each in calls.users(graph, symbol) if each.kind != IMPORTS]
    if touched.new or not touched.old or touched.old.name.startswith("__"):
        return []
    # What still calls a removed definition resolves to nothing, and so is known by its name.
    homes = (ANY_MEMBER,) if touched.old.kind in ("method", "property", "field") else (ANY_NAME, ANY_MEMBER)
    found = (each for home in homes for each in graph.incoming((home, touched.old.name)))
    return [each for each in found if same_family(each.path, touched.path)]


def _others(material: Material, touched: Touched, uses: list[Incoming]) -> Occurrences:
    """Return the occurrences of its name that are not its listed callers. A removed name's include those in tests."""
    graph = material.graph
    if symbol := touched.now(graph):
        name = written_name(graph, touched.path, symbol)
        own = sites_within(symbol.path, symbol.definition.start, symbol.definition.end)
        known = sites_of(uses) | own
    else:
        name = next(each.name for each in (touched.new, touched.old) if each)
        known = sites_of(each for each in uses if each.role != Role.TEST)
    return (
        material.occurrences(OccurrenceQuery(name, touched.what in _BREAKING)).without(known)
        if name
        else NO_OCCURRENCES
    )


def _callers(material: Material, uses: list[tuple[Touched, list[Incoming]]], others: list[Occurrences]) -> Section:
    entries = []
    for at, ((touched, found), named) in enumerate(zip(uses, others, strict=True)):
        outside_tests = [each for each in found if each.role != Role.TEST]
        if outside_tests or named.any:
            entries.append(_users_entry(material, touched, outside_tests, named, at / len(uses)))
    heading = "## Callers outside tests, and other occurrences of the names"
    return Section("Callers", entries, heading, more(len(entries), entries, beyond_cap))


def _caller_lines(material: Material, sites: list[Site], certain: set[Site]) -> list[tuple[str, str]]:
    """Return the first few callers, each without and with the line of its first call."""
    callers: dict[Symbol | Site, Site] = {}
    for site in sites:
        caller = calls.caller_at(material.graph, *site)
        callers.setdefault(caller if caller and caller.definition.kind not in CLASSES else site, site)
        if len(callers) == _SHOWN:
            break
    lines = []
    for owner, site in callers.items():
        path, line = site
        where = f"{owner.place} {owner.definition.qualname}" if isinstance(owner, Symbol) else f"{path}:{line}-{line}"
        named = f"  {where}" if site in certain else f"  {where} (possible)"
        lines.append((named, f"{named}\n    {line}: {code}" if (code := line_at(material, site)) else named))
    return lines


def _users_entry(
    material: Material, touched: Touched, uses: list[Incoming], others: Occurrences, share: float
) -> Entry:
    certain = sites_of(each for each in uses if each.certain)
    sites = [*sorted(certain), *sorted(sites_of(uses) - certain)]
    callers = _caller_lines(material, sites, certain)
    named, with_calls = [short for short, _ in callers], [long for _, long in callers]
    telling = most_telling(material.graph, others, touched.path, _SHOWN)
    occurring = [f"  {quoted(material, site, ' (other)')}" for site in telling]
    counts = [tallied(len(certain), len(sites) - len(certain))]
    if others.any:
        counts.append(how_many(others, "other occurrence"))
    name = next(each.qualname for each in (touched.new, touched.old) if each)
    head = f"{name} ({touched.what}): {', '.join(filter(None, counts))}"
    symbol = touched.now(material.graph)
    scope = f"{symbol.path}:{symbol.definition.line}" if symbol else others.name

    def form(priority: float, lines: list[str]) -> Form:
        whole = len(lines) == len(sites) + others.total and not others.stopped
        return Form(priority + share, "\n".join([head if whole else f"{head}; all by {USES}:{scope}", *lines]))

    if touched.what in _BREAKING:
        return Entry([form(1.3, []), form(2, named + occurring), form(4.5, with_calls + occurring)])
    return Entry([form(2, []), form(4, named), form(6.5, named + occurring)])
