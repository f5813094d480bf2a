"""Reads when a file or folder was created. A rename keeps that time, and a new folder at an old path has another."""

import os
import sys
from pathlib import Path

# From statx(2), whose structure is the same on every architecture.
_CURRENT_FOLDER = -100
_BIRTH_TIME = 0x800
_STRUCTURE_BYTES = 256
_BIRTH_TIME_OFFSET = 80


def creation_time(path: Path) -> int:
    """Return the time in nanoseconds, or 0 if the file system does not keep it."""
    if sys.platform != "linux":
        status = os.stat(path)
        return int(getattr(status, "st_birthtime", status.st_ctime if os.name == "nt" else 0) * 1e9)
    try:
        import ctypes  # Python's own `stat` leaves the time out on Linux

        statx = ctypes.CDLL(None).statx
    except (ImportError, OSError, AttributeError):
        return 0
    import struct

    answer = ctypes.create_string_buffer(_STRUCTURE_BYTES)
    failed = statx(_CURRENT_FOLDER, os.fsencode(path), 0, _BIRTH_TIME, answer)
    if failed or not struct.unpack_from("I", answer)[0] & _BIRTH_TIME:
        return 0
    seconds, nanoseconds = struct.unpack_from("qI", answer, _BIRTH_TIME_OFFSET)
    return int(seconds * 10**9 + nanoseconds)
