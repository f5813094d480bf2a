"""Counting tokens. The only package that knows tiktoken. Hooks use only `estimate`, so the rest loads on demand."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ctxls.base.tokens.counter import ESTIMATOR, Counter, Source, Vocabulary

__all__ = ["ESTIMATOR", "Counter", "Source", "Vocabulary"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ctxls.base.tokens import counter

    return getattr(counter, name)
