"""Shows the totals of a change, and its diff file by file and definition by definition."""

from functools import partial

from ctxls.base.errors import CtxlsError
from ctxls.code.files.changed_files import ChangedFile, WorkingFiles, list_changed_files
from ctxls.code.files.file_roles import Role, role_of
from ctxls.code.files.file_text import Text, Unreadable, printable_path
from ctxls.code.files.git import why_no_repository
from ctxls.code.files.line_diff import count_lines
from ctxls.code.packs import layout
from ctxls.code.packs.change_review.affected_callers import affected_sections
from ctxls.code.packs.change_review.changed_definitions import DefinitionChange, changed_definitions
from ctxls.code.packs.formatting import fence_diff, pluralize
from ctxls.code.packs.layout import REQUIRED, Count, ElasticForm, Entry, Form, Section, fixed_entry, more_line
from ctxls.code.packs.pack import Place
from ctxls.code.packs.scopes import ChangesScope
from ctxls.code.snapshot import Snapshot

_MAX_ENTRIES = 600
_LONG_DIFF_LINES = 120  # The start of a longer diff is worth showing alone.


def review_sections(snapshot: Snapshot, scope: ChangesScope) -> list[Section]:
    files = sorted(_changed_files(snapshot, scope), key=lambda each: list(Role).index(role_of(each.path)))
    changes = {each.path: changed_definitions(each) for each in files if _is_shown(each, scope)}
    symbols = [each for of_file in changes.values() for each in of_file if each.definition]
    lines = [f"# {scope.title}: {_totals(files, len(symbols)) if files else 'none'}"]
    if unread := sum(1 for each in files if each.why_unread):
        lines.append(f"Not shown: {pluralize(unread, 'file')}, for the reason that stands beside each.")
    if any(each.missing for each in files):
        lines.append("This clone is partial, and ctxls never fetches. `git diff` does: run it, then ask again.")
    if not scope.new and snapshot.graph.file(".gitmodules"):
        lines.append("What is uncommitted inside a submodule is not compared.")
    if files and scope.new:
        lines.append(f"Changed lines are numbered as in {scope.new}; callers and tests are as they stand now.")
    advice = f"ask for a file or folder as `{scope.revisions} -- PATH`."
    return [
        layout.note_section("Totals", REQUIRED, "\n".join(lines)),
        *_message_sections(snapshot, scope),
        _diff_section(files, changes, scope, f"raise max_tokens, or {advice}"),
        *affected_sections(snapshot, files, symbols, advice),
    ]


def _message_sections(snapshot: Snapshot, scope: ChangesScope) -> list[Section]:
    """Return the hash and the message of a single commit."""
    repository = snapshot.history.repository if snapshot.history and scope.is_commit else None
    if repository is None or (commit := repository.commit_id(scope.revisions)) is None:
        return []
    subject, *body = repository.parent_and_message(commit)[1].split("\n")
    short = f"{commit[:12]} {subject}"
    forms = [Form(0.5, short), Form(4, "\n".join([short, *(f"  {row}" for row in body if row.strip())]))]
    rest = f"(The rest of the message: `git show -s {commit[:12]}`.)" if body else ""
    return [Section("Commit", [Entry(forms)], "## Commit, against its first parent", if_shortened=rest)]


def _changed_files(snapshot: Snapshot, scope: ChangesScope) -> list[ChangedFile]:
    if snapshot.history is None:
        raise CtxlsError(f"There are no changes to show: {why_no_repository(snapshot.root)}.")
    repository = snapshot.history.repository

    def resolve(revision: str) -> str:
        if found := repository.commit_id(revision):
            return found
        raise CtxlsError(f"The repository has no commit {revision[:100]!r}.")

    old = resolve(scope.old) if scope.old else repository.commit_id("HEAD")
    new = resolve(scope.new or "HEAD") if scope.new or scope.from_merge_base else None
    if scope.is_commit and new and (old := repository.parent_and_message(new)[0]) and not repository.commit_id(old):
        raise CtxlsError(f"This clone is shallow, and lacks the parent of {scope.new}. ctxls never fetches.")
    if scope.from_merge_base and old and new and (old := repository.merge_base(old, new)) is None:
        raise CtxlsError(f"{scope.old} and {scope.new or 'HEAD'} have no commit in common.")

    def current_text(path: str) -> Text:
        file = snapshot.graph.file(path)
        if file is None or file.skipped:
            raise Unreadable(path, file.skipped if file else "it is not indexed")
        return snapshot.text(path)

    unsaved = [path for path in snapshot.activity.edited if snapshot.has_text(path) and snapshot.text(path).unsaved]
    new_state = new if scope.new and new else WorkingFiles(current_text, unsaved)
    return list_changed_files(repository, snapshot.settings, old, new_state, scope.within)


