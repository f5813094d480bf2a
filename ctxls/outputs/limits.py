"""Works out how long a trimmed result may be, from the settings and from the caller's and the host's limits."""

from typing import NamedTuple

from ctxls.base.settings import Settings
from ctxls.outputs.numbered_lines import to_bytes


class Cap(NamedTuple):
    """What a whole result must stay within, whatever the settings say: the caller's limit, and the host's."""

    characters: int | None = None
    bytes: int | None = None
    lines: int | None = None

    def share(self, text: str) -> float:
        """Return how much of the tightest of these limits `text` takes. It fits if that is at most 1."""
        sizes = (len(text), len(to_bytes(text)) if self.bytes else 0, text.count("\n") + 1)
        return max((size / limit for size, limit in zip(sizes, self, strict=True) if limit), default=0)


NO_CAP = Cap()
_HOST_SHARE = 0.97  # the rest of a host's limit is for what it adds itself, such as the exit status


def cap_for_host(inline_bytes: int | None, inline_lines: int | None) -> Cap:
    """Return the cap for a host that shows its model that much of a result."""
    return Cap(None, *(max(1, int(size * _HOST_SHARE)) if size else None for size in (inline_bytes, inline_lines)))


class OutputLimits(NamedTuple):
    log: int  # characters
    data: int
    cap: Cap


def limits_of(settings: Settings, cap: Cap) -> OutputLimits:
    """A caller's own number of characters takes the place of both settings."""
    log = cap.characters or settings.result_characters
    return OutputLimits(log, cap.characters or max(log, settings.data_characters), cap)
