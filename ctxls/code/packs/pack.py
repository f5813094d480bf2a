"""Defines a finished pack: its text, and as data all that the text shows."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ctxls.base.tokens.counter import Source, TokenCounter
from ctxls.protocol.code_records import Mode, PackItem, PackPart


class LineRange(NamedTuple):
    path: str
    start: int
    end: int

    def __str__(self) -> str:
        return f"{self.path}:{self.start}-{self.end}"


class Place(NamedTuple):
    """The code that an entry of a pack is about."""

    label: str
    path: str
    start: int
    end: int

    def __str__(self) -> str:
        return f"{self.path}:{self.start}-{self.end} {self.label}"


class PackBlock(NamedTuple):
    """One rendered section. A blank line separates it from the next."""

    text: str
    name: str = ""  # as the Context panel lists it; a block with no name is not listed
    entries: Sequence[tuple[Place, str]] = ()  # the text of each entry that has a place
    source_ranges: Sequence[LineRange] = ()
    is_cut: bool = False  # it leaves something out


def join_blocks(blocks: Iterable[PackBlock]) -> str:
    return "\n\n".join(block.text for block in blocks if block.text)


@dataclass(frozen=True)
class Pack:
    """Tokens are counted only when `tokens` or `parts` is read, as that may have to load the vocabulary."""

    mode: Mode
    title: str
    blocks: Sequence[PackBlock]
    cap: int
    counter: TokenCounter
    partial: bool  # the first index was still being built
    cacheable: bool = False  # it depends only on what the snapshot records, and on the last commit
    cached: bool = False

    @property
    def text(self) -> str:
        return join_blocks(self.blocks)

    @property
    def id(self) -> str:
        return hashlib.blake2b(self.text.encode(), digest_size=8).hexdigest()

    @property
    def label(self) -> str:
        return self.title if self.mode == "scoped" else f"{self.title} ({self.mode})"

    @property
    def sections(self) -> list[tuple[str, str]]:
        """Return the title, such as "Callers", and the text from each heading to the next. The first has no title."""
        sections: list[tuple[str, str]] = []
        for text in (block.text for block in self.blocks if block.text):
            if text.startswith("## "):
                sections.append((text.partition("\n")[0].removeprefix("## ").partition(":")[0], text))
            elif sections:
                sections[-1] = sections[-1][0], f"{sections[-1][1]}\n\n{text}"
            else:
                sections.append(("", text))
        return sections

    @property
    def source_ranges(self) -> list[LineRange]:
        """Return the lines that the pack shows as source. Diffs, signatures and single quoted lines do not count."""
        return [each for block in self.blocks for each in block.source_ranges]

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(each.path for each in self.source_ranges))

    @property
    def tokens(self) -> int:
        return self.counter.count(self.text)

    @property
    def source(self) -> Source:
        return self.counter.source

    @property
    def parts(self) -> list[PackPart]:
        parts = []
        for block in self.blocks:
            if block.name and block.text:
                tokens = self.counter.count(block.text)
                items = [PackItem(*at, min(tokens, self.counter.count(f"{text}\n"))) for at, text in block.entries]
                parts.append(PackPart(block.name, tokens, items))
        return parts

    def with_cheapest_counter(self) -> "Pack":
        """Return the same pack, with figures that are estimated if counting would have to load the vocabulary."""
        return replace(self, counter=self.counter.cheapest())
