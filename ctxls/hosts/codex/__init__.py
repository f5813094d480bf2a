"""This package supports OpenAI's Codex CLI."""

from ctxls.hosts import Host

# A script may print 40,000 bytes, and often prints a result as JSON, which is longer than its text.
HOST = Host("Codex", ("codex",), inline_bytes=36_000, shell_variable="CODEX_THREAD_ID", api="openai")
