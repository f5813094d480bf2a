"""The pytest plugin behind `tests/run quick`.

With `--quick`, a test is skipped as soon as it starts any program but git, unless it is marked `smoke`. So a new test
needs no mark to land on the right side. Tests marked `bulky` are skipped too, and property tests try fewer examples.
"""

import subprocess
from pathlib import Path

import pytest

_EXAMPLES_DIVISOR = 10


def examples(count):
    """Return how many examples a property test should try, where a whole run tries `count`."""
    return max(2, count // _EXAMPLES_DIVISOR) if _is_quick else count


class ProcessGuard:
    has_refused = False

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item):
        start = subprocess.Popen.__init__

        def start_only_git(process, args, *more, **options):
            may_be_cleaning_up = self.has_refused
            if Path(args[0]).stem != "git" and not may_be_cleaning_up:
                self.has_refused = True
                pytest.skip("it starts a process")
            start(process, args, *more, **options)

        self.has_refused = False
        with pytest.MonkeyPatch.context() as patch:
            if not item.get_closest_marker("smoke"):
                patch.setattr(subprocess.Popen, "__init__", start_only_git)
            return (yield)

    def pytest_runtest_setup(self, item):
        if item.get_closest_marker("bulky"):
            pytest.skip("it works on many megabytes")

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
