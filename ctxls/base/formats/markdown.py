"""Puts code into a Markdown code block."""

import re


def in_fence(code: str, label: str = "") -> str:
    """Return the code inside a fence that is too long for any of its lines to close."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`{3,}", code)), default=0))
    return f"{fence}{label}\n{code}\n{fence}"
