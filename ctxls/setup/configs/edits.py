"""What each format's editor is asked to do, and how it declines."""

from collections.abc import Sequence
from typing import NamedTuple

from ctxls.hosts.setup_changes import Change

Keys = tuple[str, ...]


class ConfigEdit(NamedTuple):
    """For one file."""

    host: str
    make: Sequence[Change]
    undo: Sequence[Change]  # those that are not also to be made or spared
    spare: Sequence[Change] = ()  # what other set-ups have there
    found: Sequence[Keys] = ()  # the keys that were there before any set-up, which stay even when they are empty


class UneditableConfig(Exception):
    """The text cannot be parsed, or has the wrong shape. The message is the cause."""

    def __init__(self, cause: str, text: str = "", offset: int = 0, *, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line or text.count("\n", 0, offset) + 1
