"""Shows a folder's structure and, in mode `full`, its key code."""

from collections import Counter, defaultdict

from ctxls.code.files.file_roles import Role
from ctxls.code.files.file_text import printable_path
from ctxls.code.graph.index.reader import IndexedFile
from ctxls.code.graph.queries import Symbol
from ctxls.code.graph.ranking import RankedSymbol
from ctxls.code.languages import Definition, language_of
from ctxls.code.languages.facts import CLASSES, CONTAINERS, FUNCTIONS
from ctxls.code.packs.formatting import fence_code, format_signature, join_names, mark_if, pluralize
from ctxls.code.packs.layout import REQUIRED, Entry, Form, Section, fixed_entry, more_line
from ctxls.code.packs.pack import LineRange, Place
from ctxls.code.packs.scopes import FolderScope
from ctxls.code.snapshot import Snapshot

_MAX_FILES = 500
_MAX_KEY_FUNCTIONS = 40
_MAX_KEY_FUNCTION_LINES = 120
_ROLE_ORDER = {Role.SOURCE: 0, Role.EXAMPLE: 1, Role.TEST: 2, Role.GENERATED: 3, Role.VENDORED: 3}


def folder_sections(snapshot: Snapshot, folder: FolderScope, with_code: bool) -> list[Section]:
    files = snapshot.graph.files(folder.path)
    ranked = [each for each in snapshot.ranking().symbols() if each.path.startswith(folder.path)]
    scores = defaultdict[str, float](float)
    for each in ranked:
        scores[each.path] += each.score

    def importance(file: IndexedFile) -> tuple[bool, int, float]:
        return not language_of(file.path) or bool(file.skipped), _ROLE_ORDER[file.role], -scores[file.path]

    listed = sorted(files, key=importance)[:_MAX_FILES]
    entries = {file.path: _file_entry(snapshot, file, at, len(listed)) for at, file in enumerate(listed)}
    heading, more = "## Structure (line ranges lead each definition)", "ask for a subfolder, or raise max_tokens."
    sections = [
        Section("Folder", [_title_entry(folder, files)]),
        Section("Structure", [entries[path] for path in sorted(entries)], heading, more_line(more, "file"), len(files)),
    ]
    return [*sections, _key_code(snapshot, ranked)] if with_code else sections


def _title_entry(folder: FolderScope, files: list[IndexedFile]) -> Entry:
    title = f"# {folder.title}: {pluralize(len(files), 'file')}, {pluralize(sum(each.lines for each in files), 'line')}"
    inside = (file.path[len(folder.path) :].partition("/") for file in files)
    counts = Counter(f"{printable_path(name)}/" for name, slash, _ in inside if slash)
    subfolders = join_names((f"{name} ({count})" for name, count in counts.most_common()), 30)
    return Entry([Form(REQUIRED, title), Form(1, f"{title}\nFolders: {subfolders}" if subfolders else title)])


def _file_entry(snapshot: Snapshot, file: IndexedFile, at: int, total: int) -> Entry:
    """The more central a file is, the sooner it is shown in detail."""
    rank = at / total
    place = Place(file.path, file.path, 1, max(1, file.lines))
    if file.skipped or file.role.is_foreign:
        why = file.role if file.role.is_foreign else "not indexed"
        return fixed_entry(8 + rank, f"{printable_path(file.path)} ({why})", place)
    definitions = snapshot.graph.definitions(file.path)
    outer = {at for at, each in enumerate(definitions) if each.kind in ("namespace", "module")} | {-1}
    top = [each for each in definitions if each.parent in outer and each.kind != "namespace"]
    is_code = language_of(file.path) is not None
    delay = 0 if is_code and file.role == Role.SOURCE else 2
    lead = f"{file.path}:1-{file.lines}" if file.lines else file.path
    forms = [Form(2 + delay + (rank if at < 150 else 2 + rank), lead)]
    if top:
        notable = [each for each in top if each.kind in CLASSES or each.kind in FUNCTIONS] or top
        forms.append(Form(3 + delay + rank, f"{lead}: {join_names((each.name for each in notable), 12)}"))
    if is_code and 0 < len(top) <= 150:
        head = f"{lead} — {file.doc}" if file.doc else lead
        for priority, detailed in ((4.5, False), (7, True)):
            outline = _outline(file.path, definitions, top, detailed)
            forms.append(Form(priority + delay + 3 * rank, "\n".join([head, *outline])))
    return Entry(forms, place)


def _outline(path: str, definitions: list[Definition], top: list[Definition], detailed: bool) -> list[str]:
    """List the `top` definitions and their members. If `detailed`, add doc sentences and the methods' signatures."""

    def signature(definition: Definition, with_doc: bool = False) -> str:
        return format_signature(Symbol(path, definition), qualified=False, with_doc=with_doc)

    members: dict[Definition, list[Definition]] = {}
    for each in definitions:
        if each.parent >= 0 and definitions[each.parent].kind in CONTAINERS:
            members.setdefault(definitions[each.parent], []).append(each)
    lines = []
    for each in top:
        only_name = each.kind == "variable" and len(each.signature) > 60 and not (detailed and each.doc)
        lines.append(f"  {each.start}-{each.end} {each.name if only_name else signature(each, detailed)}")
        inside = [member for member in members.get(each, ()) if member not in top]
        methods = [member for member in inside if member.kind in FUNCTIONS] if detailed else []
        if names := [member.name for member in inside if member not in methods]:
            lines.append(f"    {join_names(names, 40)}")
        lines += (f"    {member.start}-{member.end} {signature(member)}" for member in methods)
    return lines


def _key_code(snapshot: Snapshot, ranked: list[RankedSymbol]) -> Section:
    shown: list[LineRange] = []
    entries: list[Entry] = []
    for each in ranked:
        path, definition, at = each.path, each.definition, len(entries)
        start, end = definition.start, definition.end
        if definition.kind not in FUNCTIONS or not definition.has_body or end - start >= _MAX_KEY_FUNCTION_LINES:
            continue
        if any(other.path == path and other.start <= end and start <= other.end for other in shown):
            continue
        shown.append(LineRange(path, start, end))
        text, place = snapshot.text(path), Place(definition.qualname, path, start, end)
        code = f"{place}{mark_if(text.unsaved, 'unsaved')}\n{fence_code(path, text.between(start, end), start)}"
        entries.append(Entry([Form(3.9 if at < 4 else 5 + at / 5, code, shown[-1])], place))
        if len(entries) == _MAX_KEY_FUNCTIONS:
            break
    advice = "(Ask for other code by its path:start-end.)"
    return Section("Key code", entries, "## Key code, the most used first", lambda _: advice)
