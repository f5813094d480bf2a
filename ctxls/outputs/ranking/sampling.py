"""Picks the lines that the filters get to see: all of an ordinary output, and a bounded part of a huge one.

That part is the head, the tail, and the surroundings of whatever looks like a failure in between.
"""

from collections import Counter, deque
from collections.abc import Iterable

from ctxls.outputs.failure_patterns import FAILURE_HINT, HINT_WORDS, line_shape, lines_with_keywords, looks_like_failure
from ctxls.outputs.numbered_lines import Chunk, strip_colour, to_bytes, to_text

_END_WEIGHT = 1_000_000  # the most memory that the head may take, and the tail
_LINE_OVERHEAD = 40  # the memory that a line takes beyond its characters
_BEFORE, _AFTER = 12, 30  # lines around a failure
_HEADING_DISTANCE = 300  # how far above an indented line its heading is looked for
_ALIKE = 20  # lines of one shape, after which a failure is taken without its surroundings
_MOST_ALIKE = 500
_KEYWORDS = (*HINT_WORDS, "___ ", ".go:")


class Sample:
    def __init__(self) -> None:
        self.lines: dict[int, str] = {}  # by number
        self.total = 0
        self.size = 0  # in bytes
        self.unfinished: set[int] = set()  # the numbers of the lines with no line feed: the next one continues them
        self.skipped_failures = 0  # lines that look like failures, but did not fit in the sample

    @property
    def complete(self) -> bool:
        return len(self.lines) == self.total


def sample_of(chunks: Iterable[Chunk]) -> Sample:
    sample = Sample()
    middle = _MiddleSampler(sample)
    tail: deque[Chunk] = deque()
    head_weight = tail_weight = 0
    for chunk in chunks:
        sample.total += chunk.size
        sample.size += len(chunk.data)
        if not chunk.data.endswith(b"\n"):
            sample.unfinished.add(chunk.first)
        if head_weight < _END_WEIGHT:
            head_weight += _weight(chunk)
            sample.lines.update(chunk.lines())
            continue
        tail.append(chunk)
        tail_weight += _weight(chunk)
        while tail_weight - _weight(tail[0]) > _END_WEIGHT:
            tail_weight -= _weight(tail[0])
            middle.search(tail.popleft(), tail[0])
    for chunk in tail:
        sample.lines.update(chunk.lines())
    return sample


def _weight(chunk: Chunk) -> int:
    """Estimate its size in memory, where a byte may become an escape and a carriage return a line."""
    data = chunk.data
    bytes_each = 1 if data.isascii() and b"\0" not in data else 4
    return len(data) * bytes_each + _LINE_OVERHEAD * max(chunk.size, data.count(b"\r"))


class _MiddleSampler:
    """Samples the middle. Failures, their surroundings and hints have separate limits, so none crowds out another."""

    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self._left = {"failures": 2 * _END_WEIGHT, "surroundings": 2 * _END_WEIGHT, "hints": _END_WEIGHT}
        self._seen: Counter[int] = Counter()
        self._kinds: dict[int, str | None] = {}  # a cache of `_kind_of`, by the shape of the line
        self._previous: Chunk | None = None

    def search(self, chunk: Chunk, following: Chunk) -> None:
        near: dict[int, str] = {}
        previous, self._previous = self._previous, chunk
        text = strip_colour(chunk.data.decode(errors="replace"))
        if not chunk.data.endswith(b"\n"):  # a word may stand across two pieces of one line
            text += to_text(following.data[:40]).partition("\n")[0]
        for index, line in lines_with_keywords(text, _KEYWORDS):
            form = hash(line_shape(line) if len(line) < 200 else line)
            if form not in self._kinds:
                if len(self._kinds) > 2000:
                    self._kinds.clear()
                self._kinds[form] = _kind_of(line)
            if not (kind := self._kinds[form]):
                continue
            if self._left[kind] <= 0 or self._seen[form] >= (_MOST_ALIKE if kind == "failures" else _ALIKE):
                if kind == "failures":
                    self._sample.skipped_failures += 1
                continue
            self._seen[form] += 1
            number = chunk.first + index
            self._take(number, line, kind)
            allowance, before, after = ("surroundings", _BEFORE, _AFTER) if kind == "failures" else (kind, 1, 2)
            if self._seen[form] <= _ALIKE and self._left[allowance] > 0:
                if not near:
                    for each in filter(None, (previous, chunk, following)):
                        near.update(each.lines())
                above = range(number, number - _HEADING_DISTANCE, -1)
                heading = next((other for other in above if strip_colour(near.get(other, ""))[:1].strip()), number)
                for other in (heading, *range(number - before, number + after + 1)):
                    if other in near:
                        self._take(other, near[other], allowance)

    def _take(self, number: int, line: str, allowance: str) -> None:
        if number not in self._sample.lines:
            self._sample.lines[number] = line
            self._left[allowance] -= _weight(Chunk(number, 1, to_bytes(line)))


def _kind_of(line: str) -> str | None:
    if looks_like_failure(line) or line.startswith("___"):
        return "failures"
    return "hints" if ".go:" in line or FAILURE_HINT.search(line) else None
