"""What one hook of a conversation leaves for the next, because VS Code's events do not say it.

Each mark is a file, so hooks that run at once need no lock. There are none between turns, unless one was cancelled.
"""

import os
import time
from contextlib import suppress
from typing import Literal, NamedTuple
from zlib import crc32

from ctxls.base.storage import state_home

Kind = Literal[
    "running",  # a sub-agent
    "unprompted",  # a sub-agent whose prompt is the next
    "told",  # a call whose result should carry context
]

_ABANDONED_SECONDS = 86_400


class HookNote(NamedTuple):
    id: str
    note: str
    time: float


def tag_of(text: str) -> str:
    return f"{crc32(text.encode(errors='replace')):08x}"


class HookNotes:
    def __init__(self, conversation: str) -> None:
        self._folder = state_home() / "vscode"
        self._prefix = tag_of(conversation)

    def put(self, kind: Kind, id: str, note: str = "") -> None:
        for folder in (self._folder.parent, self._folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self._folder / self._name(kind, id)).write_text(f"{note}\n{id}", encoding="utf-8", errors="replace")

    def all(self, kind: Kind) -> list[HookNote]:
        """Oldest first."""
        found = []
        for name in self._names():
            if name.startswith(f"{self._prefix}.{kind}."):
                with suppress(FileNotFoundError):
                    file = self._folder / name
                    note, _, id = file.read_text(encoding="utf-8", errors="replace").partition("\n")
                    found += [HookNote(id, note, file.stat().st_mtime)] * bool(id)
        return sorted(found, key=lambda each: each.time)

    def take(self, kind: Kind, id: str) -> bool:
        """True for just one of those who try."""
        try:
            (self._folder / self._name(kind, id)).unlink()
        except (FileNotFoundError, NotADirectoryError):
            return False
        return True

    def clear(self) -> None:
        """With those of conversations that never went on."""
        for name in self._names():
            with suppress(FileNotFoundError):
                file = self._folder / name
                if name.startswith(self._prefix) or time.time() - file.stat().st_mtime > _ABANDONED_SECONDS:
                    file.unlink()

    def _name(self, kind: Kind, id: str) -> str:
        return f"{self._prefix}.{kind}.{tag_of(id)}"

    def _names(self) -> list[str]:
        try:
            return os.listdir(self._folder)
        except (FileNotFoundError, NotADirectoryError):
            return []
