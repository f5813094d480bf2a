"""The lines that the filters get to see: all of an ordinary output, and a bounded part of a huge one.

That part is the head, the tail, and the surroundings of whatever looks like a failure in between.
"""

from collections import Counter, deque
from collections.abc import Iterable

from ctxls.outputs.failure_patterns import CUES, SUSPECT, WEAK_CUES, cued, shape, tells_of_failure
from ctxls.outputs.numbered_lines import Chunk, decoded, encoded, uncoloured

_END = 1_000_000  # the weight of the head, and of the tail
_LINE = 40  # what a line weighs beyond its characters
_BEFORE, _AFTER = 12, 30
_HEADING = 300  # how far above an indented line its heading is looked for
_ALIKE = 20  # lines of one shape, after which a failure is taken without its surroundings
_MOST_ALIKE = 500
_CUES = (*CUES, *WEAK_CUES, "___ ", ".go:")


class Sample:
    def __init__(self) -> None:
        self.lines: dict[int, str] = {}  # by number
        self.total = 0
        self.size = 0  # in bytes
        self.unfinished: set[int] = set()  # the numbers of the lines with no line feed: the next one continues them
        self.passed_over = 0  # lines that look like failures, and found no room

    @property
    def complete(self) -> bool:
        return len(self.lines) == self.total

    def notes(self) -> list[str]:
        if not self.passed_over:
            return []
        return [f"[{self.passed_over:,} more lines look like failures, and are only in the original]"]


def sample_of(chunks: Iterable[Chunk]) -> Sample:
    sample = Sample()
    middle = _Middle(sample)
    tail: deque[Chunk] = deque()
    head_weight = tail_weight = 0
    for chunk in chunks:
        sample.total += chunk.size
        sample.size += len(chunk.data)
        if not chunk.data.endswith(b"\n"):
            sample.unfinished.add(chunk.first)
        if head_weight < _END:
            head_weight += _weight(chunk)
            sample.lines.update(enumerate(chunk.lines(), chunk.first))
            continue
        tail.append(chunk)
        tail_weight += _weight(chunk)
        while tail_weight - _weight(tail[0]) > _END:
            tail_weight -= _weight(tail[0])
            middle.search(tail.popleft(), tail[0])
    for chunk in tail:
        sample.lines.update(enumerate(chunk.lines(), chunk.first))
    return sample


def _weight(chunk: Chunk) -> int:
    """About what it takes in memory, where a byte may become an escape and a carriage return a line."""
    data = chunk.data
    return len(data) * (1 if data.isascii() and b"\0" not in data else 4) + _LINE * max(chunk.size, data.count(b"\r"))


class _Middle:
    """Failures, their surroundings and mere suspects each have room of their own, so none crowds out another."""

    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self._room = {"failures": 2 * _END, "surroundings": 2 * _END, "suspects": _END}
        self._seen: Counter[int] = Counter()
        self._verdicts: dict[int, str | None] = {}
        self._previous: Chunk | None = None

    def search(self, chunk: Chunk, following: Chunk) -> None:
        near: dict[int, str] = {}
        previous, self._previous = self._previous, chunk
        text = uncoloured(chunk.data.decode(errors="replace"))
        if not chunk.data.endswith(b"\n"):  # a word may stand across two pieces of one line
            text += decoded(following.data[:40]).partition("\n")[0]
        for index, line in cued(text, _CUES):
            form = hash(shape(line) if len(line) < 200 else line)
            if form not in self._verdicts:
                if len(self._verdicts) > 2000:
                    self._verdicts.clear()
                self._verdicts[form] = _verdict(line)
            if not (kind := self._verdicts[form]):
                continue
            if self._room[kind] <= 0 or self._seen[form] >= (_MOST_ALIKE if kind == "failures" else _ALIKE):
                self._sample.passed_over += kind == "failures"
                continue
            self._seen[form] += 1
            number = chunk.first + index
            self._take(number, line, kind)
            room, before, after = ("surroundings", _BEFORE, _AFTER) if kind == "failures" else (kind, 1, 2)
            if self._seen[form] <= _ALIKE and self._room[room] > 0:
                if not near:
                    for each in filter(None, (previous, chunk, following)):
                        near.update(enumerate(each.lines(), each.first))
                above = range(number, number - _HEADING, -1)
                heading = next((other for other in above if uncoloured(near.get(other, ""))[:1].strip()), number)
                for other in (heading, *range(number - before, number + after + 1)):
                    if other in near:
                        self._take(other, near[other], room)

    def _take(self, number: int, line: str, room: str) -> None:
        if number not in self._sample.lines:
            self._sample.lines[number] = line
            self._room[room] -= _weight(Chunk(number, 1, encoded(line)))


def _verdict(line: str) -> str | None:
    if tells_of_failure(line) or line.startswith("___"):
        return "failures"
    return "suspects" if ".go:" in line or SUSPECT.search(line) else None
