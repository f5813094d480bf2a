"""An attached agent's ledger: the files that it read and changed, and the commands that it ran.

A hook only notes each call. What the calls did is worked out when it is needed, which is seldom.
"""

import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ctxls.activity.holdings import Holdings
from ctxls.activity.sessions import Called, Session, Sessions
from ctxls.base.lazy_patterns import lazy
from ctxls.base.secrets import mask_typed, secret_named_in
from ctxls.hosts.events import ToolUse

if TYPE_CHECKING:
    from ctxls.activity.file_actions import FileAction

_LONGEST_TEXT = 400
_LONGEST_READ = 10_000
_LONGEST_SHOWN = 160
_MOST_COMMANDS = 30
_MOST_FILES = 500
_FIRST, _LAST = ("offset", "startLine", "start_line"), ("endLine", "end_line")
_SED = lazy(r"\bsed -n ['\"]?(\d{1,9}),(\d{1,9})p")
_HEAD = lazy(r"(?:^|[|;&])\s*head (?:-n ?|-)(\d{1,9})\b")
_RANGE = lazy(r":\d+-\d*$")
_PATCHED = lazy(r"^(?:\*\*\* \w+ File: |\+\+\+ b/).{1,400}", re.MULTILINE)


def noted(tool: ToolUse) -> dict[str, Any]:
    """Of a call's arguments, what says which files it touched. Nothing is kept of a call that names a secret file."""
    given = {"command": tool.command} if tool.command else tool.arguments
    kept: dict[str, Any] = {name: given[name] for name in (*_FIRST, *_LAST, "limit") if type(given.get(name)) is int}
    for name, value in given.items():
        if not isinstance(value, str):
            continue
        patched = _PATCHED.findall(value)[:_MOST_FILES] if "File: " in value or "+++ b/" in value else []
        if name == "command" or name.lower().endswith(("path", "file", "filename")):
            if secret_named_in(value[:_LONGEST_READ]):
                return {}
            text = mask_typed(value[:_LONGEST_READ]) if name == "command" else value  # before a secret is cut in two
            is_cut = len(text) > _LONGEST_TEXT or len(value) > _LONGEST_READ
            kept[name] = "\n".join([text[:_LONGEST_TEXT] + (" …" if is_cut else ""), *patched])
        elif patched:
            kept[name] = "\n".join(patched)
    return kept


def actions(calls: list[Called]) -> Iterator[tuple[Called, "FileAction"]]:
    from ctxls.activity.file_actions import action_of

    return ((each, action_of(each.name, each.arguments)) for each in calls)


def within(root: Path, path: str) -> str:
    """Relative, if it is inside the workspace."""
    return Path(path).relative_to(root).as_posix() if Path(path).is_relative_to(root) else path


def files_read(root: Path, calls: list[Called]) -> dict[str, float]:
    """Each as `path`, or `path:first-last` if it is a part, with when it was last read, in that order."""
    parts: dict[str, dict[str, float]] = {}
    for call, action in actions(calls):
        if action.reads and not call.failed:
            path, lines = within(root, action.reads), _lines(call.arguments)
            parts[path] = (parts.get(path, {}) if lines else {}) | {path + lines: call.time}
    return dict(sorted((each for read in parts.values() for each in read.items()), key=lambda each: each[1]))


def path_of(label: str) -> str:
    return _RANGE.sub("", label) if ":" in label else label


def _lines(given: dict[str, Any]) -> str:
    """Those that a read asked for. Empty for all of them."""
    first = max([1, *(given[name] for name in _FIRST if name in given)])
    last = first + given["limit"] - 1 if "limit" in given else next((given[name] for name in _LAST if name in given), 0)
    if found := _SED.search(given.get("command", "")):
        first, last = map(int, found.groups())
    elif found := _HEAD.search(given.get("command", "")):
        last = int(found[1])
    return f":{first}-{last}" if last >= first else f":{first}-" * (first > 1)


def compact(sessions: Sessions, session: Session, root: Path) -> None:
    """The agent's history is gone, or about to be. Told twice of one compaction, it loses nothing more."""
    calls = sessions.calls(session.agent_key)
    if calls or not session.owed:
        _fold(session, root, calls)
        sessions.clear_calls(session.agent_key)
        Holdings(sessions).lose(session.agent_key)
    session.forget_told()
    session.owed, session.compacted = True, time.time()


def _fold(session: Session, root: Path, calls: list[Called]) -> None:
    """Adds the calls that a compaction takes away to what the session keeps."""
    for call, action in actions(calls):
        for path in (within(root, each) for each in action.changes if not call.failed):
            session.changed[path] = session.changed.pop(path, 0) + 1
        if action.command and not action.reads:
            command = " ⏎ ".join(action.command.strip().split("\n"))
            command = command[:_LONGEST_SHOWN] + " …" * (len(command) > _LONGEST_SHOWN)
            session.commands.pop(command, None)
            session.commands[command] = ", ".join(filter(None, ["failed" * call.failed, call.ref]))
    session.changed = dict(list(session.changed.items())[-_MOST_FILES:])
    session.commands = dict(list(session.commands.items())[-_MOST_COMMANDS:])
    session.lost = list(files_read(root, calls))[-_MOST_FILES:]
