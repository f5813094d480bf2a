"""Scoring a window's requests against sending everything.

Of what the agent's next call uses and had appeared earlier, grounding is the share that the request still holds.
Thinking is counted on neither side, as providers differ in what they charge for it.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import lru_cache
from typing import Any

from ctxls.activity.file_actions import strings_in
from ctxls.memory.messages import Json, Message
from ctxls.memory.providers.message_parsing import parse_message, tokens_of

CACHED, UNCACHED = 0.1, 1.25  # prices of a token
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


def _arguments(message: Message) -> list[str]:
    return strings_in([call.arguments for call in message.calls])


def _items(texts: list[str]) -> tuple[frozenset[str], frozenset[str]]:
    text = "\n".join(texts)
    lines = (_LINE_NUMBER.sub("", line).strip() for line in text.split("\n"))
    return frozenset(_NAME.findall(text)), frozenset(
        each for each in lines if len(each) >= _SHORTEST_LINE and " " in each
    )


@dataclass(frozen=True)
class _Seen:
    """A message as it went over the wire, less the cache's marks."""

    message: Message
    text: str
    tokens: int
    names: frozenset[str]
    lines: frozenset[str]


@dataclass
class Scorer:
    """It believes only the requests: nothing that the window says of itself."""

    count: Callable[[str], int]
    ceiling: int
    score: Score = field(default_factory=Score)

    def __post_init__(self) -> None:
        self.count = lru_cache(maxsize=2000)(self.count)
        self._previous: list[_Seen] = []
        self._names: set[str] = set()
        self._lines: set[str] = set()
        self._everything = self._everything_before = 0

    def _see(self, message: Message) -> _Seen:
        texts = [message.text, *_arguments(message), *(result.text for result in message.results)]
        return _Seen(message, "\n".join(texts), tokens_of(replace(message, thinking=""), self.count), *_items(texts))

    def appended(self, given: object) -> None:
        seen = self._see(parse_message(given)[0])
        self._everything += seen.tokens
        self._names |= seen.names
        self._lines |= seen.lines

    def requested(self, request: list[Json], reply: Message, constraints: list[str]) -> None:
        score, messages = self.score, [parse_message(wire)[0] for wire in request]
        same = next(
            (
                at
                for at, pair in enumerate(zip(messages, self._previous, strict=False))
                if pair[0].wire != pair[1].message.wire
            ),
            min(len(messages), len(self._previous)),
        )
        seen = self._previous = self._previous[:same] + list(map(self._see, messages[same:]))
        total, cached = sum(each.tokens for each in seen), sum(each.tokens for each in seen[:same])
        score.requests += 1
        score.tokens += total
        score.cost += CACHED * cached + UNCACHED * (total - cached)
        score.all_tokens += self._everything
        score.all_cost += CACHED * self._everything_before + UNCACHED * (self._everything - self._everything_before)
        self._everything_before = self._everything
        names, lines = _items(_arguments(reply))
        names, lines = names & self._names, lines & self._lines
        score.names_needed += len(names)
        score.names_kept += sum(any(name in each.text for each in seen) for name in names)
        score.lines_needed += len(lines)
        score.lines_kept += sum(any(line in each.text for each in seen) for line in lines)
        score.over_ceiling += total > self.ceiling
        score.broken_pairs += not is_paired(messages)
        score.constraints_lost += sum(not any(rule in each.text for each in seen) for rule in constraints)


def is_paired(messages: list[Message]) -> bool:
    """Every call is answered at once, and every result has its call."""
    waiting: set[str] = set()
    for message in messages:
        results = {result.id for result in message.results}
        if not results <= waiting or (waiting and not results):
            return False
        waiting = (waiting - results) | {call.id for call in message.calls}
    return not waiting
