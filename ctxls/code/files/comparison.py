"""The files that differ between two states of a repository, with the texts of those that may be shown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ctxls.base.config import Settings
from ctxls.base.errors import CtxlsError
from ctxls.base.secrets import is_secret
from ctxls.code.files.changes import hunks
from ctxls.code.files.differences import Difference, Side, Size, differences
from ctxls.code.files.git import Repository
from ctxls.code.files.listing import TOOL_FOLDERS, is_within, passes_settings
from ctxls.code.files.roles import role_of
from ctxls.code.files.text import Text, Unreadable, decode, is_minified, shown_path, too_large

MOST_FILES = 300

_FILE_MODE = "100644"
_NOT_FILES = {"120000": "it is a symbolic link", "160000": "it is a submodule"}


@dataclass(frozen=True)
class FileChange:
    difference: Difference
    old: Text | None = None
    new: Text | None = None
    unread: str = ""  # why it has no texts

    @property
    def path(self) -> str:
        return self.difference.path


def commit_named(repository: Repository, revision: str) -> str:
    found = repository.commit_id(revision or "HEAD")
    if found is None:
        raise CtxlsError(f"The repository has no commit {(revision or 'HEAD')[:100]!r}.")
    return found


@dataclass(frozen=True)
class WorkingFiles:
    """The present state, as one side of a comparison."""

    text: Callable[[str], Text]  # it raises `Unreadable` for a file that is not served
    unsaved: Sequence[str]


def compare(
    repository: Repository, settings: Settings, old: str | None, new: str | WorkingFiles, within: str = ""
) -> list[FileChange]:
    """Compare the commit `old`, or nothing if it is None, with `new`, in the file or folder `within` if one is given.

    The files and their sizes are git's, with untracked files counted as added. Only unsaved text is counted here.
    """
    found = _differences(repository, old or repository.empty_tree(), new)
    if within:
        found = [each for each in found if any(is_within(side.path, [within]) for side in each.sides)]
    found.sort(key=lambda each: (role_of(each.path).foreign, each.path))
    unread = {each: reason for each in found if (reason := _withheld(each, settings))}
    readable = [each for each in found if each not in unread]
    unread |= dict.fromkeys(readable[MOST_FILES:], f"it is past the first {MOST_FILES} files")
    committed = (side for each in readable[:MOST_FILES] for side in (each.old, isinstance(new, str) and each.new))
    contents = repository.contents({side.id for side in committed if side}, settings.max_file_bytes)

    def stored(side: Side) -> Text:
        if side.id not in contents:
            raise Unreadable(side.path, f"{too_large(settings.max_file_bytes)}, or missing from this clone")
        text = decode(side.path, contents[side.id], settings.encoding)
        if is_minified(text):
            raise Unreadable(side.path, "it is minified")
        return text

    def with_texts(each: Difference) -> FileChange:
        if each in unread:
            return FileChange(each, unread=unread[each])
        try:
            after = each.new and (stored(each.new) if isinstance(new, str) else new.text(each.new.path))
            return _counted_if_unsaved(FileChange(each, each.old and stored(each.old), after))
        except Unreadable as error:
            return FileChange(each, unread=error.reason)

    return [each for each in map(with_texts, found) if not _is_undone(each)]


def _differences(repository: Repository, old: str, new: str | WorkingFiles) -> list[Difference]:
    if isinstance(new, str):
        return differences(repository, old, new, ())
    untracked = [
        path for path in repository.untracked() if not path.endswith("/") and TOOL_FOLDERS.isdisjoint(path.split("/"))
    ]
    found = {each.path: each for each in differences(repository, old, None, untracked)}
    only_unsaved = [path for path in new.unsaved if path not in found or found[path].new is None]
    blobs = repository.blobs(old) if only_unsaved else {}
    renamed = {each.old.path for each in found.values() if each.old and each.new}
    for path in only_unsaved:
        before = Side(path, _FILE_MODE, blobs[path]) if path in blobs and path not in renamed else None
        found[path] = Difference(before, Side(path, _FILE_MODE, ""))
    return list(found.values())


def _withheld(difference: Difference, settings: Settings) -> str:
    """Return why its content is not shown, or nothing."""
    for side in difference.sides:
        if is_secret(side.path):
            return "it may hold secrets"
        if not passes_settings(settings)(side.path):
            return "the settings exclude it"
        if shown_path(side.path) != side.path:
            return "its name is not plain text"
        if side.mode in _NOT_FILES:
            return _NOT_FILES[side.mode]
    return "its content is missing from this clone" if difference.missing else ""


def _counted_if_unsaved(change: FileChange) -> FileChange:
    if change.new is None or not change.new.unsaved:
        return change
    edits = hunks(change.old or Text("", ""), change.new)
    size = Size(sum(len(each.new) for each in edits), sum(len(each.old) for each in edits))
    return replace(change, difference=change.difference._replace(size=size))


def _is_undone(change: FileChange) -> bool:
    """Whether an unsaved edit has put the file back as it was."""
    old, new = change.old, change.new
    return bool(old and new and new.unsaved and (old.path, old.lines) == (new.path, new.lines))
