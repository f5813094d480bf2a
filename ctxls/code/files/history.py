"""How files differ from what git holds, remembered until the repository moves."""

import hashlib
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

from ctxls.base.config import Settings
from ctxls.code.files.changes import Hunk, hunks
from ctxls.code.files.git import Commit, Repository
from ctxls.code.files.text import Text, Unreadable, decode, read

_MOST_COMPARED = 100  # in a copied checkout every file looks touched


@dataclass(frozen=True)
class Change:
    """One step in a file's past: the commit (None while uncommitted) and what it did."""

    commit: Commit | None
    hunks: list[Hunk] | None  # None if the version before it cannot be read


class GitHistory:
    """A view of one state of the repository. Make another when `Repository.stamp` changes."""

    def __init__(self, repository: Repository, settings: Settings) -> None:
        self.repository = repository
        self.settings = settings
        # With no cycle, it is freed as soon as the repository moves.
        self.changes = lru_cache(maxsize=64)(partial(GitHistory._changes, weakref.proxy(self)))

    @cached_property
    def commits(self) -> list[Commit]:
        return self.repository.recent_commits(self.settings.recent_commits)

    @cached_property
    def branch(self) -> str | None:
        return self.repository.branch()

    @cached_property
    def _blobs(self) -> dict[str, str]:
        return self.repository.blobs()

    @property
    def has_commits(self) -> bool:
        return bool(self._blobs)

    def changed_files(self, counts: Callable[[str], bool]) -> list[str]:
        """Those that differ from the last commit or are in none, the latest change first."""
        root = self.repository.root
        dated = []
        for path in filter(counts, self.repository.touched() if self.has_commits else ()):
            with suppress(OSError):
                dated.append((-(root / path).stat().st_mtime, path))
        found = []
        for _, path in sorted(dated)[:_MOST_COMPARED]:
            with suppress(Unreadable):
                saved = read(root, path, self.settings)
                if self.may_differ(saved) and (not self.is_committed(path) or self.changes(saved)[0].hunks != []):
                    found.append(path)
        return found

    def is_committed(self, path: str) -> bool:
        return path in self._blobs

    def may_differ(self, saved: Text) -> bool:
        """False when the text is byte for byte the committed one, which asks nothing of git."""
        data = saved.content.encode()
        blob = hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
        return self._blobs.get(saved.path) != blob

    def _changes(self, saved: Text) -> list[Change]:
        """Newest first, each leading to the version before it: what is uncommitted, then recent commits."""
        if not self.is_committed(saved.path):
            return []
        newer = self._at("HEAD", saved.path) if self.may_differ(saved) else saved
        if newer is None:
            return [Change(None, None)]
        steps = [Change(None, hunks(newer, saved))]
        for commit in self.commits:
            if saved.path in commit.paths:
                older = self._at(commit.parent, saved.path)
                if older is None:
                    return [*steps, Change(commit, None)]
                steps.append(Change(commit, hunks(older, newer)))
                newer = older
        return steps

    def _at(self, revision: str, path: str) -> Text | None:
        """Return the file's text, empty if it was not there yet, or None if it is not text or not in this clone."""
        content = self.repository.content(revision, path)
        if content is None:
            return None if self.repository.has_file(revision, path) else Text(path, "")
        try:
            return decode(path, content, self.settings.encoding)
        except Unreadable:
            return None
