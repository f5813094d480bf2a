"""The lines that hold a name although the call graph does not list them: strings, templates, dynamic uses."""

import heapq
import posixpath
from collections.abc import Iterable

from ctxls.code.files.roles import Role, role_of
from ctxls.code.files.text import shown_path
from ctxls.code.graph.index.stored import Incoming
from ctxls.code.graph.inheritance import constructs
from ctxls.code.graph.occurrences import OccurrenceQuery, Occurrences, Site
from ctxls.code.graph.view import Graph, Symbol
from ctxls.code.languages import language_of
from ctxls.code.languages.language import closeness
from ctxls.code.packs.layout import Entry, Form, Place, Section, more
from ctxls.code.packs.material import Material
from ctxls.code.packs.phrases import counted, listed, quoted_line

USES = "@uses"
FIRST_FEW = 4
NO_OCCURRENCES = Occurrences("", {}, {})

_FILES_COMPARED = 8
_FILES_NAMED = 3
_PROSE = (".md", ".markdown", ".rst", ".txt", ".adoc")


def module_name(path: str) -> str:
    """Return the word by which other files name this one."""
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    return posixpath.basename(folder) if folder and name in ("__init__", "index", "mod") else name


def written_name(graph: Graph, path: str, subject: Symbol | None) -> str:
    """Return the word that a use of the subject holds, or of the file if there is no subject. It may have none."""
    if subject is None:
        return module_name(path) if language_of(path) else ""
    if subject.definition.kind in ("test", "heading"):  # their names are sentences
        return ""
    owner = graph.parent(subject) if constructs(subject) else None
    return (owner or subject).definition.name


def sites_of(uses: Iterable[Incoming]) -> set[Site]:
    return {(each.path, line) for each in uses for line in each.lines}


def defining_sites(subject: Symbol | None) -> set[Site]:
    """Overloads and declarations are not among them: a rename must find those."""
    return {(subject.path, subject.definition.line)} if subject else set()


def sites_within(path: str, start: int, end: int) -> set[Site]:
    return {(path, line) for line in range(start, end + 1)}


def other_occurrences(
    material: Material, path: str, subject: Symbol | None, listed_uses: set[Site], *, exhaustive: bool = False
) -> Occurrences:
    """Return the occurrences of the name that are neither its definition nor one of those uses."""
    name = written_name(material.graph, path, subject)
    if not name:
        return NO_OCCURRENCES
    found = material.occurrences(OccurrenceQuery(name, exhaustive))
    return found.without(listed_uses | defining_sites(subject))


def most_telling(graph: Graph, others: Occurrences, near: str, most: int) -> list[Site]:
    """Return the likeliest hidden uses: near and in source first, file by file, imports and namesakes last."""
    paths = heapq.nsmallest(_FILES_COMPARED, others.lines, key=lambda path: (*_remoteness(path, near), path))
    ranked, telling_files = [], 0
    for order, path in enumerate(paths):
        namesakes = (each for each in graph.definitions(path) if each.name == others.name)
        plain = graph.import_lines(path) | {line for each in namesakes for line in range(each.start, each.line + 1)}
        lines = sorted(others.lines[path], key=plain.__contains__)[:most]
        ranked += [(line in plain, turn, order, path, line) for turn, line in enumerate(lines)]
        if lines[0] not in plain and (telling_files := telling_files + 1) == most:
            break
    return [(path, line) for *_, path, line in sorted(ranked)[:most]]


def _remoteness(path: str, near: str) -> tuple[bool, bool, bool, int]:
    """The graph sees nothing in a template or a config, so such a file comes before code."""
    return path.endswith(_PROSE), role_of(path) != Role.SOURCE, bool(language_of(path)), -closeness(path, near)


def line_at(material: Material, site: Site) -> str:
    """Return the line's text, or nothing if it is long or its file is not served."""
    path, line = site
    file = material.graph.file(path)
    if file is None or file.skipped:
        return ""
    return quoted_line("".join(material.text(path).between(line, line))) or ""


def quoted(material: Material, site: Site, mark: str = "") -> str:
    path, line = site
    code = line_at(material, site)
    if code and material.text(path).unsaved:
        mark += " (unsaved)"
    if not code.isascii() and material.text(path).guessed_encoding:
        mark += " (encoding guessed)"
    return f"{shown_path(path)}:{line}{mark}  {code}".rstrip()


def how_many(others: Occurrences, noun: str) -> str:
    return f"at least {counted(others.total, noun)}" if others.stopped else counted(others.total, noun)


def tally(others: Occurrences) -> str:
    if others.stopped:
        return f"{how_many(others, 'line')} (the word is common, so counting stopped)"
    return f"{how_many(others, 'line')} in {counted(len(others.lines), 'file')}"


def not_searched(unsearched: dict[str, str], most: int = _FILES_NAMED) -> str:
    """Return a line that names those files, or nothing if there is none."""
    named = listed((f"{shown_path(path)} ({reason})" for path, reason in sorted(unsearched.items())), most)
    return f"Not searched: {named}." if named else ""


def unsearched_section(unsearched: dict[str, str], most: int = _FILES_NAMED) -> Section:
    entries = [Entry([Form(2, not_searched(unsearched, most))])] if unsearched else []
    rest = more(len(entries), entries, lambda _: f"({counted(len(unsearched), 'file')} not searched.)")
    return Section("Not searched", entries, rest=rest)


def occurrence_sections(material: Material, others: Occurrences, near: str, scope: str) -> list[Section]:
    """`scope` names the code whose name it is."""
    entries = []
    for at, site in enumerate(most_telling(material.graph, others, near, FIRST_FEW)):
        path, line = site
        forms = [Form(4.1 + at / 100, f"{shown_path(path)}:{line}"), Form(5.2 + at / 100, quoted(material, site))]
        entries.append(Entry(forms, Place(others.name, path, line, line)))
    heading = f"## Other occurrences of `{others.name}`: {tally(others)}"
    how = f"ask for {USES}:{scope}"
    rest = more(others.total, entries, lambda n: f"({n:,} more: {how})")
    if others.stopped:
        rest = more(len(entries) + 1, entries, lambda _: f"(For all of them, {how})")
    return [Section("Other occurrences", entries, heading, rest), unsearched_section(others.unsearched)]
