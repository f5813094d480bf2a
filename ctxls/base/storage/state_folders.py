"""Keeps a project's state with the project: it follows a move, and stays out of another that takes its path.

A state folder is named after its subject's path, and is renamed when the subject turns up at another.
"""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctxls.base.errors import CtxlsError
from ctxls.base.storage import Database, Lock
from ctxls.base.storage.fingerprints import Fingerprint, FolderMarks, Subject, is_near
from ctxls.base.storage.folders import Kind, folder_named_after, set_subject, state_folder, subject_of, unwritable

_RECORD = "fingerprint"
# What is made again. A server that still runs at the old path holds their locks, so they are never taken along.
_LEFT_BEHIND = ("index-", "live-", "window-")


class _Record(NamedTuple):
    stamp: str
    fingerprint: Fingerprint


def folder_for(kind: Kind, path: Path) -> Path:
    """Return the state folder of what is now at `path`, made or fetched from its earlier path if need be."""
    path = path.resolve()
    folder, subject = folder_named_after(kind, path), Subject.at(path)
    try:
        stamp, record = subject.stamp(), _read(folder)
        if record and record.stamp == stamp and subject_of(folder) == str(path):
            return folder
        fingerprint, source = subject.fingerprint(), _source(folder, path)
    except OSError:  # it is gone, so there is nothing to tell it by
        return state_folder(kind, path)
    if source != folder:
        _settle(folder, path)
    record = _read(state_folder(kind, path))
    if record is None:  # an index of the version before masking holds the secrets that it met
        _drop(folder, ("index-5-",))
    elif fingerprint.repository is None:  # one that is made here later is then known to be another
        fingerprint = record.fingerprint._replace(folder=fingerprint.folder)
    with suppress(OSError):  # read-only state still serves, and is compared again the next time
        _write(folder, path, _Record(stamp, fingerprint))
    return folder


def is_gone(folder: Path) -> bool:
    """Say whether what a state folder is for has been moved, deleted or replaced."""
    if (named := subject_of(folder)) is None:
        return False
    path, record = Path(named), _read(folder)
    if folder != folder_named_after("projects" if folder.parent.name == "projects" else "workspaces", path):
        return True  # it was set aside
    try:
        return not Subject.at(path).is_still(record.fingerprint) if record else not path.exists()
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
    for kind, path, subjects in wanted:
        folder, subject = folder_named_after(kind, path), Subject.at(path)
        gone = [each for each in folder.parent.glob("*/") if subject_of(each) in subjects and is_gone(each)]
        if not gone:
            continue
        source, adopted = max(gone, key=_last_written), True
        try:
            if source != folder:
                _replace(folder, source)
            _write(folder, path, _Record(subject.stamp(), subject.fingerprint()))
        except OSError as error:
            raise unwritable(folder.parent, error) from None
    if not adopted:
        raise CtxlsError(f"ctxls holds no state that is gone from {earlier}. `ctxls state` lists what it holds.")


def _last_written(folder: Path) -> float:
    return max((file.stat().st_mtime for file in folder.glob("*.db")), default=0)


def _source(folder: Path, path: Path) -> Path | None:
    """Return the folder that holds the state of what is at `path`, or None if it must take the place of another's."""
    subject, record = Subject.at(path), _read(folder)
    if record and subject.is_still(record.fingerprint):
        return folder
    others = [(other, known) for other in folder.parent.glob("*") if other != folder and (known := _read(other))]
    for or_copied in (False, True):
        for other, known in others:
            if not subject.was_moved_from(known.fingerprint, or_copied=or_copied):
                continue
            earlier = Path(subject_of(other) or path)
            if or_copied and is_near(earlier, known.fingerprint):
                continue
            if is_gone(other) or earlier / ".git" == path:  # the second is a folder that has become a repository
                return other
    return None if record else folder


def _settle(folder: Path, path: Path) -> None:
    lock = Lock(folder.parent / "moving.lock")
    lock.acquire(Database.patience)
    try:
        if (source := _source(folder, path)) != folder:  # another process may have done it meanwhile
            _replace(folder, source)
    except OSError as error:
        raise unwritable(folder.parent, error) from None
    finally:
        lock.release()


def _replace(folder: Path, source: Path | None) -> None:
    if folder.exists():
        _drop(folder, _LEFT_BEHIND)
        folder.rename(folder.with_name(f"{folder.name}-{time.time_ns()}"))
    if source is not None:
        _drop(source, _LEFT_BEHIND)
        source.rename(folder)


def _drop(folder: Path, prefixes: tuple[str, ...]) -> None:
    for file in folder.glob("*"):
        if file.name.startswith(prefixes):
            with suppress(OSError):
                file.unlink()


def _read(folder: Path) -> _Record | None:
    """Return None for a new folder, and for one that a version without fingerprints wrote."""
    try:
        stamp, (own, repository, within) = json.loads((folder / _RECORD).read_bytes())
        return _Record(stamp, Fingerprint(FolderMarks(*own), repository and FolderMarks(*repository), within))
    except (OSError, ValueError, TypeError):
        return None


def _write(folder: Path, path: Path, record: _Record) -> None:
    draft = folder / f"{_RECORD}.{os.getpid()}.{time.time_ns()}"
    try:
        draft.touch(mode=0o600)
        draft.write_text(json.dumps(record))
        draft.replace(folder / _RECORD)
    finally:
        draft.unlink(missing_ok=True)
    if subject_of(folder) != str(path):
        set_subject(folder, path)
