"""Makes the brief pack: what the project is, the files being worked on, and its central symbols."""

import posixpath
import re
from collections import Counter

from ctxls.code.graph.index.reader import IndexedFile
from ctxls.code.graph.ranking import RankedSymbol
from ctxls.code.languages import language_of
from ctxls.code.languages.facts import CLASSES
from ctxls.code.packs.formatting import join_names, pluralize
from ctxls.code.packs.layout import REQUIRED, Entry, Form, Section, fixed_entry
from ctxls.code.packs.pack import Place
from ctxls.code.packs.scopes import FolderScope
from ctxls.code.snapshot import Snapshot

_MAX_CENTRAL_FILES = 150
_MAX_WORKING_FILES = 10
_MAX_README_CHARACTERS = 400
_MARKUP = re.compile(r"!\[[^\]]*\]\([^)]*\)|<!--.*?-->|</?[a-zA-Z][^>]*>|```.*?```|\*\*|__", re.DOTALL)
_LINK = re.compile(r"\[([^\]]*)\][(\[][^)\]]*[)\]]")


def overview_sections(snapshot: Snapshot, folder: FolderScope) -> list[Section]:
    files = snapshot.graph.files(folder.path)
    own_paths = [file.path for file in files if not file.skipped and not file.role.is_foreign]
    uncommitted = snapshot.history.changed_files(set(own_paths).__contains__) if snapshot.history else []
    return [
        _project(snapshot, folder, files, own_paths),
        _working_set(snapshot, uncommitted),
        _central_symbols(snapshot, folder, files, uncommitted),
    ]


def _project(snapshot: Snapshot, folder: FolderScope, files: list[IndexedFile], own_paths: list[str]) -> Section:
    title = f"# {folder.path or snapshot.root.name}: {pluralize(len(files), 'file') if files else 'no files to index'}"
    if languages := Counter(language.name for path in own_paths if (language := language_of(path))):
        title += f" ({', '.join(f'{count:,} {name}' for name, count in languages.most_common(4))})"
    if snapshot.history and snapshot.history.branch:
        title += f", on branch {snapshot.history.branch}"
    entries = [fixed_entry(REQUIRED, title)]
    if quotation := _quote_readme(snapshot, folder, files):
        entries.append(fixed_entry(1, quotation))
    inside = (path[len(folder.path) :].partition("/") for path in own_paths)
    if folders := Counter(name for name, slash, _ in inside if slash and not name.startswith(".")):
        sizes = (f"{name}/ ({count:,})" for name, count in folders.most_common())
        entries.append(fixed_entry(2, f"Folders: {join_names(sizes, 12)}"))
    return Section("Project", entries)


def _quote_readme(snapshot: Snapshot, folder: FolderScope, files: list[IndexedFile]) -> str:
    """Quote the start of the README's first paragraph of prose."""
    paths = (file.path for file in files if not file.skipped)
    readmes = [path for path in paths if path[len(folder.path) :].lower().partition(".")[0] == "readme"]
    if not (readme := min(readmes, key=len, default=None)):
        return ""
    content = _LINK.sub(r"\1", _MARKUP.sub("", snapshot.text(readme).content[:20_000]))
    for paragraph in re.split(r"\n\s*\n", content):
        lines = [line for line in paragraph.splitlines() if not re.match(r"\s*(#|\.\. |:|\||[-=~*]{3})", line)]
        words = " ".join(" ".join(lines).split()).lstrip("> ")
        if len(words) > 10 and re.search(r"\w\w[.。](\s|$)|。", words) and "===" not in paragraph:
            sentences = re.match(rf".{{1,{_MAX_README_CHARACTERS}}}[.。](?=\s|$)", words)
            return f'{readme} says: "{sentences[0]}"' if sentences else ""
    return ""


def _working_set(snapshot: Snapshot, uncommitted: list[str]) -> Section:
    activity, cursor = snapshot.activity, snapshot.activity.cursor
    paths = list(filter(snapshot.has_text, dict.fromkeys([*activity.paths, *uncommitted])))
    entries = []
    for at, path in enumerate(paths[:_MAX_WORKING_FILES]):
        text, marks = snapshot.text(path), []
        if cursor and cursor.path == path:
            symbol = snapshot.graph.symbol_at(path, cursor.line)
            marks.append(f"cursor at line {cursor.line}" + (f" in {symbol.definition.qualname}" if symbol else ""))
        elif path in activity.open or path in activity.visible:
            marks.append("open")
        if text.unsaved or path in activity.edited:
            marks.append("unsaved" if text.unsaved else "edited")
        if path in uncommitted:
            marks.append("uncommitted")
        place = Place(path, path, 1, len(text.lines) or 1)
        entries.append(fixed_entry(1.5 + at / 2, f"{path} ({', '.join(marks)})", place))
    return Section("Working set", entries, "## Being worked on", lambda n: f"({n:,} more.)", len(paths))


def _central_symbols(
    snapshot: Snapshot, folder: FolderScope, files: list[IndexedFile], uncommitted: list[str]
) -> Section:
    by_file: dict[str, list[RankedSymbol]] = {}
    for each in snapshot.ranking().symbols(snapshot.activity.paths or uncommitted[:_MAX_WORKING_FILES]):
        is_outermost = "." not in each.definition.qualname or each.definition.kind in CLASSES
        has_room = each.path in by_file or len(by_file) < _MAX_CENTRAL_FILES
        if is_outermost and has_room and each.path.startswith(folder.path):
            by_file.setdefault(each.path, []).append(each)
    by_folder: dict[str, list[Entry]] = {"": []}  # The files at the top level come first.
    for at, (path, symbols) in enumerate(by_file.items()):
        by_folder.setdefault(posixpath.dirname(path), []).append(_file_entry(path, symbols, at))
    advice = "Ask for a name or a file with mode scoped, or for a folder with mode full."
    return Section(
        "Central symbols",
        [entry for entries in by_folder.values() for entry in entries],
        "## Central symbols, the most used first",
        lambda n: f"({pluralize(n, 'more code file')}. {advice})",
        sum(1 for file in files if language_of(file.path)),
    )


def _file_entry(path: str, symbols: list[RankedSymbol], at: int) -> Entry:
    parent, name = posixpath.split(path)
    names = list(dict.fromkeys(each.definition.name for each in symbols if each.score >= symbols[0].score / 30))
    lead = f"  {name}: " if parent else f"{name}: "
    forms = [Form(3 + at / 10, lead + ", ".join(names[:2])), Form(4 + at / 4, lead + ", ".join(names[:6]))]
    best = symbols[0].definition
    if at < 12 and best.doc:
        forms.append(Form(5 + at / 3, lead + ", ".join([f"{best.name} ({best.doc.rstrip('.')})", *names[1:6]])))
    return Entry(forms, Place(best.qualname, path, best.start, best.end), f"{parent}/" if parent else "")
