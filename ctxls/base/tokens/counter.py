"""The `o200k_base` vocabulary, and the estimator that stands in while it is missing."""

import hashlib
import logging
import os
import subprocess
import sys
import threading
import time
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
_DOWNLOAD_SECONDS = 120
_RETRY_SECONDS = 600
_QUICK_CHARACTERS = 1_000_000  # by when tiktoken would have made up for its start
# tiktoken sets no time limit on its download, so the process that runs it sets its own.
_DOWNLOAD = (
    f"import faulthandler, tiktoken; faulthandler.dump_traceback_later({_DOWNLOAD_SECONDS}, exit=True);"
    "tiktoken.get_encoding('o200k_base')"
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Counter:
    """One way of counting, with the label that its figures carry."""

    count: Callable[[str], int]
    source: Source


ESTIMATOR = Counter(estimate, "estimated")


class Vocabulary:
    """Hands out the best counter that needs no waiting on the network."""

    def __init__(self, *, briefly: bool = False) -> None:
        """`briefly` is for a process that will soon end, and so should not wait for tiktoken unless it counts much."""
        self._briefly = briefly
        lasting = platformdirs.user_cache_path("ctxls", appauthor=False) / "tiktoken"
        self._file = Path(os.environ.get("TIKTOKEN_CACHE_DIR") or lasting) / _CACHE_NAME
        self._counter = ESTIMATOR
        self._damaged_at: int | None = None
        self._lock = threading.Lock()

    def counter(self) -> Counter:
        with self._lock:
            if self._counter is ESTIMATOR:
                if self._is_intact():
                    self._counter = Counter(self._quick() if self._briefly else self._load(), "counted")
                elif os.environ.get("CTXLS_OFFLINE", "0") in ("", "0"):
                    self._start_download()
            return self._counter

    def _is_intact(self) -> bool:
        """Checked here because tiktoken answers a damaged file by downloading another, offline or not."""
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

    def _load(self) -> Callable[[str], int]:
        import tiktoken

        os.environ["TIKTOKEN_CACHE_DIR"] = str(self._file.parent)  # tiktoken's only way to be told
        encode = tiktoken.get_encoding("o200k_base").encode_ordinary
        return lambda text: len(encode(text))

    def _quick(self) -> Callable[[str], int]:
        from ctxls.base.tokens.quick import QuickCounter

        quick, thorough, room = QuickCounter(self._file.read_bytes()), cache(self._load), _QUICK_CHARACTERS

        def count(text: str) -> int:
            nonlocal room
            room -= len(text)
            found = quick.count(text) if room > 0 else None
            return thorough()(text) if found is None else found

        return count

    def _start_download(self) -> None:
        """In a process of its own, so that a short command neither waits for it nor cuts it off."""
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
