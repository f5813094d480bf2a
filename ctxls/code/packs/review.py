"""The pack for a change: totals, then the changed symbols, their callers and the tests to run."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

from ctxls.base.errors import CtxlsError
from ctxls.code.files.comparison import FileChange, WorkingFiles, commit_named, compare
from ctxls.code.files.git import absence
from ctxls.code.files.roles import Role, role_of
from ctxls.code.files.text import Text, Unreadable, shown_path
from ctxls.code.packs.impact import impact_sections
from ctxls.code.packs.layout import REQUIRED, Count, Entry, Form, Place, Section, more
from ctxls.code.packs.material import Material
from ctxls.code.packs.phrases import counted, fenced
from ctxls.code.packs.touched import Touched, touched_by

UNCOMMITTED = "@changes"
_RANGE = re.compile(r"(?P<old>(?:[^\s.]|\.(?!\.))*)(?P<dots>\.\.\.?)(?P<new>(?:[^\s./\\](?:[^\s.]|\.(?!\.))*)?)")
_MOST_ENTRIES = 600
_LONG_DIFF = 120  # lines, past which its start is worth showing alone


class Changes(NamedTuple):
    old: str
    new: str | None = None  # None for the files as they are
    from_fork: bool = False
    within: str = ""  # a file or a folder

    @classmethod
    def named(cls, scope: str) -> "Changes | None":
        scope, _, path = scope.partition(" -- ")
        within = posixpath.normpath(path.strip())
        found = cls._without_path(scope.strip())
        return found._replace(within=within) if found and within != "." else found

    @classmethod
    def _without_path(cls, scope: str) -> "Changes | None":
        name, _, since = scope.partition(":")
        if name == UNCOMMITTED:
            return cls._without_path(since) or cls(since, from_fork=bool(since))
        match = _RANGE.fullmatch(scope)
        if not match or match["old"].endswith(("/", "\\")) or not (match["old"] or match["new"]):
            return None
        return cls(match["old"] or "HEAD", match["new"] or "HEAD", match["dots"] == "...")

    @property
    def scope(self) -> str:
        """Return the scope of all of them, whatever file they were narrowed to."""
        if self.new is None:
            return f"{UNCOMMITTED}:{self.old}" if self.old else UNCOMMITTED
        return f"{self.old}{'...' if self.from_fork else '..'}{self.new}"

    @property
    def title(self) -> str:
        where = f" to {self.within}" if self.within else ""
        if self.new is None:
            return f"Changes{where} since {self.old}" if self.old else f"Uncommitted changes{where}"
        return f"Changes{where} in {self.scope}"


def _compared(material: Material, changes: Changes) -> list[FileChange]:
    if material.history is None:
        raise CtxlsError(f"There are no changes to show: {absence(material.root)}.")
    repository, settings = material.history.repository, material.history.settings
    old = commit_named(repository, changes.old) if changes.old else repository.commit_id("HEAD")
    new = commit_named(repository, changes.new or "HEAD") if changes.new or changes.from_fork else None
    if changes.from_fork and old and new and (old := repository.merge_base(old, new)) is None:
        raise CtxlsError(f"{changes.old} and {changes.new or 'HEAD'} have no commit in common.")

    def present(path: str) -> Text:
        file = material.graph.file(path)
        if file is None or file.skipped:
            raise Unreadable(path, file.skipped if file else "it is not indexed")
        return material.text(path)

    edited = (path for path in material.activity.edited if (file := material.graph.file(path)) and not file.skipped)
    working = WorkingFiles(present, [path for path in edited if material.text(path).unsaved])
    return compare(repository, settings, old, new if changes.new and new else working, changes.within)


def review_sections(material: Material, changes: Changes) -> list[Section]:
    files = sorted(_compared(material, changes), key=lambda each: list(Role).index(role_of(each.path)))
    touched = {each.path: touched_by(each) for each in files if _is_shown(each, changes)}
    symbols = [each for found in touched.values() for each in found if each.old or each.new]
    lines = [f"# {changes.title}: {_totals(files, len(symbols)) if files else 'none'}"]
    if unread := sum(1 for each in files if each.unread):
        lines.append(f"Not shown: {counted(unread, 'file')}, for the reason that stands beside each.")
    if any(each.difference.missing for each in files):
        lines.append("This clone is partial, and ctxls never fetches. `git diff` does: run it, then ask again.")
    if not changes.new and material.graph.file(".gitmodules"):
        lines.append("What is uncommitted inside a submodule is not compared.")
    if files and changes.new:
        lines.append(f"Changed lines are numbered as in {changes.new}; callers and tests are as they stand now.")
    how = f"ask for a file or folder as `{changes.scope} -- PATH`."
    return [
        Section("Totals", [Entry([Form(REQUIRED, "\n".join(lines))])]),
        _changed(files, touched, changes, how, material.count),
        *impact_sections(material, files, symbols, how),
    ]


def _is_shown(file: FileChange, changes: Changes) -> bool:
    """Vendored and generated files are shown only to one who asks for them."""
    return not file.unread and (not role_of(file.path).foreign or file.path == changes.within)


def _totals(files: list[FileChange], symbols: int) -> str:
    sizes = [each.difference.size for each in files if each.difference.size is not None]
    if not sizes:
        return f"{counted(len(files), 'file')}, lines not counted"
    lines = f"+{sum(each.added for each in sizes):,} -{sum(each.removed for each in sizes):,}"
    if len(sizes) < len(files):
        lines += f" in the {len(sizes):,} that could be counted"
    return f"{counted(len(files), 'file')}, {lines}, {counted(symbols, 'symbol')}"


def _heading(file: FileChange) -> str:
    old, new, size, binary, _ = file.difference
    marks = []
    if old is None or new is None:
        marks.append("new" if new else "deleted")
    else:
        if old.path != new.path:
            marks.append(f"was {shown_path(old.path)}")
        if old.mode != new.mode:
            marks.append(f"mode {old.mode} to {new.mode}")
    if file.new and file.new.unsaved:
        marks.append("unsaved")
    elif binary:
        marks.append("binary to git")
    if size is not None and (any(size) or not binary):
        marks.append(f"+{size.added} -{size.removed}")
    if guessed := next((text.guessed_encoding for text in (file.new, file.old) if text and text.guessed_encoding), ""):
        marks.append(f"encoding guessed as {guessed}")
    return shown_path(file.path) + (f" ({', '.join(marks)})" if marks else "")


def _why_no_diff(file: FileChange, changes: Changes) -> str:
    old, new, size, binary, _ = file.difference
    if file.unread:
        return f": not shown, as {file.unread}"
    if not _is_shown(file, changes):
        return f": {role_of(file.path)}, so ask for `{changes.scope} -- {file.path}` to see it"
    if old and new and size and (any(size) or binary):
        return ": only line ends, the encoding or masked secrets differ"
    return ""


def _changed(
    files: list[FileChange], touched: dict[str, list[Touched]], changes: Changes, how: str, count: Count
) -> Section:
    entries: list[Entry] = []
    for at, file in enumerate(files):
        heading, share, found = _heading(file), at / len(files), touched.get(file.path, [])
        if len(entries) > _MOST_ENTRIES:
            break
        if not found:
            entries.append(Entry([Form(1.5 + share, heading + _why_no_diff(file, changes))]))
        for order, each in enumerate(found[:_MOST_ENTRIES]):
            entries.append(_symbol_entry(each, heading, file, (1.5 if order < 3 else 3.5) + share, count))
    total = sum(len(touched.get(file.path, [])) or 1 for file in files)
    rest = more(total, entries, lambda n: f"({counted(n, 'more change')}: raise max_tokens, or {how})")
    abridged = f"(For the diffs that are left out: raise max_tokens, or {how})"
    return Section("Changed", entries, "## Changed", rest, abridged)


def _symbol_entry(touched: Touched, heading: str, file: FileChange, priority: float, count: Count) -> Entry:
    name = next((each.qualname for each in (touched.new, touched.old) if each), "(top level)")
    what = "removed" if file.new is None else "added" if file.old is None else touched.what
    place = None if what == "removed" else Place(name, touched.path, *touched.span)
    line = f"  {place.path}:{place.start}-{place.end} {name}: {what}" if place else f"  {name}: {what}"
    diff = touched.diff()
    if not diff:
        return Entry([Form(priority, line)], place, heading)
    added, removed = sum(len(each.new) for each in touched.hunks), sum(len(each.old) for each in touched.hunks)
    # Short diffs come first, the source's before the tests', and changes before what is all new or all gone.
    later = min(len(diff) / _LONG_DIFF, 1)
    if role_of(touched.path) != Role.SOURCE:
        later += 1.5
    if what in ("added", "removed"):
        later += 1
    forms = [Form(priority, f"{line} (+{added} -{removed}, diff left out)")]
    if len(diff) > _LONG_DIFF:
        forms.append(Form(10 + later, _start_of(line, touched.path, diff, count)))
    forms.append(Form(5 + later, f"{line}\n{fenced(touched.path, diff, 'diff')}"))
    return Entry(forms, place, heading)


def _start_of(line: str, path: str, diff: list[str], count: Count) -> Callable[[int], str | None]:
    """Return the form that gives as much of a long diff as a number of tokens can hold."""

    def written(rows: int) -> str:
        return f"{line} (only {rows:,} of its diff's {len(diff):,} lines)\n{fenced(path, diff[:rows], 'diff')}"

    def within(tokens: int) -> str | None:
        lengths = range(min(len(diff), tokens))
        too_many = bisect_left(lengths, True, key=lambda rows: count(f"{written(rows)}\n") > tokens)
        return written(too_many - 1) if too_many > 10 else None

    return within
