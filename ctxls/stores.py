"""A workspace's settings and stored state, each opened when it is first needed. It is all that a hook loads."""

import os
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from ctxls.base.errors import CtxlsError
from ctxls.base.git_root import common_folder, project_top
from ctxls.base.storage.state_folders import folder_for

if TYPE_CHECKING:
    from ctxls.activity.sessions import Sessions
    from ctxls.base.config import Settings
    from ctxls.budget.timeline import Timeline
    from ctxls.code.files.git import Repository
    from ctxls.outputs.store import OutputStore
    from ctxls.task.note_service import NoteService
    from ctxls.task.notes import NoteStore
    from ctxls.task.store import TaskStore

T = TypeVar("T")


def find_root(given: str | None, around: str = "") -> Path:
    """`around` stands in for the current folder."""
    named = given or os.environ.get("PROJECT_ROOT")
    try:
        if not named:
            folder = (Path(around) if around else Path.cwd()).resolve()
            return project_top(folder) or folder
    except FileNotFoundError:
        raise CtxlsError("The current folder no longer exists.") from None
    if not Path(named).expanduser().is_dir():
        raise CtxlsError(f"The workspace {named} ({'--root' if given else 'PROJECT_ROOT'}) is not a folder.")
    return Path(named).expanduser().resolve()


class part(Generic[T]):
    """A `cached_property` that is made once however many threads ask, and closed with the workspace."""

    def __init__(self, make: Callable[[Any], T]) -> None:
        self._make = make

    def __get__(self, stores: "Stores", _: type) -> T:
        name = self._make.__name__
        with stores._making:
            if name not in vars(stores):
                if stores._closed:
                    raise CtxlsError("ctxls is closing.")
                made = vars(stores)[name] = self._make(stores)
                if close := getattr(made, "close", None):
                    stores._parts.callback(close)
            return cast(T, vars(stores)[name])


class Stores:
    def __init__(self, root: Path, given: Mapping[str, Any] | None = None) -> None:
        """`given` are settings that win over the files'."""
        self.root = root
        self._given = given or {}
        self._making = threading.RLock()
        self._parts = ExitStack()
        self._closed = False
        self._settings: tuple[object, Settings] | None = None

    def settings(self) -> "Settings":
        from ctxls.base.config import load_settings, setting_files
        from ctxls.base.file_stamps import stamp_of

        stamps = [stamp_of(file) for file in setting_files(self.root)]
        known = self._settings
        if known is None or known[0] != stamps or "" in stamps:
            known = self._settings = stamps, load_settings(self.root, **self._given)
        return known[1]

    @part
    def folder(self) -> Path:
        return folder_for("workspaces", self.root)

    @part
    def repository(self) -> "Repository | None":
        from ctxls.code.files.git import Repository

        return Repository.around(self.root)

    @property
    def project_path(self) -> Path:
        """What all the workspaces of this project share: git's common folder, or else the workspace itself."""
        common = common_folder(self.root)
        if common is None and project_top(self.root) and self.repository:
            common = self.repository.common_folder
        return common or self.root

    @part
    def project_folder(self) -> Path:
        return folder_for("projects", self.project_path)

    def follow_project(self) -> None:
        """Notice another repository in this one's place, as a long-lived process should before it answers.

        The state folders keep their names, and each store opens the file that is then in them.
        """
        with suppress(CtxlsError):  # whatever needs the state names the fault
            if self.root.is_dir():
                folder_for("workspaces", self.root)
                folder_for("projects", self.project_path)

    @part
    def tasks(self) -> "TaskStore":
        from ctxls.task.store import TaskStore

        return TaskStore(self.folder, self.project_folder)

    @part
    def notes(self) -> "NoteStore":
        from ctxls.task.notes import NoteStore

        return NoteStore(self.project_folder)

    @part
    def note_service(self) -> "NoteService":
        from ctxls.task.note_service import NoteService

        return NoteService(self.root, self.notes, self.settings, lambda: cast(Any, self).code, lambda: self.outputs)

    @part
    def outputs(self) -> "OutputStore":
        from ctxls.base.launcher import program_name
        from ctxls.outputs.store import OutputStore

        return OutputStore(lambda: self.folder, cache(program_name))

    @part
    def timeline(self) -> "Timeline":
        from ctxls.budget.timeline import Timeline

        return Timeline(self.folder)

    @part
    def sessions(self) -> "Sessions":
        from ctxls.activity.sessions import Sessions

        return Sessions(self.folder)

    def close(self) -> None:
        with self._making:
            self._closed = True
        self._parts.close()
