"""Splits a file's lines into short excerpts, chooses among them, and writes them out."""

import re
from dataclasses import dataclass

from ctxls.activity.shown_lines import Lines
from ctxls.base.formats.markdown import in_fence
from ctxls.memory.briefing.name_usage import Interest, identifiers_in

_SHORTEST, _LONGEST = 4, 12  # lines in an excerpt
_LONGEST_LINE = 400
_SIGNIFICANT = 20  # characters: a shorter line says nothing by itself
_TOP_LEVEL = re.compile(
    r"\s{0,4}(?:(?:export|pub|async|public|private|static) )*(?:def|class|func|fn|function|type|interface)\b"
)
_DEFINED = re.compile(rf"{_TOP_LEVEL.pattern} (?:\([^)]*\) )?(\w+)")


@dataclass
class Excerpt:
    start: int  # 0 where it is not known
    lines: list[str]
    turn: int
    weight: float  # how much it was worth when it was last seen
    names: list[str] | None = None  # its identifiers, once they have been looked for

    @property
    def end(self) -> int:
        return self.start + len(self.lines) - 1


def split_into_excerpts(lines: Lines, turn: int, weight: float) -> list[Excerpt]:
    """Split the lines at gaps in their numbers, and at blank lines where there are some."""
    excerpts, after_blank = [Excerpt(0, [], turn, weight)], False
    for number, line in sorted(lines.items()):
        if len(line) > _LONGEST_LINE:
            continue
        last, is_blank = excerpts[-1], not line.strip()
        starts_paragraph = after_blank and not is_blank and len(last.lines) >= _SHORTEST
        if number != last.end + 1 or len(last.lines) >= _LONGEST or starts_paragraph:
            excerpts.append(Excerpt(number, [], turn, weight))
        excerpts[-1].lines.append(line.rstrip("\r"))
        after_blank = is_blank
    return [each for each in excerpts if each.lines]


def significant_lines(lines: list[str]) -> list[str]:
    return [code for line in lines if len(code := line.strip()) >= _SIGNIFICANT]


def format_excerpts(path: str, excerpts: list[Excerpt], changed: bool = False) -> str:
    """Write the excerpts out in the file's order, with neighbours joined."""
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
            warning = " (the file has changed since)" if changed and run.start else ""
            blocks.append(f"{place}{warning}\n{in_fence(code)}")
    return "\n".join(blocks)


def outline(lines: Lines, shown: list[Excerpt], characters: int) -> str:
    """List the name and line of each definition that the excerpts leave out."""
    numbers = {number for each in shown for number in range(each.start, each.end + 1)}
    found = (f"{match[1]}:{at}" for at, line in lines.items() if at not in numbers and (match := _DEFINED.match(line)))
    text = " ".join(found)
    return text if len(text) <= characters else text[:characters].rpartition(" ")[0] + " …"


def choose_excerpts(lines: Lines, characters: int, interest: Interest) -> list[Excerpt]:
    """Choose from a file that is too long: the definitions that name what is being worked on, then its beginning."""
    excerpts, carried = split_into_excerpts(lines, 0, 0), 0.0
    for at, each in enumerate(excerpts):
        named = min(2.0, sum(map(interest, identifiers_in("\n".join(each.lines)))))
        carried = max(named, 0 if any(map(_TOP_LEVEL.match, each.lines)) else 0.85 * carried)
        each.weight = carried + 0.5 * (1 - at / len(excerpts))
    chosen: dict[int, Excerpt] = {}
    for at in sorted(range(len(excerpts)), key=lambda at: -excerpts[at].weight):
        heading = 0 if at - 1 in chosen or at + 1 in chosen else 80
        if (size := heading + sum(len(line) + 1 for line in excerpts[at].lines)) <= characters:
            characters -= size
            chosen[at] = excerpts[at]
    return list(chosen.values())
