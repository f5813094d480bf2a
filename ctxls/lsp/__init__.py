"""Serves editors over LSP, as docs/protocol.md describes. No other package knows pygls or LSP."""
