"""Lists the files that differ between two states of a repository, with the texts of those that may be shown."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ctxls.base.errors import CtxlsError
from ctxls.base.secrets import is_secret
from ctxls.base.settings import Settings
from ctxls.code.files.file_roles import role_of
from ctxls.code.files.file_text import Text, Unreadable, decode, is_minified, printable_path, too_large
from ctxls.code.files.git import Repository
from ctxls.code.files.line_diff import LineCounts, count_lines, diff_lines
from ctxls.code.files.project_files import TOOL_FOLDERS, is_within, passes_settings

_MAX_FILES_READ = 300
_WITH_LINE_COUNTS = ("--raw", "--numstat", "--find-renames")
_NAMES_ONLY = ("--raw", "--find-renames=100%")  # With these, git needs no file's content.
_MAX_PATHS = 300  # on one command line
_FILE_MODE = "100644"
_REASONS_BY_MODE = {"120000": "it is a symbolic link", "160000": "it is a submodule"}


class DiffSide(NamedTuple):
    path: str
    mode: str
    id: str  # the blob's id, which may be all zeros for a working file


class ChangedFile(NamedTuple):
    """Git gives all but the last three fields, which `list_changed_files` fills in."""

    old: DiffSide | None
    new: DiffSide | None
    counts: LineCounts | None = None  # None if the lines could not be counted
    binary: bool = False
    missing: bool = False  # this clone lacks the content of a side
    old_text: Text | None = None
    new_text: Text | None = None
    why_unread: str = ""  # empty if the texts were read

    @property
    def path(self) -> str:
        return self.sides[-1].path

    @property
    def sides(self) -> list[DiffSide]:
        return [side for side in (self.old, self.new) if side]


class WorkingFiles(NamedTuple):
    """The files as they are now, unsaved edits included, as the new side of a comparison."""

    text: Callable[[str], Text]  # raises `Unreadable` for a file that is not served
    unsaved: Sequence[str]


def list_changed_files(
    repository: Repository, settings: Settings, old: str | None, new: str | WorkingFiles, within: str = ""
) -> list[ChangedFile]:
    """Compare the commit `old`, or nothing if it is None, with `new`, in the file or folder `within` if one is given.

    The files and their line counts come from git, with untracked files as added. Only unsaved text is counted here.
    """
    found = _compare(repository, old or repository.empty_tree(), new)
    if within:
        found = [each for each in found if any(is_within(side.path, [within]) for side in each.sides)]
    found.sort(key=lambda each: (role_of(each.path).is_foreign, each.path))
    found = [each._replace(why_unread=_reason_to_withhold(each, settings)) for each in found]
    readable = [at for at, each in enumerate(found) if not each.why_unread]
    for at in readable[_MAX_FILES_READ:]:
        found[at] = found[at]._replace(why_unread=f"it is past the first {_MAX_FILES_READ} files")
    sides = (side for each in found if not each.why_unread for side in (each.old, isinstance(new, str) and each.new))
    contents = repository.contents({side.id for side in sides if side}, settings.max_file_bytes)

    def committed_text(side: DiffSide) -> Text:
        if side.id not in contents:
            raise Unreadable(side.path, f"{too_large(settings.max_file_bytes)}, or missing from this clone")
        text = decode(side.path, contents[side.id], settings.encoding)
        if is_minified(text):
            raise Unreadable(side.path, "it is minified")
        return text

    def read_texts(file: ChangedFile) -> ChangedFile | None:
        try:
            after = file.new and (committed_text(file.new) if isinstance(new, str) else new.text(file.path))
            before = file.old and committed_text(file.old)
        except Unreadable as error:
            return file._replace(why_unread=error.reason)
        if after and after.unsaved:
            if before and (before.path, before.lines) == (after.path, after.lines):
                return None  # An unsaved edit has put the file back as it was.
            file = file._replace(counts=count_lines(diff_lines(before.lines if before else [], after.lines)))
        return file._replace(old_text=before, new_text=after)

    return list(filter(None, (each if each.why_unread else read_texts(each) for each in found)))


def _compare(repository: Repository, old: str, new: str | WorkingFiles) -> list[ChangedFile]:
    if isinstance(new, str):
        return _ask_git(repository, old, new, ())
    untracked = [
        path for path in repository.untracked() if not path.endswith("/") and TOOL_FOLDERS.isdisjoint(path.split("/"))
    ]
    found = {each.path: each for each in _ask_git(repository, old, None, untracked)}
    only_unsaved = [path for path in new.unsaved if path not in found or found[path].new is None]
    blobs = repository.blobs(old) if only_unsaved else {}
    renamed = {each.old.path for each in found.values() if each.old and each.new}
    for path in only_unsaved:
        before = DiffSide(path, _FILE_MODE, blobs[path]) if path in blobs and path not in renamed else None
        found[path] = ChangedFile(before, DiffSide(path, _FILE_MODE, ""))
    return list(found.values())


def _reason_to_withhold(file: ChangedFile, settings: Settings) -> str:
    """Return why the file's content must not be shown, or an empty string if it may be."""
    for side in file.sides:
        if is_secret(side.path):
            return "it may hold secrets"
        if not passes_settings(settings)(side.path):
            return "the settings exclude it"
        if printable_path(side.path) != side.path:
            return "its name is not plain text"
        if side.mode in _REASONS_BY_MODE:
            return _REASONS_BY_MODE[side.mode]
    return "its content is missing from this clone" if file.missing else ""


