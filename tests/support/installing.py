"""pip and uv, given a folder of wheels in place of an index."""

import os
import subprocess
import sys

PIP = (sys.executable, "-m", "pip", "--disable-pip-version-check")


def succeed(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Installers:
    def __init__(self, wheels):
        self._wheels = wheels

    def _environment(self):
        """The machine's own configuration may add indexes and constraints."""
        kept = {name: os.environ[name] for name in ("PATH", "HOME")}
        return kept | {"PIP_CONFIG_FILE": os.devnull, "UV_NO_CONFIG": "1", "UV_PYTHON_DOWNLOADS": "never"}

    def uv(self, *arguments):
        only = ("--no-index", "--find-links", self._wheels, "--cache-dir", self._wheels / "uv/cache")
        succeed(self._wheels / "uv/bin/uv", *arguments, *only, env=self._environment())

    def pip(self, python, *arguments):
        only = ("--no-index", "--find-links", self._wheels, "--no-cache-dir", "--no-compile")
        succeed(*PIP, "--python", python, "install", *arguments, *only, env=self._environment())

    def venv(self, folder):
        """Make a virtual environment, and return its Python."""
        succeed(sys.executable, "-m", "venv", "--without-pip", folder)
        return folder / "bin/python"
