"""Tool output: trimming it, and keeping the original under a reference.

Hooks import this on every tool call, so its parts load when they are first used.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ctxls.outputs.trimming import trim

__all__ = ["trim"]


def __getattr__(name: str) -> Any:
    if name == "trim":
        from ctxls.outputs.trimming import trim

        return trim
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
