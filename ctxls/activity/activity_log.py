"""Logs an attached agent's tool calls, and turns them into its ledger when its history is compacted.

A hook only logs each call. What the calls did is worked out when it is needed, which is seldom.
"""

import time
from pathlib import Path
from typing import Any

from ctxls.activity.held_answers import HeldAnswers
from ctxls.activity.sessions import FileRead, LoggedCall, Session, Sessions
from ctxls.activity.tool_calls import ToolCall
from ctxls.base.lazy_patterns import lazy
from ctxls.base.secrets import mask_typed, secret_named_in

_LONGEST_LOGGED = 400  # characters of one argument
_LONGEST_SCANNED = 10_000
_MOST_FILES = 500
_PATCH_HEADER = lazy(r"(?m)^(?:\*\*\* \w+ File: |\+\+\+ b/).{1,400}")


def strip_for_log(call: ToolCall) -> ToolCall:
    """Return the call with only the arguments that say which files it touched, or none if it names a secret file."""
    kept: dict[str, Any] = {}
    for name, value in call.arguments.items():
        if type(value) is int and name.lower().endswith(("offset", "limit", "line")):
            kept[name] = value
        if not isinstance(value, str):
            continue
        headers = _PATCH_HEADER.findall(value)[:_MOST_FILES] if "File: " in value or "+++ b/" in value else []
        if name == "command" or name.lower().endswith(("path", "file", "filename")):
            if secret_named_in(value[:_LONGEST_SCANNED]):
                return ToolCall(call.name, {})
            text = mask_typed(value[:_LONGEST_SCANNED]) if name == "command" else value  # before a secret is cut in two
            is_cut = len(text) > _LONGEST_LOGGED or len(value) > _LONGEST_SCANNED
            kept[name] = "\n".join([text[:_LONGEST_LOGGED] + (" …" if is_cut else ""), *headers])
        elif headers:
            kept[name] = "\n".join(headers)
    return ToolCall(call.name, kept)


def relative_to_root(root: Path, path: str) -> str:
    """Return the path relative to the workspace if it is inside it, and otherwise as it is."""
    return Path(path).relative_to(root).as_posix() if Path(path).is_relative_to(root) else path


def files_read(root: Path, calls: list[LoggedCall]) -> dict[FileRead, float]:
    """Return when each file or part was last read, in that order. A read of a whole file replaces its parts."""
    by_path: dict[str, dict[FileRead, float]] = {}
    for logged in calls:
        action = logged.call.action
        if action.reads and not logged.failed:
            read = FileRead(relative_to_root(root, action.reads), action.first_line, action.last_line)
            if read == FileRead(read.path):
                by_path[read.path] = {}
            by_path.setdefault(read.path, {})[read] = logged.time
    return dict(sorted((each for reads in by_path.values() for each in reads.items()), key=lambda each: each[1]))


def record_compaction(sessions: Sessions, session: Session, root: Path) -> bool:
    """Note that the agent's history is gone, or about to be. Return False if a recap was due already.

    A host may report one compaction twice. The second report takes nothing more away.
    """
    calls, is_new = sessions.calls(session.agent_key), not session.needs_recap
    if calls or is_new:
        _add_to_ledger(session, root, calls)
        session.lost_reads = list(files_read(root, calls))[-_MOST_FILES:]
        sessions.clear_calls(session.agent_key)
        HeldAnswers(sessions).mark_all_evicted(session.agent_key)
    session.mark_task_uncertain()
    session.needs_recap, session.compacted_at = True, time.time()
    return is_new


def _add_to_ledger(session: Session, root: Path, calls: list[LoggedCall]) -> None:
    from ctxls.activity.ledger import Ledger, LedgerEntry
    from ctxls.activity.tool_results import ToolResult

    ledger = Ledger({path: LedgerEntry(times, 0) for path, times in session.changed.items()}, session.commands)
    for call, _, failed, ref in calls:
        call.action.changes = [relative_to_root(root, path) for path in call.action.changes]
        ledger.observe(call, ToolResult(call.id, "", is_error=bool(failed), ref=ref), turn=0)
    session.changed = {path: entry.times for path, entry in list(ledger.changed.items())[-_MOST_FILES:]}
    session.commands = ledger.commands
