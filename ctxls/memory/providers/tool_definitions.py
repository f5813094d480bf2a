"""Holds the tool definitions that go with each request: the caller's, and ctxls's own for the task's phase."""

import hashlib
import json
from collections.abc import Callable, Sequence

from ctxls.memory.message import Json
from ctxls.memory.providers.cache_breakpoints import remove_breakpoints
from ctxls.memory.providers.message_building import deep_copy

OwnTools = Callable[[str], list[Json]]  # returns ctxls's own tools for a phase


def tools_digest(tools: Sequence[Json]) -> str:
    """Return a digest that changes whenever the tools would invalidate signed thinking. It is empty for no tools."""
    unmarked = deep_copy(list(tools))
    remove_breakpoints(unmarked)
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
        """Set the definitions to the caller's tools and ctxls's own for that phase."""
        definitions = [*self._callers, *(self._own(phase) if self._own else ())]
        if definitions != self.definitions:
            self.definitions, self.digest = definitions, tools_digest(definitions)
            self.tokens = self._count(json.dumps(definitions, ensure_ascii=False)) if definitions else 0
