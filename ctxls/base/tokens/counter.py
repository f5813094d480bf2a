"""Counts tokens with tiktoken's `o200k_base` vocabulary, or with the estimator while that is missing."""

import hashlib
import logging
import os
import subprocess
import sys
import threading
import time
from binascii import a2b_base64
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import platformdirs

from ctxls.base.tokens.estimate import estimate

Source = Literal["reported", "counted", "estimated"]

_CACHE_NAME = "fb374d419588a4632f3f557e76b4b70aebbca790"  # tiktoken's name for it: the SHA-1 of its URL
_SHA256 = "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d"
_UPPER, _LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_LEAD, _CONTRACTION = r"[^\r\n\p{L}\p{N}]?", r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
_PIECES = (  # the encoding's rule for the pieces that no token crosses. A test holds it equal to tiktoken's
    rf"{_LEAD}{_UPPER}*{_LOWER}+{_CONTRACTION}|{_LEAD}{_UPPER}+{_LOWER}*{_CONTRACTION}"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
_DOWNLOAD_SECONDS = 120
_RETRY_SECONDS = 600
# tiktoken sets no time limit on its download, so the process that runs it sets its own.
_DOWNLOAD = (
    f"import faulthandler, tiktoken; faulthandler.dump_traceback_later({_DOWNLOAD_SECONDS}, exit=True);"
    "tiktoken.get_encoding('o200k_base')"
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TokenCounter:
    """One way of counting tokens, with the label that its figures carry."""

    count: Callable[[str], int]
    source: Source
    is_loaded: Callable[[], bool] = lambda: True  # until then, a call of `count` takes half a second

    def upper_bound(self, text: str) -> int:
        """Return a number that the count cannot exceed, without the vocabulary: a real token is at least one byte."""
        return len(text.encode(errors="surrogatepass")) if self.source == "counted" else self.count(text)

    def cheapest(self) -> "TokenCounter":
        """Return this counter, or the estimator if this one has yet to load its vocabulary.

        Use it for a figure that is only recorded and decides nothing. Label that figure with the result's `source`.
        """
        return self if self.is_loaded() else ESTIMATOR


ESTIMATOR = TokenCounter(estimate, "estimated")


def vocabulary_folder() -> Path:
    lasting_cache = platformdirs.user_cache_path("ctxls", appauthor=False) / "tiktoken"
    return Path(os.environ.get("TIKTOKEN_CACHE_DIR") or lasting_cache)


@cache
def _load_encoder(file: Path) -> Callable[[str], list[int]]:
    """Load the vocabulary, once in a process. `tiktoken.get_encoding` takes twice as long."""
    import tiktoken

    tokens = map(a2b_base64, file.read_bytes().split()[::2])  # a line holds a token and the line's number
    ranks = {token: rank for rank, token in enumerate(tokens)}
    return tiktoken.Encoding("o200k_base", pat_str=_PIECES, mergeable_ranks=ranks, special_tokens={}).encode_ordinary


class Vocabulary:
    """Provides the best counter that needs no waiting on the network."""

    def __init__(self, *, short_lived: bool = False) -> None:
        """With `short_lived`, for a process that will soon end, tiktoken is not loaded until a text must be counted."""
        self._short_lived = short_lived
        self._is_loaded = False
        self._file = vocabulary_folder() / _CACHE_NAME
        self._counter = ESTIMATOR
        self._damaged_at: int | None = None  # the modification time of a file that failed its check
        self._lock = threading.Lock()

    def counter(self) -> TokenCounter:
        with self._lock:
            if self._counter is ESTIMATOR:
                if self._is_intact():
                    if not self._short_lived:
                        self._encoder()
                    self._counter = TokenCounter(self._count, "counted", lambda: self._is_loaded)
                elif os.environ.get("CTXLS_OFFLINE", "0") in ("", "0"):
                    self._start_download()
            return self._counter

    def _is_intact(self) -> bool:
        """Return whether the vocabulary's file is there and undamaged. Damage is reported once."""
        try:
            modified = self._file.stat().st_mtime_ns
            if modified == self._damaged_at:
                return False
            if hashlib.sha256(self._file.read_bytes()).hexdigest() == _SHA256:
                return True
        except OSError:
            return False
        self._damaged_at = modified
        log.warning("The vocabulary in %s is damaged; token counts are estimates.", self._file)
        return False

    def _encoder(self) -> Callable[[str], list[int]]:
        self._is_loaded = True
        return _load_encoder(self._file)

    def _count(self, text: str) -> int:
        return len(self._encoder()(text)) if text else 0

    def _start_download(self) -> None:
        """Download in another process, so that a short command neither waits for the download nor cuts it off."""
        stamp = self._file.with_name("download-started")
        try:
            if stamp.exists() and abs(time.time() - stamp.stat().st_mtime) < _RETRY_SECONDS:
                return
            stamp.parent.mkdir(parents=True, exist_ok=True)
            stamp.touch()
            download = subprocess.Popen(
                [sys.executable, "-P", "-c", _DOWNLOAD],
                env=os.environ | {"TIKTOKEN_CACHE_DIR": str(self._file.parent)},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        except OSError as error:
            log.debug("Cannot fetch the vocabulary: %s", error)
        else:
            threading.Thread(target=download.wait, daemon=True).start()
