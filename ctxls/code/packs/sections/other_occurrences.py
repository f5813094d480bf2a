"""Finds the lines that hold a name although the call graph does not list them: strings, templates, dynamic uses."""

import heapq
import posixpath
from collections.abc import Iterable

from ctxls.code.files.file_roles import Role, role_of
from ctxls.code.files.file_text import printable_path
from ctxls.code.graph.calls import calls_by_name
from ctxls.code.graph.index.reader import IncomingUses
from ctxls.code.graph.inheritance import is_constructor
from ctxls.code.graph.occurrences import Occurrences, Site
from ctxls.code.graph.queries import Graph, Symbol
from ctxls.code.languages import language_of, rules_for
from ctxls.code.languages.language import shared_path_depth
from ctxls.code.packs.formatting import join_names, pluralize, quote_line
from ctxls.code.packs.layout import Entry, Form, Section, fixed_entry, more_line
from ctxls.code.packs.pack import Place
from ctxls.code.packs.scopes import USES, Region
from ctxls.code.snapshot import Snapshot

_MAX_FILES_COMPARED = 8
_MAX_CODE_FILES_CHECKED = 12
_MAX_UNEXPLAINED = 16  # If more lines of code than this hold the name, it is a common word, and only a few are shown.
_FEW = 3
_COMMENT_STARTS = ("# ", "#: ", "//", "/*", "* ")
_PROSE_SUFFIXES = (".md", ".markdown", ".rst", ".txt", ".adoc")


def module_name(path: str) -> str:
    """Return the word by which other files name this one."""
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    return posixpath.basename(folder) if folder and name == rules_for(path).folder_module else name


def name_in_uses(graph: Graph, path: str, subject: Symbol | None) -> str:
    """Return the word that a use of the subject holds, or of the file if there is no subject. It may be empty."""
    if subject is None:
        return module_name(path) if language_of(path) else ""
    if subject.definition.kind in ("test", "heading"):  # Their names are sentences.
        return ""
    owner = graph.parent(subject) if is_constructor(subject) else None
    return (owner or subject).definition.name


def sites_of(uses: Iterable[IncomingUses]) -> set[Site]:
    return {(each.path, line) for each in uses for line in each.lines}


def sites_within(path: str, start: int, end: int) -> set[Site]:
    return {(path, line) for line in range(start, end + 1)}


def find_other_occurrences(snapshot: Snapshot, region: Region, known: set[Site], *, exhaustive: bool) -> Occurrences:
    """Return the name's occurrences, less its definition and the `known` sites. A rename needs overloads: they stay."""
    subject = region.subject
    name = name_in_uses(snapshot.graph, region.path, subject)
    definition = {(subject.path, subject.definition.line)} if subject else set()
    others = snapshot.occurrences(name, exhaustive).without(known | definition)
    if subject is None or subject.definition.kind != "method":
        return others
    # A call by this name is missing from the known ones only if its receiver cannot have the method.
    by_name = sites_of(calls_by_name(snapshot.graph, subject.path, name, is_member=True))
    return others._replace(ruled_out=frozenset(by_name - known))


def likeliest_uses(graph: Graph, others: Occurrences, near: str, limit: int = 4) -> list[Site]:
    """Pick the occurrences most likely to be uses: one from each near file in turn, and imports and namesakes last."""

    def distance(path: str) -> tuple[bool, bool, bool, int, str]:
        # The graph sees nothing in a template or a config, so such a file comes before code.
        is_prose, is_code = path.endswith(_PROSE_SUFFIXES), bool(language_of(path))
        return is_prose, role_of(path) != Role.SOURCE, is_code, -shared_path_depth(path, near), path

    others = others.less_ruled_out()
    ranked, likely_files = [], 0
    for order, path in enumerate(heapq.nsmallest(_MAX_FILES_COMPARED, others.lines, key=distance)):
        namesakes = (each for each in graph.definitions(path) if each.name == others.name)
        unlikely = graph.import_lines(path).union(*(range(each.start, each.line + 1) for each in namesakes))
        lines = sorted(others.lines[path], key=unlikely.__contains__)[:limit]
        ranked += [(line in unlikely, turn, order, path, line) for turn, line in enumerate(lines)]
        if lines[0] not in unlikely and (likely_files := likely_files + 1) == limit:
            break
    return [(path, line) for *_, path, line in sorted(ranked)[:limit]]


