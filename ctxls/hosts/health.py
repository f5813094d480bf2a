"""Hooks that failed. A failure stands until the same hook succeeds in that workspace, or for a day."""

import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from ctxls.base.storage import state_home

_STANDS_SECONDS = 86_400
_UNWRITTEN = "The cause could not be written down. The disk may be full."


class HookFailure(NamedTuple):
    host: str
    event: str
    time: float
    message: str


def _tag(root: Path | None) -> str:
    return f"{crc32(bytes(root)):08x}" if root else "any"


def _file(root: Path | None, host: str, event: str) -> Path:
    return state_home() / "failures" / f"{_tag(root)}.{host}.{event}"


def note_failure(root: Path | None, host: str, event: str, message: str) -> None:
    """`root` is None if the hook did not get as far as finding it. It never fails itself."""
    with suppress(OSError):
        file = _file(root, host, event)
        for folder in (file.parent.parent, file.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.touch(mode=0o600)
        file.write_text(message[:500], errors="replace", encoding="utf-8")


def note_success(root: Path | None, host: str, event: str) -> None:
    with suppress(OSError):
        _file(root, host, event).unlink()


def failures(root: Path) -> list[HookFailure]:
    """Newest first."""
    found = []
    for tag in (_tag(root), _tag(None)):
        for file in (state_home() / "failures").glob(f"{tag}.*.*"):
            with suppress(OSError):
                if abs(time.time() - (at := file.stat().st_mtime)) < _STANDS_SECONDS:
                    _, host, event = file.name.split(".", 2)
                    message = file.read_text(encoding="utf-8", errors="replace") or _UNWRITTEN
                    found.append(HookFailure(host, event, at, message))
    return sorted(found, key=lambda each: -each.time)
