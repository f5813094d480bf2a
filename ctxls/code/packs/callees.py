"""The sections on what the code uses: what it calls, and the types, values and files that it depends on."""

from collections.abc import Iterator

from ctxls.code.files.roles import Role
from ctxls.code.graph import calls
from ctxls.code.graph.calls import Use
from ctxls.code.graph.resolution.linker import ANY_MEMBER
from ctxls.code.graph.view import Graph, Symbol
from ctxls.code.languages import same_family
from ctxls.code.languages.facts import CALLS, CLASSES, FUNCTIONS
from ctxls.code.packs.layout import Entry, Form, Place, Section, more
from ctxls.code.packs.material import Material
from ctxls.code.packs.phrases import beyond_cap, counted, described, listed, place_of, signature
from ctxls.code.packs.scopes import Region

_DETAILED = 24  # more than this many are listed by file
_DOCUMENTED = 10
_FILES = 30
_MOST_CANDIDATES = 2
# Found on standard strings and collections so often that a name match says nothing.
_EVERYDAY = frozenset(
    "add append apply call clear close concat contains copy count decode delete encode equals extend filter find "
    "format get has includes index insert items iter join keys len length map next pop push read remove replace "
    "set size slice sort split strip test then toString trim update values write".split()
)


def callee_sections(material: Material, region: Region) -> list[Section]:
    graph = material.graph
    uses = calls.uses_within(graph, region.path, region.start, region.end)
    known = [
        use for use in uses if use.symbols and not region.holds(use.symbols[0].path, use.symbols[0].definition.line)
    ]
    owner = graph.parent(region.symbol) if region.symbol else None
    known = [use for use in known if use.kind == CALLS or use.symbols[0] != owner]
    called = [use for use in known if use.kind == CALLS]
    is_function = region.symbol is not None and region.symbol.definition.kind in FUNCTIONS
    if region.whole_file or (len(known) > _DETAILED and not (is_function and len(called) <= 2 * _DETAILED)):
        return [_by_file(graph, region, known)]
    made = {use.symbols[0] for use in called if use.symbols[0].definition.kind in CLASSES}
    entries = [_entry(graph, use, at, 2, graph.parent(use.symbols[0]) not in made) for at, use in enumerate(called)]
    entries += _guesses(graph, region, [use for use in uses if not use.symbols], {use.name for use in known})
    needed = [_entry(graph, use, at, 4, True) for at, use in enumerate(each for each in known if each not in called)]
    return [
        Section("Callees", entries, "## Calls", more(len(entries), entries, beyond_cap)),
        Section("Depends on", needed, "## Depends on", more(len(needed), needed, beyond_cap))
        if len(known) <= _DETAILED
        else _by_file(graph, region, [each for each in known if each not in called]),
    ]


def _entry(graph: Graph, use: Use, at: int, priority: float, with_doc: bool) -> Entry:
    symbol = use.symbols[0]
    lead, mark = symbol.place, "" if use.certain else " (possible)"
    mark += (
        f" ({len(use.symbols)} overloads)"
        if len(use.symbols) > 1
        and symbol.definition.kind in FUNCTIONS
        and all(each.path == symbol.path for each in use.symbols)
        else ""
    )
    forms = [
        Form(priority + (0 if at < 3 else 2) + at / 100, f"{lead} {symbol.definition.qualname}{mark}"),
        Form(priority + 3 + at / 100, f"{lead} {signature(symbol.definition)}{mark}"),
    ]
    if at < _DOCUMENTED and with_doc:
        forms.append(Form(priority + 5 + at / 100, f"{lead} {described(symbol.definition)}{mark}"))
    if at < 4 and use.kind == CALLS and use.certain and (below := _callees_below(graph, symbol)):
        forms.append(Form(8, f"{forms[-1].text}\n  → calls {below}"))
    return Entry(forms, place_of(symbol))


def _callees_below(graph: Graph, symbol: Symbol) -> str:
    if symbol.definition.kind not in FUNCTIONS:
        return ""
    uses = calls.uses_within(graph, symbol.path, symbol.definition.start, symbol.definition.end)
    found = (use.symbols[0].definition for use in uses if use.certain and use.kind == CALLS)
    return listed(
        (
            each.qualname
            for each in found
            if each.kind in ("function", "method")
            and not f"{each.qualname}.".startswith(f"{symbol.definition.qualname}.")
            and not each.name.startswith("__")
        ),
        3,
    )


def _guesses(graph: Graph, region: Region, uses: list[Use], known: set[str]) -> Iterator[Entry]:
    """Calls that were not resolved, where the project has something of that name."""
    vague = []
    for use in uses:
        if use.name in known:
            continue
        rows = [row for row in graph.named(use.name) if same_family(row[0], region.path)]
        rows = [row for row in rows if ("." in row[2]) == (use.kind == ANY_MEMBER)] or rows
        if len(rows) < 40:
            rows = [
                row
                for row in rows
                if row[0] == region.path or ((file := graph.file(row[0])) and file.role == Role.SOURCE)
            ]
        if len(rows) > _MOST_CANDIDATES or (rows and use.name in _EVERYDAY):
            vague.append(use.name)
            continue
        for path, at, _ in rows:
            symbol = graph.symbol(path, at)
            if not region.holds(path, symbol.definition.line):
                short = f"{symbol.place} {symbol.definition.qualname} (possible)"
                yield Entry(
                    [Form(4.8, short), Form(7, f"{symbol.place} {signature(symbol.definition)} (possible)")],
                    place_of(symbol),
                )
    if vague:
        yield Entry([Form(6.5, f"Not resolved, and possibly the project's: {listed(vague, 12)}")])


def _by_file(graph: Graph, region: Region, uses: list[Use]) -> Section:
    names: dict[str, list[str]] = {}
    for use in uses:
        symbol = use.symbols[0]
        if not symbol.definition.name.startswith("__") and symbol.definition.kind != "constructor":
            names.setdefault(symbol.path, []).append(
                symbol.definition.qualname + ("" if use.certain else " (possible)")
            )
    for path, key, _, _ in graph.outgoing(region.path) if region.whole_file else ():
        if not key and path != region.path:
            names.setdefault(path, [])
    entries = []
    for at, path in enumerate(sorted(names, key=lambda path: -len(names[path]))[:_FILES]):
        if file := graph.file(path):
            forms = [Form((2 if at < 3 else 4) + at / 100, path)]
            forms += [Form(6 + at / 100, f"{path}: {listed(names[path], 8)}")] * bool(names[path])
            entries.append(Entry(forms, Place(path, path, 1, file.lines)))
    rest = more(len(names), entries, lambda n: f"({counted(n, 'more file')}: ask for a smaller scope.)")
    return Section("Depends on", entries, "## Depends on", rest)
