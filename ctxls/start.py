"""Starts ctxls for the launcher script, which runs `python -I -S start.py HOME FOLDERS ARGUMENT...`.

A launcher outlives upgrades, so that form and this file's place must not change.

The flags keep a repository's modules and PYTHONPATH out, and spare a hook the work of `site`. FOLDERS, separated as
in PATH, are where ctxls and its libraries are.
"""

import os
import sys


def start() -> None:
    _, home, folders, *arguments = sys.argv
    sys.argv = ["ctxls", *arguments]
    sys.path += folders.split(os.pathsep)
    is_hook = arguments[:1] == ["hook"]
    if not is_hook:
        import site

        site.main()
    if not os.environ.get("CTXLS_HOME"):
        os.environ["CTXLS_HOME"] = home
        os.unsetenv("CTXLS_HOME")  # `os.environ` keeps it, but a command under `ctxls run` does not inherit it
    try:
        from ctxls.__main__ import main

        main()
    except Exception:  # an installation that is half upgraded or half removed must not disturb an agent
        if not is_hook or os.environ.get("CTXLS_DEBUG"):
            raise


if __name__ == "__main__":
    start()
