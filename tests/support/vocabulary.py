"""Finds the tokenizer's vocabulary for the tests, which themselves run offline.

`python -m tests.support.vocabulary` prints its folder. If the data beside the checkout does not have it, it is first
downloaded into the user's cache, just as a first run of ctxls would do.
"""

import os
import sys
import time
from pathlib import Path

from ctxls.base.tokens.counter import Vocabulary, vocabulary_folder

_BESIDE_THE_CHECKOUT = Path(__file__).parents[3] / "shared/data/tiktoken"
_PATIENCE_SECONDS = 130

VOCABULARY = _BESIDE_THE_CHECKOUT if _BESIDE_THE_CHECKOUT.is_dir() else vocabulary_folder()


def main():
    os.environ["TIKTOKEN_CACHE_DIR"] = str(VOCABULARY)
    may_download = os.environ.get("CTXLS_OFFLINE", "0") in ("", "0")
    vocabulary, deadline = Vocabulary(short_lived=True), time.monotonic() + _PATIENCE_SECONDS
    while vocabulary.counter().source != "counted":
        if not may_download or time.monotonic() > deadline:
            sys.exit(f"The tests need the o200k_base vocabulary in {VOCABULARY}, and it could not be downloaded.")
        time.sleep(0.5)
    print(VOCABULARY)


if __name__ == "__main__":
    main()
