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
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ctxls.base.errors import CtxlsError
from ctxls.code.graph.index import parse_and_link
from ctxls.code.graph.index.reader import IndexReader
from ctxls.code.graph.resolution.linker import Linker

_Jobs = queue.SimpleQueue[tuple[Any, ...] | None]  # None says that no more will come
_Results = queue.SimpleQueue[list[Any] | None]  # None says that a worker died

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

    def map(self, jobs: Sequence[tuple[Any, ...]]) -> Iterator[list[Any]]:
        """Yield the result of each job, in the order in which they finish."""
        waiting, results = _Jobs(), _Results()
        for job in jobs[:_RESULTS_WAITING]:
            waiting.put(job)
        for process in self._processes:
            threading.Thread(target=_feed, args=(process, waiting, results), daemon=True).start()
        try:
            for at in range(len(jobs)):
                result = results.get()
                if result is None:
                    raise CtxlsError("An indexing process ended unexpectedly. Run `ctxls index` to go on.")
                if at + _RESULTS_WAITING < len(jobs):
                    waiting.put(jobs[at + _RESULTS_WAITING])
                yield result
        finally:
            for _ in self._processes:
                waiting.put(None)

    def close(self) -> None:
        for process in self._processes:
            process.kill()
            process.wait()


def _feed(process: subprocess.Popen[bytes], waiting: _Jobs, results: _Results) -> None:
    """Give one worker its jobs, and pass on its results."""
    assert process.stdin and process.stdout
    try:
        while (job := waiting.get()) is not None:
            pickle.dump(job, process.stdin)
            process.stdin.flush()
            results.put(pickle.load(process.stdout))
    except (OSError, EOFError, ValueError, pickle.UnpicklingError):
        results.put(None)


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers an interrupt
    gc.set_threshold(1_000_000, 50, 1000)  # what is made here lives long, or holds no cycles
    linking: tuple[IndexReader, Linker] | None = None
    while True:
        try:
            task, *arguments = pickle.load(sys.stdin.buffer)
        except (EOFError, pickle.UnpicklingError):
            return
        result: list[Any]
        if task == "parse":
            root, settings, files = arguments
            result = [parse_and_link.parse(root, settings, path, known) for path, known in files]
        else:
            index, paths = arguments
            linking = linking or _open(index)
            result = [parse_and_link.link(*linking, path) for path in paths]
        try:
            sys.stdout.buffer.write(pickle.dumps(result))
            sys.stdout.buffer.flush()
        except OSError:
            os._exit(0)


def _open(index: Path) -> tuple[IndexReader, Linker]:
    """Open the index for linking. No facts change while files are being linked, so what is cached stays true."""
    reader = IndexReader(sqlite3.connect(index, timeout=60, isolation_level=None))
    return reader, Linker(reader)
