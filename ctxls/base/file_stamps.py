"""Telling that a file has not changed, without reading it."""

import os
import stat
import time
from pathlib import Path

# A file written again within its file system's clock tick keeps its modification time.
_SETTLED_NS = 2_000_000_000


def stamp_of(file: str | Path) -> str | None:
    """None for what is not a regular file. Equal stamps mean equal content, unless they are empty:
    a file that changed in the last two seconds has to be read."""
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    if abs(time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns)) < _SETTLED_NS:
        return ""
    return f"{status.st_mtime_ns:x}.{status.st_ctime_ns:x}.{status.st_size:x}"
