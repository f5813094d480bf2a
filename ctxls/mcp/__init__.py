"""The door for agents: the tools, over the Model Context Protocol. The only package that knows its SDK."""

from ctxls.mcp.server import serve

__all__ = ["serve"]
