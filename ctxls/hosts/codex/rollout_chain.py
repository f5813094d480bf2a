"""A rollout that continues another, after going back or a fork, names it and does not repeat it."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from ctxls.hosts.entries import STANDING, Cleared, Compaction, Entry, TranscriptItem, TranscriptMark

MOST_BASES = 200

_ID = r"[0-9a-f-]{36}"


def find_base(file: Path, rollout: str) -> Path | None:
    return next(_near(file, f"rollout-*{rollout}.jsonl"), None) if re.fullmatch(_ID, rollout) else None


def rollouts_of(file: Path, thread: str) -> list[Path]:
    """Return the rollouts of a thread that are older than `file`, oldest first. The ids begin with their time."""
    if not re.fullmatch(_ID, thread) or file.stem.endswith(thread):
        return []
    found = {each.stem[-len(thread) :]: each for each in _near(file, f"rollout-*{thread}*.jsonl")}
    return [found[id] for id in sorted(found) if id < file.stem[-len(thread) :]]


def _near(file: Path, name: str) -> Iterator[Path]:
    """Rollouts are in `sessions/YEAR/MONTH/DAY`, or flat in `archived_sessions`."""
    homes = [each.parent for each in file.parents[:4] if each.name in ("sessions", "archived_sessions")]
    elsewhere = (home.glob(f"{folder}/{name}") for home in homes for folder in ("sessions/*/*/*", "archived_sessions"))
    return chain(file.parent.glob(name), *elsewhere)


def window_only(entries: Iterable[Entry]) -> list[Entry]:
    """What a fork starts with. Its parent's requests and compactions are not its own."""
    kept: list[Entry] = []
    for entry in entries:
        if isinstance(entry, Compaction):
            kept = [
                each
                for each in kept
                if each is TranscriptMark.OPENING or (isinstance(each, TranscriptItem) and each.kind in STANDING)
            ]
        elif isinstance(entry, TranscriptItem | Cleared) or entry is TranscriptMark.OPENING:
            kept.append(entry)
    return kept
