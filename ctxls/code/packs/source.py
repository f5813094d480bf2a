"""The code that a pack is about: whole if it fits, else as an outline, else as much as fits."""

import re
from collections.abc import Callable

from ctxls.code.graph.view import Symbol
from ctxls.code.languages import Definition
from ctxls.code.languages.facts import FUNCTIONS
from ctxls.code.packs.layout import REQUIRED, Entry, Form, Place, Section, more
from ctxls.code.packs.material import Material
from ctxls.code.packs.phrases import counted, described, fenced, listed, place_of, signature
from ctxls.code.packs.scopes import Region

WHOLE = 1.0
_OUTLINE = 2.5
_PARTIAL = 3.0
_BODIES = 9.0
_MOST_OUTLINED = 1500
_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)


def source_sections(material: Material, region: Region, room: int) -> list[Section]:
    """`room` is the most that the whole source may take."""
    text = material.text(region.path)
    lines = text.between(region.start, region.end)
    title = f"# {region.place}" + (f" {region.title}" if region.symbol else "") + (" (unsaved)" * text.unsaved)
    place = Place(region.title, region.path, region.start, region.end)
    header = "\n".join([title, *_notes(material, region)])
    whole = f"{header}\n{fenced(region.path, lines) if lines else 'The file is empty.'}"
    forms = [Form(REQUIRED, f"{title}\n(Source left out: raise max_tokens.)")]
    members = _members(material, region)
    if len(members) < 2 or (len(whole) < 12 * room + 2000 and material.count(whole) <= room):
        if region.symbol is not None:
            forms.append(
                Form(
                    WHOLE - 0.5,
                    f"{title}\n{signature(region.symbol.definition)}\n(Body left out: raise max_tokens.)",
                )
            )
        forms += [Form(_PARTIAL, _partial(material, region, header, lines)), Form(WHOLE, whole)]
        return [Section("Source", [Entry(forms, place)])]
    what = described(region.symbol.definition, False) if region.symbol else ""
    advice = f"Too long to show whole ({counted(len(lines), 'line')}). Ask for any part as {region.path}:start-end."
    forms.append(Form(WHOLE, "\n".join(filter(None, [header, what, advice]))))
    return [Section("Source", [Entry(forms, place)]), _outline(material, region, members)]


def _notes(material: Material, region: Region) -> list[str]:
    notes = []
    around = material.graph.parent(region.symbol) if region.symbol else None
    if region.symbol is None and not region.whole_file:
        around = material.graph.around(region.path, region.start)
    if around is not None and around.definition.end >= region.end:
        notes.append(f"In {around.place} {signature(around.definition)}")
    file = material.graph.file(region.path)
    if (
        file is not None
        and file.broken
        and (conflict := _CONFLICT.search(content := material.text(region.path).content))
    ):
        line = content.count("\n", 0, conflict.start()) + 1
        notes.append(f"The file has a merge conflict at line {line}, so this may be cut short: ask for lines instead.")
    elif file is not None and file.broken > 0:
        notes.append(f"The file has a syntax error near line {file.broken}: a bracket seems not to be closed.")
    elif file is not None and region.holds(region.path, -file.broken):
        notes.append(f"Line {-file.broken} has a syntax error, or syntax that ctxls cannot parse.")
    if file is not None and file.role.foreign:
        notes.append(f"This file is {file.role}.")
    if region.namesakes:
        others = (f"{each.place} {each.definition.qualname}" for each in region.namesakes)
        notes.append(f"Also of this name: {listed(others, 3)}")
    return notes


def _partial(material: Material, region: Region, header: str, lines: list[str]) -> Callable[[int], str | None]:
    """The first lines, or those around the line that was asked for if it would be lost."""

    def written(first: int, count: int) -> str:
        start, end = region.start + first, region.start + first + count - 1
        gaps = [(region.start, start - 1), (end + 1, region.end)]
        left_out = " and ".join(f"{region.path}:{a}-{b}" for a, b in gaps if a <= b)
        code = fenced(region.path, lines[first : first + count])
        shown = f"{header}\nPart of it, {region.path}:{start}-{end}:\n{code}"
        return f"{shown}\n(Left out: {left_out}. Ask for that scope.)"

    def most(first_for: Callable[[int], int], tokens: int) -> int:
        low, high = 0, min(len(lines) - 1, tokens)
        while low < high:
            middle = (low + high + 1) // 2
            text = written(first_for(middle), middle)
            fits = len(text) < 12 * tokens + 2000 and material.count(f"{text}\n") <= tokens
            low, high = (middle, high) if fits else (low, middle - 1)
        return low

    def within(tokens: int) -> str | None:
        count = most(lambda _: 0, tokens)
        asked = (region.line or region.start) - region.start
        if asked < count or not count:
            return written(0, count) if count else None

        def centred(size: int) -> int:
            return max(0, min(asked - size // 2, len(lines) - size))

        count = most(centred, tokens)
        return written(centred(count), count) if count else None

    return within


def _members(material: Material, region: Region) -> list[tuple[Definition, int]]:
    """The definitions in a class or a file, each with its depth. What functions hold is not listed."""
    own = region.symbol.definition if region.symbol else None
    if (own is None and not region.whole_file) or (own is not None and own.kind in FUNCTIONS):
        return []
    definitions = material.graph.definitions(region.path)
    depths = {definitions.index(own) if own else -1: -1}
    found = []
    for at, each in enumerate(definitions):
        if each.parent in depths and region.start <= each.start and each is not own:
            found.append((each, depths[each.parent] + 1))
            if each.kind not in FUNCTIONS:
                depths[at] = depths[each.parent] + 1
    return found


def _outline(material: Material, region: Region, members: list[tuple[Definition, int]]) -> Section:
    text = material.text(region.path)
    kept = sorted(members, key=lambda member: member[1])[:_MOST_OUTLINED]
    uses = {each: len(material.graph.incoming(Symbol(region.path, each).target)) for each, _ in kept}
    order = sorted(kept, key=lambda member: (member[1], member[0].name.startswith("_"), -uses[member[0]]))
    by_use = {each: at / len(kept) for at, each in enumerate(sorted(uses, key=lambda each: -uses[each]))}
    entries = {}
    for at, (each, depth) in enumerate(order):
        lead, share = f"{'  ' * depth}{each.start}-{each.end}", at / len(order)
        forms = [
            Form(_OUTLINE + depth + share / 2, f"{lead} {each.name}"),
            Form(_OUTLINE + 3 + share, f"{lead} {signature(each, False)}"),
            Form(_OUTLINE + 5 + share, f"{lead} {described(each, False)}"),
        ]
        if each.has_body and each.kind in FUNCTIONS and by_use[each] < 0.1:
            body = fenced(region.path, text.between(each.start, each.end))
            forms.append(Form(_BODIES + by_use[each], f"{region.path}:{each.start}-{each.end}\n{body}"))
        entries[each] = Entry(forms, place_of(Symbol(region.path, each)))
    ordered = [entries[each] for each, _ in members if each in entries]
    rest = more(len(members), ordered, lambda n: f"({counted(n, 'more definition')}: raise max_tokens.)")
    return Section("Outline", ordered, f"## Outline of {region.path}", rest)
