"""Remembering answers together with the reads that they rest on.

Definitions refer to each other in circles. Instead of detecting those, every question has a limited depth.
An answer is then a function of the question and the depth left, so it is the same in whatever order files
are resolved, and an updated index equals a rebuilt one.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

DEPTH = 48
_CUT = DEPTH + 1

Reads = list[Any]  # reads, and the `Reads` of the answers that were used
Method = TypeVar("Method", bound=Callable[..., tuple[Any, ...]])


class Memory:
    def __init__(self) -> None:
        self.reads: Reads = []
        self.answers: dict[object, tuple[tuple[Any, ...], int, Reads]] = {}
        self._room = DEPTH
        self._needed = 0

    def start(self, reads: Reads) -> None:
        """At the full depth, even if the last question ended in an error."""
        self.reads, self._room, self._needed = reads, DEPTH, 0

    def take_reads(self) -> set[int]:
        """All that has been read since the last call."""
        found: set[int] = set()
        seen: set[int] = set()
        waiting, self.reads = [self.reads], []
        while waiting:
            for read in waiting.pop():
                if type(read) is int:
                    found.add(read)
                elif id(read) not in seen:
                    seen.add(id(read))
                    waiting.append(read)
        return found


def remembered(method: Method) -> Method:
    """For a method of a `Memory` that returns a tuple. Past the depth, the answer is empty."""

    @functools.wraps(method)
    def recall(self: Memory, *arguments: object) -> tuple[Any, ...]:
        question = (method, arguments)
        room = self._room
        known = self.answers.get(question)
        if known is None or known[1] > room:
            known = self.answers.get((room, question)) if room else ((), _CUT, [])
        if known is None:
            reads, needed = self.reads, self._needed
            self.reads, self._needed, self._room = [], 0, room - 1
            known = (method(self, *arguments), self._needed + 1, self.reads)
            self.reads, self._needed, self._room = reads, needed, room
            self.answers[question if known[1] <= room else (room, question)] = known
        self.reads.append(known[2])
        if known[1] > self._needed:
            self._needed = known[1]
        return known[0]

    return cast(Method, recall)
