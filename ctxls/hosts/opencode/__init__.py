"""This package supports OpenCode, through a plugin that passes its events to a hook."""

from ctxls.hosts import Host

HOST = Host(
    "OpenCode",
    ("opencode",),
    inline_bytes=50 * 1024,
    context_bytes=16_000,
    inline_lines=2_000,
    shell_variable="OPENCODE",
)
