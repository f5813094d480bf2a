"""A hook leaves markers for the next hooks of its turn, on what VS Code's events do not say.

Each marker is a file, so hooks that run at once need no lock. There are none between turns, unless one was cancelled.
"""

import time
from contextlib import suppress
from typing import Literal, NamedTuple
from zlib import crc32

from ctxls.base.storage import state_home

MarkerKind = Literal[
    "running",  # a sub-agent has started and not yet stopped
    "unprompted",  # the next prompt is this sub-agent's
    "injected",  # the result of this call should carry context
]

_ABANDONED_SECONDS = 86_400


class TurnMarker(NamedTuple):
    id: str
    log_offset: int  # the size of the transcript when a call was noted
    time: float


def short_hash(text: str) -> str:
    return f"{crc32(text.encode(errors='replace')):08x}"


class TurnMarkers:
    def __init__(self, conversation: str) -> None:
        self._folder = state_home() / "vscode"
        self._prefix = short_hash(conversation)

    def put(self, kind: MarkerKind, id: str, log_offset: int = 0) -> None:
        for folder in (self._folder.parent, self._folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self._folder / self._name(kind, id)).write_text(f"{log_offset}\n{id}", encoding="utf-8", errors="replace")

    def all(self, kind: MarkerKind) -> list[TurnMarker]:
        """Return the markers of that kind, oldest first."""
        found = []
        for file in self._folder.glob(f"{self._prefix}.{kind}.*"):
            with suppress(FileNotFoundError):
                offset, _, id = file.read_text(encoding="utf-8", errors="replace").partition("\n")
                if id:
                    found.append(TurnMarker(id, int(offset) if offset.isdecimal() else 0, file.stat().st_mtime))
        return sorted(found, key=lambda each: each.time)

    def take(self, kind: MarkerKind, id: str) -> bool:
        """Remove a marker, and say whether it was there. Of hooks that try at once, just one gets True."""
        try:
            (self._folder / self._name(kind, id)).unlink()
        except (FileNotFoundError, NotADirectoryError):
            return False
        return True

    def clear(self) -> None:
        """Remove this conversation's markers, and those of conversations that never went on."""
        for file in self._folder.glob("*"):
            with suppress(FileNotFoundError):
                if file.name.startswith(self._prefix) or time.time() - file.stat().st_mtime > _ABANDONED_SECONDS:
                    file.unlink()

    def _name(self, kind: MarkerKind, id: str) -> str:
        return f"{self._prefix}.{kind}.{short_hash(id)}"
