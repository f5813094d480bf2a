"""Reduces an English word to its stem, so that its forms can be matched. It is light enough for a hook."""

from functools import lru_cache

import snowballstemmer

_SHORTEST = 3  # letters


@lru_cache(maxsize=50_000)
def stem_of(word: str) -> str:
    """Return the stem of a word in lower case. Anything but an English word, such as `add_tax`, is its own stem."""
    if not (word.isascii() and word.isalpha()):
        return word
    stem_word = snowballstemmer.stemmer("english").stemWord  # a new one each time, as threads cannot share one
    stem: str = stem_word(word)
    # Snowball keeps `parser` apart from `parsing`, but code names things for what they do.
    if stem.endswith("er") and len(stem) >= _SHORTEST + len("er"):
        stem = stem_word(f"{stem.removesuffix('er')}ing")
    return stem if len(stem) >= _SHORTEST and word.startswith(prefix_of(stem)) else word


def prefix_of(stem: str) -> str:
    """Return how every word with this stem begins. A last `e`, `i` or `l` may differ: `queri` is also of `query`."""
    return stem[:-1] if len(stem) >= _SHORTEST and stem.isalpha() and stem[-1] in "eil" else stem
