"""`o200k_base` counts for a process that counts little.

tiktoken takes half a second to build its tables, which is most of a command's time. This looks pieces up in the
vocabulary's file as it stands, and is ready in a tenth of that. A test holds it equal to tiktoken.
"""

from binascii import b2a_base64
from functools import lru_cache

import regex

_UPPER, _LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_LEAD, _CONTRACTION = r"[^\r\n\p{L}\p{N}]?", r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
# The encoding's own rule for where a token may not cross.
_PIECE = regex.compile(
    rf"{_LEAD}{_UPPER}*{_LOWER}+{_CONTRACTION}|{_LEAD}{_UPPER}+{_LOWER}*{_CONTRACTION}"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
_LONGEST_PIECE = 120  # characters: merging takes time that grows with the square
# Where the two regular-expression engines may differ: control characters, and the newer planes of Unicode.
_UNSURE = regex.compile(r"[\x1c-\x1f\ud800-\udfff\U00010000-\U0001efff\U0001fb00-\U0010ffff]")
_UNKNOWN = 1 << 30


class QuickCounter:
    def __init__(self, vocabulary: bytes) -> None:
        tokens = vocabulary.split()[::2]  # each line is a token in base64 and its rank, which is the line's number
        self._ranks = dict(zip(tokens, range(len(tokens)), strict=True))
        self._of_piece = lru_cache(maxsize=None)(self._merged)

    def count(self, text: str) -> int | None:
        """None for text that is better left to tiktoken."""
        pieces = _PIECE.findall(text)
        if max(map(len, pieces), default=0) > _LONGEST_PIECE or _UNSURE.search(text):
            return None
        return sum(map(self._of_piece, pieces))

    def _rank(self, data: bytes) -> int:
        return self._ranks.get(b2a_base64(data, newline=False), _UNKNOWN)

    def _merged(self, piece: str) -> int:
        data = piece.encode()
        if self._rank(data) < _UNKNOWN:
            return 1
        parts = [data[at : at + 1] for at in range(len(data))]
        joins = [self._rank(data[at : at + 2]) for at in range(len(data) - 1)]
        while joins and (best := min(joins)) < _UNKNOWN:
            at = joins.index(best)
            parts[at : at + 2] = [parts[at] + parts[at + 1]]
            del joins[at]
            for near in range(max(0, at - 1), min(at + 1, len(joins))):
                joins[near] = self._rank(parts[near] + parts[near + 1])
        return len(parts)
