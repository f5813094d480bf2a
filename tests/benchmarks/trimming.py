"""How much trimming saves on each kind of output, and what `ctxls run` costs on a huge one."""

import argparse
import os
import subprocess
import sys
import time
from collections import defaultdict

from ctxls.base.settings import Settings
from ctxls.outputs.failure_lines import failure_lines
from ctxls.outputs.store import OutputStore
from ctxls.outputs.trimming import trim
from tests.benchmarks.bench import report, scratch
from tests.outputs.samples import FAILING, PASSING, capture, log
from tests.support.project import CTXLS

HUGE = {  # a Python expression for about a megabyte of each
    "text": "b''.join(b'worker 3 handled request %d in 12 ms\\n' % n for n in range(25_000))",
    "one line": "b'x' * 1_000_000",
    "line feeds": "b'\\n' * 1_000_000",
    "errors": "b''.join(b'cart.c:%d:1: error: no member named prices\\n' % n for n in range(20_000))",
    "random bytes": "__import__('random').Random(0).randbytes(1_000_000)",
}


def reduction(store):
    """Shorter output than the limit for a log arrives whole, so a passing run is repeated until it is longer."""
    sizes = defaultdict(lambda: [0, 0, 0])
    for name, (kind, _) in (FAILING | PASSING).items():
        output = capture(name)
        if len(output) <= Settings().result_characters and name in FAILING:  # its repeats would be one failure
            continue
        output *= Settings().result_characters // len(output) + 1
        totals = sizes[f"{kind}, {'failing' if name in FAILING else 'passing'}"]
        totals[:] = totals[0] + 1, totals[1] + len(output), totals[2] + len(trim(output, store, Settings()).text)
    for kind, (count, before, after) in sorted(sizes.items()):
        report(f"{kind} ({count})", f"{before:,} to {after:,} characters, {1 - after / before:.0%} less")


def speed(store):
    failing = capture("pytest-many") + capture("pytest-fail")
    for name, output in (("data", log(520)), ("failing tests", failing), ("long data", log(5200))):
        for function, arguments in ((failure_lines, (3,)), (trim, (store, Settings()))):
            started = time.process_time()
            for _ in range(100):
                function(output, *arguments)
            report(
                f"{function.__name__}, {name} of {len(output) / 1000:.0f} KB",
                f"{(time.process_time() - started) * 10:.1f} ms",
            )


def memory(folder, megabytes):
    """The peak is the kernel's figure for the largest process, which is ctxls."""
    for name, block in HUGE.items():
        writer = f"import sys\nblock = {block}\nfor _ in range({megabytes}_000_000 // len(block) + 1):"
        command = [*CTXLS, "run", "--", sys.executable, "-c", writer + " sys.stdout.buffer.write(block)"]
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        report(f"run, {megabytes} MB of {name}", f"{peak:.0f} MB, {usage.ru_utime + usage.ru_stime:.1f} s of CPU")
        for stored in folder.rglob("outputs/*"):
            stored.unlink()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=500)
    options = parser.parse_args()
    with scratch() as folder:
        store = OutputStore(lambda: folder / "workspaces/bench")
        reduction(store)
        speed(store)
        memory(folder, options.megabytes)


if __name__ == "__main__":
    main()
