"""Builds the stores and services of one project folder, each when it is first needed.

A hook starts on every tool call and uses few of them, so each is imported by the property that builds it.
Building a store opens nothing. What is slow to import, or needs the state folder, is passed on as a function.
"""

from _thread import RLock  # it is `threading.RLock`, without a module that every hook would have to load
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from ctxls.base.agent_key import AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.base.git_root import common_folder, project_top
from ctxls.base.storage.state_folders import folder_for

if TYPE_CHECKING:
    from ctxls.activity.sessions import Sessions
    from ctxls.attach.managed_history import ManagedHistory
    from ctxls.attach.state_upkeep import Upkeep
    from ctxls.base.settings import Settings
    from ctxls.base.tokens.counter import Vocabulary
    from ctxls.budget.accounting import Accounting
    from ctxls.budget.audit import Auditor
    from ctxls.budget.budgets import Budgets
    from ctxls.budget.conversations import Conversations
    from ctxls.budget.timeline import Timeline
    from ctxls.budget.timeline_search import TimelineSearch
    from ctxls.budget.transcript_tail import TranscriptFollower
    from ctxls.code.files.editor_state import EditorWindows
    from ctxls.code.files.git import Repository
    from ctxls.code.service.code_service import CodeService
    from ctxls.hosts.hooking.events import HookEvent, HookReply
    from ctxls.outputs.store import OutputStore
    from ctxls.setup.doctor import Doctor
    from ctxls.task.editor import TaskEditor
    from ctxls.task.note_service import NoteService
    from ctxls.task.notes import NoteStore
    from ctxls.task.pack_service import PackService
    from ctxls.task.store import TaskStore
    from ctxls.tools.calling.repeats import RepeatFilter
    from ctxls.tools.calling.runner import ToolRunner


T = TypeVar("T")


class part(Generic[T]):
    """A `cached_property` that is built once however many threads ask for it, and is closed with the workspace."""

    def __init__(self, build: Callable[["Workspace"], T]) -> None:
        self._build = build

    def __get__(self, workspace: "Workspace", _: type) -> T:
        name = self._build.__name__
        with workspace._lock:
            if name not in vars(workspace):
                if workspace._closed:
                    raise CtxlsError("ctxls is closing.")
                built = vars(workspace)[name] = self._build(workspace)
                if close := getattr(built, "close", None):
                    workspace._parts.callback(close)
            return cast(T, vars(workspace)[name])


