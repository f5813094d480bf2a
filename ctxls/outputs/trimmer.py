"""Whether an output is a log, data or binary, and so how it is cut."""

from ctxls.outputs.command_kinds import OutputOrigin
from ctxls.outputs.cutting.failure_summary import summary_of
from ctxls.outputs.cutting.logs import cut_log
from ctxls.outputs.cutting.long_data import cut_data
from ctxls.outputs.filters import apply_filters
from ctxls.outputs.limits import OutputLimits
from ctxls.outputs.numbered_lines import join_lines
from ctxls.outputs.ranking.ranked_output import RankedOutput
from ctxls.outputs.ranking.sampling import Sample

_LEAST_FOR_FAILURES = 200  # characters


class Trimmer:
    """Cuts one output, which may be larger than memory."""

    def __init__(self, sample: Sample, origin: OutputOrigin, limits: OutputLimits) -> None:
        self._limits = limits
        self._output = output = RankedOutput(sample, origin)
        apply_filters(output)
        total = sum(map(len, output.display_lines))
        log_share = 1 - sum(len(output.display_lines[at]) for at in output.data) / max(1, total)
        self._is_binary = _is_binary(output)
        # With no command to go by, a program must have signed the output, and most of it must be that program's.
        holds_log = origin.writes_log or (not origin.prints_data and output.has_known_program and log_share > 0.5)
        self._holds_log = holds_log and bool(output.kinds)
        self.kind = "binary" if self._is_binary else "+".join(output.kinds[:3]) if self._holds_log else "text"

    @property
    def is_data(self) -> bool:
        """Whether the output arrives whole up to the limit for data."""
        return not self._is_binary and (not self._holds_log or self._output.origin.prints_data)

    def text(self, ending: str) -> str:
        """Return what is kept, followed by `ending`, within the limits."""
        most = self._limits.data
        while True:
            body = self._body(min(self._limits.log, most) - len(ending) - 1, most - len(ending) - 1)
            text = join_lines(body, ending)
            share = self._limits.cap.share(text)
            if share <= 1 or not body:
                return text
            most = int(0.98 * min(most, len(text)) / share)

    def _body(self, log_room: int, data_room: int) -> str:
        output = self._output
        if self._is_binary:
            size = f"[Binary output, {output.sample.size:,} bytes]"
            room = log_room - len(size) - 1
            failures = summary_of(output, room) if output.failures and room > _LEAST_FOR_FAILURES else []
            return join_lines(size, *failures)[: max(0, log_room)]
        log = cut_log(output, log_room, data_room) if self._holds_log else None
        return cut_data(output, data_room, without_noise=self._holds_log) if log is None else log


def _is_binary(output: RankedOutput) -> bool:
    """A stray byte in a log does not make it binary, nor do the separators of `find -print0`."""
    step = len(output.display_lines) // 200 + 1
    seen = "".join(line[:2000] for line in output.display_lines[::step])
    return (
        "\\x00" in seen
        and seen.count("\\x") * 8 > len(seen)
        and any("\0" in line for line in output.sample.lines.values())
    )
