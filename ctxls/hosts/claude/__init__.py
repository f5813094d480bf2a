"""This package supports Claude Code, through its hooks and a mod."""

from ctxls.hosts import Host

HOST = Host(
    "Claude Code",
    ("claude-code",),
    inline_bytes=44_000,
    context_bytes=9_500,
    shell_bytes=30_000,
    failed_shell_bytes=10_000,
    shell_variable="CLAUDECODE",
)
