"""The few lines of a tool result that name a failure."""

from io import BytesIO

from ctxls.outputs.command_kinds import OutputOrigin
from ctxls.outputs.failure_patterns import clipped, cued, tells_of_failure
from ctxls.outputs.numbered_lines import chunks, encoded, uncoloured
from ctxls.outputs.ranking.ranked_output import RankedOutput
from ctxls.outputs.ranking.sampling import sample_of


def failure_lines(text: str, most: int) -> list[str]:
    """At most `most` lines: each failure's message, name and location, in that order.

    Empty for passing output, source code and search hits, which seldom get as far as the filters.
    """
    if not any(tells_of_failure(line) for _, line in cued(uncoloured(text))):
        return []
    from ctxls.outputs.filters import apply_filters

    output = RankedOutput(sample_of(chunks(BytesIO(encoded(text)))), OutputOrigin())
    apply_filters(output)
    lines = dict.fromkeys(output.display_lines[at].strip() for failure in output.failures for at in failure.lines)
    return [clipped(line, 300) for line in list(lines)[: max(most, 0)]]
