"""Where the launcher is: the script at a fixed path by which hosts start ctxls, whichever installation is current.

`ctxls.setup.launcher_script` writes it.
"""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

from ctxls.base.storage import state_home


def launcher_file() -> Path:
    return state_home() / "bin" / ("ctxls.cmd" if os.name == "nt" else "ctxls")


def quote_for_shell(launcher: Path) -> str:
    """Return the path as one word of a command. On Windows, cmd, PowerShell and Git Bash all take forward slashes."""
    if launcher.suffix != ".cmd":
        return shlex.quote(launcher.as_posix())
    path = _without_spaces(launcher).as_posix()
    return path if re.fullmatch(r"[\w:/.~-]+", path) else f'"{path}"'


def _without_spaces(file: Path) -> Path:
    """Use the short name of a Windows folder such as `Ann Lee`, because PowerShell does not run a quoted path."""
    if sys.platform == "win32" and (folder := next((each for each in file.parents if " " in each.name), None)):
        import ctypes

        short = ctypes.create_unicode_buffer(32_768)
        if ctypes.windll.kernel32.GetShortPathNameW(str(folder), short, len(short)):
            return Path(short.value, file.relative_to(folder))
    return file


def program_name() -> str:
    """Return what an agent must type in its shell to run ctxls.

    If a host started this process, its PATH proves nothing, because the agent's login shell sets another.
    """
    launcher = launcher_file()
    started_by_launcher = sys.flags.no_site  # nothing else runs ctxls with -S
    if launcher.exists() and (started_by_launcher or not shutil.which("ctxls")):
        return quote_for_shell(launcher)
    return "ctxls"
