"""Works out each file's uncommitted and recent changes, and caches them until HEAD moves."""

import hashlib
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from ctxls.base.settings import Settings
from ctxls.code.files.file_text import Text, Unreadable, decode, read
from ctxls.code.files.git import Commit, Repository
from ctxls.code.files.line_diff import Hunk, diff_lines

_MAX_FILES_COMPARED = 100  # In a copied checkout, git suspects every file.


class HistoryStep(NamedTuple):
    """What one commit did to a file. `commit` is None for the uncommitted changes."""

    commit: Commit | None
    hunks: list[Hunk] | None  # None if the version before it cannot be read


class GitHistory:
    """A view of one state of the repository. Make another when `Repository.stamp` changes."""

    def __init__(self, repository: Repository, settings: Settings) -> None:
        self.repository = repository
        self.settings = settings
        # The weak reference avoids a cycle, so this object is freed as soon as it is replaced.
        self.steps = lru_cache(maxsize=64)(partial(GitHistory._steps, weakref.proxy(self)))

    @cached_property
    def commits(self) -> list[Commit]:
        return self.repository.recent_commits(self.settings.recent_commits)

    @cached_property
    def branch(self) -> str | None:
        return self.repository.branch()

    @cached_property
    def blobs(self) -> dict[str, str]:
        """Return the object id of each committed file, by path. It is empty before the first commit."""
        return self.repository.blobs()

    def changed_files(self, is_wanted: Callable[[str], bool]) -> list[str]:
        """Return the files that differ from the last commit or are in no commit, the latest changed first."""
        root = self.repository.root
        dated = []
        for path in filter(is_wanted, self.repository.possibly_changed() if self.blobs else ()):
            with suppress(OSError):
                dated.append((-(root / path).stat().st_mtime, path))
        found = []
        for _, path in sorted(dated)[:_MAX_FILES_COMPARED]:
            with suppress(Unreadable):
                saved = read(root, path, self.settings)
                if self._may_differ(saved) and (path not in self.blobs or self.steps(saved)[0].hunks != []):
                    found.append(path)
        return found

    def _may_differ(self, saved: Text) -> bool:
        """Return False if the text is byte for byte the committed one. This runs no git process for the file."""
        data = saved.content.encode()
        blob = hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
        return self.blobs.get(saved.path) != blob

    def _steps(self, saved: Text) -> list[HistoryStep]:
        """Return the file's uncommitted changes and then its recent commits, newest first."""
        if saved.path not in self.blobs:
            return []
        newer = self._text_at("HEAD", saved.path) if self._may_differ(saved) else saved
        if newer is None:
            return [HistoryStep(None, None)]
        steps = [HistoryStep(None, diff_lines(newer.lines, saved.lines))]
        for commit in self.commits:
            if saved.path in commit.paths:
                older = self._text_at(commit.parent, saved.path)
                if older is None:
                    return [*steps, HistoryStep(commit, None)]
                steps.append(HistoryStep(commit, diff_lines(older.lines, newer.lines)))
                newer = older
        return steps

    def _text_at(self, revision: str, path: str) -> Text | None:
        """Return the file's text, empty if it was not there yet, or None if it is not text or not in this clone."""
        content = self.repository.content(revision, path)
        if content is None:
            return None if self.repository.has_file(revision, path) else Text(path, "")
        try:
            return decode(path, content, self.settings.encoding)
        except Unreadable:
            return None
