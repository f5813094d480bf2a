"""Whether an output is a log, data or binary, and so how it is cut."""

from ctxls.outputs.commands import OutputOrigin
from ctxls.outputs.data import cut_data
from ctxls.outputs.failure_summary import summary_of
from ctxls.outputs.filters import apply_filters
from ctxls.outputs.limits import OutputLimits
from ctxls.outputs.logs import cut_log
from ctxls.outputs.results import joined
from ctxls.outputs.sampling import Sample
from ctxls.outputs.sheet import Sheet

_LEAST_FOR_FAILURES = 200  # characters


class Trimmer:
    """Cuts one output, which may be larger than memory."""

    def __init__(self, sample: Sample, origin: OutputOrigin, limits: OutputLimits) -> None:
        self._limits = limits
        self._sheet = sheet = Sheet(sample, origin)
        apply_filters(sheet)
        total = sum(map(len, sheet.shown))
        log_share = 1 - sum(len(sheet.shown[at]) for at in sheet.data) / max(1, total)
        self._is_binary = _is_binary(sheet)
        # With no command to go by, a program must have signed the output, and most of it must be that program's.
        holds_log = origin.writes_log or (not origin.prints_data and sheet.is_signed and log_share > 0.5)
        self._holds_log = holds_log and bool(sheet.kinds)
        self.kind = "binary" if self._is_binary else "+".join(sheet.kinds[:3]) if self._holds_log else "text"

    @property
    def is_data(self) -> bool:
        """Whether the output arrives whole up to the limit for data."""
        return not self._is_binary and (not self._holds_log or self._sheet.origin.prints_data)

    def text(self, ending: str) -> str:
        """Return what is kept, followed by `ending`, within the limits."""
        most = self._limits.data
        while True:
            body = self._body(min(self._limits.log, most) - len(ending) - 1, most - len(ending) - 1)
            text = joined(body, ending)
            share = self._limits.cap.share(text)
            if share <= 1 or not body:
                return text
            most = int(0.98 * min(most, len(text)) / share)

    def _body(self, log_room: int, data_room: int) -> str:
        sheet = self._sheet
        if self._is_binary:
            size = f"[Binary output, {sheet.sample.size:,} bytes]"
            room = log_room - len(size) - 1
            failures = summary_of(sheet, room) if sheet.failures and room > _LEAST_FOR_FAILURES else []
            return joined(size, *failures)[: max(0, log_room)]
        log = cut_log(sheet, log_room, data_room) if self._holds_log else None
        return cut_data(sheet, data_room, without_noise=self._holds_log) if log is None else log


def _is_binary(sheet: Sheet) -> bool:
    """A stray byte in a log does not make it binary, nor do the separators of `find -print0`."""
    step = len(sheet.shown) // 200 + 1
    seen = "".join(line[:2000] for line in sheet.shown[::step])
    return (
        "\\x00" in seen
        and seen.count("\\x") * 8 > len(seen)
        and any("\0" in line for line in sheet.sample.lines.values())
    )
