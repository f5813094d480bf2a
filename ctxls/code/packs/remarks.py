"""Adds the caller's remarks on code to the packs that show that code."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ctxls.base.tokens.counter import TokenCounter
from ctxls.code.packs.layout import CapTooSmall, Section, fit, fixed_entry, more_line
from ctxls.code.packs.pack import LineRange, Pack, join_blocks
from ctxls.code.snapshot import Snapshot

_MAX_SHARE_OF_CAP = 0.25
_MIN_TOKENS = 40  # enough to say how many remarks there are


class Remark(NamedTuple):
    """A line of text about a folder, a file, or a part of a file."""

    text: str
    path: str  # a folder's ends in a slash
    qualname: str = ""  # of the definition that it is about
    lines: tuple[int, int] | None = None  # the first and last that it is about, if that is no definition


class RemarkSource(NamedTuple):
    heading: str
    advice: str  # how to get the remarks that do not fit
    about: Callable[[str, set[str]], Sequence[Remark]]  # returns the remarks on a pack's title and on its files


def with_remarks(snapshot: Snapshot, build: Callable[[int], Pack], cap: int, source: RemarkSource) -> Pack:
    """Return the pack that `build` makes for a cap, and after it the remarks on its code, all within `cap`."""
    plain = build(cap)
    covered = _covered_lines(plain)
    remarks = source.about(plain.title, {each.path for each in covered})
    remarks = [each for each in remarks if each.path == plain.title or _is_about(snapshot, each, covered)]
    if not remarks:
        return plain
    entries = [fixed_entry(1, f"- {each.text}") for each in remarks]
    section = Section(source.heading, entries, f"## {source.heading}", more_line(source.advice))
    pack, counter = plain, plain.counter
    try:
        blocks = fit([section], max(_MIN_TOKENS, int(cap * _MAX_SHARE_OF_CAP)), counter)
        while not _fits(join_blocks([*pack.blocks, *blocks]), cap, counter):
            pack = build(min(pack.cap, cap - counter.count(join_blocks(blocks))) - 2)
    except CapTooSmall:
        return plain
    return replace(pack, blocks=[*pack.blocks, *blocks], cap=cap)


def _fits(text: str, cap: int, counter: TokenCounter) -> bool:
    """The upper bound is tried first, as it needs no vocabulary."""
    return counter.upper_bound(text) <= cap or counter.count(text) <= cap


def _covered_lines(pack: Pack) -> list[LineRange]:
    """Return the lines that the pack shows as source, and those that it is about even if they did not fit."""
    subjects = (place for block in pack.blocks if block.name == "Source" for place, _ in block.entries)
    return [*pack.source_ranges, *(LineRange(each.path, each.start, each.end) for each in subjects)]


def _is_about(snapshot: Snapshot, remark: Remark, covered: Sequence[LineRange]) -> bool:
    in_file = [each for each in covered if each.path == remark.path]
    if remark.qualname:
        definitions = snapshot.graph.definitions(remark.path)
        spans = [(each.start, each.end) for each in definitions if each.qualname == remark.qualname]
    elif remark.lines:
        spans = [remark.lines]
    else:
        return bool(in_file)
    return any(start <= each.end and each.start <= end for start, end in spans for each in in_file)
