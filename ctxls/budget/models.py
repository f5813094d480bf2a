"""How large a conversation's window is, and how that is known."""

from typing import Any, Literal, NamedTuple

from ctxls.base.config import Settings

WindowSource = Literal["host", "setting", "table", "assumed"]


class Model(NamedTuple):
    """What a host says of its model."""

    name: str | None = None
    window: int | None = None
    assumed: bool = False


class WindowSize(NamedTuple):
    tokens: int | None
    source: WindowSource | None
    model: str | None
    disproved: int | None = None  # the size that it was taken to have, until a request was larger

    @property
    def is_guess(self) -> bool:
        """A host may give a model less than its maker publishes, so the table's figure is a guess too."""
        return self.source in ("table", "assumed")

    def given_request(self, tokens: int) -> "WindowSize":
        """Return the window as it is known after a request of that size, which disproves a smaller one."""
        return WindowSize(None, None, self.model, self.tokens) if self.tokens and tokens > self.tokens else self

    def limit_at(self, limit: int | None, total: int | None) -> int | None:
        """Return a limit derived from this window, unless it would raise an alarm on the strength of a guess."""
        return None if self.is_guess and limit and (total or 0) > limit else limit

    def as_json(self, ceiling_share: float, total: int | None) -> dict[str, Any]:
        ceiling = round(self.tokens * ceiling_share) if self.tokens else None
        return {
            "window": self.tokens,
            "windowSource": self.source,
            "windowIsGuess": self.is_guess,
            "windowDisproved": self.disproved,
            "model": self.model,
            "ceiling": self.limit_at(ceiling, total),
        }


def stated_window(told: Model, settings: Settings) -> WindowSize:
    """Return the host's window, else the setting's. It imports nothing slow, so a hook may ask."""
    known = Model() if told.assumed else told
    if known.window:
        return WindowSize(known.window, "host", known.name)
    name = known.name or settings.model
    return (
        WindowSize(settings.window_tokens, "setting", name) if settings.window_tokens else WindowSize(None, None, name)
    )


def window_of(told: Model, settings: Settings) -> WindowSize:
    """Return the stated window, else the model's published one, else the one that the editor assumes."""
    stated = stated_window(told, settings)
    if stated.tokens:
        return stated
    if stated.model:
        from ctxls.budget.model_table import published_window

        if tokens := published_window(stated.model):
            return WindowSize(tokens, "table", stated.model)
    return WindowSize(told.window, "assumed", told.name) if told.window else stated
