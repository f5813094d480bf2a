"""All that is known of the conversation besides its messages, and the briefing that is written from it at a slide."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache, partial

from ctxls.activity.file_actions import strings_in
from ctxls.activity.ledger import Ledger
from ctxls.activity.tool_calls import ToolCall
from ctxls.activity.tool_results import ToolResult
from ctxls.activity.window_policy import BriefingSizes
from ctxls.code.packs.pack_parser import parse_source
from ctxls.memory.messages import Message
from ctxls.memory.names import Heat, identifiers, names
from ctxls.memory.summaries import Period, SummaryLine, conclusions_in
from ctxls.memory.working_code import WorkingCode

_DETAILED, _CONDENSED = 2, 12  # periods at the first level of summary, and at either; past that, only references
_MOST_USER_LINES = 400
_MOST_WHOLE = 20
_MOST_CONCLUSIONS = 200
_ERROR_TURNS = 25
_SUBJECT = 0.5
_HEADINGS = 60  # tokens
_LONGEST_SCAN = 30_000  # characters of one text in which names are looked for
_CHARACTERS_PER_TOKEN = 3.6


def _size(text: str) -> float:
    return 1 + len(text.encode()) / _CHARACTERS_PER_TOKEN


def _fitting(lines: Iterable[str], tokens: float) -> list[str]:
    kept = []
    for line in lines:
        if (size := _size(line)) <= tokens:
            tokens -= size
            kept.append(line)
        elif tokens < 30:
            break
    return kept


def _section(heading: str, lines: list[str]) -> str:
    return "\n".join([f"## {heading}", *lines]) if any(lines) else ""


@dataclass
class Archive:
    ledger: Ledger = field(default_factory=Ledger)
    code: WorkingCode = field(default_factory=WorkingCode)
    names: Heat = field(default_factory=Heat)  # seen anywhere
    focus: Heat = field(default_factory=Heat)  # identifiers that the agent or the user wrote
    subject: set[str] = field(default_factory=set)  # identifiers in the message that set the task, which never cool
    conclusions: dict[str, int] = field(default_factory=dict)  # with their turns
    user_lines: list[SummaryLine] = field(default_factory=list)
    periods: list[Period] = field(default_factory=list)
    index: str | None = None  # the reference of the list of earlier periods

    def interest(self, identifier: str, turn: int) -> float:
        return self.focus.of(identifier, turn) + _SUBJECT * (identifier in self.subject)

    def hear(self, message: Message) -> None:
        written = "\n".join([message.text, message.thinking])[:_LONGEST_SCAN]
        self.names.add(names(written), message.turn, 0.5)
        if message.kind == "pack":
            for path, lines in parse_source(message.text).items():
                self.code.show(path, lines, message.turn)
            return
        self.focus.add(identifiers(written), message.turn, 0.5)
        if message.role == "assistant":
            for each in conclusions_in(message.text or message.thinking):
                self.conclusions[each] = self.conclusions.get(each, message.turn)

    def observe(self, call: ToolCall, result: ToolResult, turn: int) -> None:
        action = call.action
        self.ledger.observe(call, result, turn)
        if result.secret:
            return
        written = "\n".join(strings_in(call.arguments))[:_LONGEST_SCAN]
        self.names.add(names(written), turn)
        self.focus.add(identifiers(written), turn)
        shown = names(result.text[:_LONGEST_SCAN])
        self.names.add(shown, turn, min(0.5, 10 / (1 + len(shown))))
        if not result.not_run:
            self.code.observe(action, result.text, bool(result.failure), turn)

    def close_period(self, period: Period, store: Callable[[str], str | None]) -> None:
        self.user_lines = [*self.user_lines, *(each for each in period.lines if not each.priority)][-_MOST_USER_LINES:]
        for each in self.user_lines[:-_MOST_WHOLE]:
            each.whole = None
        period.lines = [each for each in period.lines if each.priority]
        self.periods.append(period)
        self.conclusions = dict(list(self.conclusions.items())[-_MOST_CONCLUSIONS:])
        if len(self.periods) > 2 * _CONDENSED:
            older = [f"Turns {each.first}-{each.last}: {each.ref}" for each in self.periods[:-_CONDENSED]]
            if index := store("\n".join([*([f"Earlier: {self.index}"] if self.index else []), *older])):
                self.index, self.periods = index, self.periods[-_CONDENSED:]

    def essential_tokens(self, more_said: int, sizes: BriefingSizes) -> int:
        """About what the user's words, the conclusions and the files changed need."""
        needs = (
            (more_said + sum(_size(each.text) + 2 for each in self.user_lines), sizes.user),
            (sum(_size(text) + 6 for text in self.conclusions), sizes.conclusions),
            (sum(map(_size, self.ledger.changed_lines()[:500])), sizes.changed),
        )
        return int(1.2 * sum(min(need) for need in needs) + _size(self.ledger.totals())) + _HEADINGS

    def originals(self) -> str:
        """Never left out."""
        pages = [f"earlier ones {self.index}"] * bool(self.index)
        pages += (f"{each.first}-{each.last} {each.ref}" for each in self.periods)
        return f"Every message and call is stored whole, by turns: {', '.join(pages)}." if pages else ""

    def _dialogue(self, user_tokens: int, tokens: int) -> list[str]:
        """Newest first within each priority, then put back in order."""
        requests: dict[str, tuple[int, int, int]] = {}
        spare = user_tokens - sum(_size(each.text) for each in self.user_lines)
        for at, each in reversed(list(enumerate(self.user_lines))):
            whole = each.whole if each.whole and _size(each.whole) <= spare else None
            spare -= _size(whole) if whole else 0
            requests[f"{each.turn}. {whole or each.text}"] = (each.turn, 0, at)
        said: list[tuple[int, int, str]] = []
        for age, period in enumerate(self.periods[: -_CONDENSED - 1 : -1]):
            if period.summary:
                said.append((1, -period.last, f"{period.first}-{period.last}. Summary: {period.summary}"))
            else:
                lines = (each for each in period.lines if each.priority == 1 or age < _DETAILED)
                said += (
                    (each.priority + (age >= _DETAILED), -each.turn, f"{each.turn}. {each.text}") for each in lines
                )
        order = requests | {text: (-turn, 1, 0) for _, turn, text in said}
        kept = _fitting(requests, user_tokens) + _fitting(dict.fromkeys(text for *_, text in sorted(said)), tokens)
        return sorted(kept, key=order.__getitem__)

    def briefing(self, turn: int, first_kept: int, elsewhere: str, sizes: BriefingSizes) -> tuple[str, str]:
        """Of the dialogue, and of the tools. `elsewhere` is the rest of the request, which is not repeated."""
        ledger = self.ledger
        found = (f"- {text} (turn {at})" for text, at in self.conclusions.items() if text not in elsewhere)
        conclusions = _kept_from_both_ends(list(found), sizes.conclusions)
        changed = _fitting(ledger.changed_lines(), sizes.changed)
        if missing := len(ledger.changed) - len(changed):
            changed.append(f"- and {missing:,} more, in the stored turns")
        history = [
            _section("What was said, by turn", self._dialogue(sizes.user, sizes.progress)),
            _section("Decisions and causes that you stated", conclusions),
        ]
        calls = _fitting(ledger.call_lines(first_kept), sizes.calls)[::-1]
        tools = [
            _section("Errors", _fitting(ledger.failure_lines(first_kept, turn - _ERROR_TURNS), sizes.errors)),
            _section("Files that you changed", changed),
            _section("Ledger of calls, by turn", [ledger.totals(), *calls]),
        ]
        code = self.code.written(
            self.code.ranked(turn, cache(partial(self.interest, turn=turn))), elsewhere, sizes.code
        )
        tools.append(_section("Code as you last saw or wrote it (excerpts)", [code]))
        present = "\n".join([elsewhere, *history, *tools])
        others = _fitting((name for name in self.names.hottest(turn)[:600] if name not in present), sizes.names)
        tools.append(_section("Other paths and names that came up", [" ".join(sorted(others))]))
        self.names.prune(turn)
        self.focus.prune(turn)
        return "\n\n".join(filter(None, history)), "\n\n".join(filter(None, tools))


def _kept_from_both_ends(lines: list[str], tokens: int) -> list[str]:
    """Where not all fit, the first, which set the course, and the latest."""
    kept = set(_fitting(lines, tokens / 3))
    kept.update(_fitting((each for each in lines[::-1] if each not in kept), tokens - sum(map(_size, kept))))
    return [each for each in lines if each in kept]
