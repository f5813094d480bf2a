"""Picks out the few lines of a tool's result that name a failure."""

from io import BytesIO

from ctxls.outputs.command_kinds import CommandKind
from ctxls.outputs.failure_patterns import clip_line, lines_with_keywords, looks_like_failure
from ctxls.outputs.numbered_lines import chunks, strip_colour, to_bytes
from ctxls.outputs.ranking.ranked_output import RankedOutput
from ctxls.outputs.ranking.sampling import sample_of


def failure_lines(text: str, limit: int) -> list[str]:
    """Return at most `limit` lines: each failure's message, name and location, in that order.

    There are none for passing output, source code and search hits, which seldom get as far as the filters.
    """
    if not any(looks_like_failure(line) for _, line in lines_with_keywords(strip_colour(text))):
        return []
    from ctxls.outputs.filters import apply_filters

    output = RankedOutput(sample_of(chunks(BytesIO(to_bytes(text)))), CommandKind())
    apply_filters(output)
    lines = dict.fromkeys(output.display_lines[at].strip() for failure in output.failures for at in failure.lines)
    return [clip_line(line, 300) for line in list(lines)[: max(limit, 0)]]