class Workspace:
    def __init__(
        self, root: Path, vocabulary: "Vocabulary | None" = None, overrides: Mapping[str, Any] | None = None
    ) -> None:
        """`overrides` are settings that win over those in the files."""
        self.root = root
        self._vocabulary = vocabulary
        self._overrides = overrides or {}
        self._lock = RLock()
        self._parts = ExitStack()
        self._closed = False
        self._settings: tuple[object, Settings] | None = None

    def settings(self) -> "Settings":
        from ctxls.base.file_stamps import stamp_of
        from ctxls.base.settings import load_settings, setting_files

        stamps = [stamp_of(file) for file in setting_files(self.root)]
        known = self._settings
        if known is None or known[0] != stamps or "" in stamps:
            known = self._settings = stamps, load_settings(self.root, **self._overrides)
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
        """Return the path that all of this project's worktrees share: git's common folder, or else the root."""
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

        return TaskStore(lambda: self.folder, lambda: self.project_folder)

    @part
    def notes(self) -> "NoteStore":
        from ctxls.task.notes import NoteStore

        return NoteStore(lambda: self.project_folder)

    @part
    def note_service(self) -> "NoteService":
        from ctxls.task.note_service import NoteService

        return NoteService(self.root, self.notes, self.settings, lambda: self.code, lambda: self.outputs)

    @part
    def outputs(self) -> "OutputStore":
        from ctxls.base.launcher import program_name
        from ctxls.outputs.store import OutputStore

        return OutputStore(lambda: self.folder, cache(program_name))

    @part
    def timeline(self) -> "Timeline":
        from ctxls.budget.timeline import Timeline

        return Timeline(lambda: self.folder)

    @part
    def sessions(self) -> "Sessions":
        from ctxls.activity.sessions import Sessions

        return Sessions(lambda: self.folder)

    @part
    def vocabulary(self) -> "Vocabulary":
        from ctxls.base.tokens.counter import Vocabulary

        return self._vocabulary or Vocabulary()

    @part
    def windows(self) -> "EditorWindows":
        from ctxls.code.files.editor_state import EditorWindows

        return EditorWindows(self.folder)

    @part
    def code(self) -> "CodeService":
        from ctxls.code.service.code_service import CodeService

        return CodeService(self.root, self.folder, self.repository, self.settings, self.windows)

    @part
    def packs(self) -> "PackService":
        from ctxls.code.service.pack_cache import PackCache
        from ctxls.task.pack_service import PackService

        packs = PackCache(self.code, self.note_service.remark_source())
        return PackService(packs, self.tasks, self.notes, self.settings, self.vocabulary)

    @part
    def task_editor(self) -> "TaskEditor":
        from ctxls.task.editor import TaskEditor

        return TaskEditor(self.tasks, self.settings, self.vocabulary)

    @part
    def accounting(self) -> "Accounting":
        from ctxls.budget.accounting import Accounting

        return Accounting(self.timeline, self.tasks, self.outputs, self.settings, self.vocabulary)

    @part
    def repeats(self) -> "RepeatFilter":
        from ctxls.tools.calling.repeats import RepeatFilter

        return RepeatFilter(self.sessions, self.follower, self.timeline, self.vocabulary)

    @part
    def tools(self) -> "ToolRunner":
        from ctxls.tools.calling.runner import ToolRunner

        return ToolRunner(partial(getattr, self), self.sessions, self.follow_project)

    @part
    def follower(self) -> "TranscriptFollower":
        from ctxls.budget.transcript_tail import TranscriptFollower

        return TranscriptFollower(self.root, self.vocabulary, self.sessions, self.timeline)

    @part
    def conversations(self) -> "Conversations":
        from ctxls.budget.conversations import Conversations

        return Conversations(self.settings, self.sessions, self.timeline, self.tasks, self.note_service)

    @part
    def budgets(self) -> "Budgets":
        from ctxls.budget.budgets import Budgets

        return Budgets(self.root, self.settings, self.follower, self.sessions, self.accounting)

    @part
    def timeline_search(self) -> "TimelineSearch":
        from ctxls.budget.timeline_search import TimelineSearch

        return TimelineSearch(self.root, self.follower, self.outputs, self.sessions, self.timeline)

    @part
    def auditor(self) -> "Auditor":
        from ctxls.budget.audit import Auditor

        return Auditor(self.root, self.settings, self.vocabulary, self.follower)

    @part
    def doctor(self) -> "Doctor":
        from ctxls.setup.doctor import Doctor

        return Doctor(self.root, self.settings, lambda: [self.folder, self.project_folder], self.tasks, self.sessions)

    @part
    def managed_history(self) -> "ManagedHistory":
        from ctxls.attach.managed_history import ManagedHistory

        notes, outputs = lambda: self.note_service, lambda: self.outputs
        return ManagedHistory(
            lambda: self.folder, self.settings, self.tasks, self.sessions, self.timeline, notes, outputs
        )

    @part
    def upkeep(self) -> "Upkeep":
        from ctxls.attach.state_upkeep import Upkeep

        stores = self.sessions, self.timeline, self.tasks, self.notes, self.outputs
        return Upkeep(lambda: self.folder, self.settings, *stores)

    def handle_hook(self, host: str, event: "HookEvent", deliver: Callable[["HookReply"], None]) -> None:
        """Give a hook's event to its handler, which passes the reply to `deliver`."""
        agent_key = AgentKey(host, event.conversation, event.agent)
        if event.kind == "history":
            from ctxls.hosts.hooking.events import HookReply

            deliver(HookReply(history=self.managed_history.rewrite(agent_key, event)))
            return
        from ctxls.attach.hook_handler import HookHandler
        from ctxls.attach.hook_notices import NoticeWriter
        from ctxls.attach.prompt_intake import PromptIntake

        outputs = cache(lambda: self.outputs.of(agent_key))
        intake = PromptIntake(agent_key, event, lambda: self.folder, self.settings, self.tasks, outputs)
        notices = NoticeWriter(intake, self.notes, lambda: self.note_service)
        HookHandler(self.root, intake, notices, self.sessions, self.timeline).run(deliver)

    def watch(self) -> None:
        """Keep the index current from now on, and old state pruned, as a long-lived process should."""
        self.follow_project()
        with self._lock:
            self.code.freshness.watch()
            self.upkeep.prune_in_background()

    def close(self) -> None:
        with self._lock:
            self._closed = True
        self._parts.close()
