"""Caches the results of resolution, each with the reads that it depends on.

Definitions refer to each other in cycles. Instead of detecting those, resolution recurses to a limited depth. A
result then depends only on the call and on the depth that was left. So it is the same in whatever order files are
resolved, and an updated index equals a rebuilt one.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

_DEPTH = 48
_TOO_DEEP = _DEPTH + 1

Reads = list[Any]  # reads, and the `Reads` of the cached results that were used
Method = TypeVar("Method", bound=Callable[..., tuple[Any, ...]])


class Memoizer:
    def __init__(self) -> None:
        self.reads: Reads = []
        self.cache: dict[object, tuple[tuple[Any, ...], int, Reads]] = {}  # a result, the depth it needed, its reads
        self._depth_left = _DEPTH
        self._depth_needed = 0

    def start(self, reads: Reads) -> None:
        """Start again at the full depth, even if the last call ended in an error, and record into `reads`."""
        self.reads, self._depth_left, self._depth_needed = reads, _DEPTH, 0

    def take_reads(self) -> set[int]:
        """Return every read that was recorded since `start`, and forget them."""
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


def memoize(method: Method) -> Method:
    """Cache a method of a `Memoizer` that returns a tuple. Past the greatest depth, its result is empty."""

    @functools.wraps(method)
    def call_or_reuse(self: Memoizer, *arguments: object) -> tuple[Any, ...]:
        call = (method, arguments)
        left = self._depth_left
        cached = self.cache.get(call)
        if cached is None or cached[1] > left:  # a result that was cut short holds only for the same depth
            cached = self.cache.get((left, call)) if left else ((), _TOO_DEEP, [])
        if cached is None:
            reads, needed = self.reads, self._depth_needed
            self.reads, self._depth_needed, self._depth_left = [], 0, left - 1
            cached = (method(self, *arguments), self._depth_needed + 1, self.reads)
            self.reads, self._depth_needed, self._depth_left = reads, needed, left
            self.cache[call if cached[1] <= left else (left, call)] = cached
        self.reads.append(cached[2])
        if cached[1] > self._depth_needed:
            self._depth_needed = cached[1]
        return cached[0]

    return cast(Method, call_or_reuse)
