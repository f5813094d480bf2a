"""How the code got to be as it is: unsaved edits, uncommitted changes, recent commits."""

from collections.abc import Iterator

from ctxls.code.files.changes import Hunk, hunks, span_before
from ctxls.code.packs.layout import Entry, Form, Section, more
from ctxls.code.packs.material import Material
from ctxls.code.packs.phrases import counted, fenced
from ctxls.code.packs.scopes import Region

_MOST_ADDED = 4  # a longer run of added lines is not repeated: the source above has it
_MOST_REMOVED = 30
_MOST_LINES = 80


def diff_sections(material: Material, region: Region) -> list[Section]:
    text, saved = material.text(region.path), material.saved(region.path)
    start, end = region.start, region.end
    sections, entries = [], []
    if text.unsaved:
        edits = hunks(saved, text)
        mine = [each for each in edits if each.touches(start, end)]
        start, end = span_before(edits, start, end)
        if not material.in_editor:
            sections.append(_on_disk(region, mine, start, end))
        elif mine:
            entries.append(_change("Unsaved", region.path, mine, 3.5, ""))
    history = material.history
    if history is not None and start <= end:
        if not history.is_committed(region.path):
            entries += [Entry([Form(5, "The file is new: it is in no commit.")])] * bool(history.has_commits)
        for at, change in enumerate(history.changes(saved)):
            commit = change.commit
            label = f"{commit.id} {commit.date} {commit.subject[:100]}" if commit else "Uncommitted"
            how = f"`git show {commit.id}`" if commit else "`git diff HEAD`"
            if start > end:  # the code is newer than this
                break
            if change.hunks is None:
                unknown = "not compared, as the file's earlier version is missing from this clone or is not text"
                entries.append(Entry([Form(4.9, f"{label}: {unknown}. {how}")]))
                break
            if mine := [each for each in change.hunks if each.touches(start, end)]:
                entries.append(_change(label, region.path, mine, 5.5 + at if commit else 3.6, how))
            start, end = span_before(change.hunks, start, end)
    rest = more(len(entries), entries, lambda n: f"({n} more: raise max_tokens.)")
    return [*sections, Section("Changes", entries, "## Recent changes", rest)]


def _change(label: str, path: str, changes: list[Hunk], priority: float, how: str) -> Entry:
    totals = f"{label} (+{sum(len(each.new) for each in changes)} -{sum(len(each.old) for each in changes)})"
    lines = [line for each in changes for line in _diff(each)]
    forms = [Form(min(priority, 4.9), f"{totals} {how}".rstrip())]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [f"@@ {counted(len(lines) - _MOST_LINES, 'more line')} {how}".rstrip()]
    forms.append(Form(priority + 0.01, f"{totals}\n{fenced(path, lines, 'diff')}"))
    return Entry(forms)


def _diff(hunk: Hunk) -> Iterator[str]:
    added = "" if len(hunk.new) <= _MOST_ADDED else f"; {len(hunk.new)} lines added from here"
    removed = "" if len(hunk.old) <= _MOST_REMOVED else f"; {len(hunk.old)} lines removed, starting with"
    yield f"@@ line {hunk.new_start}{added}{removed}"
    yield from (f"-{line}" for line in hunk.old[:_MOST_REMOVED])
    yield from (f"+{line}" for line in hunk.new if not added)


def _on_disk(region: Region, edits: list[Hunk], start: int, end: int) -> Section:
    """An agent outside the editor patches the saved file, so it must know how that reads."""
    where = f"this is {region.path}:{start}-{end}" if start <= end else "this code is not there yet"
    entries = [Entry([Form(0.8, f"The editor has unsaved edits. In the saved file, which you would patch, {where}.")])]
    for each in edits if start <= end else ():
        shown = f"lines {each.new_start}-{each.new_end} above"
        if each.old:
            saved = f"{region.path}:{each.old_start}-{each.old_start + len(each.old) - 1}"
            lead = f"In place of {shown}" if each.new else f"Before line {each.new_start} above"
            entries.append(Entry([Form(1.5, f"{lead}, {saved} reads:\n{fenced(region.path, each.old)}")]))
        else:
            entries.append(Entry([Form(1.5, f"It does not have {shown}.")]))
    rest = more(len(entries), entries, lambda n: f"({n} more: read the file.)")
    return Section("On disk", entries, "## On disk", rest)
