"""Runs a command and captures its output. In all else the command behaves as if it had been run directly."""

import os
import select
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress

from ctxls.base.errors import CtxlsError
from ctxls.base.secrets import mask_typed

_FORWARDED_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2")
_FROM_KEYBOARD = ("SIGINT", "SIGQUIT")
_POLL_SECONDS = 0.2
_LINGER_SECONDS = 1
# SIGKILL cannot be passed on. This waits for a line, and kills the command if its input ends without one.
_GUARD = ("/bin/sh", "-c", 'read _ || kill -KILL "$0"')


class CannotRun(CtxlsError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status  # as a shell would exit


class CapturedCommand:
    """Takes over this process's signals until it is closed, so it belongs in the main thread of a command."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._cleanup = ExitStack()  # it dismisses the guard, and restores the signals' handlers
        self._early: list[int] = []  # signals that came before the command had started
        for number in (getattr(signal, name) for name in _FORWARDED_SIGNALS if hasattr(signal, name)):
            if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup: the command inherits that
                self._cleanup.callback(signal.signal, number, signal.signal(number, self._forward_signal))
        if sys.platform == "win32":  # which by itself finds no `npm.cmd` for `npm`
            arguments = [shutil.which(arguments[0]) or arguments[0], *arguments[1:]]
        try:
            self._process = subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        except OSError as error:
            self.close()
            shown = mask_typed(arguments[0])  # it may be a whole shell line
            if not isinstance(error, FileNotFoundError):
                raise CannotRun(f"Cannot run {shown}: {error.strerror}.", 126) from None
            hint = " For a shell line, use: ctxls run -- sh -c 'LINE'" if set(arguments[0]) & set(" =|") else ""
            raise CannotRun(f"{shown}: command not found.{hint}", 127) from None
        if sys.platform != "win32":  # where anyone may make a `\bin\sh.exe`
            with suppress(OSError):
                guard = subprocess.Popen(
                    [*_GUARD, str(self._process.pid)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,  # out of reach of Ctrl-C
                )
                self._cleanup.callback(guard.communicate, b"\n")
        for number in self._early:
            self._process.send_signal(number)

    def blocks(self) -> Iterator[bytes]:
        """Yield standard output and error, in the order written. Do not wait for what the command left running."""
        assert self._process and self._process.stdout
        pipe = self._process.stdout.fileno()
        deadline = None
        while deadline is None or time.monotonic() < deadline:
            if deadline is None and self._process.poll() is not None:
                deadline = time.monotonic() + _LINGER_SECONDS
            if sys.platform == "win32" or select.select([pipe], [], [], _POLL_SECONDS)[0]:
                if not (block := os.read(pipe, 1 << 20)):
                    return
                paused = time.monotonic()
                yield block
                if deadline:  # a slow reader must not cost the command its last lines
                    deadline += time.monotonic() - paused

    def status(self) -> int:
        """Wait for the command to end, and return its exit status: 128 + N if signal N killed it."""
        assert self._process
        code = self._process.wait()
        self._cleanup.close()
        return code if code >= 0 else 128 - code

    def close(self) -> None:
        if self._process and self._process.stdout:
            self._process.stdout.close()
            self._process.wait()
        self._cleanup.close()

    def _forward_signal(self, number: int, _: object) -> None:
        if self._process is None:
            self._early.append(number)
        elif signal.Signals(number).name not in _FROM_KEYBOARD or not _in_foreground():
            self._process.send_signal(number)


def _in_foreground() -> bool:
    """In the foreground, the terminal has sent Ctrl-C to the command too, and a second would cut its clean-up short."""
    with suppress(OSError):
        return sys.platform == "win32" or os.tcgetpgrp(0) == os.getpgrp()
    return False