def _ask_git(repository: Repository, old: str, new: str | None, untracked: Sequence[str]) -> list[ChangedFile]:
    """Compare two commits. If `new` is None, compare `old` with the working files, `untracked` ones included."""
    if (fields := repository.diff(old, new, _WITH_LINE_COUNTS, untracked)) is not None:
        return _parse_counted(fields)
    # Git gives up on all files if it lacks the content of one, so it is asked again about the others alone.
    missing = repository.missing_objects(filter(None, (old, new)))
    fields = repository.diff(old, new, _NAMES_ONLY, untracked) if missing else None
    if fields is None and missing and new is None:  # an exact rename to a working file does need content
        fields = repository.diff(old, new, ("--raw", "--no-renames"), untracked)
    if fields is None:
        raise CtxlsError(
            "git cannot compare these states. In a partial clone, `git diff` fetches what is missing, which ctxls "
            "never does. Otherwise it says what is wrong."
        )
    lacking, present = [], []
    for each in _parse(fields):
        if each.old and each.new and each.old.id == each.new.id and each.old.id in missing:  # a pure rename
            lacking.append(each._replace(counts=LineCounts(0, 0), missing=True))
        elif any(side.id in missing for side in each.sides):
            lacking.append(each._replace(missing=True))
        else:
            present.append(each)
    paths = [side.path for each in present[:_MAX_PATHS] for side in each.sides]
    if paths and (fields := repository.diff(old, new, _WITH_LINE_COUNTS, untracked, paths)) is not None:
        present[:_MAX_PATHS] = _parse_counted(fields)
    return present + lacking


def _parse_counted(fields: list[str]) -> list[ChangedFile]:
    """Leave out the files for which git gives no counts: they only looked changed."""
    return [each for each in _parse(fields) if each.counts is not None]


def _parse(fields: list[str]) -> list[ChangedFile]:
    """Read the output of `-z --raw`, followed by that of `--numstat` if it was asked for."""
    found: dict[str, ChangedFile] = {}
    rest = iter(fields)
    for field in rest:
        if field.startswith(":"):
            old_mode, new_mode, old_id, new_id, status = field[1:].split()
            old_path = next(rest)
            path = next(rest) if status[0] in "RC" else old_path
            old = DiffSide(old_path, old_mode, old_id) if int(old_mode) else None
            new = DiffSide(path, new_mode, new_id) if int(new_mode) else None
            if old or new:
                found[path] = ChangedFile(old, new)
        else:
            added, removed, path = field.split("\t", 2)
            if not path:  # a rename, whose two paths follow
                _, path = next(rest), next(rest)
            if path in found:
                counts = LineCounts(0, 0) if added == "-" else LineCounts(int(added), int(removed))
                found[path] = found[path]._replace(counts=counts, binary=added == "-")
    return list(found.values())
