"""Finds a git repository by its files alone, because a hook has no time to start git."""

import os
from pathlib import Path

from ctxls.base.errors import CtxlsError


def git_folder(top: Path) -> Path | None:
    """Return the `.git` folder at `top`. A worktree or a submodule has a `.git` file that points to its folder."""
    marker = top / ".git"
    try:
        if marker.is_file():
            marker = top / os.fsdecode(marker.read_bytes()).removeprefix("gitdir:").strip()
        return marker if (marker / "HEAD").is_file() else None
    except (OSError, ValueError):
        return None


def top_level(folder: Path) -> Path | None:
    """Return the top level of the repository around `folder`, which must be a real path."""
    return next((each for each in (folder, *folder.parents) if git_folder(each)), None)


def common_folder(top: Path) -> Path | None:
    """Return the git folder that all worktrees share, or None if `top` is not a repository's top level."""
    folder = git_folder(top)
    if folder is None:
        return None
    try:
        return (folder / os.fsdecode((folder / "commondir").read_bytes()).strip()).resolve()
    except (OSError, ValueError):
        return folder.resolve()


def why_not_a_project(root: Path) -> str | None:
    """Say why no file of that workspace is indexed or served, or return None if it can be a project.

    `root` is a real path. A home folder holds every program's logins, under more names than a list could know.
    """
    home = Path(os.path.realpath(os.path.expanduser("~")))
    if root == root.parent:
        what = "the root of a disk"
    elif root == home:
        what = "your home folder"
    elif home.is_relative_to(root):
        what = "a folder that holds your home folder"
    else:
        return None
    return f"{root} is {what}, not a project"


def project_top(folder: Path) -> Path | None:
    """Return the top level of the repository around `folder`, unless it is one of dotfiles that spans all of home."""
    top = top_level(folder)
    return None if top is None or why_not_a_project(top) else top


def find_root(option: str | None, start: str = "") -> Path:
    """Return the workspace's folder: the one named, or else the project around `start` or the current folder."""
    named = option or os.environ.get("PROJECT_ROOT")
    try:
        if not named:
            folder = (Path(start) if start else Path.cwd()).resolve()
            return project_top(folder) or folder
    except FileNotFoundError:
        raise CtxlsError("The current folder no longer exists.") from None
    if not Path(named).expanduser().is_dir():
        raise CtxlsError(f"The workspace {named} ({'--root' if option else 'PROJECT_ROOT'}) is not a folder.")
    return Path(named).expanduser().resolve()
