"""This module runs a host's process. No test may depend on how long anything takes: the time limit only ends a hang."""

import subprocess
import threading
from contextlib import contextmanager

HANG_SECONDS = 600


@contextmanager
def running(command, folder, environment, stop=subprocess.Popen.kill):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, env=environment, **pipes) as process:
        deadline = threading.Timer(HANG_SECONDS, stop, [process])
        deadline.start()
        try:
            yield process
        finally:
            deadline.cancel()
            stop(process)
