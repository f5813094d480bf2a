"""Codex records a conversation in a file called a rollout. These functions find the rollouts that one continues.

After going back or a fork, Codex starts a new rollout, which names a part of an earlier one as its base.
"""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from ctxls.hosts.json_fields import Json, get_count, get_str

LONGEST_CHAIN = 200

_ID = r"[0-9a-f-]{36}"


def find_base(file: Path, history_base: Json) -> tuple[Path, int] | None:
    """Return the rollout that `file` names in its `history_base`, and the offset at which it leaves that rollout."""
    rollout, end = get_str(history_base, "thread_id"), get_count(history_base, "end_byte_offset", -1)
    if end < 0 or not re.fullmatch(_ID, rollout):
        return None
    return next(((base, end) for base in _find_rollouts(file, f"rollout-*{rollout}.jsonl")), None)


def earlier_rollouts(file: Path, thread: str) -> list[Path]:
    """Return the rollouts of a thread that are older than `file`, oldest first. The ids begin with their time."""
    if not re.fullmatch(_ID, thread) or file.stem.endswith(thread):
        return []
    by_id = {each.stem[-len(thread) :]: each for each in _find_rollouts(file, f"rollout-*{thread}*.jsonl")}
    return [by_id[id] for id in sorted(by_id) if id < file.stem[-len(thread) :]]


def _find_rollouts(near: Path, name: str) -> Iterator[Path]:
    """Rollouts are in `sessions/YEAR/MONTH/DAY`, or flat in `archived_sessions`."""
    homes = [each.parent for each in near.parents[:4] if each.name in ("sessions", "archived_sessions")]
    elsewhere = (home.glob(f"{folder}/{name}") for home in homes for folder in ("sessions/*/*/*", "archived_sessions"))
    return chain(near.parent.glob(name), *elsewhere)
