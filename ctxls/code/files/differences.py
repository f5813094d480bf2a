"""Git's own account of which files differ between two states, and by how many lines."""

from collections.abc import Sequence
from typing import NamedTuple

from ctxls.base.errors import CtxlsError
from ctxls.code.files.git import Repository

_COUNTED = ("--raw", "--numstat", "--find-renames")
_NAMED = ("--raw", "--find-renames=100%")  # which needs no file's content
_MOST_NAMED_PATHS = 300  # on one command line


class Side(NamedTuple):
    path: str
    mode: str
    id: str  # of a working file, it may be all zeros


class Size(NamedTuple):
    added: int
    removed: int


class Difference(NamedTuple):
    old: Side | None
    new: Side | None
    size: Size | None = None  # None if the lines could not be counted
    binary: bool = False
    missing: bool = False  # this clone lacks the content of a side

    @property
    def path(self) -> str:
        return next(side.path for side in (self.new, self.old) if side)

    @property
    def sides(self) -> list[Side]:
        return [side for side in (self.old, self.new) if side]


def differences(repository: Repository, old: str, new: str | None, untracked: Sequence[str]) -> list[Difference]:
    """Without `new`, the working files are compared, the `untracked` ones among them."""
    if (fields := repository.diff(old, new, _COUNTED, untracked)) is not None:
        return _counted(fields)
    # Git gives up on all files if it lacks the content of one, so it is asked again about the others alone.
    missing = repository.missing_objects(filter(None, (old, new)))
    fields = repository.diff(old, new, _NAMED, untracked) if missing else None
    if fields is None and missing and new is None:  # an exact rename to a working file does need content
        fields = repository.diff(old, new, ("--raw", "--no-renames"), untracked)
    if fields is None:
        raise CtxlsError(
            "git cannot compare these states. In a partial clone, `git diff` fetches what is missing, which ctxls "
            "never does. Otherwise it says what is wrong."
        )
    lacking, present = [], []
    for each in _parsed(fields):
        if each.old and each.new and each.old.id == each.new.id and each.old.id in missing:  # only moved
            lacking.append(each._replace(size=Size(0, 0), missing=True))
        elif any(side.id in missing for side in each.sides):
            lacking.append(each._replace(missing=True))
        else:
            present.append(each)
    paths = [side.path for each in present[:_MOST_NAMED_PATHS] for side in each.sides]
    if paths and (fields := repository.diff(old, new, _COUNTED, untracked, paths)) is not None:
        present[:_MOST_NAMED_PATHS] = _counted(fields)
    return present + lacking


def _counted(fields: list[str]) -> list[Difference]:
    """Git gives no counts for a file that only looked changed."""
    return [each for each in _parsed(fields) if each.size is not None]


def _parsed(fields: list[str]) -> list[Difference]:
    """Read the output of `-z --raw`, followed by that of `--numstat` if it was asked for."""
    found: dict[str, Difference] = {}
    rest = iter(fields)
    for field in rest:
        if field.startswith(":"):
            old_mode, new_mode, old_id, new_id, status = field[1:].split()
            old_path = next(rest)
            path = next(rest) if status[0] in "RC" else old_path
            old = Side(old_path, old_mode, old_id) if int(old_mode) else None
            new = Side(path, new_mode, new_id) if int(new_mode) else None
            if old or new:
                found[path] = Difference(old, new)
        else:
            added, removed, path = field.split("\t", 2)
            if not path:  # a rename, whose two paths follow
                _, path = next(rest), next(rest)
            if path in found:
                size = Size(0, 0) if added == "-" else Size(int(added), int(removed))
                found[path] = found[path]._replace(size=size, binary=added == "-")
    return list(found.values())
