"""The few lines of a tool result that name a failure."""

import re

_FAILURE = re.compile(
    r"^(?:FAILED |FAIL:? |ERROR:? |E {3}|--- FAIL|panic: |fatal: |error(?:\[\w+\])?: |[\w.]*(?:Error|Exception): "
    r"|\S+:\d+(?::\d+)?: (?:fatal )?error).*",
    re.MULTILINE,
)


def failure_lines(text: str, most: int) -> list[str]:
    """At most `most` lines, the most telling first. Empty for passing output, source code and search hits."""
    return list(dict.fromkeys(line.strip()[:300] for line in _FAILURE.findall(text)))[:most]
