"""Lists the members of a type that its source does not show, since they are defined elsewhere."""

from ctxls.code.graph.members import find_outside_members
from ctxls.code.graph.queries import Graph, Symbol
from ctxls.code.languages.facts import EXTENSION
from ctxls.code.packs.formatting import format_signature, place_of
from ctxls.code.packs.layout import Entry, Form, Section, more_line
from ctxls.code.packs.scopes import Region
from ctxls.code.snapshot import Snapshot

_MAX_WITH_SIGNATURES = 30  # More members than this are only named.


def members_section(snapshot: Snapshot, region: Region) -> Section:
    if region.symbol is None:
        return Section("Members", [])
    graph = snapshot.graph
    members, is_complete = find_outside_members(graph, region.symbol)
    entries = []
    for member in members:
        definition = member.definition
        lead = f"  {definition.start}-{definition.end}"
        forms = [Form(4.6 if graph.is_test(member.path, definition.line) else 2.5, f"{lead} {definition.name}")]
        if len(members) <= _MAX_WITH_SIGNATURES:
            forms.append(Form(5.5, f"{lead} {format_signature(member, qualified=False)}"))
        entries.append(Entry(forms, place_of(member), _group_of(graph, member)))
    caveat = "" if is_complete else "(Too many files use this type to search them all for extensions.)"
    return Section("Members", entries, "## Members defined elsewhere", more_line(noun="member"), caveat=caveat)


def _group_of(graph: Graph, member: Symbol) -> str:
    """Return the member's file, and the head of its extension block, which may name a trait or a protocol."""
    block = graph.parent(member)
    return (
        f"{block.place} {block.definition.signature}" if block and block.definition.kind == EXTENSION else member.path
    )
