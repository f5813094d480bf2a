"""What the agent has done: the files it changed, the calls it made, and the errors that stand."""

from collections import Counter
from dataclasses import dataclass, field

from ctxls.activity.tool_calls import ToolCall
from ctxls.activity.tool_results import ToolResult

_MOST_CALLS = 300  # the stored pages have them all
_MOST_ERRORS = 20


@dataclass
class Made:
    times: int
    turn: int
    outcome: str = ""
    ref: str | None = None


@dataclass
class StandingError:
    """Errors of one kind: the newest, and how many there were."""

    label: str
    lines: list[str]
    times: int
    turn: int
    ref: str | None


@dataclass
class Ledger:
    """Each in order of last use."""

    changed: dict[str, Made] = field(default_factory=dict)
    calls: dict[str, Made] = field(default_factory=dict)
    by_tool: dict[str, int] = field(default_factory=dict)
    secrets: list[str] = field(default_factory=list)
    failures: dict[str, StandingError] = field(default_factory=dict)

    def observe(self, call: ToolCall, result: ToolResult, turn: int) -> None:
        action = call.action
        self.by_tool[call.name] = self.by_tool.get(call.name, 0) + 1
        label = f"{call.name} {action.secret} (a secret file: not kept)" if action.secret else action.label
        if action.secret and action.secret not in self.secrets:
            self.secrets = [*self.secrets, action.secret][-_MOST_ERRORS:]
        for path in action.changes if not result.not_run and (action.command or not result.failure) else ():
            self.changed[path] = Made(self.changed.pop(path, Made(0, 0)).times + 1, turn)
        size = result.text.count("\n") + 1
        outcome = "failed" if result.failure else f"{size:,} lines" if result.ref else ""
        if result.failure or not (action.writes or action.edits):  # those are told by the file
            self.calls[label] = Made(self.calls.pop(label, Made(0, 0)).times + 1, turn, outcome, result.ref)
        if result.failure:
            earlier = self.failures.pop(kind := result.error_kind, None)
            self.failures[kind] = StandingError(
                label, result.failure, earlier.times + 1 if earlier else 1, turn, result.ref
            )
        else:
            self.failures = {kind: each for kind, each in self.failures.items() if each.label != label}
        for table, most in ((self.calls, _MOST_CALLS), (self.failures, _MOST_ERRORS)):
            if len(table) > most:
                del table[next(iter(table))]

    def totals(self) -> str:
        by_tool = ", ".join(f"{name} {count:,}" for name, count in Counter(self.by_tool).most_common(20))
        secrets = f" Not kept, as they may hold secrets: {', '.join(self.secrets)}." * bool(self.secrets)
        return f"{sum(self.by_tool.values()):,} calls so far: {by_tool}.{secrets}" if by_tool else ""

    def changed_lines(self) -> list[str]:
        """Newest first."""
        return [
            f"- {path} (turn {made.turn}{f', {made.times} times' * (made.times > 1)})"
            for path, made in reversed(self.changed.items())
        ]

    def call_lines(self, before: int) -> list[str]:
        """Newest first, of those last made before that turn."""
        lines = []
        for label, made in reversed(self.calls.items()):
            if made.turn < before:
                notes = ", ".join(filter(None, [f"{made.times} times" * (made.times > 1), made.outcome, made.ref]))
                lines.append(f"- {made.turn}: {label}" + f" → {notes}" * bool(notes))
        return lines

    def failure_lines(self, before: int, since: int) -> list[str]:
        """Newest first. A failure is dropped once the same call succeeds, or when it is old and was not repeated."""
        return [
            "\n  ".join(
                [
                    f"- Turn {each.turn}{f', tried {each.times} times' * (each.times > 1)}: {each.label}"
                    + f" ({each.ref})" * bool(each.ref),
                    *(each.lines if each.turn < before else each.lines[:1]),
                ]
            )
            for each in reversed(self.failures.values())
            if (each.turn < before or each.times > 1) and each.turn >= since - 10 * (each.times - 1)
        ]
