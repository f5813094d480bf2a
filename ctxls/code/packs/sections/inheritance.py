"""Lists what extends, overrides or redefines the code that a pack is about."""

from ctxls.code.files.file_roles import Role
from ctxls.code.graph.inheritance import find_base_methods, find_overrides, find_subclasses
from ctxls.code.languages.facts import CLASSES
from ctxls.code.packs.formatting import format_signature, place_of, pluralize
from ctxls.code.packs.layout import Section, fixed_entry
from ctxls.code.packs.scopes import Region
from ctxls.code.snapshot import Snapshot

_MAX_OF_EACH_KIND = 4
_REDEFINED = "Also defined at"


def inheritance_section(snapshot: Snapshot, region: Region) -> Section:
    graph, symbol = snapshot.graph, region.symbol
    if symbol is None:
        return Section("Related", [])
    if symbol.definition.kind in CLASSES:
        groups = {"Extended by": find_subclasses(graph, symbol.target)}
    else:
        overridden = [each for target in find_base_methods(graph, symbol) for each in graph.definitions_of(target)]
        groups = {"Overrides": overridden, "Overridden by": find_overrides(graph, symbol)}
    definitions = graph.definitions_of(symbol.target)
    groups[_REDEFINED] = [each for each in definitions if not region.contains(each.path, each.definition.line)]
    entries = []
    for label, symbols in groups.items():
        symbols.sort(key=lambda each: (file := graph.file(each.path)) is None or file.role != Role.SOURCE)
        for each in symbols[:_MAX_OF_EACH_KIND]:
            name = format_signature(each) if label == _REDEFINED else each.definition.qualname
            entries.append(fixed_entry(4.2, f"{label} {each.place} {name}", place_of(each)))
    total = sum(map(len, groups.values()))
    return Section("Related", entries, "## Related", lambda n: f"({pluralize(n, 'other')}.)", total)
