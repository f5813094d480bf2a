"""The tool definitions that go with each request: the caller's, and ctxls's own for a phase."""

import hashlib
import json
from collections.abc import Callable, Sequence

from ctxls.memory.caching import take_marks
from ctxls.memory.messages import Json
from ctxls.memory.writing import copied

OwnTools = Callable[[str], list[Json]]  # from a phase


def digest_of(tools: Sequence[Json]) -> str:
    """Return what tells one list from another, as a thinking block's signature does. It is empty for no tools."""
    unmarked = copied(list(tools))
    take_marks(unmarked)
    return hashlib.sha256(json.dumps(unmarked, sort_keys=True).encode()).hexdigest()[:16] if tools else ""


class Toolset:
    def __init__(self, count: Callable[[str], int]) -> None:
        self._count = count
        self._callers: list[Json] = []
        self._own: OwnTools | None = None
        self.offered = False  # until then the caller sends whatever tools it likes, without telling us
        self.definitions: list[Json] = []
        self.tokens = 0
        self.digest = ""

    def offer(self, callers: list[Json], own: OwnTools | None) -> None:
        self._callers, self._own, self.offered = callers, own, True

    def choose(self, phase: str) -> None:
        """Take ctxls's own tools for that phase."""
        definitions = [*self._callers, *(self._own(phase) if self._own else ())]
        if definitions != self.definitions:
            self.definitions, self.digest = definitions, digest_of(definitions)
            self.tokens = self._count(json.dumps(definitions, ensure_ascii=False)) if definitions else 0
