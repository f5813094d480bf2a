"""What each agent host does with what it is given. It knows nothing of conversations or code."""

# By the start of the name that its MCP client gives. A longer tool result is cut, or replaced by a file's path.
_INLINE_BYTES = {
    "claude-code": 44_000,
    "codex": 40_000,  # 10,000 tokens, which it reckons at four bytes each
    "visual studio code": 8_192,
    "code - oss": 8_192,
}


def inline_bytes(client_name: str) -> int | None:
    return next((most for name, most in _INLINE_BYTES.items() if client_name.lower().startswith(name)), None)
