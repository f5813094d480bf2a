"""The section on what extends, overrides or defines again the code that a pack is about."""

from ctxls.code.files.roles import Role
from ctxls.code.graph.inheritance import heirs, overridden_by, overriding
from ctxls.code.languages.facts import CLASSES
from ctxls.code.packs.layout import Entry, Form, Section, more
from ctxls.code.packs.material import Material
from ctxls.code.packs.phrases import counted, place_of, signature
from ctxls.code.packs.scopes import Region

_RELATIVES = 4


def relatives_section(material: Material, region: Region) -> Section:
    graph, symbol = material.graph, region.symbol
    if symbol is None:
        return Section("Related", [])
    if symbol.definition.kind in CLASSES:
        groups = {"Extended by": heirs(graph, symbol.target)}
    else:
        overridden = (each for target in overridden_by(graph, symbol) for each in graph.defining(target))
        groups = {"Overrides": list(overridden), "Overridden by": overriding(graph, symbol)}
    groups["Also defined at"] = [
        each for each in graph.defining(symbol.target) if not region.holds(each.path, each.definition.line)
    ]
    entries = []
    for label, symbols in groups.items():
        symbols.sort(key=lambda each: (file := graph.file(each.path)) is None or file.role != Role.SOURCE)
        for each in symbols[:_RELATIVES]:
            written = signature(each.definition) if label.startswith("Also") else each.definition.qualname
            entries.append(Entry([Form(4.2, f"{label} {each.place} {written}")], place_of(each)))
    total = sum(map(len, groups.values()))
    return Section("Related", entries, "## Related", more(total, entries, lambda n: f"({counted(n, 'other')}.)"))
