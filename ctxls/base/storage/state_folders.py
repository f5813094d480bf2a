"""Keeps a project's state with the project: it follows a move, and stays out of another that takes its path.

A state folder is named after its project's path, and is renamed when the project turns up at another.
"""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctxls.base.errors import CtxlsError
from ctxls.base.storage import Database, Lock
from ctxls.base.storage.folder_identity import Fingerprint, FolderId, TrackedFolder, is_still_nearby
from ctxls.base.storage.state_paths import Kind, folder_named_after, set_tracked_path, tracked_path_of, unwritable_error

_FINGERPRINT_FILE = "fingerprint"
# These files can be rebuilt. A server that still runs at the old path holds their locks, so they are never moved.
_DISPOSABLE_PREFIXES = ("index-", "live-", "window-")


class _StoredFingerprint(NamedTuple):
    stamp: str
    fingerprint: Fingerprint


def folder_for(kind: Kind, path: Path) -> Path:
    """Return the state folder of what is now at `path`, made or fetched from its earlier path if need be."""
    path = path.resolve()  # all spellings of one real path share a folder
    folder, tracked = folder_named_after(kind, path), TrackedFolder.at(path)
    try:
        stamp, record = tracked.stamp(), _read_fingerprint(folder)
        if record and record.stamp == stamp and tracked_path_of(folder) == str(path):
            return folder
        fingerprint, source = tracked.fingerprint(), _find_source(folder, path)
    except OSError:  # the path is gone, so it has no fingerprint
        return _create(folder, path)
    if source != folder:
        _move_into_place(folder, path)
    record = _read_fingerprint(_create(folder, path))
    if record is None:  # an index of the version before masking holds the secrets that it met
        _delete_files(folder, ("index-5-",))
    elif fingerprint.repository is None:  # remember the old repository, so that a later one is seen to be new
        fingerprint = record.fingerprint._replace(folder=fingerprint.folder)
    with suppress(OSError):  # read-only state still serves, and is compared again the next time
        _write_fingerprint(folder, path, _StoredFingerprint(stamp, fingerprint))
    return folder


def is_gone(folder: Path) -> bool:
    """Return whether a state folder's workspace or repository has been moved, deleted or replaced."""
    if (named := tracked_path_of(folder)) is None:
        return False
    path, record = Path(named), _read_fingerprint(folder)
    if folder != folder_named_after("projects" if folder.parent.name == "projects" else "workspaces", path):
        return True  # it was set aside
    try:
        return not TrackedFolder.at(path).is_still(record.fingerprint) if record else not path.exists()
    except (FileNotFoundError, NotADirectoryError):
        return True
    except OSError:
        return False


def adopt(earlier: Path, root: Path, project: Path) -> None:
    """Give a workspace and its project the state that is gone from `earlier`. Their present state is set aside."""
    wanted: list[tuple[Kind, Path, tuple[str, ...]]] = [
        ("workspaces", root, (str(earlier),)),
        ("projects", project, (str(earlier), str(earlier / ".git"))),
    ]
    adopted = False
    for kind, path, earlier_paths in wanted:
        folder, tracked = folder_named_after(kind, path), TrackedFolder.at(path)
        gone = [each for each in folder.parent.glob("*/") if tracked_path_of(each) in earlier_paths and is_gone(each)]
        if not gone:
            continue
        source, adopted = max(gone, key=_last_written), True
        try:
            if source != folder:
                _replace(folder, source)
            _write_fingerprint(folder, path, _StoredFingerprint(tracked.stamp(), tracked.fingerprint()))
        except OSError as error:
            raise unwritable_error(folder.parent, error) from None
    if not adopted:
        raise CtxlsError(f"ctxls holds no state that is gone from {earlier}. `ctxls state` lists what it holds.")


def _create(folder: Path, path: Path) -> Path:
    """Create the state folder of `path` if need be, so that only the user can read it."""
    try:
        for level in (folder.parent.parent, folder.parent, folder):
            level.mkdir(mode=0o700, parents=True, exist_ok=True)
        if tracked_path_of(folder) is None:  # a full disk leaves it empty
            set_tracked_path(folder, path)
    except OSError as error:
        raise unwritable_error(folder.parent.parent, error) from None
    return folder


def _last_written(folder: Path) -> float:
    return max((file.stat().st_mtime for file in folder.glob("*.db")), default=0)


def _find_source(folder: Path, path: Path) -> Path | None:
    """Return the folder that holds the state of what is now at `path`, or None if `folder` holds another's state."""
    tracked, record = TrackedFolder.at(path), _read_fingerprint(folder)
    if record and tracked.is_still(record.fingerprint):
        return folder
    others = [
        (each, known) for each in folder.parent.glob("*") if each != folder and (known := _read_fingerprint(each))
    ]
    for or_copied in (False, True):
        for other, known in others:
            if not tracked.was_moved_from(known.fingerprint, or_copied=or_copied):
                continue
            earlier = Path(tracked_path_of(other) or path)
            if or_copied and is_still_nearby(earlier, known.fingerprint):
                continue
            if is_gone(other) or earlier / ".git" == path:  # the second is a folder that has become a repository
                return other
    return None if record else folder


def _move_into_place(folder: Path, path: Path) -> None:
    try:
        with Lock(folder.parent / "moving.lock").held_if_possible(Database.lock_timeout):
            if (source := _find_source(folder, path)) != folder:  # another process may have moved it meanwhile
                _replace(folder, source)
    except OSError as error:
        raise unwritable_error(folder.parent, error) from None


def _replace(folder: Path, source: Path | None) -> None:
    if folder.exists():
        _delete_files(folder, _DISPOSABLE_PREFIXES)
        folder.rename(folder.with_name(f"{folder.name}-{time.time_ns()}"))
    if source is not None:
        _delete_files(source, _DISPOSABLE_PREFIXES)
        source.rename(folder)


def _delete_files(folder: Path, prefixes: tuple[str, ...]) -> None:
    for file in folder.glob("*"):
        if file.name.startswith(prefixes):
            with suppress(OSError):
                file.unlink()


def _read_fingerprint(folder: Path) -> _StoredFingerprint | None:
    """Return None for a new folder, and for one that a version without fingerprints wrote."""
    try:
        stamp, (own, repository, within) = json.loads((folder / _FINGERPRINT_FILE).read_bytes())
        return _StoredFingerprint(stamp, Fingerprint(FolderId(*own), repository and FolderId(*repository), within))
    except (OSError, ValueError, TypeError):
        return None


def _write_fingerprint(folder: Path, path: Path, record: _StoredFingerprint) -> None:
    temporary = folder / f"{_FINGERPRINT_FILE}.{os.getpid()}.{time.time_ns()}"
    try:
        temporary.touch(mode=0o600)
        temporary.write_text(json.dumps(record))
        temporary.replace(folder / _FINGERPRINT_FILE)
    finally:
        temporary.unlink(missing_ok=True)
    if tracked_path_of(folder) != str(path):
        set_tracked_path(folder, path)
