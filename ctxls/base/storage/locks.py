"""Provides a file lock that the operating system releases when its holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ctxls.base.storage.state_paths import unwritable_error


class Lock:
    """Excludes other processes, and other `Lock` objects on the same file in this one."""

    def __init__(self, file: Path) -> None:
        import filelock  # slow to load, and most hooks need no lock

        self._folder = file.parent
        self._lock = filelock.FileLock(file, mode=0o600, thread_local=False)

    def acquire(self, wait: float = 0) -> bool:
        try:
            self._folder.mkdir(mode=0o700, exist_ok=True)  # filelock would make an erased folder world-readable
            self._lock.acquire(timeout=wait, poll_interval=0.02)
        except TimeoutError:
            return False
        except OSError as error:
            raise unwritable_error(self._folder, error) from None
        return True

    def release(self) -> None:
        self._lock.release(force=True)

    @contextmanager
    def held_if_possible(self, wait: float) -> Iterator[None]:
        """Run a block under the lock, or without it if another holder has not released it after `wait` seconds."""
        self.acquire(wait)
        try:
            yield
        finally:
            self.release()

    @property
    def held(self) -> bool:
        return self._lock.is_locked

    def held_elsewhere(self) -> bool:
        if self.held:
            return False
        if not self.acquire():
            return True
        self.release()
        return False
