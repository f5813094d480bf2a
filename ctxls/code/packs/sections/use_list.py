"""Lists every use of a name: for scripts with no cap, and for agents page by page."""

import re
from typing import NamedTuple

from ctxls.base.errors import CtxlsError
from ctxls.code.graph import calls
from ctxls.code.graph.occurrences import Occurrences, Site
from ctxls.code.graph.queries import Graph
from ctxls.code.languages.facts import CALLS, CLASSES
from ctxls.code.packs.formatting import format_certainties, pluralize
from ctxls.code.packs.layout import REQUIRED, Count, ElasticForm, Entry, Form, Section, note_section
from ctxls.code.packs.scope_finder import ScopeFinder
from ctxls.code.packs.scopes import USES, FolderScope, Region, UsesScope
from ctxls.code.packs.sections import other_occurrences
from ctxls.code.packs.sections.callers import uses_of
from ctxls.code.packs.sections.other_occurrences import code_at, find_other_occurrences, format_site, likeliest_uses
from ctxls.code.snapshot import Snapshot
from ctxls.protocol.code_records import CallSite

_NEVER_SEARCHED = "Ignored, excluded, secret and binary files are never searched."
_LAST_WORD = re.compile(r"(?:[\w$]+(?:\.|::|#))*([\w$-]+[?!]?)")
_MAX_UNSEARCHED_NAMED = 50
_SPARE_TOKENS = 20  # The counts of the lines do not add up exactly.


class UseList(NamedTuple):
    calls: list[CallSite]
    others: Occurrences
    shown_others: list[tuple[CallSite, str]]  # all or the first few of `others`, each with its line's text


def find_region(snapshot: Snapshot, scope: str) -> Region:
    region = ScopeFinder(snapshot).find(scope)
    if isinstance(region, FolderScope):
        raise CtxlsError(f"{region.title} is a folder. Name a definition or a file in it.")
    return region


def _call_site(graph: Graph, site: Site, is_certain: bool, kind: str) -> CallSite:
    caller = calls.caller_at(graph, *site)
    name = caller.definition.qualname if caller else "(top level)"
    return CallSite(*site, name, "resolved" if is_certain else "possible", kind)


def list_calls(graph: Graph, region: Region, *, every_use: bool = False) -> list[CallSite]:
    """For a file, or with `every_use` for a class, this lists the uses of all that it holds."""
    subject = region.subject
    if subject is None or (every_use and subject.definition.kind in CLASSES):
        uses = uses_of(graph, region)
    else:
        uses = calls.uses_of(graph, subject) if every_use else calls.callers_of(graph, subject)
    by_site: dict[Site, CallSite] = {}
    for each in sorted(uses, key=lambda each: (not each.certain, each.kind != CALLS)):
        for site in ((each.path, line) for line in each.lines):
            if site not in by_site:
                by_site[site] = _call_site(graph, site, each.certain, each.kind)
    return sorted(by_site.values())


def _all_sites(others: Occurrences) -> list[Site]:
    return [(path, line) for path in sorted(others.lines) for line in others.lines[path]]


def _calls_and_others(snapshot: Snapshot, region: Region, every_use: bool) -> tuple[list[CallSite], Occurrences]:
    found = list_calls(snapshot.graph, region, every_use=every_use)
    return found, find_other_occurrences(snapshot, region, {(each.path, each.line) for each in found}, exhaustive=True)


def list_uses(snapshot: Snapshot, scope: str, every_use: bool) -> UseList:
    """Return the calls, and the name's other occurrences: all of them with `every_use`, else the first few."""
    region = find_region(snapshot, scope)
    found, others = _calls_and_others(snapshot, region, every_use)
    sites = _all_sites(others) if every_use else likeliest_uses(snapshot.graph, others, region.path)
    shown = [(_call_site(snapshot.graph, site, False, "occurrence"), code_at(snapshot, site)) for site in sites]
    return UseList(found, others, shown)


def _marked_sites(snapshot: Snapshot, scope: str) -> tuple[list[tuple[Site, str]], str, Occurrences]:
    """Return every line with its mark, their totals in words, and the other occurrences among them."""
    try:
        region = find_region(snapshot, scope)
    except CtxlsError:  # A name that was removed, or that several definitions have, can still be found as a word.
        if not (word := _LAST_WORD.fullmatch(scope)):
            raise
        others = snapshot.occurrences(word[1], True)
        totals = f"no one definition has this name, and `{others.name}` stands in {pluralize(others.total, 'line')}"
        return [(site, "") for site in _all_sites(others)], totals, others
    found, others = _calls_and_others(snapshot, region, every_use=True)
    subject = region.subject
    marked = [((subject.path, subject.definition.line), " (definition)")] if subject else []
    marked += (((each.path, each.line), f" ({each.certainty})") for each in found)
    marked += ((site, " (other)") for site in _all_sites(others))
    resolved = sum(each.certainty == "resolved" for each in found)
    totals = format_certainties(resolved, len(found) - resolved) or "none in the call graph"
    if others.name:
        totals += f"; {pluralize(others.total, 'other line')} with the word `{others.name}`"
    return marked, totals, others


def use_list_sections(snapshot: Snapshot, uses: UsesScope) -> list[Section]:
    marked, totals, others = _marked_sites(snapshot, uses.scope)
    if uses.first > max(1, len(marked)):
        raise CtxlsError(f"The list for {uses.scope} has {pluralize(len(marked), 'line')}, so none is {uses.first:,}.")
    remaining = marked[uses.first - 1 :]

    def page(max_tokens: int, count: Count) -> Form:
        """Show the lines that fit, in order and with no gap, and the scope that gives the next ones."""
        rows: list[str] = []
        tokens_left = max_tokens - _SPARE_TOKENS - count(next_page(0))
        for site, mark in remaining:
            row = format_site(snapshot, site, mark)
            if (tokens_left := tokens_left - count(f"{row}\n")) < 0:
                return Form(3, "\n".join([*rows, next_page(len(rows))]), is_cut=True)
            rows.append(row)
        return Form(3, "\n".join(rows))

    def next_page(shown: int) -> str:
        advice = f"ask for {USES}/{uses.first + shown}:{uses.scope}" if shown else "raise max_tokens."
        return f"({len(remaining) - shown:,} more: {advice})"

    entry = Entry([Form(REQUIRED, next_page(0), is_cut=True), ElasticForm(3, page)])
    return [
        note_section("Totals", REQUIRED, f"# {uses.title}: {totals}\n{_NEVER_SEARCHED}"),
        Section("Uses", [entry] if remaining else []),
        other_occurrences.unsearched_section(others.unsearched, _MAX_UNSEARCHED_NAMED),
    ]
