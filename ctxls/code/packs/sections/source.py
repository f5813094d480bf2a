"""Shows the code that a pack is about: whole if it fits, else as an outline, else as much of it as fits."""

import re
from collections.abc import Callable
from functools import partial

from ctxls.code.graph.queries import Symbol
from ctxls.code.languages import rules_for
from ctxls.code.languages.facts import FUNCTIONS
from ctxls.code.packs.formatting import fence_code, format_signature, join_names, mark_if, place_of, pluralize
from ctxls.code.packs.layout import REQUIRED, Count, ElasticForm, Entry, Form, Section, longest_that_fits, more_line
from ctxls.code.packs.pack import LineRange, Place
from ctxls.code.packs.scopes import Region
from ctxls.code.snapshot import Snapshot

# The priorities of the source's forms.
_SIGNATURE, _WHOLE, _OUTLINE, _PARTIAL, _BODIES = 0.5, 1.0, 2.5, 3.0, 9.0
_MAX_OUTLINED = 1500
_MERGE_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)


def source_sections(
    snapshot: Snapshot, region: Region, may_be_whole: Callable[[str], bool], *, is_survey: bool = False
) -> list[Section]:
    """`may_be_whole` says whether the source of a class or a file leaves enough of the cap for the other sections.

    Only in a survey does an outline also give doc sentences and the most used bodies.
    """
    text, symbol = snapshot.text(region.path), region.symbol
    lines = text.between(region.start, region.end)
    title = f"# {region.lines}{f' {region.title}' if symbol else ''}{mark_if(text.unsaved, 'unsaved')}"
    header = "\n".join([title, *_notes(snapshot, region)])
    whole = f"{header}\n{fence_code(region.path, lines, region.start) if lines else 'The file is empty.'}"
    forms: list[Form | ElasticForm] = [Form(REQUIRED, f"{title}\n(Source left out: raise max_tokens.)", is_cut=True)]
    source = Section("Source", [Entry(forms, Place(region.title, *region.lines))])
    depths = _member_depths(snapshot, region)
    if len(depths) > 1 and not may_be_whole(whole):
        signature = format_signature(symbol, qualified=False, with_doc=True) if symbol else ""
        how = f"Too long to show whole ({pluralize(len(lines), 'line')}). Ask for any part as {region.path}:start-end."
        forms.append(Form(_WHOLE, "\n".join(filter(None, [header, signature, how])), is_cut=True))
        return [source, _outline(snapshot, region, depths, is_survey)]
    if symbol is not None:
        no_body = f"{title}\n{format_signature(symbol)}\n(Body left out: raise max_tokens.)"
        forms.append(Form(_SIGNATURE, no_body, is_cut=True))
    forms.append(ElasticForm(_PARTIAL, partial(_partial_source, region, header, lines)))
    forms.append(Form(_WHOLE, whole, region.lines if lines else None))
    return [source]


def _notes(snapshot: Snapshot, region: Region) -> list[str]:
    notes = []
    around = snapshot.graph.parent(region.symbol) if region.symbol else region.around
    if around is not None and around.definition.end >= region.end:
        notes.append(f"In {around.place} {format_signature(around)}")
    file, content = snapshot.graph.file(region.path), snapshot.text(region.path).content
    broken = file.broken if file else 0
    if broken and (conflict := _MERGE_CONFLICT.search(content)):
        line = content.count("\n", 0, conflict.start()) + 1
        notes.append(f"The file has a merge conflict at line {line}, so this may be cut short: ask for lines instead.")
    elif broken > 0:
        notes.append(f"The file has a syntax error near line {broken}: a bracket seems not to be closed.")
    elif region.contains(region.path, -broken):
        notes.append(f"Line {-broken} has a syntax error, or syntax that ctxls cannot parse.")
    if file is not None and file.role.is_foreign:
        notes.append(f"This file is {file.role}.")
    if region.namesakes:
        notes.append(f"Also of this name: {join_names((str(place_of(each)) for each in region.namesakes), 3)}")
    return notes


