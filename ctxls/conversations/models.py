"""How large a conversation's window is, and how that is known."""

import re
from typing import Literal, NamedTuple

from ctxls.config import Settings

WindowSource = Literal["host", "setting", "table", "assumed"]

# The makers' published context windows. Models that come in several sizes have their smallest.
_TABLE = (
    (r"claude|opus|sonnet|haiku", 200_000),
    (r"gpt-4\.1", 1_047_576),
    (r"gpt-4o|gpt-4-turbo", 128_000),
    (r"gpt-5(?!.*chat)", 400_000),
    (r"\bo[34]\b", 200_000),
    (r"gemini-(2\.[05]|3)", 1_048_576),
)


class Model(NamedTuple):
    """What a host says of its model."""

    name: str | None = None
    window: int | None = None
    assumed: bool = False


class Window(NamedTuple):
    tokens: int | None
    source: WindowSource | None
    model: str | None


def window_of(told: Model, settings: Settings) -> Window:
    known = Model() if told.assumed else told
    name = known.name or settings.model
    if known.window:
        return Window(known.window, "host", known.name)
    if settings.window_tokens:
        return Window(settings.window_tokens, "setting", name)
    for pattern, tokens in _TABLE:
        if name and re.search(pattern, name.lower().replace(" ", "-")):
            return Window(tokens, "table", name)
    return Window(told.window, "assumed", told.name) if told.window else Window(None, None, name)
