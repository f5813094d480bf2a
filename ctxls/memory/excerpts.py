"""Short runs of a file's lines, and how they are written out."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ctxls.activity.shown_lines import Lines
from ctxls.base.markdown import in_fence
from ctxls.memory.names import identifiers

_SHORTEST, _LONGEST = 4, 12  # lines in an excerpt
_LONGEST_LINE = 400
_TELLING = 20  # characters: a shorter line says nothing by itself
_TOP_LEVEL = re.compile(
    r"\s{0,4}(?:(?:export|pub|async|public|private|static) )*(?:def|class|func|fn|function|type|interface)\b"
)
_DEFINED = re.compile(rf"{_TOP_LEVEL.pattern} (?:\([^)]*\) )?(\w+)")


@dataclass
class Excerpt:
    start: int  # 0 where it is not known
    lines: list[str]
    turn: int
    weight: float
    names: list[str] | None = None

    @property
    def end(self) -> int:
        return self.start + len(self.lines) - 1


def cut(lines: Lines, turn: int, weight: float) -> Iterator[Excerpt]:
    """At gaps, and at blank lines where there are some."""
    start = following = 0
    piece: list[str] = []
    after_blank = False
    for number, line in sorted(lines.items()):
        size, blank = number - start, not line or line.isspace()
        if number != following or size >= _LONGEST or (after_blank and not blank and size >= _SHORTEST):
            if piece:
                yield Excerpt(start, piece, turn, weight)
            start, piece = number, []
        if len(line) <= _LONGEST_LINE:
            piece.append(line.rstrip("\r"))
            following, after_blank = number + 1, blank
    if piece:
        yield Excerpt(start, piece, turn, weight)


def telling(lines: list[str]) -> list[str]:
    return [code for line in lines if len(code := line.strip()) >= _TELLING]


def written_out(path: str, excerpts: list[Excerpt], changed: bool = False) -> str:
    """In the file's order, with neighbours joined."""
    runs: list[Excerpt] = []
    for each in sorted(excerpts, key=lambda each: (not each.start, each.start)):
        if each.start and runs and runs[-1].end + 1 == each.start:
            runs[-1].lines += each.lines
        else:
            runs.append(Excerpt(each.start, list(each.lines), 0, 0))
    blocks = []
    for run in runs:
        while run.lines and not run.lines[-1].strip():
            run.lines.pop()
        if code := "\n".join(run.lines):
            place = f"{path}:{run.start}-{run.end}" if run.start else f"{path} (as edited)"
            blocks.append(f"{place}{' (the file has changed since)' * bool(changed and run.start)}\n{in_fence(code)}")
    return "\n".join(blocks)


def outline(lines: Lines, shown: list[Excerpt], characters: int) -> str:
    """Where the definitions are that the excerpts leave out."""
    numbers = {number for each in shown for number in range(each.start, each.end + 1)}
    found = (f"{match[1]}:{at}" for at, line in lines.items() if at not in numbers and (match := _DEFINED.match(line)))
    listed = " ".join(found)
    return listed if len(listed) <= characters else listed[:characters].rpartition(" ")[0] + " …"


def best_of(lines: Lines, characters: int, heat: Callable[[str], float]) -> list[Excerpt]:
    """Of a file that is too long: the definitions that name what is being worked on, and then its beginning."""
    excerpts, carried = list(cut(lines, 0, 0)), 0.0
    for at, each in enumerate(excerpts):
        named = min(2.0, sum(map(heat, identifiers("\n".join(each.lines)))))
        carried = max(named, 0 if any(map(_TOP_LEVEL.match, each.lines)) else 0.85 * carried)
        each.weight = carried + 0.5 * (1 - at / len(excerpts))
    chosen: dict[int, Excerpt] = {}
    for at in sorted(range(len(excerpts)), key=lambda at: -excerpts[at].weight):
        heading = 0 if at - 1 in chosen or at + 1 in chosen else 80
        if (size := heading + sum(len(line) + 1 for line in excerpts[at].lines)) <= characters:
            characters -= size
            chosen[at] = excerpts[at]
    return list(chosen.values())
