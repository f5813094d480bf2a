"""Builds the stores and services of one project folder, each when it is first needed.

A hook starts on every tool call and uses few of them, so each is imported by the property that builds it.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ctxls.stores import Stores, part

if TYPE_CHECKING:
    from ctxls.attach.managed_history import ManagedHistory
    from ctxls.attach.upkeep import Upkeep
    from ctxls.base.tokens import Vocabulary
    from ctxls.budget.accounting import Accounting
    from ctxls.budget.audit import Auditor
    from ctxls.budget.budgets import Budgets
    from ctxls.budget.conversations import Conversations
    from ctxls.budget.timeline_search import TimelineSearch
    from ctxls.budget.transcript_tail import Follower
    from ctxls.code.files.editor_state import EditorWindows
    from ctxls.code.service.code_service import CodeService
    from ctxls.setup.doctor import Doctor
    from ctxls.task.editor import TaskEditor
    from ctxls.task.pack_service import PackService
    from ctxls.tools.calling.repeats import RepeatFilter
    from ctxls.tools.calling.runner import ToolRunner


class Workspace(Stores):
    def __init__(
        self, root: Path, vocabulary: Vocabulary | None = None, given: Mapping[str, Any] | None = None
    ) -> None:
        """`given` are settings that win over the files'."""
        super().__init__(root, given)
        self._vocabulary = vocabulary

    @part
    def vocabulary(self) -> Vocabulary:
        from ctxls.base.tokens import Vocabulary

        return self._vocabulary or Vocabulary()

    @part
    def windows(self) -> EditorWindows:
        from ctxls.code.files.editor_state import EditorWindows

        return EditorWindows(self.folder)

    @part
    def code(self) -> CodeService:
        from ctxls.code.service.code_service import CodeService

        return CodeService(self.root, self.folder, self.repository, self.settings, self.windows)

    @part
    def packs(self) -> PackService:
        from ctxls.code.service.pack_cache import PackCache
        from ctxls.task.pack_service import PackService

        return PackService(PackCache(self.code), self.tasks, self.notes, self.settings, self.vocabulary)

    @part
    def task_editor(self) -> TaskEditor:
        from ctxls.task.editor import TaskEditor

        return TaskEditor(lambda: self.tasks, self.settings, self.vocabulary)

    @part
    def accounting(self) -> Accounting:
        from ctxls.budget.accounting import Accounting

        return Accounting(self.timeline, self.tasks, self.outputs, self.settings, self.vocabulary)

    @part
    def repeats(self) -> RepeatFilter:
        from ctxls.tools.calling.repeats import RepeatFilter

        return RepeatFilter(self.sessions, self.follower, self.timeline, self.vocabulary)

    @part
    def tools(self) -> ToolRunner:
        from ctxls.tools.calling.runner import ToolRunner

        return ToolRunner(partial(getattr, self), lambda: self.sessions, self.follow_project)

    @part
    def follower(self) -> Follower:
        from ctxls.budget.transcript_tail import Follower

        return Follower(self.root, self.vocabulary, lambda: self.sessions, lambda: self.timeline)

    @part
    def conversations(self) -> Conversations:
        from ctxls.budget.conversations import Conversations

        return Conversations(
            self.settings, lambda: self.sessions, lambda: self.timeline, lambda: self.tasks, lambda: self.note_service
        )

    @part
    def budgets(self) -> Budgets:
        from ctxls.budget.budgets import Budgets

        return Budgets(self.root, self.settings, self.follower, lambda: self.sessions, lambda: self.accounting)

    @part
    def timeline_search(self) -> TimelineSearch:
        from ctxls.budget.timeline_search import TimelineSearch

        return TimelineSearch(self.root, self.follower, self.outputs, lambda: self.sessions, lambda: self.timeline)

    @part
    def auditor(self) -> Auditor:
        from ctxls.budget.audit import Auditor

        return Auditor(self.root, self.settings, self.vocabulary, self.follower)

    @part
    def doctor(self) -> Doctor:
        from ctxls.setup.doctor import Doctor

        return Doctor(
            self.root,
            self.settings,
            lambda: [self.folder, self.project_folder],
            lambda: self.tasks,
            lambda: self.sessions,
        )

    @part
    def managed_history(self) -> ManagedHistory:
        from ctxls.attach.managed_history import ManagedHistory

        notes, outputs = lambda: self.note_service, lambda: self.outputs
        return ManagedHistory(self.folder, self.settings, self.tasks, self.sessions, self.timeline, notes, outputs)

    @part
    def upkeep(self) -> Upkeep:
        from ctxls.attach.upkeep import Upkeep

        stores = lambda: self.sessions, lambda: self.timeline, lambda: self.tasks, lambda: self.notes
        return Upkeep(lambda: self.folder, self.settings, *stores, self.outputs)

    def watch(self) -> None:
        """Keeps the index current from now on, and old state pruned, as a long-lived process should."""
        self.follow_project()
        with self._making:
            self.code.freshness.watch()
            self.upkeep.prune_in_background()
