"""A folder: its structure, and its key code."""

from collections import Counter, defaultdict

from ctxls.code.files.roles import Role
from ctxls.code.files.text import shown_path
from ctxls.code.graph.index.stored import File
from ctxls.code.graph.ranking import Ranked
from ctxls.code.graph.view import Symbol
from ctxls.code.languages import Definition, language_of
from ctxls.code.languages.facts import CLASSES, FUNCTIONS, HOLDERS
from ctxls.code.packs.layout import REQUIRED, Entry, Form, Place, Section
from ctxls.code.packs.material import Material
from ctxls.code.packs.phrases import counted, described, fenced, listed, place_of, signature
from ctxls.code.packs.scopes import FolderScope

_MOST_FILES = 500
_KEY_FUNCTIONS = 40
_LONGEST_KEY_FUNCTION = 120
_ROLE_ORDER = {Role.SOURCE: 0, Role.EXAMPLE: 1, Role.TEST: 2, Role.GENERATED: 3, Role.VENDORED: 3}


def survey_sections(material: Material, folder: FolderScope, with_code: bool) -> list[Section]:
    files = material.graph.files(folder.path)
    ranked = [each for each in material.ranking().symbols() if each.path.startswith(folder.path)]
    scores = defaultdict[str, float](float)
    for each in ranked:
        scores[each.path] += each.score
    order = sorted(
        files,
        key=lambda f: (not language_of(f.path) or bool(f.skipped), _ROLE_ORDER[f.role], -scores[f.path]),
    )
    title = f"# {folder.title}: {counted(len(files), 'file')}, {counted(sum(f.lines for f in files), 'line')}"
    head = Section("Folder", [Entry([Form(REQUIRED, title), Form(1, "\n".join([title, *_contents(folder, files)]))])])
    kept = order[:_MOST_FILES]
    entries = {file.path: _file_entry(material, file, at, len(kept)) for at, file in enumerate(kept)}
    unlisted = [file.path for file in order[_MOST_FILES:]]

    def rest(left_out: list[Entry]) -> str:
        paths = unlisted + [entry.place.path for entry in left_out if entry.place]
        return f"({counted(len(paths), 'more file')}: ask for a subfolder, or raise max_tokens.)" if paths else ""

    structure = Section(
        "Structure",
        [entries[path] for path in sorted(entries)],
        "## Structure (line ranges lead each definition)",
        rest,
    )
    return [head, structure, *([_key_code(material, ranked)] if with_code else [])]


def _contents(folder: FolderScope, files: list[File]) -> list[str]:
    inside = (file.path[len(folder.path) :].partition("/") for file in files)
    counts = Counter(f"{shown_path(name)}/" for name, slash, _ in inside if slash)
    return [f"Folders: {listed((f'{name} ({count})' for name, count in counts.most_common()), 30)}"] * bool(counts)


def _file_entry(material: Material, file: File, at: int, total: int) -> Entry:
    """The more central a file, the sooner it is shown in detail."""
    share = at / total
    lead = f"{file.path}:1-{file.lines}" if file.lines else file.path
    place = Place(file.path, file.path, 1, max(1, file.lines))
    if file.skipped or file.role.foreign:
        return Entry(
            [Form(8 + share, f"{shown_path(file.path)} ({file.role if file.role.foreign else 'not indexed'})")], place
        )
    definitions = material.graph.definitions(file.path)
    outer = {at for at, each in enumerate(definitions) if each.kind == "namespace" or each.kind == "module"} | {-1}
    top = [each for each in definitions if each.parent in outer and each.kind != "namespace"]
    code = language_of(file.path) is not None
    delay = 0 if code and file.role == Role.SOURCE else 2
    head = lead + (f" — {file.doc}" if file.doc else "")
    forms = [Form(2 + delay + (share if at < 150 else 2 + share), lead)]
    if top:
        notable = [each for each in top if each.kind in CLASSES or each.kind in FUNCTIONS] or top
        forms.append(Form(3 + delay + share, f"{lead}: {listed((each.name for each in notable), 12)}"))
        if code and len(top) <= 150:
            forms.append(Form(4.5 + delay + 3 * share, _outline(head, definitions, top, False)))
            forms.append(Form(7 + delay + 3 * share, _outline(head, definitions, top, True)))
    return Entry(forms, place)


def _outline(head: str, definitions: list[Definition], top: list[Definition], detailed: bool) -> str:
    members: dict[Definition, list[Definition]] = {}
    for each in definitions:
        if each.parent >= 0 and definitions[each.parent].kind in HOLDERS:
            members.setdefault(definitions[each.parent], []).append(each)
    lines = [head]
    for each in top:
        written = each.name if each.kind == "variable" and len(each.signature) > 60 else signature(each, False)
        lines.append(f"  {each.start}-{each.end} {described(each, False) if detailed and each.doc else written}")
        inside = [member for member in members.get(each, ()) if member not in top]
        methods = [member for member in inside if member.kind in FUNCTIONS] if detailed else []
        if names := [member.name for member in inside if member not in methods]:
            lines.append(f"    {listed(names, 40)}")
        lines += (f"    {member.start}-{member.end} {signature(member, False)}" for member in methods)
    return "\n".join(lines)


def _key_code(material: Material, ranked: list[Ranked]) -> Section:
    chosen: list[Symbol] = []
    for each in ranked:
        start, end = each.definition.start, each.definition.end
        if each.definition.kind in FUNCTIONS and each.definition.has_body and end - start < _LONGEST_KEY_FUNCTION:
            if not any(c.path == each.path and c.definition.start <= end and start <= c.definition.end for c in chosen):
                chosen.append(Symbol(each.path, each.definition))
            if len(chosen) == _KEY_FUNCTIONS:
                break
    entries = []
    for at, symbol in enumerate(chosen):
        text = material.text(symbol.path)
        code = fenced(symbol.path, text.between(symbol.definition.start, symbol.definition.end))
        title = f"{symbol.place} {symbol.definition.qualname}{' (unsaved)' * text.unsaved}"
        entries.append(Entry([Form(3.9 if at < 4 else 5 + at / 5, f"{title}\n{code}")], place_of(symbol)))
    return Section(
        "Key code",
        entries,
        "## Key code, the most used first",
        lambda left_out: "(Ask for other code by its path:start-end.)" * bool(left_out),
    )
