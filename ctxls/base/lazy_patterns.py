"""Regular expressions that are compiled when they are first used. A hook is a new process, and uses few of them."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

_waiting: list[Callable[[], object]] = []


class _Lazy:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags
        self._compiled: re.Pattern[str] | None = None
        _waiting.append(self._compile)

    def _compile(self) -> re.Pattern[str]:
        self._compiled = self._compiled or re.compile(self.pattern, self._flags)
        return self._compiled

    def __getattr__(self, name: str) -> Any:
        found = vars(self)[name] = getattr(self._compile(), name)
        return found


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """As `re.compile`, except that `re`'s own functions do not take it."""
    return cast(re.Pattern[str], _Lazy(pattern, flags))


def compile_all() -> None:
    """Those of the modules loaded so far. A process that lasts would rather pay at its start than in mid-turn."""
    while _waiting:
        with suppress(IndexError):  # another thread took the last
            _waiting.pop()()
