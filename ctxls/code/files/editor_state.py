"""Shares each editor window's open files and unsaved text with other processes, for as long as the window lives."""

import json
import uuid
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ctxls.base.storage import Lock, open_disposable
from ctxls.code.files.file_text import Text

# Rows are replaced, so the highest rowid is the latest, whatever the clock does.
_SCHEMA = (
    "CREATE TABLE windows (id TEXT PRIMARY KEY, activity TEXT NOT NULL)",
    """CREATE TABLE buffers (
        window TEXT NOT NULL, path TEXT NOT NULL, content TEXT NOT NULL,
        PRIMARY KEY (window, path))""",
)


@dataclass(frozen=True)
class Cursor:
    path: str
    line: int
    last_line: int | None = None  # with a selection, `line` is its first

    @property
    def scope(self) -> str:
        return f"{self.path}:{self.line}" + (f"-{self.last_line}" if self.last_line else "")


@dataclass(frozen=True)
class EditorActivity:
    """The files that the user has open or has edited, and the place of the cursor."""

    open: tuple[str, ...] = ()
    visible: tuple[str, ...] = ()
    edited: tuple[str, ...] = ()  # most recent first
    cursor: Cursor | None = None

    @property
    def paths(self) -> list[str]:
        """Return all of these files, starting with those that the user is most likely working on."""
        at_cursor = (self.cursor.path,) if self.cursor else ()
        return list(dict.fromkeys(at_cursor + self.visible + self.edited + self.open))


@dataclass(frozen=True)
class EditorState:
    activity: EditorActivity = EditorActivity()
    unsaved: Mapping[str, Text] = field(default_factory=dict)


class EditorWindows:
    """The store of all windows' states. A live window holds a lock, so what a crashed one left is ignored."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._database = open_disposable(folder / "live-2.db", _SCHEMA, "secure_delete = ON")
        self._id = uuid.uuid4().hex
        self._lock = Lock(self._lock_file(self._id))
        self.published = EditorState()

    def _lock_file(self, window: str) -> Path:
        return self._folder / f"window-{window}.lock"

    def publish(self, state: EditorState) -> None:
        """Replace the stored state of this process's window, if it has changed."""
        if state == self.published:
            return
        if not self._lock.held:
            self._lock.acquire()
        with self._database.writing() as db:
            activity = json.dumps(asdict(state.activity))
            db.execute("REPLACE INTO windows VALUES (?, ?)", (self._id, activity))
            for path in self.published.unsaved.keys() - state.unsaved.keys():
                db.execute("DELETE FROM buffers WHERE window = ? AND path = ?", (self._id, path))
            for path, text in state.unsaved.items():
                if self.published.unsaved.get(path) != text:
                    db.execute("REPLACE INTO buffers VALUES (?, ?, ?)", (self._id, path, text.content))
        self.published = state

    def merged(self) -> EditorState:
        """Return the states of all live windows as one. Where two differ, the window that was used last wins."""
        with self._database.reading() as db:
            windows = db.execute("SELECT id, activity FROM windows ORDER BY rowid DESC").fetchall()
            buffers = db.execute("SELECT window, path, content FROM buffers ORDER BY rowid").fetchall()
        live = {}
        for window, activity in windows:
            if window == self._id or Lock(self._lock_file(window)).held_elsewhere():
                live[window] = json.loads(activity)
            else:
                self._forget(window)

        def union(key: str) -> tuple[str, ...]:
            return tuple(dict.fromkeys(path for activity in live.values() for path in activity[key]))

        cursor = next((Cursor(**each["cursor"]) for each in live.values() if each["cursor"]), None)
        return EditorState(
            EditorActivity(union("open"), union("visible"), union("edited"), cursor),
            {path: Text(path, content, unsaved=True) for window, path, content in buffers if window in live},
        )

    def version(self) -> object:
        return self._database.version()

    def _forget(self, window: str) -> None:
        with self._database.writing() as db:
            db.execute("DELETE FROM windows WHERE id = ?", (window,))
            db.execute("DELETE FROM buffers WHERE window = ?", (window,))
        self._lock_file(window).unlink(missing_ok=True)

    def close(self) -> None:
        if self._lock.held:
            self._lock.release()
            self._forget(self._id)
        self._database.close()
