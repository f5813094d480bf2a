"""Finds the paths and identifiers in a text, and scores how much each has been used lately."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

Interest = Callable[[str], float]  # says how much an identifier matters to the work in hand

_WORD = re.compile(r"[A-Za-z_][\w./-]{4,200}", re.ASCII)
_IDENTIFIER = re.compile(r"[A-Za-z_]\w{5,100}", re.ASCII)
_NOT_PROSE = re.compile(r"[_/]|\w[.-]\w|[a-z\d][A-Z]")
HALF_LIFE = 30  # turns
_MOST_KEYS = 3000


def names_in(text: str) -> list[str]:
    """Return the paths and identifiers, which are the words that no sentence would have by chance."""
    return [word.rstrip(".-") for word in filter(_NOT_PROSE.search, dict.fromkeys(_WORD.findall(text)))]


def identifiers_in(text: str) -> list[str]:
    return list(filter(_NOT_PROSE.search, dict.fromkeys(_IDENTIFIER.findall(text))))


@dataclass
class UsageScores:
    """Each use adds to a key's score, which halves as turns pass."""

    uses: dict[str, tuple[float, int]] = field(default_factory=dict)  # each key's score, and the turn of its last use

    def score(self, key: str, turn: int) -> float:
        known = self.uses.get(key)
        return known[0] * 0.5 ** ((turn - known[1]) / HALF_LIFE) if known else 0.0

    def add(self, keys: Iterable[str], turn: int, weight: float = 1) -> None:
        uses, new = self.uses, (weight, turn)
        for key in dict.fromkeys(keys):
            uses[key] = (self.score(key, turn) + weight, turn) if key in uses else new

    def ranked(self, turn: int) -> list[str]:
        return sorted(self.uses, key=lambda key: -self.score(key, turn))

    def prune(self, turn: int) -> None:
        if len(self.uses) > _MOST_KEYS:
            self.uses = {key: self.uses[key] for key in self.ranked(turn)[: _MOST_KEYS // 2]}
