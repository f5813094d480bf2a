"""Code inside Markdown."""

import re


def in_fence(code: str, label: str = "") -> str:
    """With a fence that nothing inside can close."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`{3,}", code)), default=0))
    return f"{fence}{label}\n{code}\n{fence}"
