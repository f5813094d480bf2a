"""Collects what is known of a conversation besides its messages, and writes a slide's briefing from that."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache, partial

from ctxls.activity.file_actions import strings_in
from ctxls.activity.ledger import Ledger
from ctxls.activity.tool_calls import ToolCall
from ctxls.activity.tool_results import ToolResult
from ctxls.activity.window_policy import BriefingSizes
from ctxls.code.packs.pack_parser import parse_source
from ctxls.memory.briefing.dialogue_summaries import Period, SummaryLine, conclusions_in
from ctxls.memory.briefing.name_usage import UsageScores, identifiers_in, names_in
from ctxls.memory.briefing.working_code import WorkingCode
from ctxls.memory.message import Message

_DETAILED, _CONDENSED = 2, 12  # how many periods keep all their lines, and how many keep any
_MOST_USER_LINES = 400
_MOST_WHOLE = 20
_MOST_CONCLUSIONS = 200
_ERROR_TURNS = 25
_SUBJECT_SCORE = 0.5
_HEADING_TOKENS = 60
_LONGEST_SCAN = 30_000  # characters of one text in which names are looked for
_CHARACTERS_PER_TOKEN = 3.6


def _rough_tokens(text: str) -> float:
    return 1 + len(text.encode()) / _CHARACTERS_PER_TOKEN


def _take_fitting(lines: Iterable[str], tokens: float) -> list[str]:
    kept = []
    for line in lines:
        if (size := _rough_tokens(line)) <= tokens:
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
    names: UsageScores = field(default_factory=UsageScores)  # seen anywhere
    focus: UsageScores = field(default_factory=UsageScores)  # identifiers that the agent or the user wrote
    subject: set[str] = field(default_factory=set)  # identifiers in the message that set the task, which never fade
    conclusions: dict[str, int] = field(default_factory=dict)  # with their turns
    user_lines: list[SummaryLine] = field(default_factory=list)  # requests that are in no record of prompts
    periods: list[Period] = field(default_factory=list)
    index: str | None = None  # the reference of the list of earlier periods

    def interest(self, identifier: str, turn: int) -> float:
        return self.focus.score(identifier, turn) + (_SUBJECT_SCORE if identifier in self.subject else 0)

    def observe_text(self, message: Message) -> None:
        written = "\n".join([message.text, message.thinking])[:_LONGEST_SCAN]
        self.names.add(names_in(written), message.turn, 0.5)
        if message.kind == "pack":
            for path, lines in parse_source(message.text).items():
                self.code.add_lines(path, lines, message.turn)
            return
        self.focus.add(identifiers_in(written), message.turn, 0.5)
        if message.role == "assistant":
            for each in conclusions_in(message.text or message.thinking):
                self.conclusions.setdefault(each, message.turn)

    def observe_call(self, call: ToolCall, result: ToolResult, turn: int) -> None:
        action = call.action
        self.ledger.observe(call, result, turn)
        if result.secret:
            return
        written = "\n".join(strings_in(call.arguments))[:_LONGEST_SCAN]
        self.names.add(names_in(written), turn)
        self.focus.add(identifiers_in(written), turn)
        shown = names_in(result.text[:_LONGEST_SCAN])
        self.names.add(shown, turn, min(0.5, 10 / (1 + len(shown))))
        if not result.not_run:
            self.code.observe(action, result.text, bool(result.failure), turn)

    def add_period(self, period: Period, store: Callable[[str], str | None]) -> None:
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

    def essential_tokens(self, unrecorded_requests: int, sizes: BriefingSizes) -> int:
        """Return about how many tokens the user's words, the conclusions and the list of changed files need."""
        needs = (
            (unrecorded_requests + sum(_rough_tokens(each.text) + 2 for each in self.user_lines), sizes.user),
            (sum(_rough_tokens(text) + 6 for text in self.conclusions), sizes.conclusions),
            (sum(map(_rough_tokens, self.ledger.changed_lines()[:500])), sizes.changed),
        )
        return int(1.2 * sum(min(need) for need in needs) + _rough_tokens(self.ledger.totals())) + _HEADING_TOKENS

    def references_text(self) -> str:
        """Return the sentence that says where the earlier turns are stored. No slide may leave it out."""
        pages = [f"earlier ones {self.index}"] if self.index else []
        pages += (f"{each.first}-{each.last} {each.ref}" for each in self.periods)
        return f"Every message and call is stored whole, by turns: {', '.join(pages)}." if pages else ""

    def _dialogue(self, user_tokens: int, tokens: int) -> list[str]:
        """Return the summary lines that fit, in order. Within each priority, the newest are chosen first."""
        requests: dict[str, tuple[int, int, int]] = {}
        spare = user_tokens - sum(_rough_tokens(each.text) for each in self.user_lines)
        for at, each in reversed(list(enumerate(self.user_lines))):
            whole = each.whole if each.whole and _rough_tokens(each.whole) <= spare else None
            spare -= _rough_tokens(whole) if whole else 0
            requests[f"{each.turn}. {whole or each.text}"] = (each.turn, 0, at)
        remarks: list[tuple[int, int, str]] = []  # each with its priority, and its turn negated
        for age, period in enumerate(self.periods[: -_CONDENSED - 1 : -1]):
            lines = [(each.priority, -each.turn, f"{each.turn}. {each.text}") for each in period.lines]
            if period.summary:
                remarks.append((1, -period.last, f"{period.first}-{period.last}. Summary: {period.summary}"))
            elif age < _DETAILED:
                remarks += lines
            else:  # an older period keeps only its closing reports, and at a lower priority
                remarks += ((2, turn, text) for priority, turn, text in lines if priority == 1)
        order = requests | {text: (-turn, 1, 0) for _, turn, text in remarks}
        best_first = dict.fromkeys(text for *_, text in sorted(remarks))
        return sorted(_take_fitting(requests, user_tokens) + _take_fitting(best_first, tokens), key=order.__getitem__)

    def write_briefing(self, turn: int, first_kept: int, elsewhere: str, sizes: BriefingSizes) -> tuple[str, str]:
        """Return its part on the dialogue and its part on the tools. Nothing that is in `elsewhere` is repeated."""
        ledger = self.ledger
        found = (f"- {text} (turn {at})" for text, at in self.conclusions.items() if text not in elsewhere)
        conclusions = _take_from_both_ends(list(found), sizes.conclusions)
        changed = _take_fitting(ledger.changed_lines(), sizes.changed)
        if missing := len(ledger.changed) - len(changed):
            changed.append(f"- and {missing:,} more, in the stored turns")
        history = [
            _section("What was said, by turn", self._dialogue(sizes.user, sizes.progress)),
            _section("Decisions and causes that you stated", conclusions),
        ]
        calls = _take_fitting(ledger.call_lines(first_kept), sizes.calls)[::-1]
        tools = [
            _section("Errors", _take_fitting(ledger.failure_lines(first_kept, turn - _ERROR_TURNS), sizes.errors)),
            _section("Files that you changed", changed),
            _section("Ledger of calls, by turn", [ledger.totals(), *calls]),
        ]
        code = self.code.write(self.code.rank(turn, cache(partial(self.interest, turn=turn))), elsewhere, sizes.code)
        tools.append(_section("Code as you last saw or wrote it (excerpts)", [code]))
        present = "\n".join([elsewhere, *history, *tools])
        others = _take_fitting((name for name in self.names.ranked(turn)[:600] if name not in present), sizes.names)
        tools.append(_section("Other paths and names that came up", [" ".join(sorted(others))]))
        self.names.prune(turn)
        self.focus.prune(turn)
        return "\n\n".join(filter(None, history)), "\n\n".join(filter(None, tools))


def _take_from_both_ends(lines: list[str], tokens: int) -> list[str]:
    """Return the lines that fit: some of the first, which set the course, and then the latest."""
    kept = set(_take_fitting(lines, tokens / 3))
    others = [each for each in reversed(lines) if each not in kept]
    kept.update(_take_fitting(others, tokens - sum(map(_rough_tokens, kept))))
    return [each for each in lines if each in kept]
