"""Which files count: git's view of the workspace, less secrets and what the settings leave out."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from ctxls.base.config import Settings
from ctxls.base.errors import CtxlsError
from ctxls.base.file_stamps import stamp_of
from ctxls.base.git_root import too_wide
from ctxls.base.secrets import is_secret
from ctxls.code.files.git import Repository
from ctxls.code.files.text import refusal

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# Never a project's own files, and often there before anyone has written an ignore file.
TOOL_FOLDERS = frozenset(
    {".git", ".hg", ".svn", "node_modules", "__pycache__", ".venv", ".tox", ".mypy_cache", ".pytest_cache"}
)
_NOT_TEXT = re.compile("[\ud800-\udfff]")  # bytes of a name that are not UTF-8, which the index cannot store


def _spec(patterns: list[str] | tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(patterns)


@lru_cache(maxsize=4)
def passes_settings(settings: Settings) -> Callable[[str], bool]:
    try:
        included = _spec(settings.include).match_file if settings.include else lambda _: True
        excluded = _spec(settings.exclude).match_file if settings.exclude else lambda _: False
    except ValueError as error:
        raise CtxlsError(f"The include or exclude setting has a bad pattern: {error}") from None
    return lambda path: included(path) and not excluded(path)


def require_folder(root: Path) -> None:
    """A workspace that is gone is not an empty one."""
    if not root.is_dir():
        raise CtxlsError(f"The workspace folder {root} does not exist. If it was moved, start again from there.")


def require_project(root: Path) -> None:
    """Refuse a workspace that is gone, or whose files are never indexed or served."""
    require_folder(root)
    if reason := too_wide(root):
        raise CtxlsError(
            f"{reason}, so ctxls indexes and serves none of its files. Start in a project's folder, or name one with "
            "--root or PROJECT_ROOT. Tasks, notes and references work here."
        )


def list_files(
    root: Path, repository: Repository | None, settings: Settings, within: Sequence[str] = ()
) -> dict[str, str]:
    """Each file that counts, with its stamp: all of them, or those at or under the paths `within`."""
    if too_wide(root):
        return {}
    passes = passes_settings(settings)
    stamps = {}
    for path in _candidates(root, repository, within):
        if is_secret(path) or _NOT_TEXT.search(path) or not passes(path):
            continue
        file = f"{root}/{path}"
        stamp = stamp_of(file)
        if stamp is not None and not (os.path.islink(file) and refusal(root, path)):
            stamps[path] = stamp
    return stamps


def is_within(path: str, within: Sequence[str]) -> bool:
    return not within or any(path == each or path.startswith(f"{each}/") for each in within)


def _candidates(root: Path, repository: Repository | None, within: Sequence[str]) -> Iterator[str]:
    listed = repository.files([_up_to_repository(root, path) for path in within]) if repository else None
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


def _up_to_repository(root: Path, path: str) -> str:
    """Git lists a nested repository as one entry, and nothing inside it."""
    parts = path.split("/")
    folders = ("/".join(parts[:depth]) for depth in range(1, len(parts)))
    return next((folder for folder in folders if os.path.exists(f"{root}/{folder}/.git")), path)


def _walk(root: Path, within: Sequence[str]) -> Iterator[str]:
    """List a folder that git does not. It keeps its own stack, as folders can nest deeper than calls can."""
    # Each folder is empty or ends in a slash, and comes with the ignore files above it, nearest first.
    waiting: list[tuple[str, list[tuple[str, GitIgnoreSpec]]]] = [("", [])]
    while waiting:
        folder, rules = waiting.pop()
        try:
            entries = list(os.scandir(f"{root}/{folder}"))
            names = {entry.name for entry in entries}
            if ".gitignore" in names and (root / folder / ".gitignore").is_file():
                lines = (root / folder / ".gitignore").read_text("utf-8-sig", errors="replace").splitlines()
                rules = [(folder, _spec([line for line in lines if _is_pattern(line)])), *rules]
        except OSError:
            continue
        if folder and "pyvenv.cfg" in names:
            continue
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            path = folder + entry.name + ("/" if is_folder else "")
            if not is_within(path, within) and not (is_folder and any(each.startswith(path) for each in within)):
                continue
            verdicts = (spec.check_file(path[len(base) :]).include for base, spec in rules)
            if entry.name in TOOL_FOLDERS or next((v for v in verdicts if v is not None), False):
                continue
            if is_folder:
                waiting.append((path, rules))
            else:
                yield path


def _is_pattern(line: str) -> bool:
    """Git passes over a line that is no pattern, where pathspec raises."""
    try:
        _spec([line])
    except ValueError:
        return False
    return True
