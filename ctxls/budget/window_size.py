"""Works out how large a conversation's window is, and how that is known."""

from typing import TYPE_CHECKING, NamedTuple

from ctxls.base.settings import Settings

if TYPE_CHECKING:  # A hook that manages the history loads this module, and needs no records.
    from ctxls.protocol.budget_records import Budget, WindowSource


class ModelInfo(NamedTuple):
    """What a host says of its model. The fields are stored in the timeline."""

    name: str | None = None
    window: int | None = None
    assumed: bool = False  # the editor is only guessing which model is in use


class WindowSize(NamedTuple):
    tokens: int | None
    source: "WindowSource | None"
    model: str | None
    disproved: int | None = None  # the size that it was taken to have, until a request was larger

    @property
    def is_guess(self) -> bool:
        """A host may give a model less than its maker publishes, so the table's figure is a guess too."""
        return self.source in ("table", "assumed")

    def after_request(self, tokens: int) -> "WindowSize":
        """Return the window as it is known after a request of that size, which disproves a smaller one."""
        return WindowSize(None, None, self.model, self.tokens) if self.tokens and tokens > self.tokens else self

    def credible_limit(self, limit: int | None, total: int | None) -> int | None:
        """Return a limit derived from this window, unless it would raise an alarm on the strength of a guess."""
        return None if self.is_guess and limit and (total or 0) > limit else limit

    def budget(self, settings: Settings, total: int | None) -> "Budget":
        """Return the budget of that total against this window, for the caller to say what the total is made of."""
        ceiling = self.credible_limit(settings.ceiling(self.tokens), total) if self.tokens else None
        return {
            "window": self.tokens, "windowSource": self.source, "windowIsGuess": self.is_guess,
            "windowDisproved": self.disproved, "model": self.model, "ceiling": ceiling, "total": total,
            "sent": total or 0, "staged": 0, "source": None, "covers": "", "zones": {}, "layers": {}, "items": [],
            "conversation": None, "saved": 0,
        }  # fmt: skip


def window_of(model: ModelInfo, settings: Settings) -> WindowSize:
    """Return the host's window, else the setting's, else the model's published one, else the one the editor assumes."""
    known = ModelInfo() if model.assumed else model
    if known.window:
        return WindowSize(known.window, "host", known.name)
    name = known.name or settings.model
    if settings.window_tokens:
        return WindowSize(settings.window_tokens, "setting", name)
    if name:
        from ctxls.budget.model_table import published_window

        if tokens := published_window(name):
            return WindowSize(tokens, "table", name)
    return WindowSize(model.window, "assumed", model.name) if model.window else WindowSize(None, None, name)
