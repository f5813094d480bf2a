"""This module runs a program that has a terminal interface, and types into it as a user does."""

import os
import pty
import re
import select
import signal
import subprocess
import termios
import time
from contextlib import contextmanager

from tests.agents.drivers.processes import HANG_SECONDS

_CONTROLS = re.compile(rb"\x1b\[[0-9;?<>]*[a-zA-Z]")
_STILL_SECONDS = 1


class Screen:
    def __init__(self, device):
        self._device = device
        self._drawn = b""  # what the program has drawn since the last key

    def _read(self, seconds):
        """Return whether the program drew anything in that time."""
        if not select.select([self._device], [], [], seconds)[0]:
            return False
        self._drawn += os.read(self._device, 65_536)
        return True

    def wait_for(self, text):
        deadline = time.monotonic() + HANG_SECONDS
        while text.encode() not in (shown := _CONTROLS.sub(b"", self._drawn)):
            assert time.monotonic() < deadline, shown[-3_000:].decode(errors="replace")
            self._read(_STILL_SECONDS)

    def wait_until_still(self):
        deadline = time.monotonic() + HANG_SECONDS
        while self._read(_STILL_SECONDS):
            assert time.monotonic() < deadline, self._drawn[-3_000:]

    def press(self, keys):
        """Press keys and wait for the program to draw their effect, as keys that it reads together count as a paste."""
        self._drawn = b""
        os.write(self._device, keys.encode())
        assert self._read(HANG_SECONDS)
        self.wait_until_still()

    def enter(self, text):
        self.press(text)
        self.wait_for(text.split()[-1])
        self._drawn = b""
        os.write(self._device, b"\r")


@contextmanager
def terminal(command, folder, environment):
    ours, its = pty.openpty()
    termios.tcsetwinsize(its, (50, 160))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), its)
    environment = environment | {"TERM": "xterm-256color"}
    with subprocess.Popen(command, cwd=folder, env=environment, start_new_session=True, **streams) as process:
        os.close(its)
        try:
            yield Screen(ours)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            os.close(ours)
