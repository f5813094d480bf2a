"""Lists the files that differ between two states of a repository, with the texts of those that may be shown."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ctxls.base.secrets import is_secret
from ctxls.base.settings import Settings
from ctxls.code.files.file_roles import role_of
from ctxls.code.files.file_text import Text, Unreadable, decode, is_minified, printable_path, too_large
from ctxls.code.files.git import Repository
from ctxls.code.files.git_diff_summary import ChangedFile, DiffSide, summarise_diff
from ctxls.code.files.line_diff import count_lines, diff_lines
from ctxls.code.files.project_files import TOOL_FOLDERS, is_within, passes_settings

_MAX_FILES_READ = 300

_FILE_MODE = "100644"
_REASONS_BY_MODE = {"120000": "it is a symbolic link", "160000": "it is a submodule"}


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
    found = _summaries(repository, old or repository.empty_tree(), new)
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


def _summaries(repository: Repository, old: str, new: str | WorkingFiles) -> list[ChangedFile]:
    if isinstance(new, str):
        return summarise_diff(repository, old, new, ())
    untracked = [
        path for path in repository.untracked() if not path.endswith("/") and TOOL_FOLDERS.isdisjoint(path.split("/"))
    ]
    found = {each.path: each for each in summarise_diff(repository, old, None, untracked)}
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
