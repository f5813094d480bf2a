"""Deletes stored outputs: the old ones, those beyond a total size, and those of a conversation that is erased."""

import hashlib
import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from ctxls.base.lazy_patterns import lazy

EXPIRED = ".expired"  # an empty file with this suffix tells a later reader that the output has expired
MASKED_SINCE = "masked-since"  # an empty file. Outputs older than it may come from a version that masked nothing
_OWNERS = "owners"
_OUTPUT = lazy(r"[0-9a-f]+", re.ASCII)


def _owner_file(folder: Path, owner: str) -> Path:
    return folder / _OWNERS / hashlib.sha256(owner.encode(errors="replace")).hexdigest()[:24]


def record_owner(folder: Path, owner: str, name: str) -> None:
    with suppress(OSError):
        (folder / _OWNERS).mkdir(mode=0o700, exist_ok=True)
        with open(_owner_file(folder, owner), "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(f"{name}\n".encode())


def _owned_names(file: Path) -> set[str]:
    try:
        return set(filter(_OUTPUT.fullmatch, file.read_text(errors="replace").split()))
    except OSError:
        return set()


def expire(folder: Path, name: str) -> None:
    if (folder / name).exists():
        (folder / name).unlink(missing_ok=True)  # first, as the disk may be full
        (folder / (name + EXPIRED)).touch(mode=0o600)


def erase_owned(folder: Path, owner: str) -> None:
    """Delete a conversation's outputs, except those that another conversation produced too."""
    own = _owner_file(folder, owner)
    shared = (_owned_names(file) for file in (folder / _OWNERS).glob("*") if file != own)
    for name in _owned_names(own).difference(*shared):
        expire(folder, name)
    own.unlink(missing_ok=True)


def prune(folder: Path, before: float, max_bytes: int, spared_since: float, spared: Collection[str]) -> None:
    """Delete the oldest first. What was written since `spared_since` stays, whatever its age and size."""
    outputs = []
    for file in (*folder.glob("*"), *(folder / _OWNERS).glob("*")):
        with suppress(OSError):
            status = file.stat()
            if file.parent == folder and _OUTPUT.fullmatch(file.name):
                outputs.append((status.st_mtime, status.st_size, file.name))
            elif status.st_mtime < min(before, spared_since) and file.name not in (_OWNERS, MASKED_SINCE):
                file.unlink()
    total = sum(size for _, size, _ in outputs)
    for written, size, name in sorted(outputs):
        if (written < before or total > max_bytes) and written < spared_since and name not in spared:
            with suppress(OSError):
                expire(folder, name)
            total -= size
