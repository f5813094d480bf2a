"""Defines one recorded prompt of the user's. Every hook imports this, so it imports nothing slow."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple
from zlib import crc32

LONGEST_TEXT = 10_000  # characters of a constraint, a goal or a step

Kind = Literal[
    "typed",
    "excerpt",  # one sentence, kept by a release that did not keep the prompts around it
    "gap",  # it stands for the prompts that were typed while ctxls was paused
    "undone",  # its words are gone, and it remains so that the host's history can still be matched to the record
]


class Prompt(NamedTuple):
    text: str = ""  # verbatim, but for masked secrets and for long pastes, which become a reference
    turn: int | None = None
    kind: Kind = "typed"
    fingerprint: int = 0  # of the text as the host gave it
    confirmed: tuple[str, ...] = ()  # the constraints that its `rule:` lines give
    suggested: tuple[str, ...] = ()  # its sentences that look like lasting rules
    reply_to: str = ""  # for words typed into a dialog in mid-turn: what they answer, which is not the user's words
    time: float = 0

    @property
    def rules(self) -> tuple[str, ...]:
        return self.confirmed + self.suggested

    @property
    def key(self) -> int:
        """Return a number that tells this prompt from the others of its conversation."""
        return fingerprint(f"{self.time} {self.text}")

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Prompt":
        prompt = cls(**fields)
        return prompt._replace(confirmed=tuple(prompt.confirmed), suggested=tuple(prompt.suggested))


def fingerprint(text: str) -> int:
    return crc32(text.strip().encode(errors="replace"))


def retired_rules(record: Sequence[Prompt], constraints: Sequence[str]) -> list[str]:
    """Return the rules that the prompts still hold although the user has retired them."""
    return list(dict.fromkeys(rule for prompt in record for rule in prompt.rules if rule not in constraints))
