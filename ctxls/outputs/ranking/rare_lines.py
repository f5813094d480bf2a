"""Finds the lines that are unlike the rest. In repetitive data, those matter most, whatever their words."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from ctxls.base.lazy_patterns import lazy
from ctxls.outputs.failure_patterns import line_shape

_WORD = lazy(r"\b[^\W\d]{2,}+\b")  # names with digits in them are seldom shared
_NUMBER = lazy(r"\b\d++\b")
_CODES = 8  # a column of numbers with no more values than this holds codes, such as a status
_ROWS = 100  # fewer lines with as many numbers are not a table
_LONGEST = 400  # characters of a line that are compared
# Each pair is a number of lines and a share of all lines. The larger applies.
_FEW, _FEW_SHARE = 20, 0.05  # the most lines that one measure may find
_ALIKE, _ALIKE_SHARE = 3, 0.01  # the most lines that may be like a rare one


def find_rare_lines(lines: Sequence[str]) -> list[int]:
    """Return their indexes, the rarest first. A measure counts only if it finds few, so prose gives none."""
    words = [frozenset(_WORD.findall(line, 0, _LONGEST)) for line in lines]
    frequency = Counter(word for each in words for word in each)
    common = {word for word, count in frequency.items() if count > max(_ALIKE, len(lines) * _ALIKE_SHARE)}
    universal = {word for word in common if frequency[word] * 10 > len(lines) * 9}
    measures = (  # for each line, how many are like it
        _counts([each & universal for each in words]),  # it lacks a word that nearly all have
        [min((frequency[word] for word in each), default=len(lines)) for each in words],  # it has a word that few have
        _counts([each & common for each in words]),  # its wording is rare, whatever names it holds
        _counts([line_shape(line) for line in lines]),  # its punctuation is rare
        _code_counts(lines),  # it has a rare number where most lines have one of a few
    )
    rare = sorted(found for counts in measures for found in _rarest(counts))
    return list(dict.fromkeys(at for _, at in rare if lines[at].strip()))


def _counts(keys: Sequence[Hashable]) -> list[int]:
    counts = Counter(keys)
    return [counts[key] for key in keys]


def _code_counts(lines: Sequence[str]) -> list[int]:
    numbers = [_NUMBER.findall(line, 0, _LONGEST) for line in lines]
    tables: dict[int, list[int]] = defaultdict(list)
    for at, row in enumerate(numbers):
        tables[len(row)].append(at)
    counts = [len(lines)] * len(lines)
    for rows in tables.values():
        for column in zip(*(numbers[at] for at in rows), strict=True) if len(rows) >= _ROWS else ():
            frequency = Counter(column)
            if 1 < len(frequency) <= _CODES:
                for at, number in zip(rows, column, strict=True):
                    counts[at] = min(counts[at], frequency[number])
    return counts


def _rarest(counts: list[int]) -> list[tuple[int, int]]:
    """Return the count and index of the lines with the lowest counts, for as long as those lines are few."""
    most_alike, most = max(_ALIKE, len(counts) * _ALIKE_SHARE), max(_FEW, len(counts) * _FEW_SHARE)
    candidates = sorted((count, at) for at, count in enumerate(counts) if count <= most_alike)
    too_common = candidates[int(most)][0] if len(candidates) > most else math.inf  # equally rare lines go together
    return [(count, at) for count, at in candidates if count < too_common]
