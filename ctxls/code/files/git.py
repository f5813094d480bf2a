"""Runs git to read a repository, and never writes to it.

A repository's config can attach programs to anything that diffs or converts text, so only plumbing commands are used,
with all such programs turned off. Git never fetches, so an object that a partial clone lacks stays missing.
"""

import io
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ctxls.base.secrets import mask_secrets, mask_typed

_TIME_LIMIT_SECONDS = 60
_OPTIONS = (
    *("--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false"),
    *("-c", "log.diffMerges=separate"),  # set to "remerge", it has `log -m` run merge drivers
    *("-c", f"core.hooksPath={os.devnull}"),
)
# Git sets these for its hooks. They would point a question about the workspace at another repository.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_EMPTY_VARIABLE = "CTXLS_NOTHING"  # `--config-env` takes a value only from a variable


class Commit(NamedTuple):
    id: str
    parent: str
    date: str
    subject: str
    paths: frozenset[str]


def _find_git() -> str:
    """Search only absolute folders. Windows, or a PATH with an empty entry, would run a `git` in the repository."""
    name = "git.exe" if os.name == "nt" else "git"
    for folder in filter(os.path.isabs, os.get_exec_path()):
        if found := shutil.which(os.path.join(folder, name)):
            return found
    raise FileNotFoundError(name)


