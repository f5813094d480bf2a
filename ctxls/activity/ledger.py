"""Keeps the ledger of what an agent has done: the files it changed, the calls it made, and the errors still open."""

from collections import Counter
from dataclasses import dataclass, field

from ctxls.activity.tool_calls import ToolCall
from ctxls.activity.tool_results import ToolResult

_MOST_CALLS = 300  # the stored turns have them all
_MOST_COMMANDS = 30
_MOST_ERRORS = _MOST_SECRETS = 20
_LONGEST_COMMAND = 160


@dataclass
class LedgerEntry:
    """How often a call was made or a file was changed, and what came of the last time."""

    times: int
    turn: int
    outcome: str = ""
    ref: str | None = None


@dataclass
class OpenError:
    """The newest error of one kind, and how many of that kind there were."""

    label: str
    lines: list[str]
    times: int
    turn: int
    ref: str | None


@dataclass
class Ledger:
    """Each table but `by_tool` is in the order of last use."""

    changed: dict[str, LedgerEntry] = field(default_factory=dict)  # by path
    commands: dict[str, str] = field(default_factory=dict)  # how each shell command ended, apart from reads of a file
    calls: dict[str, LedgerEntry] = field(default_factory=dict)  # by label
    by_tool: dict[str, int] = field(default_factory=dict)
    secrets: list[str] = field(default_factory=list)  # the secret files that calls named
    failures: dict[str, OpenError] = field(default_factory=dict)  # by kind

    def observe(self, call: ToolCall, result: ToolResult, turn: int) -> None:
        action = call.action
        self.by_tool[call.name] = self.by_tool.get(call.name, 0) + 1
        label = f"{call.name} {action.secret} (a secret file: not kept)" if action.secret else action.label
        if action.secret and action.secret not in self.secrets:
            self.secrets = [*self.secrets, action.secret][-_MOST_SECRETS:]
        # A command that fails may have changed its files first, as in `sed -i ... && pytest`.
        if not result.not_run and (action.command or not result.failed):
            for path in action.changes:
                _count(self.changed, path, LedgerEntry(1, turn))
        if action.command and not action.reads and not action.secret:
            self._add_command(action.command, result)
        if result.failed:
            _count(self.calls, label, LedgerEntry(1, turn, "failed", result.ref))
        elif not (action.writes or action.edits):  # those are listed under the file
            lines = result.text.count("\n") + 1
            _count(self.calls, label, LedgerEntry(1, turn, f"{lines:,} lines" if result.ref else "", result.ref))
        if result.failure:
            earlier = self.failures.pop(result.error_kind, None)
            times = earlier.times + 1 if earlier else 1
            self.failures[result.error_kind] = OpenError(label, result.failure, times, turn, result.ref)
        else:
            self.failures = {kind: each for kind, each in self.failures.items() if each.label != label}
        for table, most in ((self.calls, _MOST_CALLS), (self.commands, _MOST_COMMANDS), (self.failures, _MOST_ERRORS)):
            if len(table) > most:
                del table[next(iter(table))]

    def _add_command(self, command: str, result: ToolResult) -> None:
        line = " ⏎ ".join(command.strip().split("\n"))
        if len(line) > _LONGEST_COMMAND:
            line = f"{line[:_LONGEST_COMMAND]} …"
        self.commands.pop(line, None)
        self.commands[line] = _join_notes("failed" if result.failed else "", result.ref)

    def totals(self) -> str:
        by_tool = ", ".join(f"{name} {count:,}" for name, count in Counter(self.by_tool).most_common(20))
        secrets = f" Not kept, as they may hold secrets: {', '.join(self.secrets)}." if self.secrets else ""
        return f"{sum(self.by_tool.values()):,} calls so far: {by_tool}.{secrets}" if by_tool else ""

    def changed_lines(self) -> list[str]:
        """Return a line for each changed file, the newest first."""
        changes = reversed(self.changed.items())
        return [f"- {path} ({_join_notes(f'turn {entry.turn}', _times(entry.times))})" for path, entry in changes]

    def call_lines(self, before: int) -> list[str]:
        """Return a line for each call that was last made before that turn, the newest first."""
        lines = []
        for label, entry in reversed(self.calls.items()):
            if entry.turn < before:
                notes = _join_notes(_times(entry.times), entry.outcome, entry.ref)
                lines.append(f"- {entry.turn}: {label} → {notes}" if notes else f"- {entry.turn}: {label}")
        return lines

    def failure_lines(self, before: int, since: int) -> list[str]:
        """Describe the open errors from turn `since` on, the newest first. Each repeat keeps one for 10 more turns.

        The window still holds the turns from `before` on, so their errors are only named, and only if repeated.
        """
        described = []
        for error in reversed(self.failures.values()):
            has_left_window = error.turn < before
            if (has_left_window or error.times > 1) and error.turn >= since - 10 * (error.times - 1):
                tries = f", tried {error.times} times" if error.times > 1 else ""
                title = f"- Turn {error.turn}{tries}: {error.label}" + (f" ({error.ref})" if error.ref else "")
                described.append("\n  ".join([title, *(error.lines if has_left_window else error.lines[:1])]))
        return described


def _count(table: dict[str, LedgerEntry], key: str, entry: LedgerEntry) -> None:
    if earlier := table.pop(key, None):
        entry.times += earlier.times
    table[key] = entry


def _times(times: int) -> str:
    return f"{times} times" if times > 1 else ""


def _join_notes(*notes: str | None) -> str:
    return ", ".join(filter(None, notes))
