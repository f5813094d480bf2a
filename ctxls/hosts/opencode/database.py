"""These functions find and open OpenCode's SQLite database, which ctxls only ever reads."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path


def find_database() -> Path:
    """Each release channel has a database of its own. The one in use has the write-ahead log that was written last."""
    folder = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "opencode")
    if named := os.environ.get("OPENCODE_DB"):
        return folder / named
    with suppress(OSError, ValueError):
        logs = (folder / name for name in os.listdir(folder) if name.startswith("opencode") and name.endswith("db-wal"))
        return max(logs, key=os.path.getmtime).with_suffix(".db")
    return folder / "opencode.db"


@contextmanager
def open_snapshot(file: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True, timeout=0.5)) as db:
        db.execute("BEGIN")
        yield db
