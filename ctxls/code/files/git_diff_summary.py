"""Asks git which files differ between two states of a repository, and by how many lines."""

from collections.abc import Sequence
from typing import NamedTuple

from ctxls.base.errors import CtxlsError
from ctxls.code.files.file_text import Text
from ctxls.code.files.git import Repository
from ctxls.code.files.line_diff import LineCounts

_WITH_LINE_COUNTS = ("--raw", "--numstat", "--find-renames")
_NAMES_ONLY = ("--raw", "--find-renames=100%")  # With these, git needs no file's content.
_MAX_PATHS = 300  # on one command line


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
        return next(side.path for side in (self.new, self.old) if side)

    @property
    def sides(self) -> list[DiffSide]:
        return [side for side in (self.old, self.new) if side]


def summarise_diff(repository: Repository, old: str, new: str | None, untracked: Sequence[str]) -> list[ChangedFile]:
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
