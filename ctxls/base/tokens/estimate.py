"""Estimates a token count without the vocabulary, and errs high.

It cuts text where `o200k_base` does (words, digits in threes, punctuation, white space) and prices each
kind of piece a little above what it usually costs.
"""

import math
import re

_PIECES = re.compile(
    r"(?P<dense>(?=[A-Za-z]{0,16}[0-9])[A-Za-z0-9]{16,})"  # hashes and base64 hardly merge at all
    r"|(?P<word>[ _.]?[A-Z]?[a-z]{1,24})"
    r"|(?P<capitals>[ _.]?[A-Z]{1,24}(?![a-z]))"
    r"|(?P<digits>[0-9]{1,3})"
    r"|(?P<marks> ?[!-/:-@\[-`{-~]+\n*)"
    r"|(?P<space>[ \t]*\n+|[ \t]+(?= )|[ \t]+)"
    r"|(?P<han>[\u3000-\u30ff\u4e00-\u9fff\uac00-\ud7af\uff00-\uffef]+)"
    r"|(?P<alphabet>[\u0080-\u06ff]+)"
    r"|(?P<other>[\s\S])"
)

# kind: (tokens for the piece, tokens for each of its characters)
_PRICES = {
    "dense": (0.0, 0.8),
    "word": (0.55, 0.13),
    "capitals": (0.6, 0.3),
    "digits": (1.0, 0.0),
    "marks": (0.55, 0.35),
    "space": (1.0, 0.02),
    "han": (0.3, 1.1),
    "alphabet": (0.7, 0.5),
    "other": (2.5, 0.0),
}


def estimate(text: str) -> int:
    total = 0.0
    for piece in _PIECES.finditer(text):
        base, each = _PRICES[piece.lastgroup or "other"]
        total += max(1.0, base + each * (piece.end() - piece.start()))
    return math.ceil(total)
