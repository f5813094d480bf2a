"""Lists the packs and files that an attached agent holds, for its user to see."""

import time
from pathlib import Path
from typing import Literal

from ctxls.activity.activity_log import files_read
from ctxls.activity.held_answers import HeldAnswers, ServedAnswer
from ctxls.activity.sessions import FileRead, Sessions
from ctxls.base.agent_key import AgentKey
from ctxls.protocol.budget_records import HeldItem

_MOST_ITEMS = 200


def held_items(root: Path, sessions: Sessions, agent_key: AgentKey) -> list[HeldItem]:
    """Return the items, the latest first. A file counts as changed if it was written since, whoever wrote it."""
    session = sessions.find(agent_key)
    if session is None:
        return []
    items = []
    state: Literal["current", "changed", "gone"]
    for served in HeldAnswers(sessions).all(agent_key):
        if served.state != "sent":
            state = "gone" if served.state == "gone" else _freshness(root, served.paths, served.time)
            path = next(iter(served.paths), None)
            items.append(HeldItem(served.label, "pack", state, served.time, path, _scopes(served)))
    reads = files_read(root, sessions.calls(agent_key))
    lost = [read for read in session.lost_reads if read not in reads and FileRead(read.path) not in reads]
    for read, read_at in (reads | dict.fromkeys(lost)).items():
        scope = read.label if read.last_line else read.path  # a scope's range must have an end
        state = "gone" if read_at is None else _freshness(root, [read.path], read_at)
        items.append(HeldItem(read.label, "file", state, read_at, read.path, [scope]))
    queued = sessions.queued_packs(agent_key)
    waiting = [HeldItem(each.answer.label, "pack", "waiting", None, None, each.scopes) for each in queued]
    return [*waiting, *sorted(items, key=lambda each: -(each.time or 0))][:_MOST_ITEMS]


def _freshness(root: Path, paths: list[str], since: float) -> Literal["current", "changed"]:
    if since > time.time():  # the clock was put back, so a later write may look earlier
        return "changed"
    try:
        return "changed" if any((root / path).stat().st_mtime > since for path in paths) else "current"
    except (OSError, ValueError):
        return "changed"


def _scopes(served: ServedAnswer) -> list[str]:
    """Return the scopes by which to send it again."""
    if served.call.name == "read_file":
        return [served.label]
    if served.call.arguments.get("question") and served.paths:  # A basket takes no question.
        return list(served.paths)
    return list(served.call.arguments.get("scopes") or [served.call.arguments.get("scope_name") or "."])
