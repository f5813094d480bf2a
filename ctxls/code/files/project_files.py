"""Lists the project's files: those that git does not ignore, less secrets and what the settings exclude."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from ctxls.base.errors import CtxlsError
from ctxls.base.file_stamps import stamp_of
from ctxls.base.git_root import why_not_a_project
from ctxls.base.secrets import is_secret
from ctxls.base.settings import Settings
from ctxls.code.files.file_text import reason_to_refuse
from ctxls.code.files.git import Repository

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# These never hold a project's own files, and often exist before anyone has written an ignore file.
TOOL_FOLDERS = frozenset(
    {".git", ".hg", ".svn", "node_modules", "__pycache__", ".venv", ".tox", ".mypy_cache", ".pytest_cache"}
)
_UNDECODABLE = re.compile("[\ud800-\udfff]")  # bytes of a name that are not UTF-8, which the index cannot store


def _compile_patterns(patterns: Sequence[str]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(patterns)


@lru_cache(maxsize=4)
def passes_settings(settings: Settings) -> Callable[[str], bool]:
    try:
        included = _compile_patterns(settings.include).match_file if settings.include else lambda _: True
        excluded = _compile_patterns(settings.exclude).match_file if settings.exclude else lambda _: False
    except ValueError as error:
        raise CtxlsError(f"The include or exclude setting has a bad pattern: {error}") from None
    return lambda path: included(path) and not excluded(path)


def require_folder(root: Path) -> None:
    """Refuse a workspace that is gone, which would otherwise look empty."""
    if not root.is_dir():
        raise CtxlsError(f"The workspace folder {root} does not exist. If it was moved, start again from there.")


def require_project(root: Path) -> None:
    """Refuse a workspace that is gone, or whose files are never indexed or served."""
    require_folder(root)
    if reason := why_not_a_project(root):
        raise CtxlsError(
            f"{reason}, so ctxls indexes and serves none of its files. Start in a project's folder, or name one with "
            "--root or PROJECT_ROOT. Tasks, notes and references work here."
        )


def list_files(
    root: Path, repository: Repository | None, settings: Settings, within: Sequence[str] = ()
) -> dict[str, str]:
    """Return the stamp of each of the project's files, or only of those at or under the paths `within`."""
    if why_not_a_project(root):
        return {}
    passes = passes_settings(settings)
    stamps = {}
    for path in _candidates(root, repository, within):
        if is_secret(path) or _UNDECODABLE.search(path) or not passes(path):
            continue
        file = f"{root}/{path}"
        stamp = stamp_of(file)
        if stamp is not None and not (os.path.islink(file) and reason_to_refuse(root, path)):
            stamps[path] = stamp
    return stamps


def is_within(path: str, within: Sequence[str]) -> bool:
    return not within or any(path == each or path.startswith(f"{each}/") for each in within)


def _candidates(root: Path, repository: Repository | None, within: Sequence[str]) -> Iterator[str]:
    listed = repository.files([_listable_path(root, path) for path in within]) if repository else None
    if listed is None:
        yield from _walk(root, within)
        return
    for entry in listed:
        if not TOOL_FOLDERS.isdisjoint(entry.split("/")[:-1]):
            continue
        if not os.path.isdir(f"{root}/{entry}"):
            yield entry
        elif (root / entry / ".git").exists() and not (root / entry).is_symlink():
            nested = root / entry  # a submodule, or a repository inside this one
            if entry.endswith("/") and (nested / ".git").is_file():
                continue  # another worktree: a second copy of everything
            inside = (f"{entry.rstrip('/')}/{path}" for path in _candidates(nested, Repository.around(nested), ()))
            yield from (path for path in inside if is_within(path, within))


def _listable_path(root: Path, path: str) -> str:
    """Return the nested repository that holds the path, or else the path. Git lists nothing inside a nested one."""
    parts = path.split("/")
    folders = ("/".join(parts[:depth]) for depth in range(1, len(parts)))
    return next((folder for folder in folders if os.path.exists(f"{root}/{folder}/.git")), path)


def _walk(root: Path, within: Sequence[str]) -> Iterator[str]:
    """List a folder without git. This keeps its own stack, as folders can nest deeper than calls can."""
    # Each folder is empty or ends in a slash, and comes with the ignore files above it, nearest first.
    waiting: list[tuple[str, list[tuple[str, GitIgnoreSpec]]]] = [("", [])]
    while waiting:
        folder, rules = waiting.pop()
        try:
            entries = list(os.scandir(f"{root}/{folder}"))
            names = {entry.name for entry in entries}
            if ".gitignore" in names and (root / folder / ".gitignore").is_file():
                lines = (root / folder / ".gitignore").read_text("utf-8-sig", errors="replace").splitlines()
                rules = [(folder, _compile_patterns([line for line in lines if _is_pattern(line)])), *rules]
        except OSError:
            continue
        if folder and "pyvenv.cfg" in names:
            continue
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            path = folder + entry.name + ("/" if is_folder else "")
            if not is_within(path, within) and not (is_folder and any(each.startswith(path) for each in within)):
                continue
            ignored = (spec.check_file(path[len(base) :]).include for base, spec in rules)
            if entry.name in TOOL_FOLDERS or next((each for each in ignored if each is not None), False):
                continue
            if is_folder:
                waiting.append((path, rules))
            else:
                yield path


def _is_pattern(line: str) -> bool:
    """Git skips a line that is not a valid pattern, whereas pathspec raises an error."""
    try:
        _compile_patterns([line])
    except ValueError:
        return False
    return True
