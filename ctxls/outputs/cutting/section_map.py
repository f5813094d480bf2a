"""Writes a map of the data that is left out, which says where each file, folder, heading or definition starts."""

from bisect import bisect_right
from collections import Counter
from itertools import groupby

from ctxls.base.lazy_patterns import lazy
from ctxls.outputs.cutting.line_selection import joined_length
from ctxls.outputs.failure_patterns import clip_line
from ctxls.outputs.ranking.ranked_output import OutputSection, RankedOutput

_HIT = lazy(r"((?:\w++:)?[^\s:]*?\.[A-Za-z]\w{0,9}+)(?::|-\d++-)")  # a search's hit, or a line around it
_PATH = lazy(r"([^\s:]*[/\\])[^/\\]*+$")
_HEADING = lazy(
    r"(?: *+\d++\t)?(?:commit [0-9a-f]{7}|==> |\S+:$|(?: {2}| {4})\"[^\"]++\": [\[{]$"
    r"|(?: {4}|\t)?(?:(?:export|default|pub|public|private|protected|static|async) )*+"
    r"(?:def|class|func|fn|function|interface|struct|enum|impl|trait|type|module) [\w(])"
)
_MARKDOWN = lazy(r"(?: *+\d++\t)?#{1,4} \S")
_TITLE = "[Map of the rest, by line:]"
_WIDTH = 100
_NEAR = 20  # lines after each sampled place, among which the sample is picked
_SAMPLES = 12  # lines that represent data that has no sections


def sections_of(output: RankedOutput) -> list[OutputSection]:
    if output.sections:
        return output.sections
    lines = output.lines
    for pattern in (_HIT, _PATH):
        named = [OutputSection(at, found[1]) for at, line in enumerate(lines) if (found := pattern.match(line[:300]))]
        if len(named) * 2 > len(lines):
            sections = [next(group) for _, group in groupby(named, lambda section: section.title)]
            return sections if len(sections) > 1 else []
    headings = [at for at, line in enumerate(lines) if _MARKDOWN.match(line)]
    if not any(lines[at].lstrip("0123456789 \t").startswith("## ") for at in headings):  # so `#` starts comments
        headings = [at for at, line in enumerate(lines) if _HEADING.match(line)]
    sections = [OutputSection(at, lines[at].strip()) for at in headings]
    return sections if len({section.title for section in sections}) * 2 > len(sections) > 2 else []


def render_map(output: RankedOutput, sections: list[OutputSection], rest: range, limit: int) -> list[str]:
    """Return the lines of a map of `rest`, within `limit`. Where not every section fits, neighbours share a line."""
    if not rest:
        return []
    first, last = (bisect_right(sections, at, key=lambda section: section.at) for at in (rest[0], rest[-1]))
    sections = sections[max(0, first - 1) : last]
    is_sampled = len(sections) < 2
    if is_sampled:
        sections = _samples(output, rest)
    step = 1 + len(sections) * 10 // max(1, limit)
    while step <= len(sections):
        groups = (sections[at : at + (1 if is_sampled else step)] for at in range(0, len(sections), step))
        lines = [_TITLE, *(_entry(output, group) for group in groups)]
        if joined_length(lines) <= limit:
            return lines
        step += 1 + step // 4
    return []


def _samples(output: RankedOutput, rest: range) -> list[OutputSection]:
    """Return evenly spaced lines. Near each place, take the least repeated line, as that says the most."""
    counts = Counter(output.display_lines)
    step = len(rest) // _SAMPLES + 1
    places = (rest[at : at + min(step, _NEAR)] for at in range(0, len(rest), step))
    chosen = (min(place, key=lambda at: counts[output.display_lines[at]]) for place in places)
    return [OutputSection(at, output.display_lines[at].strip()) for at in chosen if output.display_lines[at].strip()]


def _entry(output: RankedOutput, group: list[OutputSection]) -> str:
    entry = f"  {output.line_numbers[group[0].at]}: {clip_line(group[0].title, _WIDTH)}"
    return entry if len(group) == 1 else f"{entry} (and {len(group) - 1:,} more)"
