"""Whole lists of a name's uses: for scripts, with no cap, and for agents, page by page."""

import re
from pathlib import Path
from typing import NamedTuple

from ctxls.base.errors import CtxlsError
from ctxls.code.graph import calls
from ctxls.code.graph.occurrences import OccurrenceQuery, Occurrences, Site
from ctxls.code.graph.view import Graph
from ctxls.code.languages.facts import CALLS, CLASSES
from ctxls.code.packs.callers import subject_of, uses_of
from ctxls.code.packs.layout import REQUIRED, Entry, Form, Section
from ctxls.code.packs.material import Material
from ctxls.code.packs.mentions import (
    FIRST_FEW,
    USES,
    defining_sites,
    line_at,
    most_telling,
    other_occurrences,
    quoted,
    unsearched_section,
)
from ctxls.code.packs.phrases import counted, tallied
from ctxls.code.packs.scopes import LONGEST_SCOPE, Finder, FolderScope, Region
from ctxls.protocol.code_records import CallSite

OCCURRENCE = "occurrence"  # the kind of a line that only holds the name
NEVER_SEARCHED = "Ignored, excluded, secret and binary files are never searched."

_USES = re.compile(rf"{USES}(?:/(\d{{1,9}}))?(?::(.*))?", re.DOTALL)
_WORD = re.compile(r"(?:[\w$]+(?:\.|::|#))*([\w$-]+[?!]?)")
_FILES_NAMED = 50
_SLACK = 20  # tokens, as the counts of lines do not add up exactly


class Listing(NamedTuple):
    calls: list[CallSite]
    others: Occurrences
    shown: list[tuple[CallSite, str]]  # all or the first few of `others`, each with its line's text


class Uses(NamedTuple):
    """The scope `@uses:SCOPE`, or `@uses/N:SCOPE` for the list from its Nth line."""

    scope: str
    first: int = 1

    @classmethod
    def named(cls, scope: str) -> "Uses | None":
        match = _USES.fullmatch(scope) if len(scope) <= LONGEST_SCOPE else None
        if match and not (match[2] or "").strip():
            raise CtxlsError(f"{USES} needs a name after it, as in {USES}:Cart.total.")
        return cls(match[2].strip(), max(1, int(match[1] or 1))) if match else None

    @property
    def title(self) -> str:
        return f"Uses of {self.scope}" + (f", from number {self.first}" if self.first > 1 else "")


def _region(root: Path, graph: Graph, scope: str) -> Region:
    region = Finder(root, graph).find(scope)
    if isinstance(region, FolderScope):
        raise CtxlsError(f"{region.title} is a folder. Name a definition or a file in it.")
    return region


def _caller(graph: Graph, site: Site) -> str:
    caller = calls.caller_at(graph, *site)
    return caller.definition.qualname if caller else "(top level)"


def calls_to(root: Path, graph: Graph, scope: str, every_use: bool) -> list[CallSite]:
    """Of a file, or with `every_use` of a class, the uses of all that it holds."""
    return _calls_to(graph, _region(root, graph, scope), every_use)


def _calls_to(graph: Graph, region: Region, every_use: bool) -> list[CallSite]:
    subject = subject_of(graph, region)
    if subject is None or (every_use and subject.definition.kind in CLASSES):
        uses = uses_of(graph, region)
    else:
        uses = calls.users(graph, subject) if every_use else calls.callers(graph, subject)
    found: dict[Site, CallSite] = {}
    for each in sorted(uses, key=lambda each: (not each.certain, each.kind != CALLS)):
        for site in ((each.path, line) for line in each.lines):
            if site not in found:
                found[site] = CallSite(
                    *site, _caller(graph, site), "resolved" if each.certain else "possible", each.kind
                )
    return sorted(found.values())


def _others(material: Material, region: Region, found: list[CallSite]) -> Occurrences:
    sites = {(each.path, each.line) for each in found}
    return other_occurrences(material, region.path, subject_of(material.graph, region), sites, exhaustive=True)


def _all_sites(others: Occurrences) -> list[Site]:
    return [(path, line) for path in sorted(others.lines) for line in others.lines[path]]


def listing_of(material: Material, scope: str, every_use: bool) -> Listing:
    """Return the calls, and the name's other occurrences: all of them with `every_use`, else the first few."""
    graph = material.graph
    region = _region(material.root, graph, scope)
    found = _calls_to(graph, region, every_use)
    others = _others(material, region, found)
    sites = _all_sites(others) if every_use else most_telling(graph, others, region.path, FIRST_FEW)
    shown = [(CallSite(*site, _caller(graph, site), "possible", OCCURRENCE), line_at(material, site)) for site in sites]
    return Listing(found, others, shown)


def _marked_sites(material: Material, scope: str) -> tuple[list[tuple[Site, str]], str, Occurrences]:
    """Return every line with its mark, their totals in words, and the other occurrences among them."""
    try:
        region = _region(material.root, material.graph, scope)
    except CtxlsError:  # a name that was removed, or that several definitions have, is still a word
        if not (word := _WORD.fullmatch(scope)):
            raise
        others = material.occurrences(OccurrenceQuery(word[1], exhaustive=True))
        totals = f"no one definition has this name, and `{others.name}` stands in {counted(others.total, 'line')}"
        return [(site, "") for site in _all_sites(others)], totals, others
    found = _calls_to(material.graph, region, every_use=True)
    others = _others(material, region, found)
    defining = defining_sites(subject_of(material.graph, region))
    marked = [
        *((site, " (definition)") for site in sorted(defining)),
        *(((each.path, each.line), f" ({each.certainty})") for each in found),
        *((site, " (other)") for site in _all_sites(others)),
    ]
    resolved = sum(each.certainty == "resolved" for each in found)
    totals = tallied(resolved, len(found) - resolved) or "none in the call graph"
    if others.name:
        totals += f"; {counted(others.total, 'other line')} with the word `{others.name}`"
    return marked, totals, others


def uses_sections(material: Material, uses: Uses) -> list[Section]:
    marked, totals, others = _marked_sites(material, uses.scope)
    if uses.first > max(1, len(marked)):
        raise CtxlsError(f"The list for {uses.scope} has {counted(len(marked), 'line')}, so none is {uses.first:,}.")
    waiting = marked[uses.first - 1 :]

    def page(tokens: int) -> str:
        """Return the lines that fit, in order and with no gap, and the scope that gives the next ones."""
        rows: list[str] = []
        tokens -= material.count(next_page(0))
        for site, mark in waiting:
            row = quoted(material, site, mark)
            tokens -= material.count(f"{row}\n")
            if tokens < 0:
                return "\n".join([*rows, next_page(len(rows))])
            rows.append(row)
        return "\n".join(rows)

    def next_page(shown: int) -> str:
        how = f"ask for {USES}/{uses.first + shown}:{uses.scope}" if shown else "raise max_tokens."
        return f"({len(waiting) - shown:,} more: {how})"

    heading = Entry([Form(REQUIRED, f"# {uses.title}: {totals}\n{NEVER_SEARCHED}")])
    entries = [Entry([Form(REQUIRED, next_page(0)), Form(3, lambda tokens: page(tokens - _SLACK))])] if waiting else []
    return [Section("Totals", [heading]), Section("Uses", entries), unsearched_section(others.unsearched, _FILES_NAMED)]
