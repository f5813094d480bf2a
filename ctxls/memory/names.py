"""Paths and identifiers, and how much each has been in use lately."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

_WORD = re.compile(r"[A-Za-z_][\w./-]{4,200}", re.ASCII)
_IDENTIFIER = re.compile(r"[A-Za-z_]\w{5,100}", re.ASCII)
_NOT_PROSE = re.compile(r"[_/]|\w[.-]\w|[a-z\d][A-Z]")
_HALF_LIFE = 30  # turns
_MOST = 3000


def names(text: str) -> list[str]:
    """Those that no sentence would have by chance."""
    return [word.rstrip(".-") for word in filter(_NOT_PROSE.search, dict.fromkeys(_WORD.findall(text)))]


def identifiers(text: str) -> list[str]:
    return list(filter(_NOT_PROSE.search, dict.fromkeys(_IDENTIFIER.findall(text))))


@dataclass
class Heat:
    """Each use adds to a thing's heat, which halves as turns pass."""

    uses: dict[str, tuple[float, int]] = field(default_factory=dict)

    def of(self, key: str, turn: int) -> float:
        known = self.uses.get(key)
        return known[0] * 0.5 ** ((turn - known[1]) / _HALF_LIFE) if known else 0.0

    def add(self, keys: Iterable[str], turn: int, weight: float = 1) -> None:
        uses, new = self.uses, (weight, turn)
        for key in dict.fromkeys(keys):
            uses[key] = (self.of(key, turn) + weight, turn) if key in uses else new

    def hottest(self, turn: int) -> list[str]:
        return sorted(self.uses, key=lambda key: -self.of(key, turn))

    def prune(self, turn: int) -> None:
        if len(self.uses) > _MOST:
            self.uses = {key: self.uses[key] for key in self.hottest(turn)[: _MOST // 2]}
