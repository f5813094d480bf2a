"""Lists what the code uses: what it calls, and the types, values and files that it depends on."""

from collections.abc import Iterator

from ctxls.code.files.file_roles import Role
from ctxls.code.graph import calls
from ctxls.code.graph.calls import Use
from ctxls.code.graph.queries import Graph, Symbol
from ctxls.code.graph.resolution.linker import ANY_MEMBER
from ctxls.code.languages import rules_for, same_family
from ctxls.code.languages.facts import CALLS, CLASSES, FUNCTIONS
from ctxls.code.packs.formatting import format_signature, join_names, mark_if, place_of
from ctxls.code.packs.layout import Entry, Form, Section, fixed_entry, more_line
from ctxls.code.packs.pack import Place
from ctxls.code.packs.scopes import Region
from ctxls.code.snapshot import Snapshot

_MAX_DETAILED = 24  # More uses than this are listed by file.
_MAX_WITH_DOC = 10
_MAX_FILES = 30
_MAX_GUESSES = 2  # for one call
# Standard strings and collections have these methods, so a match by name alone says nothing.
_COMMON_METHODS = frozenset(
    "add append apply call clear close concat contains copy count decode delete encode equals extend filter find "
    "format get has includes index insert items iter join keys len length map next pop push read remove replace "
    "set size slice sort split strip test then toString trim update values write".split()
)


def callee_sections(snapshot: Snapshot, region: Region) -> list[Section]:
    graph = snapshot.graph
    uses = calls.uses_within(graph, *region.lines)
    owner = graph.parent(region.symbol) if region.symbol else None
    known = [use for use in uses if use.symbols and (use.kind == CALLS or use.symbols[0] != owner)]
    known = [use for use in known if not region.contains(use.symbols[0].path, use.symbols[0].definition.line)]
    called, other = [use for use in known if use.kind == CALLS], [use for use in known if use.kind != CALLS]
    is_function = region.symbol is not None and region.symbol.definition.kind in FUNCTIONS
    if region.whole_file or (len(known) > _MAX_DETAILED and not (is_function and len(called) <= 2 * _MAX_DETAILED)):
        return [_dependencies_by_file(graph, region, known)]
    # If a class is called, its doc sentence is shown, and those of its members are not.
    classes = {use.symbols[0] for use in called if use.symbols[0].definition.kind in CLASSES}
    entries = [_entry(graph, use, at, 2, graph.parent(use.symbols[0]) not in classes) for at, use in enumerate(called)]
    known_names = {use.name for use in known}
    entries += _guesses(graph, region, [use for use in uses if not use.symbols and use.name not in known_names])
    callees = Section("Callees", entries, "## Calls", more_line())
    if len(known) > _MAX_DETAILED:
        return [callees, _dependencies_by_file(graph, region, other)]
    dependencies = [_entry(graph, use, at, 4, True) for at, use in enumerate(other)]
    return [callees, Section("Depends on", dependencies, "## Depends on", more_line())]


def _entry(graph: Graph, use: Use, at: int, priority: float, with_doc: bool) -> Entry:
    symbol, marks = use.symbols[0], mark_if(not use.certain, "possible")
    is_function = symbol.definition.kind in FUNCTIONS
    if is_function and len(use.symbols) > 1 and all(each.path == symbol.path for each in use.symbols):
        marks += f" ({len(use.symbols)} overloads)"
    forms = [
        Form(priority + (0 if at < 3 else 2) + at / 100, f"{place_of(symbol)}{marks}"),
        Form(priority + 3 + at / 100, f"{symbol.place} {format_signature(symbol)}{marks}"),
    ]
    if at < _MAX_WITH_DOC and with_doc:
        forms.append(Form(priority + 5 + at / 100, f"{symbol.place} {format_signature(symbol, with_doc=True)}{marks}"))
    if at < 4 and is_function and use.kind == CALLS and use.certain and (names := _names_of_callees(graph, symbol)):
        forms.append(Form(8, f"{forms[-1].text}\n  → calls {names}"))
    return Entry(forms, place_of(symbol))


def _is_special(symbol: Symbol) -> bool:
    return rules_for(symbol.path).is_special(symbol.definition.name)


def _names_of_callees(graph: Graph, symbol: Symbol) -> str:
    """Name a few of the functions that this one calls, other than itself and those inside it."""
    uses = calls.uses_within(graph, symbol.path, symbol.definition.start, symbol.definition.end)
    callees = (use.symbols[0] for use in uses if use.certain and use.kind == CALLS and not _is_special(use.symbols[0]))
    names = (each.definition.qualname for each in callees if each.definition.kind in ("function", "method"))
    return join_names((name for name in names if not f"{name}.".startswith(f"{symbol.definition.qualname}.")), 3)


def _guesses(graph: Graph, region: Region, unresolved: list[Use]) -> Iterator[Entry]:
    """For each call that was not resolved, yield the project's definitions of that name, if there are few."""

    def is_plausible(path: str) -> bool:
        return path == region.path or ((file := graph.file(path)) is not None and file.role == Role.SOURCE)

    vague = []
    for use in unresolved:
        rows = [row for row in graph.definitions_named(use.name) if same_family(row[0], region.path)]
        rows = [row for row in rows if ("." in row[2]) == (use.kind == ANY_MEMBER)] or rows
        if len(rows) < 40:
            rows = [row for row in rows if is_plausible(row[0])]
        if len(rows) > _MAX_GUESSES or (rows and use.name in _COMMON_METHODS):
            vague.append(use.name)
            continue
        for symbol in (graph.symbol(path, at) for path, at, _ in rows):
            if not region.contains(symbol.path, symbol.definition.line):
                short, long = f"{place_of(symbol)} (possible)", f"{symbol.place} {format_signature(symbol)} (possible)"
                yield Entry([Form(4.8, short), Form(7, long)], place_of(symbol))
    if vague:
        yield fixed_entry(6.5, f"Not resolved, and possibly the project's: {join_names(vague, 12)}")


def _dependencies_by_file(graph: Graph, region: Region, uses: list[Use]) -> Section:
    names: dict[str, list[str]] = {}
    for use in uses:
        symbol = use.symbols[0]
        if not _is_special(symbol) and symbol.definition.kind != "constructor":
            names.setdefault(symbol.path, []).append(symbol.definition.qualname + mark_if(not use.certain, "possible"))
    for path, key, _, _ in graph.outgoing(region.path) if region.whole_file else ():
        if not key and path != region.path:  # an import of a whole file
            names.setdefault(path, [])
    entries = []
    for at, path in enumerate(sorted(names, key=lambda path: -len(names[path]))[:_MAX_FILES]):
        if file := graph.file(path):
            forms = [Form((2 if at < 3 else 4) + at / 100, path)]
            if names[path]:
                forms.append(Form(6 + at / 100, f"{path}: {join_names(names[path], 8)}"))
            entries.append(Entry(forms, Place(path, path, 1, file.lines)))
    return Section("Depends on", entries, "## Depends on", more_line("ask for a smaller scope.", "file"), len(names))
