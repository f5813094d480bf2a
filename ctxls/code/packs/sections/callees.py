"""Lists what the code uses: what it calls, and the types, values and files that it depends on."""

from collections.abc import Iterator

from ctxls.code.files.file_roles import Role
from ctxls.code.graph import calls
from ctxls.code.graph.calls import Use
from ctxls.code.graph.queries import Graph, Symbol
from ctxls.code.graph.resolution.linker import ANY_MEMBER
from ctxls.code.languages import rules_for, same_family
from ctxls.code.languages.facts import CALLS, FUNCTIONS
from ctxls.code.packs.formatting import format_signature, join_names, mark_if, place_of
from ctxls.code.packs.layout import Entry, Form, Section, fixed_entry, more_line
from ctxls.code.packs.pack import Place
from ctxls.code.packs.scopes import Region
from ctxls.code.snapshot import Snapshot

_MAX_DETAILED = 24  # More uses than this are listed by file.
_MAX_FIELDS = 5  # More fields than this are replaced by the types that have them.
_MAX_VALUE_CHARACTERS = 80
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
    entries = [_entry(use, at, 2) for at, use in enumerate(called)]
    known_names = {use.name for use in known}
    entries += _guesses(graph, region, [use for use in uses if not use.symbols and use.name not in known_names])
    callees = Section("Callees", entries, "## Calls", more_line())
    other = _fold_fields(graph, other, owner)
    if len(other) > _MAX_DETAILED:
        return [callees, _dependencies_by_file(graph, region, other)]
    dependencies = [_entry(use, at, 4) for at, use in enumerate(other)]
    return [callees, Section("Depends on", dependencies, "## Depends on", more_line())]


def _fold_fields(graph: Graph, uses: list[Use], owner: Symbol | None) -> list[Use]:
    """If many fields are used, name each one's type once in their place. The code's own type is known already."""
    if sum(use.symbols[0].definition.kind == "field" for use in uses) <= _MAX_FIELDS:
        return uses
    folded: dict[Symbol, Use] = {}
    for use in uses:
        symbol = use.symbols[0]
        if symbol.definition.kind == "field" and (parent := graph.parent(symbol)):
            folded.setdefault(parent, use._replace(symbols=(parent,)))
        else:
            folded[symbol] = use
    return [use for symbol, use in folded.items() if symbol != owner]


def _entry(use: Use, at: int, priority: float) -> Entry:
    """Say where the thing is. A short variable is also shown, since its value or type is all that there is to read."""
    symbol, marks = use.symbols[0], mark_if(not use.certain, "possible")
    is_function = symbol.definition.kind in FUNCTIONS
    if is_function and len(use.symbols) > 1 and all(each.path == symbol.path for each in use.symbols):
        marks += f" ({len(use.symbols)} overloads)"
    forms = [Form(priority + (0 if at < 3 else 2) + at / 100, f"{place_of(symbol)}{marks}")]
    if symbol.definition.kind in ("variable", "field") and len(symbol.definition.signature) <= _MAX_VALUE_CHARACTERS:
        forms.append(Form(priority + 3 + at / 100, f"{symbol.place} {format_signature(symbol)}{marks}"))
    return Entry(forms, place_of(symbol))


def _is_special(symbol: Symbol) -> bool:
    return rules_for(symbol.path).is_special(symbol.definition.name)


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
                yield fixed_entry(4.8, f"{place_of(symbol)} (possible)", place_of(symbol))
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
