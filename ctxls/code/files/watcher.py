"""Watches the workspace for changed files. Events can be late or missing, so no answer relies on them alone."""

import logging
import os
from collections.abc import Callable
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

from ctxls.base.git_root import why_not_a_project
from ctxls.code.files.project_files import TOOL_FOLDERS

log = logging.getLogger(__name__)

_EVENTS: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileAttribEvent,  # a file that has become readable
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
    events.EventsLostEvent,
]


class Watcher(events.FileSystemEventHandler):
    """Calls `changed` with the path of a file or a folder, or with None when anything may have changed."""

    def __init__(self, root: Path, changed: Callable[[str | None], None]) -> None:
        self._root = root
        self._changed = changed
        self._observer = Observer()
        self._inode = _inode(root)
        self._deleted = False

    @property
    def is_lost(self) -> bool:
        """Return whether the root was deleted or replaced. A watch sees nothing of a new folder at the same path."""
        return self._deleted or _inode(self._root) != self._inode

    def start(self) -> bool:
        """Return False if the folder is gone, is no project or nests too deeply, or the system has no watches left."""
        if self._inode is None or why_not_a_project(self._root):
            return False
        try:
            self._observer.schedule(self, self._root, recursive=True, event_filter=_EVENTS)
            self._observer.start()
        except (OSError, RecursionError) as error:
            log.warning("Cannot watch %s (%s); scanning for changes instead.", self._root, error)
            return False
        return True

    def stop(self) -> None:
        self._observer.stop()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            self._changed(None)
        elif isinstance(event, events.DirDeletedEvent) and Path(os.fsdecode(event.src_path)) == self._root:
            self._deleted = True  # its inode may be used again
        for file in filter(None, (event.src_path, event.dest_path)):
            parts = Path(os.path.relpath(os.fsdecode(file), self._root)).parts
            if TOOL_FOLDERS.isdisjoint(parts):
                self._changed("/".join(parts) or None)


def _inode(folder: Path) -> int | None:
    try:
        return folder.stat().st_ino
    except OSError:
        return None
