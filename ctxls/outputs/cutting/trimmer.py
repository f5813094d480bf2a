"""Decides whether an output is a log, data or binary, and cuts it accordingly."""

from ctxls.outputs.command_kinds import CommandKind
from ctxls.outputs.cutting.failure_summary import summarise_failures
from ctxls.outputs.cutting.logs import cut_log
from ctxls.outputs.cutting.long_data import cut_data
from ctxls.outputs.filters import apply_filters
from ctxls.outputs.limits import OutputLimits
from ctxls.outputs.numbered_lines import join_lines
from ctxls.outputs.ranking.ranked_output import RankedOutput
from ctxls.outputs.ranking.sampling import Sample

_MIN_LIMIT_FOR_FAILURES = 200  # under a smaller limit, the failures in binary output are not listed


class Trimmer:
    """Cuts one output, which may be larger than memory."""

    def __init__(self, sample: Sample, command: CommandKind, limits: OutputLimits) -> None:
        self._limits = limits
        self._output = output = RankedOutput(sample, command)
        apply_filters(output)
        total = sum(map(len, output.display_lines))
        log_share = 1 - sum(len(output.display_lines[at]) for at in output.data) / max(1, total)
        self._is_binary = _is_binary(output)
        # With no command to go by, a filter must be sure of the program, and most of the output must be its log.
        looks_like_log = not command.prints_data and output.has_known_program and log_share > 0.5
        self._holds_log = (command.writes_log or looks_like_log) and bool(output.kinds)
        self.kind = "binary" if self._is_binary else "+".join(output.kinds[:3]) if self._holds_log else "text"
        # Data arrives whole up to the limit for data.
        self.is_data = not self._is_binary and (not self._holds_log or command.prints_data)

    def text(self, footer: str) -> str:
        """Return what is kept, followed by `footer`, within the limits."""
        limit = self._limits.data
        while True:
            body = self._body(min(self._limits.log, limit) - len(footer) - 1, limit - len(footer) - 1)
            text = join_lines(body, footer)
            share = self._limits.cap.share(text)
            if share <= 1 or not body:
                return text
            limit = int(0.98 * min(limit, len(text)) / share)

    def _body(self, log_limit: int, data_limit: int) -> str:
        output = self._output
        if self._is_binary:
            size = f"[Binary output, {output.sample.size:,} bytes]"
            left = log_limit - len(size) - 1
            failures = summarise_failures(output, left) if output.failures and left > _MIN_LIMIT_FOR_FAILURES else []
            return join_lines(size, *failures)[: max(0, log_limit)]
        log = cut_log(output, log_limit, data_limit) if self._holds_log else None
        return cut_data(output, data_limit, without_noise=self._holds_log) if log is None else log


def _is_binary(output: RankedOutput) -> bool:
    """A stray byte in a log does not make it binary, nor do the separators of `find -print0`."""
    step = len(output.display_lines) // 200 + 1
    seen = "".join(line[:2000] for line in output.display_lines[::step])
    has_many_escapes = "\\x00" in seen and seen.count("\\x") * 8 > len(seen)
    return has_many_escapes and any("\0" in line for line in output.sample.lines.values())
