"""Ends a long-running command once the process that started it is gone.

A closed stdin is not enough: another child of a killed process may hold the pipe open.
"""

import os
import sys
import threading
import time
from collections.abc import Callable

_POLL_SECONDS = 1


def exit_with_parent() -> None:
    """Exit when the parent process ends. This does nothing on Windows, which gives an orphan no new parent."""
    parent = os.getppid()
    _exit_when_gone(lambda: os.getppid() == parent, lambda: None)


def exit_with_process(process: int, clean_up: Callable[[], None]) -> None:
    """Call `clean_up` and exit when that process ends.

    This does nothing if the process cannot be seen, as from a container, or on Windows, where signal 0 is Ctrl-C.
    """
    if sys.platform != "win32" and process > 0 and _is_running(process):
        _exit_when_gone(lambda: _is_running(process), clean_up)


def _is_running(process: int) -> bool:
    try:
        os.kill(process, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


def _exit_when_gone(is_alive: Callable[[], bool], clean_up: Callable[[], None]) -> None:
    def watch() -> None:
        while is_alive():
            time.sleep(_POLL_SECONDS)
        try:
            clean_up()
        finally:
            os._exit(1)  # any other exit would wait for the thread that reads stdin

    threading.Thread(target=watch, name="ctxls-lifetime", daemon=True).start()
