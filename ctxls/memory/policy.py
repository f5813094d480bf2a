"""The budget's arithmetic: how large each part may be, and when a slide is worth its cost."""

from dataclasses import dataclass

from ctxls.base.config import Settings
from ctxls.memory.archive import Allowances

# Of the zones' shares, by phase: reading needs room for code, planning for dialogue.
_PHASES = {"understand": (1.0, 1.0), "plan": (0.8, 1.4), "execute": (1.1, 0.85), "verify": (0.9, 1.15)}
# The guides for the layers, of a ceiling of 90,000.
_ARCHIVE_GUIDE, _PREVIEWS_GUIDE = 15 / 90, 10 / 90


@dataclass(frozen=True)
class Policy:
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
    def guard(self) -> int:
        return self.share(self.settings.message_share)

    @property
    def previews(self) -> int:
        return self.share(_PREVIEWS_GUIDE)

    @property
    def prompts(self) -> int:
        """The most that the record of the user's prompts may take."""
        return self.share(self.settings.requirements_share)

    def recent(self, phase: str) -> int:
        """The most that the last turns keep at a slide."""
        return self.share(0.4 * self.settings.tools_share * _PHASES[phase][0])

    def allowances(self, phase: str, scale: float, essential: float = 1) -> Allowances:
        """What a slide keeps of each zone's share. `essential` scales what shrinks only when all else has gone."""
        tools = self.ceiling * self.settings.tools_share * _PHASES[phase][0]
        history = min(self.ceiling * self.settings.history_share / 2, self.ceiling * _ARCHIVE_GUIDE) * _PHASES[phase][1]
        requirements = self.ceiling * self.settings.requirements_share
        late = min(1, 2 * scale)
        return Allowances(
            user=int(0.6 * requirements * essential),
            conclusions=int(0.2 * history * essential),
            errors=int(0.02 * tools * late),
            changed=int(0.05 * tools * essential),
            calls=int(0.03 * tools * scale),
            progress=int(0.12 * history * scale),
            code=int(0.3 * tools * scale),
            names=int(0.06 * tools * scale),
        )

    def target(self, must: int, essential: int, before: int) -> int:
        """The most that a slide leaves. Where the low watermark is out of reach, room is still spared for a briefing.

        `essential` is for the task, the user's words and the conclusions. They outrank the low watermark, but may not
        bring the next slide.
        """
        needed = max(must, min(must + essential, (must + self.high) // 2))
        target = self.low if needed <= self.low else needed + (self.ceiling - needed) // 4
        return max(needed, min(target, before - self.least_freed))

    def rent(self, total: int, floor: int) -> float:
        """What one request pays for the cached tokens that a slide would have removed."""
        return self.settings.cache_read_price * max(0, total - floor)

    def slide_is_due(self, total: int, floor: int, rent: float, lost: int) -> bool:
        """`floor` is what a slide would leave, and `lost` how much of it would have to be cached afresh.

        Sliding as soon as the rent paid since the last slide equals the price of the next one minimises the sum.
        """
        if total >= self.high:
            return total > self.ceiling or total - floor >= self.least_freed
        return total > self.low and self._pays(total - floor, rent, lost)

    def slide_pays_for_phase(self, total: int, floor: int, rent: float, lost: int) -> bool:
        """A new phase will take some turns, so the rent that those would pay counts as if it had been paid."""
        return self._pays(total - floor, rent + self.settings.active_turns * self.rent(total, floor), lost)

    def _pays(self, freed: int, rent: float, lost: int) -> bool:
        price = (self.settings.cache_write_price - self.settings.cache_read_price) * lost
        return self.settings.early_slides and freed >= self.least_freed and rent >= price
