"""Running Python with little memory and CPU time. Unlike wall time, neither depends on what else the machine does."""

import subprocess
import sys

import pytest

from tests.support.project import REPOSITORY

MOST_BYTES, MOST_SECONDS = 1_500_000_000, 20
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")

_START = f"""
import resource, runpy, sys
resource.setrlimit(resource.RLIMIT_AS, ({MOST_BYTES}, {MOST_BYTES}))
resource.setrlimit(resource.RLIMIT_CPU, ({MOST_SECONDS}, {MOST_SECONDS}))
sys.path.append({str(REPOSITORY)!r})
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""


def capped_command(module, *arguments):
    return [sys.executable, "-c", _START, module, *map(str, arguments)]


def capped(module, *arguments, **options):
    """It must end by itself, and without a traceback."""
    done = subprocess.run(capped_command(module, *arguments), capture_output=True, text=True, timeout=600, **options)
    assert done.returncode >= 0, f"It was stopped by signal {-done.returncode}, after: {done.stdout[-300:]}"
    assert "Traceback" not in done.stderr
    return done
