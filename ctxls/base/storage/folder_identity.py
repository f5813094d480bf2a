"""Tells whether a folder is the one that was seen before, wherever it now is. Nothing is written into it."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctxls.base.git_root import git_folder, project_top
from ctxls.base.storage.creation_time import creation_time

_EARLIEST = 10**18  # in 2001. Reproducible builds give every file the same earlier time


class FolderId(NamedTuple):
    """Holds what sets one folder apart from others. A time is 0 if it is not known."""

    inode: int
    created: int
    initialised: int = 0  # for a git folder, the time of a file that git writes only once. A restore keeps it


class Fingerprint(NamedTuple):
    folder: FolderId
    repository: FolderId | None
    within: str  # the folder's path in that repository


class TrackedFolder(NamedTuple):
    """The folder that a state folder belongs to: a workspace, or the git folder that its worktrees share."""

    folder: Path
    repository: Path | None
    within: str = "."

    @classmethod
    def at(cls, path: Path) -> "TrackedFolder":
        if os.path.isfile(path / "HEAD") and os.path.isdir(path / "objects"):
            return cls(path.parent if path.name == ".git" else path, path)
        if top := project_top(path):
            return cls(path, git_folder(top), path.relative_to(top).as_posix())
        return cls(path, None)

    def stamp(self) -> str:
        """Return a cheap text that changes whenever the fingerprint may have."""
        status = os.stat(self.repository or self.folder)
        return f"{status.st_ino} {self._initialised() or status.st_ctime_ns} {self.within}"

    def fingerprint(self) -> Fingerprint:
        repository = _folder_id(self.repository, self._initialised()) if self.repository else None
        return Fingerprint(_folder_id(self.folder, 0), repository, self.within)

    def _initialised(self) -> int:
        for name in ("commondir", "description") if self.repository else ():  # a worktree has the first
            with suppress(OSError):
                return os.stat(f"{self.repository}/{name}").st_mtime_ns
        return 0

    def was_moved_from(self, earlier: Fingerprint, *, or_copied: bool) -> bool:
        """Return whether this is the earlier folder under another path. A move to another disk looks like a copy."""
        now = self.fingerprint()
        if earlier.repository and now.repository and earlier.within == now.within:
            is_copy = earlier.repository.initialised == now.repository.initialised > _EARLIEST
            return _is_identical(earlier.repository, now.repository) or (or_copied and is_copy)
        return _is_identical(earlier.folder, now.folder)

    def is_still(self, earlier: Fingerprint) -> bool:
        """Return whether this is the folder that had this path before. If unsure, say yes, so no rules vanish."""
        now = self.fingerprint()
        if not (self.repository and earlier.repository and now.repository and earlier.within == now.within):
            return _has_stayed(self.folder, earlier.folder, now.folder)
        if earlier.repository.initialised and now.repository.initialised:
            is_same_start = earlier.repository.initialised == now.repository.initialised
            return is_same_start or _is_identical(earlier.repository, now.repository)
        return _has_stayed(self.repository, earlier.repository, now.repository)


def is_still_nearby(path: Path, earlier: Fingerprint) -> bool:
    """Return whether the folder that was at `path` was only renamed, in which case a copy must not take its state."""
    parent = (path.parent if path.name == ".git" else path).parent
    with suppress(OSError), os.scandir(parent) as entries:
        same_inode = (Path(each) for each in entries if each.inode() == earlier.folder.inode)
        return any(_is_identical(earlier.folder, _folder_id(each, 0)) for each in same_inode)
    return False


def _folder_id(folder: Path, initialised: int) -> FolderId:
    return FolderId(os.stat(folder).st_ino, creation_time(folder), initialised)


def _is_identical(earlier: FolderId, now: FolderId) -> bool:
    """Compare creation times too, because a deleted folder's inode is the first to be used again."""
    return (earlier.inode, earlier.created) == (now.inode, now.created) and now.created > 0


def _has_stayed(folder: Path, earlier: FolderId, now: FolderId) -> bool:
    if earlier.created == now.created:  # a network disk numbers its inodes anew when it is mounted
        return True
    # In a container, the first write into a folder of the image makes it anew, around entries that are older.
    with os.scandir(folder) as entries:
        return earlier.inode == now.inode and any(
            each.stat(follow_symlinks=False).st_ctime_ns < now.created for each in entries
        )
