"""Replaces several files at once: all of them, or none."""

import os
import secrets
import stat
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctxls.base.errors import CtxlsError
from ctxls.base.formats.jsonc import MAX_CONFIG_BYTES


class Write(NamedTuple):
    file: Path  # a real path
    before: bytes | None  # None where there is no file
    after: bytes | None
    mode: int = 0o666  # of a new file, less the umask


def content_of(file: Path) -> bytes | None:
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
    """The outermost first."""
    return [folder for folder in reversed(file.parents) if not os.path.exists(folder)]


def _draft(file: Path, content: bytes, mode: int, drafts: list[Path]) -> Path:
    """Beside the file, with its mode and its owner."""
    draft = file.with_name(f".{file.name}.{secrets.token_hex(4)}.ctxls")
    known = file.stat() if file.exists() else None
    if known and not (known.st_mode & 0o222 and os.access(file, os.W_OK)):
        raise PermissionError(0, "It is read-only")
    with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if known else mode)) as stream:
        drafts.append(draft)
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
    if known:
        if hasattr(os, "chown"):
            with suppress(PermissionError):
                os.chown(draft, known.st_uid, known.st_gid)
        draft.chmod(stat.S_IMODE(known.st_mode))
    return draft


def _put(file: Path, draft: Path | None) -> None:
    if draft is None:
        file.unlink()
    else:
        draft.replace(file)


def write_all(writes: Sequence[Write]) -> None:
    """Both versions of each are drafted first, so that neither going on nor going back needs room on the disk."""
    drafts: list[Path] = []
    folders: list[Path] = []
    ready: list[tuple[Write, Path | None, Path | None]] = []
    done: list[tuple[Path, Path | None]] = []
    file = None
    try:
        for write in (each for each in writes if each.before != each.after):
            for folder in missing_folders(file := write.file):
                folder.mkdir()
                folders.append(folder)
            old, new = (None if each is None else _draft(file, each, write.mode, drafts) for each in write[1:3])
            ready.append((write, old, new))
        for write, old, new in ready:
            if content_of(file := write.file) != write.before:
                raise CtxlsError(f"Another program changed {file} just now. Nothing was changed: try again.")
            _put(file, new)
            done.append((file, old))
        folders = []
    except BaseException as error:
        for each in reversed(done):
            with suppress(OSError):
                _put(*each)
        if isinstance(error, OSError):
            raise CtxlsError(f"Cannot write {file}: {error.strerror}. Nothing was changed.") from None
        raise
    finally:
        for draft in drafts:
            draft.unlink(missing_ok=True)
        for folder in reversed(folders):
            with suppress(OSError):
                folder.rmdir()