def _is_shown(file: ChangedFile, scope: ChangesScope) -> bool:
    """A vendored or generated file is shown only if it is asked for by its path."""
    return not file.why_unread and (not role_of(file.path).is_foreign or file.path == scope.within)


def _totals(files: list[ChangedFile], symbols: int) -> str:
    counts = [each.counts for each in files if each.counts is not None]
    if not counts:
        return f"{pluralize(len(files), 'file')}, lines not counted"
    lines = f"+{sum(each.added for each in counts):,} -{sum(each.removed for each in counts):,}"
    if len(counts) < len(files):
        lines += f" in the {len(counts):,} that could be counted"
    return f"{pluralize(len(files), 'file')}, {lines}, {pluralize(symbols, 'symbol')}"


def _file_heading(file: ChangedFile) -> str:
    old, new, counts = file.old, file.new, file.counts
    marks = []
    if old is None or new is None:
        marks.append("new" if new else "deleted")
    else:
        if old.path != new.path:
            marks.append(f"was {printable_path(old.path)}")
        if old.mode != new.mode:
            marks.append(f"mode {old.mode} to {new.mode}")
    if file.new_text and file.new_text.unsaved:
        marks.append("unsaved")
    elif file.binary:
        marks.append("binary to git")
    if counts is not None and (any(counts) or not file.binary):
        marks.append(str(counts))
    if guessed := [text for text in (file.new_text, file.old_text) if text and text.guessed_encoding]:
        marks.append(f"encoding guessed as {guessed[0].guessed_encoding}")
    return printable_path(file.path) + (f" ({', '.join(marks)})" if marks else "")


def _why_no_diff(file: ChangedFile, scope: ChangesScope) -> str:
    if file.why_unread:
        return f": not shown, as {file.why_unread}"
    if not _is_shown(file, scope):
        return f": {role_of(file.path)}, so ask for `{scope.revisions} -- {file.path}` to see it"
    if file.old and file.new and file.counts and (any(file.counts) or file.binary):
        return ": only line ends, the encoding or masked secrets differ"
    return ""


def _diff_section(
    files: list[ChangedFile], changes: dict[str, list[DefinitionChange]], scope: ChangesScope, advice: str
) -> Section:
    entries: list[Entry] = []
    for at, file in enumerate(files):
        if len(entries) > _MAX_ENTRIES:
            break
        heading, rank, of_file = _file_heading(file), at / len(files), changes.get(file.path, [])
        if not of_file:
            entries.append(fixed_entry(1.5 + rank, heading + _why_no_diff(file, scope)))
        for order, each in enumerate(of_file[:_MAX_ENTRIES]):
            entries.append(_definition_entry(each, heading, file, (1.5 if order < 3 else 3.5) + rank))
    total = sum(len(changes.get(file.path, [])) or 1 for file in files)
    shortened = f"(For the diffs that are left out: {advice})"
    return Section("Changed", entries, "## Changed", more_line(advice, "change"), total, if_shortened=shortened)


def _definition_entry(change: DefinitionChange, heading: str, file: ChangedFile, priority: float) -> Entry:
    kind = change.kind
    if file.old_text is None or file.new_text is None:
        kind = "added" if file.new_text else "removed"
    place = None if kind == "removed" else Place(change.label, change.path, *change.span)
    line = f"  {place or change.label}: {kind}"
    if not (diff := change.format_diff()):
        return Entry([Form(priority, line)], place, heading)
    # Short diffs come first, the source's before the tests', and changes before what is all new or all gone.
    delay = min(len(diff) / _LONG_DIFF_LINES, 1)
    if role_of(change.path) != Role.SOURCE:
        delay += 1.5
    if kind in ("added", "removed"):
        delay += 1
    forms: list[Form | ElasticForm] = [Form(priority, f"{line} ({count_lines(change.hunks)}, diff left out)")]
    if len(diff) > _LONG_DIFF_LINES:
        forms.append(ElasticForm(10 + delay, partial(_start_of_diff, line, diff)))
    return Entry([*forms, Form(5 + delay, f"{line}\n{fence_diff(diff)}")], place, heading)


def _start_of_diff(line: str, diff: list[str], max_tokens: int, count: Count) -> Form | None:
    def render(size: int) -> str:
        return f"{line} (only {size:,} of its diff's {len(diff):,} lines)\n{fence_diff(diff[:size])}"

    size = layout.longest_that_fits(render, len(diff) - 1, max_tokens, count)
    return Form(10, render(size), is_cut=True) if size >= 10 else None
