"""The few lines of a tool result that name a failure."""

from io import BytesIO

from ctxls.outputs.commands import OutputOrigin
from ctxls.outputs.lines import chunks, encoded, uncoloured
from ctxls.outputs.sampling import sample_of
from ctxls.outputs.sheet import Sheet
from ctxls.outputs.signs import clipped, cued, tells_of_failure


def failure_lines(text: str, most: int) -> list[str]:
    """At most `most` lines: each failure's message, name and location, in that order.

    Empty for passing output, source code and search hits, which seldom get as far as the filters.
    """
    if not any(tells_of_failure(line) for _, line in cued(uncoloured(text))):
        return []
    from ctxls.outputs.filters import apply_filters

    sheet = Sheet(sample_of(chunks(BytesIO(encoded(text)))), OutputOrigin())
    apply_filters(sheet)
    lines = dict.fromkeys(sheet.shown[at].strip() for failure in sheet.failures for at in failure.lines)
    return [clipped(line, 300) for line in list(lines)[: max(most, 0)]]
