"""What the benchmarks share: a scratch home, source distributions, and measuring a process tree."""

import os
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from tests.support.project import Project, scratch_environment

_USERS_ENVIRONMENT = dict(os.environ)  # which says where packages come from
_DOWNLOADS = Path(os.environ.get("CTXLS_TEST_CACHE") or Path.home() / ".cache/ctxls-tests") / "sources"


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory(prefix="ctxls-bench-") as folder:
        environment = scratch_environment(Path(folder) / "home")
        os.environ.clear()
        os.environ.update(environment)
        yield Path(folder)


def install(*command, **options):
    subprocess.run(command, env=_USERS_ENVIRONMENT, check=True, stdout=subprocess.DEVNULL, **options)


def unpack(requirement, root):
    """Unpack the source distribution of `name==version` as a project at `root`."""
    folder = _DOWNLOADS / requirement
    if not list(folder.glob("*.tar.gz")):
        name = requirement.partition("=")[0]
        install(
            sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--no-binary", name, "-d", folder, requirement
        )
    root.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive, tempfile.TemporaryDirectory(dir=root.parent) as into:
        archive.extractall(into, filter="data")
        next(Path(into).iterdir()).rename(root)
    return Project(root)


def npm_program(package, program):
    folder = _DOWNLOADS / program
    if not (folder / "node_modules/.bin" / program).exists():
        install("npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, package)
    return folder / "node_modules/.bin" / program


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.1f} s, {self.megabytes:.0f} MB"


def measure(command, cwd, env=None):
    """Return the wall time, and the peak resident memory summed over the process and all that it starts."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(command, cwd=cwd, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while True:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
        with suppress(psutil.TimeoutExpired):
            status = process.wait(0.25)
            assert status == 0, f"{command} ended with {status}"
            return Cost(time.perf_counter() - started, peak / 1e6)


def spread(seconds):
    median = statistics.median(seconds)
    high = statistics.quantiles(seconds, n=20)[-1] if len(seconds) > 1 else median
    return f"median {1000 * median:.1f} ms, 95th percentile {1000 * high:.1f} ms"


def report(name, figure):
    print(f"{name}: {figure}", flush=True)
