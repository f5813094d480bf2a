"""Failed hooks are recorded for `doctor` and the status bar, until the same hook succeeds there or a day has passed."""

import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from zlib import crc32

from ctxls.base.storage import state_home

if TYPE_CHECKING:
    from ctxls.protocol.setup_records import HookFailure

_EXPIRY_SECONDS = 86_400
_NO_MESSAGE = "The cause could not be written down. The disk may be full."


def _workspace_prefix(root: Path | None) -> str:
    return f"{crc32(bytes(root)):08x}" if root else "any"


def _failure_file(root: Path | None, host: str, event: str) -> Path:
    return state_home() / "failures" / f"{_workspace_prefix(root)}.{host}.{event}"


def record_failure(root: Path | None, host: str, event: str, message: str) -> None:
    """Record a failure, without ever raising an error. `root` is None if the hook failed before it found that."""
    with suppress(OSError):
        file = _failure_file(root, host, event)
        for folder in (file.parent.parent, file.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.touch(mode=0o600)
        file.write_text(message[:500], errors="replace", encoding="utf-8")


def clear_failure(root: Path | None, host: str, event: str) -> None:
    with suppress(OSError):
        _failure_file(root, host, event).unlink()


def recent_failures(root: Path) -> list["HookFailure"]:
    """Return the failures in this workspace and those whose workspace is unknown, newest first."""
    from ctxls.protocol.setup_records import HookFailure  # every hook loads this module, and needs no records

    found = []
    for prefix in (_workspace_prefix(root), _workspace_prefix(None)):
        for file in (state_home() / "failures").glob(f"{prefix}.*.*"):
            with suppress(OSError):
                if abs(time.time() - (failed_at := file.stat().st_mtime)) < _EXPIRY_SECONDS:
                    _, host, event = file.name.split(".", 2)
                    message = file.read_text(encoding="utf-8", errors="replace") or _NO_MESSAGE
                    found.append(HookFailure(host, event, failed_at, message))
    return sorted(found, key=lambda each: -each.time)
