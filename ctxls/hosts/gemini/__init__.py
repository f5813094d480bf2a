"""This package supports Google's Gemini CLI."""

from ctxls.hosts import Host

# It cuts a result at 40,000 characters, its own wrapping included.
HOST = Host("Gemini CLI", ("gemini",), inline_bytes=39_000, shell_variable="GEMINI_CLI")