def _partial_source(region: Region, header: str, lines: list[str], max_tokens: int, count: Count) -> Form | None:
    """Show the first lines or, if those do not reach the line that was asked for, the lines around it."""

    def excerpt(first: int, size: int) -> Form:
        shown = LineRange(region.path, region.start + first, region.start + first + size - 1)
        gaps = [
            LineRange(region.path, region.start, shown.start - 1),
            LineRange(region.path, shown.end + 1, region.end),
        ]
        left_out = " and ".join(str(gap) for gap in gaps if gap.start <= gap.end)
        code = fence_code(region.path, lines[first : first + size], shown.start)
        text = f"{header}\nPart of it, {shown}:\n{code}\n(Left out: {left_out}. Ask for that scope.)"
        return Form(_PARTIAL, text, shown, is_cut=True)

    def centred(size: int) -> Form:
        return excerpt(max(0, min(asked - size // 2, len(lines) - size)), size)

    asked = (region.asked_line or region.start) - region.start
    size = longest_that_fits(lambda size: excerpt(0, size).text, len(lines) - 1, max_tokens, count)
    if asked < size:
        return excerpt(0, size)
    if size:
        size = longest_that_fits(lambda size: centred(size).text, len(lines) - 1, max_tokens, count)
    return centred(size) if size else None


def _member_depths(snapshot: Snapshot, region: Region) -> dict[Symbol, int]:
    """Return how deeply each definition of a class or a file is nested. Those inside a function are left out."""
    own = region.symbol.definition if region.symbol else None
    if (own is None and not region.whole_file) or (own is not None and own.kind in FUNCTIONS):
        return {}
    definitions = snapshot.graph.definitions(region.path)
    depth_below = {definitions.index(own) if own else -1: 0}  # by the position of the parent
    depths = {}
    for at, each in enumerate(definitions):
        if each.parent in depth_below and region.start <= each.start and each is not own:
            depths[Symbol(region.path, each)] = depth_below[each.parent]
            if each.kind not in FUNCTIONS:
                depth_below[at] = depth_below[each.parent] + 1
    return depths


def _outline(snapshot: Snapshot, region: Region, depths: dict[Symbol, int], is_survey: bool) -> Section:
    """Outer, public and much used definitions get their detail first. The most used tenth may show their bodies."""
    text, language = snapshot.text(region.path), rules_for(region.path)
    members = sorted(depths, key=depths.__getitem__)[:_MAX_OUTLINED]
    uses = {each: len(snapshot.graph.incoming(each.target)) for each in members}
    rank_by_use = {each: at / len(members) for at, each in enumerate(sorted(members, key=lambda each: -uses[each]))}
    members.sort(key=lambda each: (depths[each], language.is_private(each.definition.name), -uses[each]))
    entries = {}
    for at, member in enumerate(members):
        definition, depth, rank = member.definition, depths[member], at / len(members)
        lead = f"{'  ' * depth}{definition.start}-{definition.end}"
        forms = [
            Form(_OUTLINE + depth + rank / 2, f"{lead} {definition.name}"),
            Form(_OUTLINE + 3 + rank, f"{lead} {format_signature(member, qualified=False)}"),
        ]
        if is_survey:
            forms.append(
                Form(_OUTLINE + 5 + rank, f"{lead} {format_signature(member, qualified=False, with_doc=True)}")
            )
        if is_survey and definition.has_body and definition.kind in FUNCTIONS and rank_by_use[member] < 0.1:
            lines = LineRange(region.path, definition.start, definition.end)
            body = fence_code(region.path, text.between(lines.start, lines.end), lines.start)
            forms.append(Form(_BODIES + rank_by_use[member], f"{lines}\n{body}", lines))
        entries[member] = Entry(forms, place_of(member))
    in_file_order = [entries[each] for each in depths if each in entries]
    return Section("Outline", in_file_order, f"## Outline of {region.path}", more_line(noun="definition"), len(depths))
