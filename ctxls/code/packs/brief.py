"""The brief pack: what the project is, its central symbols, and the files being worked on."""

import posixpath
import re
from collections import Counter

from ctxls.code.graph.index.stored import File
from ctxls.code.graph.ranking import Ranked
from ctxls.code.languages import language_of
from ctxls.code.languages.facts import CLASSES
from ctxls.code.packs.layout import REQUIRED, Entry, Form, Place, Section, more
from ctxls.code.packs.material import Material
from ctxls.code.packs.phrases import counted, listed
from ctxls.code.packs.scopes import FolderScope

_MOST_FILES = 150
_WORKING_FILES = 10
_LONGEST_ABOUT = 400
_MARKUP = re.compile(r"!\[[^\]]*\]\([^)]*\)|<!--.*?-->|</?[a-zA-Z][^>]*>|```.*?```|\*\*|__", re.DOTALL)


def brief_sections(material: Material, folder: FolderScope) -> list[Section]:
    files = material.graph.files(folder.path)
    own = {file.path for file in files if not file.skipped and not file.role.foreign}
    changed = material.history.changed_files(own.__contains__) if material.history else []
    return [
        _project(material, folder, files),
        _working_set(material, changed),
        _central(material, folder, files, changed),
    ]


def _project(material: Material, folder: FolderScope, files: list[File]) -> Section:
    own = [file for file in files if not file.role.foreign and not file.skipped]
    languages = Counter(language.name for file in own if (language := language_of(file.path)))
    code = ", ".join(f"{count:,} {name}" for name, count in languages.most_common(4))
    branch = material.history.branch if material.history else None
    title = f"# {folder.path or material.root.name}: {counted(len(files), 'file') if files else 'no files to index'}"
    title += (f" ({code})" if code else "") + (f", on branch {branch}" if branch else "")
    entries = [Entry([Form(REQUIRED, title)])]
    if about := _about(material, folder, files):
        entries.append(Entry([Form(1, about)]))
    inside = (file.path[len(folder.path) :].partition("/") for file in own)
    folders = Counter(name for name, slash, _ in inside if slash and not name.startswith("."))
    if folders:
        entries.append(
            Entry([Form(2, f"Folders: {listed((f'{name}/ ({n:,})' for name, n in folders.most_common()), 12)}")])
        )
    return Section("Project", entries)


def _about(material: Material, folder: FolderScope, files: list[File]) -> str:
    """The first paragraph of the README that is prose."""
    readmes = (f for f in files if f.path[len(folder.path) :].lower().partition(".")[0] == "readme" and not f.skipped)
    readme = min(readmes, key=lambda file: len(file.path), default=None)
    content = _MARKUP.sub("", material.text(readme.path).content[:20_000]) if readme else ""
    for paragraph in re.split(r"\n\s*\n", re.sub(r"\[([^\]]*)\][(\[][^)\]]*[)\]]", r"\1", content)):
        lines = [line for line in paragraph.splitlines() if not re.match(r"\s*(#|\.\. |:|\||[-=~*]{3})", line)]
        words = " ".join(" ".join(lines).split()).lstrip("> ")
        if readme and len(words) > 10 and re.search(r"\w\w[.。](\s|$)|。", words) and "===" not in paragraph:
            sentences = re.match(rf".{{1,{_LONGEST_ABOUT}}}[.。](?=\s|$)", words)
            return f'{readme.path} says: "{sentences[0]}"' if sentences else ""
    return ""


def _working_set(material: Material, changed: list[str]) -> Section:
    activity = material.activity
    paths = [
        path
        for path in dict.fromkeys([*activity.paths, *changed])
        if (file := material.graph.file(path)) and not file.skipped
    ]
    entries = []
    for at, path in enumerate(paths[:_WORKING_FILES]):
        text = material.text(path)
        marks = []
        if activity.cursor and activity.cursor.path == path:
            symbol = material.graph.around(path, activity.cursor.line)
            marks.append(
                f"cursor at line {activity.cursor.line}" + (f" in {symbol.definition.qualname}" if symbol else "")
            )
        elif path in activity.open or path in activity.visible:
            marks.append("open")
        marks += ["unsaved"] if text.unsaved else ["edited"] if path in activity.edited else []
        marks += ["uncommitted"] * (path in changed)
        entries.append(
            Entry(
                [Form(1.5 + at / 2, f"{path} ({', '.join(marks)})")],
                Place(path, path, 1, len(text.lines) or 1),
            )
        )
    return Section("Working set", entries, "## Being worked on", more(len(paths), entries, lambda n: f"({n:,} more.)"))


def _central(material: Material, folder: FolderScope, files: list[File], changed: list[str]) -> Section:
    focus = material.activity.paths or changed[:_WORKING_FILES]
    by_file: dict[str, list[Ranked]] = {}
    for each in material.ranking().symbols(focus):
        outermost = "." not in each.definition.qualname or each.definition.kind in CLASSES
        if outermost and each.path.startswith(folder.path) and (each.path in by_file or len(by_file) < _MOST_FILES):
            by_file.setdefault(each.path, []).append(each)
    first_seen: dict[str, int] = {}
    placed = []
    for at, (path, symbols) in enumerate(by_file.items()):
        parent, name = posixpath.split(path)
        names = list(dict.fromkeys(each.definition.name for each in symbols if each.score >= symbols[0].score / 30))
        lead = f"{'  ' * bool(parent)}{name}: "
        forms = [
            Form(3 + at / 10, lead + ", ".join(names[:2])),
            Form(4 + at / 4, lead + ", ".join(names[:6])),
        ]
        best = symbols[0].definition
        if at < 12 and best.doc:
            others = "".join(f", {each}" for each in names[1:6])
            forms.append(Form(5 + at / 3, f"{lead}{best.name} ({best.doc.rstrip('.')}){others}"))
        entry = Entry(forms, Place(best.qualname, path, best.start, best.end), f"{parent}/" if parent else "")
        placed.append((first_seen.setdefault(parent, at if parent else -1), at, entry))
    entries = [entry for _, _, entry in sorted(placed, key=lambda each: each[:2])]
    code = sum(1 for file in files if language_of(file.path))
    advice = "Ask for a name or a file with mode scoped, or for a folder with mode full."
    rest = more(code, entries, lambda n: f"({counted(n, 'more code file')}. {advice})")
    return Section("Central symbols", entries, "## Central symbols, the most used first", rest)
