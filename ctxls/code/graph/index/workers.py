"""Runs the processes that parse and link files, one for each core.

`multiprocessing` is not used: it would run the embedding program's main module again, and its workers can outlive
a parent that is killed. These end when their input closes.
"""

import gc
import os
import pickle
import queue
import signal
import sqlite3
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

from ctxls.base.errors import CtxlsError
from ctxls.code.graph.index import parse_and_link
from ctxls.code.graph.index.reader import IndexReader
from ctxls.code.graph.resolution.linker import Linker

_FILES_PER_JOB = 24
_MOST_WORKERS = 16
_RESULTS_WAITING = 64


class Workers:
    def __init__(self) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        start = f"import sys; sys.path[:] = {sys.path!r}; from {__name__} import serve; serve()"
        self._processes = [
            subprocess.Popen([sys.executable, "-I", "-S", "-c", start], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            for _ in range(min(cores, _MOST_WORKERS))
        ]
        self._threads = ThreadPoolExecutor(len(self._processes))
        self._idle = queue.SimpleQueue[subprocess.Popen[bytes]]()
        for process in self._processes:
            self._idle.put(process)

    def map(self, function: Callable[..., Any], files: Sequence[tuple[Any, ...]]) -> Iterator[Any]:
        """Yield the function's result for the arguments of each file, in order."""
        jobs = deque[Future[list[Any]]]()
        for at in range(0, len(files), _FILES_PER_JOB):
            jobs.append(self._threads.submit(self._run_job, function, files[at : at + _FILES_PER_JOB]))
            if len(jobs) > _RESULTS_WAITING:
                yield from jobs.popleft().result()
        while jobs:
            yield from jobs.popleft().result()

    def _run_job(self, function: Callable[..., Any], files: Sequence[tuple[Any, ...]]) -> list[Any]:
        process = self._idle.get()
        assert process.stdin and process.stdout
        try:
            pickle.dump((function, files), process.stdin)
            process.stdin.flush()
            return list(pickle.load(process.stdout))
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            raise CtxlsError("An indexing process ended unexpectedly. Run `ctxls index` to go on.") from None
        finally:
            self._idle.put(process)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in self._processes:
            process.kill()
            process.wait()


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers an interrupt
    gc.set_threshold(1_000_000, 50, 1000)  # what is made here lives long, or holds no cycles
    while True:
        try:
            function, files = pickle.load(sys.stdin.buffer)
        except (EOFError, pickle.UnpicklingError):
            return
        results = [function(*arguments) for arguments in files]
        try:
            sys.stdout.buffer.write(pickle.dumps(results))
            sys.stdout.buffer.flush()
        except OSError:
            os._exit(0)


def link_in_worker(index: Path, path: str) -> parse_and_link.LinkedFile:
    return parse_and_link.link(*_open(index), path)


@cache
def _open(index: Path) -> tuple[IndexReader, Linker]:
    """Open the index for linking. No facts change while files are being linked, so what is cached stays true."""
    reader = IndexReader(sqlite3.connect(index, timeout=60, isolation_level=None))
    return reader, Linker(reader)
