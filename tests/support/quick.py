"""The pytest plugin behind `tests/run quick`.

With `--quick`, a test is skipped as soon as it starts any program but git, unless it is marked `smoke`. So a new test
needs no mark to land on the right side. Property tests try fewer examples.
"""

import os
import sys
from pathlib import Path

import pytest

_EXAMPLES_DIVISOR = 10


def examples(count):
    """Return how many examples a property test should try, where a whole run tries `count`."""
    return max(2, count // _EXAMPLES_DIVISOR) if _is_quick else count


class ProcessGuard:
    def __init__(self):
        self.is_on = False
        self.has_refused = False
        sys.addaudithook(self._audit)

    def _audit(self, event, arguments):
        if event == "subprocess.Popen" and self.is_on and Path(os.fsdecode(arguments[0])).stem != "git":
            self.is_on, self.has_refused = False, True  # The test may need a process to clean up.
            pytest.skip("it starts a process")

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item):
        self.is_on, self.has_refused = not item.get_closest_marker("smoke"), False
        try:
            return (yield)
        finally:
            self.is_on = False

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item):
        """Report the skip even if a thread or a task group has turned it into another error."""
        report = yield
        if report.failed and self.has_refused:
            report.outcome, report.longrepr = "skipped", (str(item.path), 0, "Skipped: it starts a process")
        return report


_is_quick = False


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="run only the in-process tests and the smoke tests")


def pytest_configure(config):
    global _is_quick
    _is_quick = config.getoption("quick")
    if _is_quick:
        config.pluginmanager.register(ProcessGuard())
        config.addinivalue_line("filterwarnings", "ignore:(?s).*it starts a process")
