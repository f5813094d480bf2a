"""Tells whether a file has changed, without reading it."""

import os
import stat
import time
from pathlib import Path

# A file written again within its file system's clock tick keeps its modification time.
_SETTLED_NS = 2_000_000_000


def stamp_of(file: str | Path) -> str | None:
    """Return a text that is equal for equal content, or None for anything but a regular file.

    The text is empty if the file changed in the last two seconds. Then only reading it can tell.
    """
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    if abs(time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns)) < _SETTLED_NS:
        return ""
    return f"{status.st_mtime_ns:x}.{status.st_ctime_ns:x}.{status.st_size:x}"
