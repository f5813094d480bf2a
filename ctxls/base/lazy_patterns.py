"""Compiles regular expressions when they are first used, because a hook is a new process and uses few of them."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

_not_compiled: list[Callable[[], object]] = []


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags
        self._compiled: re.Pattern[str] | None = None
        _not_compiled.append(self._compile)

    def _compile(self) -> re.Pattern[str]:
        self._compiled = self._compiled or re.compile(self.pattern, self._flags)
        return self._compiled

    def __getattr__(self, name: str) -> Any:
        found = vars(self)[name] = getattr(self._compile(), name)
        return found


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Work like `re.compile`, except that the result cannot be passed to `re`'s own functions."""
    return cast(re.Pattern[str], _LazyPattern(pattern, flags))


def compile_all() -> None:
    """Compile the patterns of the modules loaded so far, so that a long-lived process does not pause in mid-turn."""
    while _not_compiled:
        with suppress(IndexError):  # another thread took the last
            _not_compiled.pop()()
