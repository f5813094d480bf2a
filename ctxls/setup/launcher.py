"""The one path by which hosts start ctxls, whichever installation is current."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

from ctxls.base.errors import CtxlsError
from ctxls.base.storage import state_home


def launcher_file() -> Path:
    return state_home() / "bin" / ("ctxls.cmd" if os.name == "nt" else "ctxls")


def as_typed(launcher: Path) -> str:
    """As a shell's word. On Windows, cmd, PowerShell and Git Bash all take forward slashes."""
    if launcher.suffix != ".cmd":
        return shlex.quote(launcher.as_posix())
    path = _without_spaces(launcher).as_posix()
    return path if re.fullmatch(r"[\w:/.~-]+", path) else f'"{path}"'


def _without_spaces(file: Path) -> Path:
    """PowerShell runs no quoted path, so a folder such as `Ann Lee` goes by its short name if it has one."""
    if sys.platform == "win32" and (folder := next((each for each in file.parents if " " in each.name), None)):
        import ctypes

        short = ctypes.create_unicode_buffer(32_768)
        if ctypes.windll.kernel32.GetShortPathNameW(str(folder), short, len(short)):
            return Path(short.value, file.relative_to(folder))
    return file


def program_name() -> str:
    """What an agent can type in its shell. A host's own PATH says nothing of that: a login shell sets another."""
    launcher = launcher_file()
    launched = sys.flags.no_site  # as only the launcher runs it
    return as_typed(launcher) if launcher.exists() and (launched or not shutil.which("ctxls")) else "ctxls"


def refresh_launcher(*, create: bool = False) -> bool:
    """Points the launcher at this ctxls if its own is gone or older, and says whether it did. It never fails.

    With `create`, a launcher that is missing is written too.
    """
    from ctxls.setup.launcher_script import is_superseded, write_launcher

    launcher = launcher_file()
    try:
        return (is_superseded(launcher) if os.path.exists(launcher) else create) and write_launcher(launcher)
    except CtxlsError:
        return False
