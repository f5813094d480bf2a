"""Serves the tools over the Model Context Protocol. This is the only package that knows its SDK."""

from ctxls.mcp.server import serve

__all__ = ["serve"]