def _git(folder: Path, *arguments: str, stdin: bytes = b"", index: Path | None = None) -> bytes | None:
    """Return what git printed, or None if it is missing or fails. `index` replaces the repository's index file."""
    environment = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
    if index is not None:
        environment["GIT_INDEX_FILE"] = str(index)
    try:
        return subprocess.run(
            [_find_git(), *_OPTIONS, *arguments],
            cwd=folder,
            env=environment | {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", _EMPTY_VARIABLE: ""},
            input=stdin,
            capture_output=True,
            timeout=_TIME_LIMIT_SECONDS,
            check=True,
        ).stdout
    except (OSError, ValueError, subprocess.SubprocessError):
        return None


def why_no_repository(root: Path) -> str:
    if not shutil.which("git"):
        return "git is not on PATH"
    if (root / ".git").exists():
        return f"git refuses to read {root} (`git status` there says why)"
    return f"{root} is not in a git repository"


def _split_fields(output: bytes | None) -> list[str]:
    return [field for field in os.fsdecode(output or b"").split("\0") if field]


@dataclass(frozen=True)
class Repository:
    """The repository around `root`. Paths are relative to `root`, which may lie below the top level."""

    root: Path
    top: Path
    folder: Path
    common_folder: Path  # shared by all worktrees

    @classmethod
    def around(cls, root: Path) -> "Repository | None":
        """Return None outside a repository, and in a folder that the repository ignores."""
        output = _git(root, "rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir")
        if output is None:
            return None
        top, folder, common = ((root / line).resolve() for line in os.fsdecode(output).removesuffix("\n").split("\n"))
        if top != root and _git(root, "--no-literal-pathspecs", "check-ignore", "-q", ".") is not None:
            return None
        return cls(root, top, folder, common)

    def files(self, within: list[str]) -> list[str] | None:
        """Return the tracked files, and untracked ones that are not ignored. A nested repository is one entry."""
        output = _git(self.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *within)
        return None if output is None else _split_fields(output)

    def not_checked_out(self) -> list[str]:
        """Return the top-level files and folders of which a sparse checkout leaves something out."""
        if not (self.folder / "info/sparse-checkout").exists():
            return []
        absent = (row[2:] for row in _split_fields(_git(self.root, "ls-files", "-z", "-t")) if row.startswith("S"))
        return sorted({"".join(path.partition("/")[:2]) for path in absent})

    def stamp(self) -> tuple[int, ...]:
        """Return a value that changes after a commit, a checkout or a reset. This runs no process."""
        files = [self.folder / "HEAD", self.folder / "logs/HEAD", self.common_folder / "reftable/tables.list"]
        with suppress(OSError):
            files.append(self.common_folder / os.fsdecode(files[0].read_bytes()).removeprefix("ref:").strip())
        stamps = []
        for file in files:
            with suppress(OSError, ValueError):
                status = file.stat()
                stamps += [status.st_mtime_ns, status.st_size, status.st_ino]
        return tuple(stamps)

    def possibly_changed(self) -> list[str]:
        """Return the files that may differ from HEAD, deleted ones included, and the untracked ones."""
        listing = ("-z", "--name-only", "--relative", "--ignore-submodules", "--no-ext-diff", "HEAD", "--")
        return _split_fields(_git(self.root, *self._no_filter_options(), "diff-index", *listing)) + self.untracked()

    def untracked(self) -> list[str]:
        """Return the files that are neither tracked nor ignored. A nested repository ends in a slash."""
        return _split_fields(_git(self.root, "ls-files", "-z", "--others", "--exclude-standard"))

    def _no_filter_options(self) -> list[str]:
        """Return options that turn off every filter, since git runs a working file through those when it reads it."""
        options = []
        for key in _split_fields(_git(self.root, "config", "-z", "--name-only", "--get-regexp", r"^filter\.")):
            options += [f"--config-env={key}={_EMPTY_VARIABLE}"] if "=" in key else ["-c", f"{key}="]
        return options

    def diff(
        self, old: str, new: str | None, options: Sequence[str], untracked: Sequence[str], paths: Sequence[str] = ()
    ) -> list[str] | None:
        """Return the fields of git's report on what differs in `paths`, or everywhere, or None if git gives up.

        Without `new`, the working files are compared, as if the `untracked` ones had been added. That is done in a
        copy of the index, so the repository is not written to.
        """
        report = ("-z", "--relative", "--ignore-submodules=dirty", "--no-ext-diff", "--no-textconv", *options)
        if new is not None:
            output = _git(self.root, "diff-tree", "-r", *report, old, new, "--", *paths)
            return None if output is None else _split_fields(output)
        safe_options = (*self._no_filter_options(), "-c", "core.splitIndex=false", "-c", "core.safecrlf=false")
        # An entry with no size or time makes git read the working file, so any id will do.
        placeholder = b"100644 %b\t" % (b"1" * len(old))
        added = b"".join(
            placeholder + os.fsencode((self.root / path).relative_to(self.top).as_posix()) + b"\0" for path in untracked
        )
        with tempfile.TemporaryDirectory(prefix="ctxls-") as folder:
            index = Path(folder, "index")
            with suppress(FileNotFoundError):  # nothing was ever added
                shutil.copy2(self.folder / "index", index)
            update = ("-q", "--unmerged", "--ignore-submodules", "--refresh", "--replace", "-z", "--index-info")
            if _git(self.root, *safe_options, "update-index", *update, stdin=added, index=index) is None:
                return None
            output = _git(self.root, *safe_options, "diff-index", *report, old, "--", *paths, index=index)
        return None if output is None else _split_fields(output)

    def branch(self) -> str | None:
        output = _git(self.root, "symbolic-ref", "--short", "-q", "HEAD")
        return mask_secrets(output.decode(errors="replace").strip()) if output else None

    def content(self, revision: str, path: str) -> bytes | None:
        return _git(self.root, "cat-file", "blob", f"{revision}:./{path}")

    def has_file(self, revision: str, path: str) -> bool:
        """Return whether the commit lists the file, even if its content is missing from this clone."""
        return _git(self.root, "rev-parse", "--verify", "--quiet", f"{revision}:./{path}") is not None

    def commit_id(self, revision: str) -> str | None:
        """Return None if there is no such commit. `revision` may be untrusted text."""
        output = _git(self.root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        return output.decode().strip() if output and output.strip().isalnum() else None

    def parent_and_message(self, commit_id: str) -> tuple[str | None, str]:
        """Return the first parent, even one that a shallow clone lacks, and the message."""
        raw = (_git(self.root, "cat-file", "commit", commit_id) or b"").decode(errors="replace")
        headers, _, message = raw.partition("\n\n")
        parents = (row.removeprefix("parent ") for row in headers.split("\n") if row.startswith("parent "))
        return next(parents, None), mask_typed(message.strip())

    def merge_base(self, one: str, other: str) -> str | None:
        return (_git(self.root, "merge-base", one, other) or b"").decode().strip() or None

    def empty_tree(self) -> str:
        """Return the id to compare with before the first commit."""
        return (_git(self.root, "hash-object", "-t", "tree", "--stdin") or b"").decode().strip()

    def missing_objects(self, commits: Iterable[str]) -> set[str]:
        """Return the ids of what those commits hold and this clone lacks."""
        listed = _git(self.root, "rev-list", "--objects", "--no-walk", "--quiet", "--missing=print", *commits, "--")
        return {row[1:] for row in (listed or b"").decode().split()}

    def contents(self, ids: Iterable[str], max_bytes: int) -> dict[str, bytes]:
        """Return the contents of the blobs of at most `max_bytes`. One missing object can make git give up on all."""
        listed = _git(self.root, "cat-file", "--batch-check", stdin="\n".join(ids).encode()) or b""
        rows = (row.split() for row in listed.decode().splitlines())
        sizes = {row[0]: int(row[2]) for row in rows if row[1] == "blob" and int(row[2]) <= max_bytes}
        stream = io.BytesIO(_git(self.root, "cat-file", "--batch", stdin="\n".join(sizes).encode()) or b"")
        return {name: stream.read(size + 1)[:-1] for name, size in sizes.items() if stream.readline()}

    def blobs(self, commit: str = "HEAD") -> dict[str, str]:
        """Return the object id of every file in a commit, by path."""
        rows = (row.split("\t", 1) for row in _split_fields(_git(self.root, "ls-tree", "-r", "-z", commit)))
        return {path: fields.split()[2] for fields, path in rows}

    def recent_commits(self, count: int) -> list[Commit]:
        """Return the commits along first parents, newest first. A root commit changed no file, and is left out."""
        output = _git(
            self.root,
            *("log", f"-{count}", "--first-parent", "-m", "-z", "--name-only", "--no-renames", "--relative"),
            *("--no-show-signature", "--no-ext-diff", "--format=%x01%h%x02%P%x02%as%x02%s"),
        )
        commits = []
        for record in (output or b"").decode(errors="replace").split("\x01")[1:]:
            head, _, names = record.partition("\0")
            fields = head.split("\x02", 3)
            if len(fields) == 4 and fields[1]:
                paths = frozenset(filter(None, names.lstrip("\n").split("\0")))
                commits.append(Commit(fields[0], fields[1].split()[0], fields[2], mask_typed(fields[3]), paths))
        return commits
