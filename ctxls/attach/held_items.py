"""What an attached agent holds, for its user to see."""

import json
import time
from typing import Literal

from ctxls.activity.activity_log import files_read, path_of
from ctxls.activity.holdings import Holdings, Served
from ctxls.base.agent_key import AgentKey
from ctxls.protocol.budget_records import HeldItem
from ctxls.stores import Stores

_MOST = 200


def held(stores: Stores, agent_key: AgentKey) -> list[HeldItem]:
    """The latest first. A file counts as changed if it was written since, whoever wrote it."""
    session = stores.sessions.find(agent_key)
    if session is None:
        return []

    def state(paths: list[str], since: float) -> Literal["current", "changed"]:
        if since > time.time():  # the clock was put back, so a later write may look earlier
            return "changed"
        try:
            return "changed" if any((stores.root / each).stat().st_mtime > since for each in paths) else "current"
        except (OSError, ValueError):
            return "changed"

    found = [
        HeldItem(
            each.label,
            "pack",
            "gone" if each.state == "gone" else state(each.paths, each.time),
            each.time,
            next(iter(each.paths), None),
            _scopes(each),
        )
        for each in Holdings(stores.sessions).all(agent_key)
        if each.state != "sent"
    ]
    read = files_read(stores.root, stores.sessions.calls(agent_key))
    lost = {label: None for label in session.lost if label not in read and path_of(label) not in read}
    for label, at in (read | lost).items():
        path = path_of(label)
        scope = path if label.endswith("-") else label  # a scope's range has an end
        found.append(HeldItem(label, "file", "gone" if at is None else state([path], at), at, path, [scope]))
    waiting = [
        HeldItem(each.label, "pack", "waiting", None, None, each.scopes) for each in stores.sessions.waiting(agent_key)
    ]
    return [*waiting, *sorted(found, key=lambda each: -(each.time or 0))][:_MOST]


def _scopes(served: Served) -> list[str]:
    name, arguments = json.loads(served.call)
    if name == "read_file":
        return [served.label]
    return list(arguments.get("scopes") or [arguments.get("scope_name") or "."])
