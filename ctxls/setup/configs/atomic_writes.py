"""Replaces several files together: either all of them change, or none does."""

import os
import secrets
import stat
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from ctxls.base.errors import CtxlsError
from ctxls.base.formats.jsonc import MAX_CONFIG_BYTES


class Write(NamedTuple):
    file: Path  # a real path
    before: bytes | None  # None where there is no file
    after: bytes | None
    mode: int = 0o666  # of a new file, less the umask


def read_content(file: Path) -> bytes | None:
    try:
        if not stat.S_ISREG((status := file.stat()).st_mode):
            raise CtxlsError(f"{file} is not a regular file.")
        if status.st_size > MAX_CONFIG_BYTES:
            raise CtxlsError(f"{file} is larger than {MAX_CONFIG_BYTES // 1_000_000} MB, the most that ctxls edits.")
        return file.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise CtxlsError(f"Cannot read {file}: {error.strerror}.") from None


def missing_folders(file: Path) -> list[Path]:
    """Return the file's parent folders that do not exist, the outermost first."""
    return [folder for folder in reversed(file.parents) if not os.path.exists(folder)]


def _write_temporary(file: Path, content: bytes, mode: int, clean_up: ExitStack) -> Path:
    """Write the content beside the file, with the file's mode and owner, and have `clean_up` delete it."""
    temporary = file.with_name(f".{file.name}.{secrets.token_hex(4)}.ctxls")
    existing = file.stat() if file.exists() else None
    if existing and not (existing.st_mode & 0o222 and os.access(file, os.W_OK)):
        raise PermissionError(0, "It is read-only")
    with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if existing else mode)) as stream:
        clean_up.callback(temporary.unlink, missing_ok=True)
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
    if existing:
        if hasattr(os, "chown"):
            with suppress(PermissionError):
                os.chown(temporary, existing.st_uid, existing.st_gid)
        temporary.chmod(stat.S_IMODE(existing.st_mode))
    return temporary


def _replace(file: Path, temporary: Path | None) -> None:
    if temporary is None:
        file.unlink()
    else:
        temporary.replace(file)


def _attempt(action: Callable[..., None], *arguments: object) -> None:
    with suppress(OSError):
        action(*arguments)


def write_all(writes: Sequence[Write]) -> None:
    """Write both versions of each file to temporary files first, so that a full disk cannot stop a rollback."""
    ready = []
    with ExitStack() as clean_up, ExitStack() as roll_back:
        try:
            for write in (each for each in writes if each.before != each.after):
                for folder in missing_folders(write.file):
                    folder.mkdir()
                    clean_up.callback(_attempt, folder.rmdir)  # it stays if it then holds its file
                old, new = (
                    None if content is None else _write_temporary(write.file, content, write.mode, clean_up)
                    for content in (write.before, write.after)
                )
                ready.append((write, old, new))
            for write, old, new in ready:
                if read_content(write.file) != write.before:
                    raise CtxlsError(f"Another program changed {write.file} just now. Nothing was changed: try again.")
                _replace(write.file, new)
                roll_back.callback(_attempt, _replace, write.file, old)
        except OSError as error:
            raise CtxlsError(f"Cannot write {write.file}: {error.strerror}. Nothing was changed.") from None
        roll_back.pop_all()
