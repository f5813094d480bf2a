"""Writes the launcher: a shell script, or on Windows a batch file, that runs `start.py` with a particular Python."""

import json
import os
import re
import shlex
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctxls.base.errors import CtxlsError
from ctxls.base.launcher import launcher_file
from ctxls.setup.configs.atomic_writes import Write, read_content, write_all

_PACKAGE = Path(__file__).absolute().parents[1]
_GONE = "ctxls: the installation that this launcher ran is gone. Install ctxls, then run ctxls setup HOST again."

_SHELL = """\
#!/bin/sh
# Written by ctxls setup, and rewritten after an upgrade.
# target: {target}
if [ -x {python} ] && [ -f {start} ]; then
    exec {python} -I -S {start} {home} {folders} "$@"
fi
if [ "$1" = hook ]; then
    cat >/dev/null 2>&1
    exit 0
fi
# An upgrade may have moved it. The server of the new one rewrites this file.
if [ "$1" = mcp ] && [ -x {program} ]; then
    unset PYTHONPATH
    [ -n "$CTXLS_HOME" ] || export CTXLS_HOME={home}
    exec {program} "$@"
fi
echo {gone} >&2
exit 127
"""

# cmd resumes a batch file at a byte offset, which is wrong once an upgrade has rewritten it. `goto` avoids that.
_BATCH = """\
@echo off
rem Written by ctxls setup, and rewritten after an upgrade.
rem target: {target}
if not exist {python} goto gone
if not exist {start} goto gone
{python} -I -S {start} {home} {folders} %* & goto done
:done
exit /b %errorlevel%
:gone
if "%~1"=="hook" exit /b 0
echo {gone} 1>&2
exit /b 127
"""


class Installation(NamedTuple):
    version: str
    python: str
    start: str

    def exists(self) -> bool:
        return os.access(self.python, os.X_OK) and os.path.isfile(self.start)


def this_installation() -> Installation:
    version = sys.modules["ctxls"].__version__  # an import would point up the layers
    return Installation(version, sys.executable, str(_PACKAGE / "start.py"))


def target_of(launcher: Path) -> Installation | None:
    """Return the installation that the launcher runs, or None if the launcher is missing or damaged."""
    try:
        line = re.search(rb"^(?:#|rem) target: (.*)", launcher.read_bytes(), re.MULTILINE)
        return Installation(*map(str, json.loads(line[1]))) if line else None
    except (OSError, ValueError, TypeError):
        return None


def _version_key(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


def _is_superseded(launcher: Path) -> bool:
    """Return whether this ctxls may rewrite the launcher: its target is gone, is older, or is this installation."""
    target, this = target_of(launcher), this_installation()
    if target is None or not target.exists() or (target.python, target.start) == (this.python, this.start):
        return True
    return _version_key(target.version) < _version_key(this.version)


def _import_folders() -> list[str]:
    """Return ctxls's own folder and those that hold installed packages, but never the current one or PYTHONPATH's."""
    skipped = {os.path.abspath(each) for each in os.environ.get("PYTHONPATH", "").split(os.pathsep)}
    installed = [each for each in sys.path if each.endswith(("site-packages", "dist-packages")) and each not in skipped]
    return list(dict.fromkeys([str(_PACKAGE.parent), sysconfig.get_path("purelib"), *installed]))


def _installed_command(launcher: Path) -> str:
    """Return the path of the `ctxls` command, which a package manager keeps in place when an upgrade moves the rest."""
    if os.path.isabs(sys.argv[0]) and os.path.basename(sys.argv[0]) == "ctxls":
        return sys.argv[0]
    with suppress(OSError, ValueError):
        if earlier := re.search(r'^    exec (\S+|\'.*\') "\$@"$', os.fsdecode(launcher.read_bytes()), re.MULTILINE):
            return shlex.split(earlier[1])[0]
    return ""


def launcher_text(launcher: Path) -> bytes:
    target = this_installation()
    words = {
        "python": target.python,
        "start": target.start,
        "home": str(launcher.parents[1]),
        "folders": os.pathsep.join(_import_folders()),
        "program": _installed_command(launcher),
    }
    if launcher.suffix == ".cmd":
        quoted = {name: '"{}"'.format(word.replace("%", "%%")) for name, word in words.items()}
        text = _BATCH.format(target=json.dumps(target), gone=_GONE, **quoted).replace("\n", "\r\n")
        return text.encode("oem" if os.name == "nt" else "utf-8", errors="replace")
    quoted = {name: shlex.quote(word) for name, word in words.items()}
    return os.fsencode(_SHELL.format(target=json.dumps(target), gone=shlex.quote(_GONE), **quoted))


def write_launcher(launcher: Path) -> bool:
    """Point the launcher at this ctxls, and return whether that changed it."""
    try:
        launcher.parents[1].mkdir(mode=0o700, parents=True, exist_ok=True)
        launcher.parent.mkdir(mode=0o700, exist_ok=True)
        if launcher.is_file():
            launcher.chmod(0o700)
    except OSError as error:
        raise CtxlsError(f"Cannot write {launcher}: {error.strerror}. Set CTXLS_HOME to a writable folder.") from None
    write_all([write := Write(launcher, read_content(launcher), launcher_text(launcher), 0o700)])
    return write.before != write.after


def refresh_launcher(*, create: bool = False) -> bool:
    """Point the launcher at this ctxls if its installation is gone or older, and return whether it changed.

    With `create`, a missing launcher is written too. A failure to write is ignored.
    """
    launcher = launcher_file()
    is_needed = _is_superseded(launcher) if os.path.exists(launcher) else create
    try:
        return is_needed and write_launcher(launcher)
    except CtxlsError:
        return False
