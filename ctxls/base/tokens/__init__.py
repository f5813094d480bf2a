"""Counts tokens. It is the only package that knows tiktoken. Hooks import only `estimate`, which loads quickly."""
