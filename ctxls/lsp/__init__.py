"""The door for editors, specified in docs/protocol.md. The only package that knows pygls and LSP."""

from ctxls.lsp.server import serve

__all__ = ["serve"]
