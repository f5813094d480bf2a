"""Names the state folders, one for each workspace and each repository, and records the path that each belongs to."""

import errno
import os
import re
from pathlib import Path
from typing import Literal
from zlib import crc32

from ctxls.base.errors import CtxlsError

Kind = Literal["workspaces", "projects"]

_PATH_FILE = "path"
_TRIAL_BYTES = 200_000  # more than opening a database needs


def state_home() -> Path:
    if named := os.environ.get("CTXLS_HOME"):
        return Path(named).expanduser().absolute()
    import platformdirs  # it is slow to load, so the launcher sets CTXLS_HOME for hooks

    return platformdirs.user_state_path("ctxls", appauthor=False)


def folder_named_after(kind: Kind, real: Path) -> Path:
    spelled = os.fsencode(os.path.normcase(real))
    digest = f"{crc32(spelled):08x}{crc32(spelled[::-1]):08x}"  # another hash would orphan existing state folders
    label = re.sub(r"[^A-Za-z0-9_-]+", "", real.name)[:32]
    return state_home() / kind / f"{label}-{digest}"


def set_tracked_path(folder: Path, real: Path) -> None:
    (folder / _PATH_FILE).touch(mode=0o600)
    (folder / _PATH_FILE).write_bytes(os.fsencode(real))


def unwritable_error(folder: Path, error: OSError) -> CtxlsError:
    is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
    fix = "Free some space, or set CTXLS_HOME to another disk" if is_full else "Set CTXLS_HOME to a writable folder"
    return CtxlsError(f"Cannot keep state in {folder}: {error.strerror}. {fix}.")


def try_writing(folder: Path) -> CtxlsError | None:
    """Write a temporary file in the folder, and return the error if that fails."""
    from tempfile import TemporaryFile

    try:
        with TemporaryFile(dir=folder) as file:
            file.write(bytes(_TRIAL_BYTES))
    except OSError as error:
        return unwritable_error(folder, error)
    return None


def tracked_path_of(folder: Path) -> str | None:
    """Return the path of the workspace or repository that a state folder belongs to."""
    try:
        return os.fsdecode((folder / _PATH_FILE).read_bytes()) or None
    except OSError:
        return None
