"""Shows how the code came to be as it is: unsaved edits, uncommitted changes and the last commit."""

from collections.abc import Iterator

from ctxls.code.files.file_text import Text
from ctxls.code.files.git_history import GitHistory
from ctxls.code.files.line_diff import Hunk, count_lines, diff_lines, span_before
from ctxls.code.packs.formatting import fence_code, fence_diff, pluralize
from ctxls.code.packs.layout import Entry, Form, Section, fixed_entry, more_line
from ctxls.code.packs.scopes import Region
from ctxls.code.snapshot import Snapshot

_MAX_ADDED_LINES = 4  # A longer run of added lines is not repeated, since the source above has it.
_MAX_REMOVED_LINES = 30
_MAX_DIFF_LINES = 80
_MAX_COMMITTED_LINES = 4  # A commit that changed more lines than this is only named.


def _unsaved_edits(snapshot: Snapshot, region: Region) -> tuple[list[Hunk], int, int]:
    """Return the unsaved edits to the region, and its first and last lines in the saved file."""
    text = snapshot.text(region.path)
    hunks = diff_lines(snapshot.saved_text(region.path).lines, text.lines) if text.unsaved else []
    edits = [each for each in hunks if each.touches(region.start, region.end)]
    return edits, *span_before(hunks, region.start, region.end)


def on_disk_section(snapshot: Snapshot, region: Region, in_editor: bool) -> Section:
    """An agent outside the editor patches the saved file, so it must know how that reads."""
    if in_editor or not snapshot.text(region.path).unsaved:
        return Section("On disk", [])
    edits, start, end = _unsaved_edits(snapshot, region)
    where = f"this is {region.path}:{start}-{end}" if start <= end else "this code is not there yet"
    entries = [fixed_entry(0.8, f"The editor has unsaved edits. In the saved file, which you would patch, {where}.")]
    for each in edits if start <= end else ():
        shown = f"lines {each.new_start}-{each.new_end} above"
        if each.old:
            saved = f"{region.path}:{each.old_start}-{each.old_start + len(each.old) - 1}"
            lead = f"In place of {shown}" if each.new else f"Before line {each.new_start} above"
            code = fence_code(region.path, each.old, each.old_start)
            entries.append(fixed_entry(1.5, f"{lead}, {saved} reads:\n{code}"))
        else:
            entries.append(fixed_entry(1.5, f"It does not have {shown}."))
    return Section("On disk", entries, "## On disk", more_line("read the file."))


def recent_changes_section(snapshot: Snapshot, region: Region, in_editor: bool) -> Section:
    edits, start, end = _unsaved_edits(snapshot, region)
    entries = [_change_entry("Unsaved", edits, 3.5, "")] if in_editor and edits else []
    if snapshot.history is not None and start <= end:
        entries += _history_entries(snapshot.history, snapshot.saved_text(region.path), start, end)
    return Section("Changes", entries, "## Recent changes", more_line())


def _history_entries(history: GitHistory, saved: Text, start: int, end: int) -> Iterator[Entry]:
    """Follow those lines back through the file's history, until the last commit that touched them."""
    if history.blobs and saved.path not in history.blobs:
        yield fixed_entry(5, "The file is new: it is in no commit.")
    for step in history.steps(saved):
        commit = step.commit
        label = f"{commit.id} {commit.date} {commit.subject[:100]}" if commit else "Uncommitted"
        command = f"`git show {commit.id}`" if commit else "`git diff HEAD`"
        if step.hunks is None:
            why = "the file's earlier version is missing from this clone or is not text"
            yield fixed_entry(4.9, f"{label}: not compared, as {why}. {command}")
            return
        if hunks := [each for each in step.hunks if each.touches(start, end)]:
            entry = _change_entry(label, hunks, 7 if commit else 3.6, command)
            if commit and not _is_small_edit(hunks):
                entry.forms = entry.forms[:1]
            yield entry
            if commit:
                return
        start, end = span_before(step.hunks, start, end)
        if start > end:
            return


def _is_small_edit(hunks: list[Hunk]) -> bool:
    """Return whether the hunks are few lines, and show something that the present source does not."""
    lines = sum(len(each.old) + len(each.new) for each in hunks)
    return lines <= _MAX_COMMITTED_LINES and any(each.old for each in hunks)


def _change_entry(label: str, hunks: list[Hunk], priority: float, command: str) -> Entry:
    totals = f"{label} ({count_lines(hunks)})"
    lines = [line for each in hunks for line in _format_hunk(each)]
    if len(lines) > _MAX_DIFF_LINES:
        lines[_MAX_DIFF_LINES:] = [f"@@ {pluralize(len(lines) - _MAX_DIFF_LINES, 'more line')} {command}".rstrip()]
    short = Form(min(priority, 4.9), f"{totals} {command}".rstrip())
    return Entry([short, Form(priority + 0.01, f"{totals}\n{fence_diff(lines)}")])


def _format_hunk(hunk: Hunk) -> Iterator[str]:
    added = "" if len(hunk.new) <= _MAX_ADDED_LINES else f"; {len(hunk.new)} lines added from here"
    removed = "" if len(hunk.old) <= _MAX_REMOVED_LINES else f"; {len(hunk.old)} lines removed, starting with"
    yield f"@@ line {hunk.new_start}{added}{removed}"
    yield from (f"-{line}" for line in hunk.old[:_MAX_REMOVED_LINES])
    yield from (f"+{line}" for line in hunk.new if not added)
