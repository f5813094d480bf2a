"""Estimates the tokens of text that a provider sends encrypted, and decrypts when it is sent back."""

_CHARACTERS_PER_TOKEN = 5  # a little under four bytes of text, in base64
_ENVELOPE = 300  # characters that a signature has even when there is no text in it


def encrypted_tokens(encoded: str) -> int:
    return max(0, len(encoded) - _ENVELOPE) // _CHARACTERS_PER_TOKEN
