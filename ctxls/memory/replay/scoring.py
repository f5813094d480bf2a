"""Scores a window's requests against sending the whole history every time.

It also counts the names and lines that the agent's next call uses from earlier turns, and how many of them were kept.
Thinking is counted on neither side, as providers differ in what they charge for it.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from typing import Any, NamedTuple

from ctxls.activity.file_actions import strings_in
from ctxls.memory.message import Json, Message
from ctxls.memory.providers.message_parsing import parse_message, tokens_of

_CACHED_PRICE, _UNCACHED_PRICE = 0.1, 1.25  # of a token, relative to the price without caching
_NAME = re.compile(r"[A-Za-z_][\w./-]{7,}")
_LINE_NUMBER = re.compile(r"^\s*\d+(?:→|\t|:)")
_SHORTEST_LINE = 30


@dataclass
class Score:
    requests: int = 0
    tokens: int = 0
    all_tokens: int = 0
    cost: float = 0
    all_cost: float = 0
    names_kept: int = 0
    names_needed: int = 0
    lines_kept: int = 0
    lines_needed: int = 0
    over_ceiling: int = 0
    broken_pairs: int = 0
    constraints_lost: int = 0
    slides: int = 0
    skipped: int = 0

    def __add__(self, other: "Score") -> "Score":
        return Score(*(getattr(self, each.name) + getattr(other, each.name) for each in fields(self)))

    def as_json(self) -> dict[str, Any]:
        def share(part: float, whole: float) -> float:
            return round(part / whole, 4) if whole else 1.0

        counts = ("requests", "slides", "skipped", "over_ceiling", "broken_pairs", "constraints_lost")
        return {name: getattr(self, name) for name in counts} | {
            "tokens": share(self.tokens, self.all_tokens),
            "cost": share(self.cost, self.all_cost),
            "names": share(self.names_kept, self.names_needed),
            "lines": share(self.lines_kept, self.lines_needed),
            "tokens_sent": self.tokens,
            "tokens_if_all_were_sent": self.all_tokens,
        }


def _cost(tokens: int, cached: int) -> float:
    return _CACHED_PRICE * cached + _UNCACHED_PRICE * (tokens - cached)


def _names_and_lines(texts: list[str]) -> tuple[frozenset[str], frozenset[str]]:
    text = "\n".join(texts)
    lines = (_LINE_NUMBER.sub("", line).strip() for line in text.split("\n"))
    long_lines = frozenset(each for each in lines if len(each) >= _SHORTEST_LINE and " " in each)
    return frozenset(_NAME.findall(text)), long_lines


class _SentMessage(NamedTuple):
    """A message as it was sent, without its cache breakpoints."""

    wire: Json
    text: str
    tokens: int


class Scorer:
    """Scores by the requests alone, and uses nothing that the window says of itself."""

    def __init__(self, count: Callable[[str], int], ceiling: int) -> None:
        self.count, self.ceiling, self.score = lru_cache(maxsize=2000)(count), ceiling, Score()
        self._previous: list[_SentMessage] = []
        self._names: set[str] = set()
        self._lines: set[str] = set()
        self._all_tokens = self._all_tokens_before = 0

    def _measure(self, message: Message) -> _SentMessage:
        tokens = tokens_of(replace(message, thinking=""), self.count)
        return _SentMessage(message.wire, "\n".join(message.texts), tokens)

    def add_message(self, message: Message) -> None:
        names, lines = _names_and_lines(message.texts)
        self._all_tokens += self._measure(message).tokens
        self._names |= names
        self._lines |= lines

    def add_request(self, request: list[Json], reply: Message, constraints: list[str]) -> None:
        score, messages = self.score, [parse_message(wire)[0] for wire in request]
        same = 0  # the number of leading messages that the provider has cached
        while same < min(len(messages), len(self._previous)) and messages[same].wire == self._previous[same].wire:
            same += 1
        sent = self._previous = self._previous[:same] + list(map(self._measure, messages[same:]))
        total, cached = sum(each.tokens for each in sent), sum(each.tokens for each in sent[:same])
        score.requests += 1
        score.tokens += total
        score.cost += _cost(total, cached)
        score.all_tokens += self._all_tokens
        score.all_cost += _cost(self._all_tokens, self._all_tokens_before)
        self._all_tokens_before = self._all_tokens
        names, lines = _names_and_lines(strings_in([call.arguments for call in reply.calls]))
        names, lines = names & self._names, lines & self._lines
        score.names_needed += len(names)
        score.names_kept += sum(any(name in each.text for each in sent) for name in names)
        score.lines_needed += len(lines)
        score.lines_kept += sum(any(line in each.text for each in sent) for line in lines)
        score.over_ceiling += 1 if total > self.ceiling else 0
        score.broken_pairs += 0 if _is_paired(messages) else 1
        score.constraints_lost += sum(not any(rule in each.text for each in sent) for rule in constraints)


def _is_paired(messages: list[Message]) -> bool:
    """Say whether every call is answered at once, and every result has its call."""
    waiting: set[str] = set()
    for message in messages:
        results = {result.id for result in message.results}
        if not results <= waiting or (waiting and not results):
            return False
        waiting = (waiting - results) | {call.id for call in message.calls}
    return not waiting
