"""This package supports the agent mode of VS Code's Copilot Chat."""

from ctxls.hosts import Host

_PRODUCTS = ("visual studio code", "code - oss", "code-server", "vscodium")

# What a hook adds to a tool's result is replaced by a file's path at the same size as the result itself.
HOST = Host("VS Code", _PRODUCTS, inline_bytes=8_192, context_bytes=8_000, shell_variable="COPILOT_AGENT")
