"""Opens SQLite files that several processes and threads share, migrates them, and replaces damaged ones."""

import os
import sqlite3
import time
from _thread import RLock  # it is `threading.RLock`, without a module that every hook would have to load
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ctxls.base.errors import CtxlsError
from ctxls.base.storage.locks import Lock
from ctxls.base.storage.state_paths import try_writing, unwritable_error

DAMAGED_SUFFIX = "corrupt"  # this word is added to the name of a damaged durable file
_BEGIN_WRITING = "BEGIN IMMEDIATE"
# SQLite says "disk I/O error" or "unable to open database file" for a disk that is full or read-only.
_DISK_ERRORS = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY)


class DatabaseDamaged(CtxlsError):
    """The file was damaged and has been moved or deleted. Its next use starts a new one."""


class DatabaseBusy(CtxlsError):
    """Another process kept the file locked for longer than `Database.lock_timeout`."""


class Database:
    """Holds one connection, which threads share by running one transaction at a time.

    Building it touches no file and cannot fail: `find_file` is called, and the file is opened, at the first use.
    A file that has been deleted or replaced is opened again, so nothing is written where no one will read it.

    `migrations[n]` takes format n to n + 1; released ones never change, and the file is backed up before one runs.
    A durable file keeps SQLite's rollback journal and full synchronisation: WAL has a rare race between writes and
    checkpoints before SQLite 3.51.3, and needs a local disk. Any other can be rebuilt, and has its format in its name.
    """

    lock_timeout = 60.0  # seconds to wait for another process's write. A hook lowers it

    def __init__(
        self, find_file: Callable[[], Path], migrations: Sequence[Sequence[str]], *pragmas: str, durable: bool = True
    ) -> None:
        self._find_file = find_file
        self._migrations = migrations
        self._pragmas = pragmas if durable else ("synchronous = NORMAL", "journal_size_limit = 8000000", *pragmas)
        self._durable = durable
        self._file: Path | None = None
        self._lock = RLock()
        self._connection: sqlite3.Connection | None = None
        self._inode: int | None = None
        self._times_opened = 0
        self._closed = False

    @property
    def file(self) -> Path:
        self._file = self._file or self._find_file()
        return self._file

    def query(self, statement: str, *values: object) -> list[Any]:
        with self.reading() as connection:
            return connection.execute(statement, values).fetchall()

    def execute(self, statement: str, *values: object) -> int:
        """Run a statement that writes, and return how many rows it changed."""
        with self.writing() as connection:
            return connection.execute(statement, values).rowcount

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        """Open a transaction in which all statements see the same data."""
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[sqlite3.Connection]:
        """Open an all-or-nothing transaction. It takes the write lock first, so what is read inside stays true."""
        return self._transaction(_BEGIN_WRITING)

    @contextmanager
    def _transaction(self, begin: str | None) -> Iterator[sqlite3.Connection]:
        """Join the transaction that this thread is in, or else start one with `begin`, if that is given."""
        file = self.file  # before the lock, as finding the folder may wait for another
        with self._lock:
            if self._connection is not None and self._connection.in_transaction:
                yield self._connection
                return
            if self._connection is None and not self._durable:  # damage that is found now has interrupted nothing
                with suppress(DatabaseDamaged), self._explaining_errors():
                    self._open()
            with self._explaining_errors():
                if self._connection is None or self._inode != _inode(file):
                    self._open()
                assert self._connection is not None
                if begin:
                    self._connection.execute(begin)
                with self._connection:
                    if begin == _BEGIN_WRITING:  # a newer ctxls may have migrated the file since it was opened
                        self._check_format(self._connection)
                    yield self._connection

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_BUSY:
                raise DatabaseBusy(
                    f"Another process has kept {self.file} locked for {self.lock_timeout:g} s."
                ) from error
            if code in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
                if self._durable and self._is_sound():
                    raise  # the damaged file is another one, which was used inside this transaction
                raise self._discard_damaged_file() from error
            if code in _DISK_ERRORS and (failure := try_writing(self.file.parent)):
                raise failure from error
            if type(error) in (sqlite3.DatabaseError, sqlite3.OperationalError):
                raise CtxlsError(f"Cannot use {self.file}: {error}.") from error
            raise

    def _open(self) -> None:
        if self._closed:
            raise CtxlsError("ctxls is closing.")
        self._disconnect()
        try:
            if not self.file.exists():
                self.file.parent.mkdir(mode=0o700, exist_ok=True)
                self.file.touch(mode=0o600)
        except OSError as error:
            raise unwritable_error(self.file.parent, error) from None
        self._inode, self._times_opened = _inode(self.file), self._times_opened + 1
        connection = sqlite3.connect(
            self.file, timeout=self.lock_timeout, isolation_level=None, check_same_thread=False
        )
        try:
            for statement in self._pragmas:
                connection.execute(f"PRAGMA {statement}")
            if self._check_format(connection) < len(self._migrations):
                self._migrate(connection)
        except BaseException:
            connection.close()
            raise
        self._connection = connection

    def _check_format(self, connection: sqlite3.Connection) -> int:
        found = int(connection.execute("PRAGMA user_version").fetchone()[0])
        if found > len(self._migrations):
            raise CtxlsError(
                f"{self.file} was written by a newer ctxls (format {found}; this one reads up to "
                f"{len(self._migrations)}). Upgrade ctxls. The file is unchanged."
            )
        return found

    def _migrate(self, connection: sqlite3.Connection) -> None:
        if not self._durable:
            with self._setup_lock():  # switching to WAL does not wait for a busy file
                connection.execute("PRAGMA journal_mode = WAL")
        connection.execute(_BEGIN_WRITING)
        with connection:
            found = self._check_format(connection)
            if 0 < found < len(self._migrations):
                backup = self.file.with_name(f"{self.file.name}.format-{found}")
                backup.touch(mode=0o600)
                with closing(sqlite3.connect(self.file)) as old, closing(sqlite3.connect(backup)) as copy:
                    old.backup(copy)
            for statement in (each for statements in self._migrations[found:] for each in statements):
                connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {len(self._migrations)}")

    def _setup_lock(self) -> AbstractContextManager[None]:
        return Lock(self.file.with_suffix(".setup")).held_if_possible(self.lock_timeout)

    def _is_sound(self) -> bool:
        with suppress(sqlite3.DatabaseError):
            if self._connection is not None:
                return self._connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return False

    def _discard_damaged_file(self) -> CtxlsError:
        """Rename a durable file or delete a disposable one, unless another process has already replaced it."""
        self._disconnect()
        aside = f"{self.file}.{DAMAGED_SUFFIX}-{time.time_ns()}"
        try:
            with self._setup_lock():
                for suffix in ("-journal", "-wal", "-shm", "") if _inode(self.file) == self._inode else ():
                    with suppress(FileNotFoundError):
                        if self._durable:
                            os.rename(f"{self.file}{suffix}", aside + suffix)
                        else:
                            os.unlink(f"{self.file}{suffix}")
        except OSError as error:
            return CtxlsError(f"{self.file} is damaged, and cannot be moved: {error.strerror}.")
        if not self._durable:
            return DatabaseDamaged(f"{self.file} was damaged, and is being made again. Ask again.")
        return DatabaseDamaged(
            f"{self.file} was damaged. It is kept as {self.file.name}.{DAMAGED_SUFFIX}-*, and a new one starts empty."
        )

    def version(self) -> object:
        """Return a value that changes with every write, by any process."""
        with self._transaction(None) as connection:
            return self._times_opened, connection.execute("PRAGMA data_version").fetchone()[0], connection.total_changes

    def shrink(self) -> None:
        """Give the space of deleted rows back to the disk."""
        with self._transaction(None) as connection:
            connection.execute("VACUUM")
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _disconnect(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._disconnect()


def _inode(file: Path) -> int | None:
    try:
        return os.stat(file).st_ino
    except OSError:
        return None


def open_disposable(file: Path, schema: Sequence[str], *pragmas: str) -> Database:
    """Open at once a file whose content can be rebuilt."""
    database = Database(lambda: file, [schema], *pragmas, durable=False)
    database.version()
    return database