def code_at(snapshot: Snapshot, site: Site) -> str:
    """Return the line's text, or an empty string if it is long or its file is not served."""
    path, line = site
    return quote_line("".join(snapshot.text(path).between(line, line))) if snapshot.has_text(path) else ""


def format_site(snapshot: Snapshot, site: Site, mark: str = "") -> str:
    path, line = site
    code = code_at(snapshot, site)
    if code and snapshot.text(path).unsaved:
        mark += " (unsaved)"
    if not code.isascii() and snapshot.text(path).guessed_encoding:
        mark += " (encoding guessed)"
    return f"{printable_path(path)}:{line}{mark}  {code}".rstrip()


def format_totals(others: Occurrences) -> str:
    lines = pluralize(others.total, "line")
    if others.stopped:
        return f"at least {lines} (the word is common, so counting stopped)"
    return f"{lines} in {pluralize(len(others.lines), 'file')}"


def format_unsearched(unsearched: dict[str, str], limit: int) -> str:
    """Return a line that names those files with their reasons, or an empty string if there are none."""
    names = join_names((f"{printable_path(path)} ({reason})" for path, reason in sorted(unsearched.items())), limit)
    return f"Not searched: {names}." if names else ""


def unsearched_section(unsearched: dict[str, str], limit: int = 3) -> Section:
    entries = [fixed_entry(2, format_unsearched(unsearched, limit))] if unsearched else []
    return Section("Not searched", entries, more=lambda _: f"({pluralize(len(unsearched), 'file')} not searched.)")


def _unexplained(graph: Graph, path: str, name: str, lines: set[int]) -> set[int]:
    """Drop the lines that only import the name, or that define or certainly use something else of that name.

    Each step loads more of the file's facts, so it is taken only while lines are left.
    """
    lines = lines - {each.line for each in graph.definitions(path) if each.name == name}
    for (_, key, _, certain), used_at in graph.outgoing(path).items() if lines else ():
        if certain and key.rpartition(".")[2] == name:
            lines.difference_update(used_at)
    return lines - graph.import_lines(path) if lines else lines


def _possibly_missed_uses(snapshot: Snapshot, others: Occurrences, near: str) -> list[Site]:
    """Return the occurrences that may be uses: those in code outside tests, and a few in templates and configs."""
    others = others.less_ruled_out()
    paths = [path for path in others.lines if role_of(path) == Role.SOURCE and not path.endswith(_PROSE_SUFFIXES)]
    paths.sort(key=lambda path: (-shared_path_depth(path, near), path))
    in_code: list[Site] = []
    for path in [path for path in paths if language_of(path)][:_MAX_CODE_FILES_CHECKED]:
        lines = _unexplained(snapshot.graph, path, others.name, set(others.lines[path]))
        sites = ((path, line) for line in sorted(lines))
        sites = (site for site in sites if not code_at(snapshot, site).startswith(_COMMENT_STARTS))
        in_code += (site for site in sites if not snapshot.graph.is_test(*site))
        if len(in_code) > _MAX_UNEXPLAINED:
            del in_code[_FEW:]
            break
    # A hidden file configures some tool, and seldom names the project's code.
    templates = [path for path in paths if not language_of(path) and "/." not in f"/{path}"]
    return [*((path, others.lines[path][0]) for path in templates[:_FEW]), *in_code]


def occurrence_sections(
    snapshot: Snapshot, others: Occurrences, near: str, scope: str, has_known_uses: bool
) -> list[Section]:
    """`scope` is that of the code whose name occurs, for the advice on how to list the rest.

    If the graph knows no use outside tests, even a mention in prose or in a test is worth showing.
    """
    sites = _possibly_missed_uses(snapshot, others, near)
    if not has_known_uses:
        sites = list(dict.fromkeys([*likeliest_uses(snapshot.graph, others, near), *sites]))
    entries = []
    for at, site in enumerate(sites):
        path, line = site
        forms = [
            Form(4.1 + at / 100, f"{printable_path(path)}:{line}"),
            Form(5.2 + at / 100, format_site(snapshot, site)),
        ]
        entries.append(Entry(forms, Place(others.name, path, line, line)))
    heading, advice = f"## Other occurrences of `{others.name}`: {format_totals(others)}", f"ask for {USES}:{scope}"
    section = Section("Other occurrences", entries, heading, more_line(advice), others.total)
    if others.stopped:  # The total is unknown, but there is always more.
        section.total = len(entries) + 1
    if others.stopped or not entries:
        section.more = lambda _: f"(For all of them, {advice})"
    return [section, unsearched_section(others.unsearched)]
