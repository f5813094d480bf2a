"""One owner-only folder for each workspace and each repository, outside them."""

import errno
import os
import re
from pathlib import Path
from typing import Literal
from zlib import crc32

from ctxls.base.errors import CtxlsError

Kind = Literal["workspaces", "projects"]

_SUBJECT = "path"
_TRIAL_BYTES = 200_000  # more than opening a database needs


def state_home() -> Path:
    if named := os.environ.get("CTXLS_HOME"):
        return Path(named).expanduser().absolute()
    import platformdirs  # slow to load: the launcher spares a hook that

    return platformdirs.user_state_path("ctxls", appauthor=False)


def folder_named_after(kind: Kind, real: Path) -> Path:
    spelled = os.fsencode(os.path.normcase(real))
    digest = f"{crc32(spelled):08x}{crc32(spelled[::-1]):08x}"  # loading hashlib would take a tenth of a hook's time
    label = re.sub(r"[^A-Za-z0-9_-]+", "", real.name)[:32]
    return state_home() / kind / f"{label}-{digest}"


def state_folder(kind: Kind, subject: Path) -> Path:
    """The folder for `subject`, made if need be. Every spelling of one real path gets the same folder."""
    real = subject.resolve()
    folder = folder_named_after(kind, real)
    try:
        for level in (folder.parent.parent, folder.parent, folder):
            level.mkdir(mode=0o700, parents=True, exist_ok=True)
        if subject_of(folder) is None:  # a full disk leaves it empty
            set_subject(folder, real)
    except OSError as error:
        raise unwritable(folder.parent.parent, error) from None
    return folder


def set_subject(folder: Path, real: Path) -> None:
    (folder / _SUBJECT).touch(mode=0o600)
    (folder / _SUBJECT).write_bytes(os.fsencode(real))


def unwritable(folder: Path, error: OSError) -> CtxlsError:
    is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
    fix = "Free some space, or set CTXLS_HOME to another disk" if is_full else "Set CTXLS_HOME to a writable folder"
    return CtxlsError(f"Cannot keep state in {folder}: {error.strerror}. {fix}.")


def try_writing(folder: Path) -> CtxlsError | None:
    """Why nothing can be written there, found by trying."""
    from tempfile import TemporaryFile

    try:
        with TemporaryFile(dir=folder) as file:
            file.write(bytes(_TRIAL_BYTES))
    except OSError as error:
        return unwritable(folder, error)
    return None


def subject_of(folder: Path) -> str | None:
    """The path that a state folder is for."""
    try:
        return os.fsdecode((folder / _SUBJECT).read_bytes()) or None
    except OSError:
        return None
