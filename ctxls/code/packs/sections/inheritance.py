"""Lists what extends, overrides or redefines the code that a pack is about."""

from collections.abc import Iterator
from itertools import groupby, islice
from typing import NamedTuple

from ctxls.code.graph.inheritance import find_base_methods, find_implementers, find_overrides, find_subclasses
from ctxls.code.graph.overloads import scope_of_uses
from ctxls.code.graph.queries import Graph, Symbol
from ctxls.code.languages.facts import CLASSES, EXTENSION
from ctxls.code.packs.formatting import format_signature, mark_if, place_of
from ctxls.code.packs.layout import Entry, Section, fixed_entry
from ctxls.code.packs.scopes import USES, Region
from ctxls.code.snapshot import Snapshot

_MAX_IN_TESTS = 3  # Those outside tests are all listed.
_MAX_LISTED = 400
_MAX_OVERLOADS_APART = 3
_MAX_SUBTYPES_FOLLOWED = 40
_REDEFINED = "Also defined at"
_INTERFACES = ("interface", "trait")


class _Relative(NamedTuple):
    label: str
    symbol: Symbol
    remark: str = ""


def inheritance_section(snapshot: Snapshot, region: Region) -> Section:
    graph, symbol = snapshot.graph, region.symbol
    if symbol is None:
        return Section("Related", [])
    caveat = ""
    if symbol.definition.kind in CLASSES:
        relatives, is_complete = _subtypes(graph, symbol)
        caveat = "" if is_complete else "(Some of these may have subtypes that are not listed.)"
    else:
        overridden = (each for target in find_base_methods(graph, symbol) for each in graph.definitions_of(target))
        relatives = [_Relative("Overrides", each) for each in overridden]
        relatives += (_Relative("Overridden by", each) for each in find_overrides(graph, symbol))
    for each in graph.definitions_of(symbol.target):
        is_block_of_members = each.definition.kind == EXTENSION and symbol.definition.kind in CLASSES
        if not is_block_of_members and not region.contains(each.path, each.definition.line):
            relatives.append(_Relative(_REDEFINED, each))
    outside_tests = [each for each in relatives if not _is_test(graph, each.symbol)]
    in_tests = [each for each in relatives if _is_test(graph, each.symbol)]
    if not _is_test(graph, symbol) and len(in_tests) > _MAX_IN_TESTS + 1:
        del in_tests[_MAX_IN_TESTS:]
    entries = list(_entries([*outside_tests, *in_tests][:_MAX_LISTED]))
    hidden_tests = len(relatives) - len(outside_tests) - len(in_tests)

    def more(hidden: int) -> str:
        where = " in tests" if hidden == hidden_tests else ""
        return f"({hidden:,} more{where}: ask for {USES}:{scope_of_uses(graph, symbol)})"

    return Section("Related", entries, "## Related", more, len(relatives), caveat)


def _is_test(graph: Graph, symbol: Symbol) -> bool:
    return graph.is_test(symbol.path, symbol.definition.line)


def _subtypes(graph: Graph, symbol: Symbol) -> tuple[list[_Relative], bool]:
    """Return the types that extend or implement this one, the direct ones first, and whether those are all."""

    def relative(subtype: Symbol, remark: str) -> _Relative:
        implements = symbol.definition.kind in _INTERFACES and subtype.definition.kind not in _INTERFACES
        return _Relative("Implemented by" if implements else "Extended by", subtype, remark)

    found = {each: relative(each, "") for each in find_subclasses(graph, symbol.target)}
    bases = [each for each in found if not _is_test(graph, each)]
    for each, is_certain in find_implementers(graph, symbol):
        found.setdefault(each, relative(each, mark_if(not is_certain, "possible")))
    for base in islice(bases, _MAX_SUBTYPES_FOLLOWED):  # The list grows as it is read.
        for each in find_subclasses(graph, base.target) if base.definition.kind in CLASSES else ():
            if each not in found and each != symbol and not _is_test(graph, each):
                found[each] = relative(each, f", through {base.definition.name}")
                bases.append(each)
    return list(found.values()), len(bases) <= _MAX_SUBTYPES_FOLLOWED


def _entries(relatives: list[_Relative]) -> Iterator[Entry]:
    """Yield a line for each relative, but only one for many overloads in a file."""
    groups = groupby(relatives, lambda each: (each.label, each.symbol.path, each.symbol.definition.key))
    for at, ((label, path, _), grouped) in enumerate(groups):
        overloads, priority = list(grouped), 4.2 if at < 8 else 5.5
        if len(overloads) > _MAX_OVERLOADS_APART:
            first = overloads[0].symbol
            spans = ", ".join(f"{each.symbol.definition.start}-{each.symbol.definition.end}" for each in overloads)
            line = f"{label} {path}:{spans} {first.definition.qualname}"
            yield fixed_entry(priority, line, place_of(first), len(overloads))
            continue
        for _, symbol, remark in overloads:
            name = format_signature(symbol) if label == _REDEFINED else symbol.definition.qualname
            yield fixed_entry(priority, f"{label} {symbol.place} {name}{remark}", place_of(symbol))
