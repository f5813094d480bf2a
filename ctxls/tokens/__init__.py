"""Counting tokens. The only package that knows tiktoken."""

from ctxls.tokens.counter import ESTIMATOR, Counter, Source, Vocabulary

__all__ = ["ESTIMATOR", "Counter", "Source", "Vocabulary"]
