"""Holds the result of a tool call, and says whether the call failed."""

import re
from dataclasses import dataclass, field

_NUMBERS = re.compile(r"0x[0-9a-f]+|\d+")


@dataclass
class ToolResult:
    id: str  # of its call
    text: str
    is_error: bool = False  # the host or the caller marked it as an error
    not_run: bool = False  # the user declined the call, or the tool refused it
    ref: str | None = None  # the reference under which the whole text is stored
    secret: str | None = None  # the path of the secret file that it may show
    failure: list[str] = field(default_factory=list)  # the lines that say what failed

    @property
    def failed(self) -> bool:
        return self.is_error or bool(self.failure)

    @property
    def error_kind(self) -> str:
        """Return a key that is equal for two failures which differ only in their numbers. Empty without a failure."""
        return _NUMBERS.sub("0", self.failure[0])[:200] if self.failure else ""
