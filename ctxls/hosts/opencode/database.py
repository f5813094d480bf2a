"""These functions find and open OpenCode's SQLite database, which ctxls only ever reads."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ctxls.hosts.hooking.bounded_reads import modified_files


def find_database() -> Path:
    """Each release channel has a database of its own. The one in use has the write-ahead log that was written last."""
    folder = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "opencode")
    if named := os.environ.get("OPENCODE_DB"):
        return folder / named
    logs = modified_files(folder, "opencode*db-wal")
    return logs[0].with_suffix(".db") if logs else folder / "opencode.db"


@contextmanager
def open_snapshot(file: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True, timeout=0.5)) as db:
        db.execute("BEGIN")
        yield db
