"""Works out how large each part of a managed window may be, and when a slide is worth its cost.

ChatMemory and managed history share it. A hook consults it on each request, without loading the window.
"""

from typing import NamedTuple

from ctxls.base.settings import Settings

# What each phase multiplies the shares of tools and of history by: reading needs room for code, planning for dialogue.
_TOOLS_FACTOR = {"understand": 1.0, "plan": 0.8, "execute": 1.1, "verify": 0.9}
_HISTORY_FACTOR = {"understand": 1.0, "plan": 1.4, "execute": 0.85, "verify": 1.15}
_ARCHIVE_SHARE = 15 / 90  # of the ceiling


class BriefingSizes(NamedTuple):
    """The tokens that each part of a briefing may take."""

    user: int
    conclusions: int
    errors: int
    changed: int
    calls: int
    progress: int
    code: int
    names: int


class SlideForecast(NamedTuple):
    """About what a slide would do if it were made now, in tokens."""

    size_after: int
    uncached: int  # how much of that the provider would have to cache afresh


class WindowPolicy(NamedTuple):
    settings: Settings
    ceiling: int

    def share(self, share: float) -> int:
        return int(self.ceiling * share)

    @property
    def high(self) -> int:
        return self.share(self.settings.high_watermark)

    @property
    def low(self) -> int:
        return self.share(self.settings.low_watermark)

    @property
    def least_freed(self) -> int:
        return self.share(self.settings.least_freed)

    @property
    def largest_message(self) -> int:
        return self.share(self.settings.message_share)

    def recent_tokens(self, phase: str) -> int:
        """Return the most that the last turns keep at a slide."""
        return self.share(0.4 * self.settings.tools_share * _TOOLS_FACTOR[phase])

    def briefing_sizes(self, phase: str, scale: float, essential_scale: float = 1) -> BriefingSizes:
        """`essential_scale` applies to the parts that shrink only when `scale` has taken all the others away."""
        tools = self.ceiling * self.settings.tools_share * _TOOLS_FACTOR[phase]
        history = self.ceiling * min(self.settings.history_share / 2, _ARCHIVE_SHARE) * _HISTORY_FACTOR[phase]
        requirements = self.ceiling * self.settings.requirements_share
        return BriefingSizes(
            user=int(0.6 * requirements * essential_scale),
            conclusions=int(0.2 * history * essential_scale),
            errors=int(0.02 * tools * min(1, 2 * scale)),
            changed=int(0.05 * tools * essential_scale),
            calls=int(0.03 * tools * scale),
            progress=int(0.12 * history * scale),
            code=int(0.3 * tools * scale),
            names=int(0.06 * tools * scale),
        )

    def slide_target(self, required: int, essential: int, before: int) -> int:
        """Return the most that a slide leaves. Where the low watermark is out of reach, a briefing still gets room.

        `required` cannot be cut. `essential` is for the task, the user's words and the conclusions: they outrank the
        low watermark, but may not bring on the next slide.
        """
        needed = max(required, min(required + essential, (required + self.high) // 2))
        target = self.low if needed <= self.low else needed + (self.ceiling - needed) // 4
        return max(needed, min(target, before - self.least_freed))

    def carrying_cost(self, total: int, size_after: int) -> float:
        """Return what one request pays for the cached tokens that a slide would have removed."""
        return self.settings.cache_read_price * max(0, total - size_after)

    def reason_to_slide(self, total: int, forecast: SlideForecast, cost_paid: float, is_new_phase: bool) -> str | None:
        """Return why a request of `total` tokens should slide, or None. `cost_paid` sums the carrying costs so far.

        Sliding as soon as the cost paid since the last slide equals the price of the next one minimises the sum.
        """
        settings, frees_enough = self.settings, total - forecast.size_after >= self.least_freed
        if total >= self.high and (frees_enough or total > self.ceiling):
            return "watermark"
        if not settings.early_slides or not frees_enough:
            return None
        price = (settings.cache_write_price - settings.cache_read_price) * forecast.uncached
        if total > self.low and cost_paid >= price:
            return "cost"
        # A new phase will take some turns, so what those would pay counts as paid.
        cost_to_come = settings.active_turns * self.carrying_cost(total, forecast.size_after)
        return "phase" if is_new_phase and cost_paid + cost_to_come >= price else None

    def is_worth_a_forecast(self, total: int, total_at_last_forecast: int) -> bool:
        """Say whether `reason_to_slide` should be asked now, by a caller for whom a forecast is slow."""
        has_grown = total - total_at_last_forecast >= self.least_freed / 2
        return total >= self.high or (self.settings.early_slides and total > self.low and has_grown)
