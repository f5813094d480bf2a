"""Stores original outputs, byte for byte but for masked secrets, each in a file that is named after its content."""

import hashlib
import os
import stat
import tempfile
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ctxls.base.agent_key import AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.base.lazy_patterns import lazy
from ctxls.base.secrets.streams import mask_blocks
from ctxls.outputs import retention
from ctxls.outputs.numbered_lines import to_bytes
from ctxls.outputs.paging import render_page

_DIGITS = 12
_REFERENCE = lazy(rf"(?:ref:)?([0-9a-f]{{{_DIGITS}}})")
_FOLDER = "outputs"
_BLOCK = 1 << 20
_ABANDONED_SECONDS = 7 * 86_400


class PartialOutput:
    """An original that is still arriving. Its file has no name, since it is masked only when it is finished."""

    def __init__(self, folder: Path, owner: str) -> None:
        self._folder = folder
        self._owner = owner
        self.file = tempfile.TemporaryFile(dir=folder, prefix="draft-", buffering=0)  # noqa: SIM115 (its user closes it)

    def write(self, data: bytes) -> None:
        """All or nothing: after an OSError, `file` holds exactly what earlier calls wrote."""
        size, rest = self.file.tell(), memoryview(data)
        try:
            while rest:
                rest = rest[self.file.write(rest) :]
        except OSError:
            self.file.truncate(size)
            raise

    def finish(self) -> str:
        """Store a masked copy, and return its reference. After an OSError, `file` is still whole."""
        self.file.seek(0)
        return _write_masked(iter(partial(self.file.read, _BLOCK), b""), self._folder, self._owner)


def _write_masked(blocks: Iterable[bytes], folder: Path, owner: str) -> str:
    with suppress(FileExistsError):
        (folder / retention.MASKED_SINCE).touch(mode=0o600, exist_ok=False)
    descriptor, unfinished = tempfile.mkstemp(dir=folder, prefix="draft-")
    digest = hashlib.sha256()
    try:
        with open(descriptor, "wb") as file:
            for block in mask_blocks(blocks):
                file.write(block)
                digest.update(block)
        name = digest.hexdigest()[:_DIGITS]
        os.replace(unfinished, folder / name)
    except BaseException:
        with suppress(OSError):
            os.unlink(unfinished)
        raise
    if owner:
        retention.record_owner(folder, owner, name)
    return f"ref:{name}"


def _is_masked(file: BinaryIO) -> bool:
    try:
        return os.fstat(file.fileno()).st_mtime >= Path(file.name).with_name(retention.MASKED_SINCE).stat().st_mtime
    except OSError:
        return False


class OutputStore(NamedTuple):
    state_folder: Callable[[], Path]  # the workspace's. It raises CtxlsError if there can be none
    program: Callable[[], str] = lambda: "ctxls"  # what an agent must type in place of `ctxls` to open a reference
    owner: str = ""

    def of(self, agent_key: AgentKey) -> "OutputStore":
        """Return the same store, which records that conversation as the owner of what it is given."""
        return self._replace(owner=str(agent_key.main))

    def put(self, data: bytes | str) -> str | None:
        """Store the data and return its reference. None means that nothing is writable, so nothing may be cut."""
        for folder in self._own_folders(make=True):
            with suppress(OSError):
                return _write_masked([to_bytes(data)], folder, self.owner)
        return None

    def start_partial(self) -> PartialOutput | None:
        """Start to store output that may not fit in memory. Return None if nothing is writable."""
        for folder in self._own_folders(make=False):
            for left in folder.glob("draft-*"):  # left by a process that was killed
                with suppress(OSError):
                    if time.time() - left.stat().st_mtime > _ABANDONED_SECONDS:
                        left.unlink()
        for folder in self._own_folders(make=True):
            with suppress(OSError):
                return PartialOutput(folder, self.owner)
        return None

    def get(self, ref: str) -> bytes:
        with self._open_stored(ref) as file:
            data = file.read()
            is_masked = _is_masked(file)
        digits = _digits_of(ref)
        if not hashlib.sha256(data).hexdigest().startswith(digits):  # writes are not synced, and power can fail
            raise CtxlsError(f"ref:{digits} is damaged: its file has changed. Run the command again.")
        return data if is_masked else b"".join(mask_blocks([data]))

    def page(
        self, ref: str, offset: int = 1, limit: int = 200, pattern: str | None = None, max_size: int | None = None
    ) -> str:
        """Return up to `limit` lines from line `offset`, or those that match, and how to go on. Never trim a page."""
        with self.open(ref) as file:
            return render_page(file, f"ref:{_digits_of(ref)}", offset, limit, pattern, max_size, self.program())

    def open(self, ref: str) -> BinaryIO:
        file = self._open_stored(ref)
        if _is_masked(file):
            return file
        with file:
            return BytesIO(b"".join(mask_blocks(iter(partial(file.read, _BLOCK), b""))))

    def _open_stored(self, ref: str) -> BinaryIO:
        name, expired = _digits_of(ref), False
        for folder in self._readable_folders():
            try:
                return (folder / name).open("rb")
            except OSError:
                expired = expired or os.path.exists(folder / (name + retention.EXPIRED))
        if expired:
            raise CtxlsError(f"ref:{name} has expired: its output is no longer stored. Run the command again.")
        raise CtxlsError(f"ref:{name} is unknown: no output was stored under it. Check the digits, and CTXLS_HOME.")

    def prune(self, before: float, max_bytes: int, spared_since: float, spared: Collection[str] = ()) -> None:
        """Expire what is older than `before`, and then the oldest beyond `max_bytes`. `spared` are references."""
        for folder in self._own_folders(make=False):
            retention.prune(folder, before, max_bytes, spared_since, set(map(_digits_of, spared)))

    def erase(self) -> None:
        """Delete what this store's conversation stored."""
        try:
            for folder in self._own_folders(make=False):
                retention.erase_owned(folder, self.owner)
        except OSError as error:
            raise CtxlsError(f"Cannot erase {error.filename}: {error.strerror}.") from None

    def _own_folders(self, *, make: bool) -> Iterator[Path]:
        """Yield the folders in which this workspace stores outputs, best first."""
        with suppress(CtxlsError, OSError):
            folder = self.state_folder() / _FOLDER
            if make and not folder.is_dir():
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            yield folder
        with suppress(OSError):
            yield _in_temporary_folder(make)

    def _readable_folders(self) -> Iterator[Path]:
        """An agent changes folder between commands, so a reference may belong to any of the user's workspaces."""
        yield from self._own_folders(make=False)
        with suppress(CtxlsError, OSError):
            parent = self.state_folder().parent
            if parent.name == "workspaces":  # the neighbours of any other folder may be anyone's
                yield from (workspace / _FOLDER for workspace in parent.iterdir())


def _in_temporary_folder(make: bool) -> Path:
    """Return the fallback folder. Anyone can make one of this name first, so it must be the user's alone."""
    user = os.getuid() if hasattr(os, "getuid") else None  # Windows gives each user a temporary folder
    folder = Path(tempfile.gettempdir(), "ctxls-outputs" if user is None else f"ctxls-outputs-{user}")
    if make:
        folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or (user is not None and (found.st_uid != user or found.st_mode & 0o077)):
        raise PermissionError(folder)
    return folder


def _digits_of(ref: str) -> str:
    match = _REFERENCE.fullmatch(ref.strip().strip("`'\"[]().,;").lower())
    if match is None:
        raise CtxlsError(f"{ref[:60]!r} is not a reference. One is written ref: and {_DIGITS} hex digits.")
    return match[1]
