"""What ctxls does when an attached agent's hook fires.

Most hooks have nothing to say, and one runs on every tool call. What only the others need is imported there.
"""

import time
from collections.abc import Callable
from contextlib import ExitStack

from ctxls.activity.holdings import Holdings
from ctxls.activity.sessions import Session
from ctxls.attach.hook_context import HookContext, TimelineEntry
from ctxls.attach.prompt_intake import PromptIntake
from ctxls.base.agent_key import AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.base.pausing import resumed_at
from ctxls.budget.timeline import COMPACTION, TRIM
from ctxls.hosts.events import HookEvent, Reply, TodoList, ToolUse
from ctxls.stores import Stores
from ctxls.task import task_text
from ctxls.task.prompt_record import fingerprint

_LONGEST_TITLE = 80
_LONGEST_TITLE_SOURCE = 10_000  # characters that are masked first, as half a secret is not recognised
_MOST_SCHEDULED = 100
_RECORDING_SECONDS = 3
_SHORT_OUTPUT = 1_000  # characters: not worth loading the settings for


class HookHandler:
    def __init__(self, stores: Stores, host: str, event: HookEvent) -> None:
        self._stores = stores
        self._event = event
        self._agent_key = AgentKey(host, event.conversation, event.agent)
        self._records: list[TimelineEntry] = []  # for the timeline
        self._problem: CtxlsError | None = None
        self._intake = PromptIntake(stores, self._agent_key, event)
        self._context = HookContext(stores, self._agent_key, event, self._intake)

    def run(self, deliver: Callable[[Reply], None]) -> None:
        """Nothing counts as told unless `deliver` returns."""
        stores, event, spool = self._stores, self._event, self._intake.spool
        if event.kind == "history":
            from ctxls.attach.managed_history import managed

            deliver(Reply(history=managed(stores, self._agent_key, event)))
            return
        output, ref = self._trimmed(event.tool) if event.tool and event.kind == "tool" else (None, None)
        with ExitStack() as transaction:
            try:
                transaction.enter_context(stores.sessions.writing())
                session = self._session()
            except CtxlsError:
                deliver(self._without_session()._replace(output=output))
                raise
            missed = spool if spool and spool.has_compaction() else None
            if missed:
                self._compacted(session)
            self._take_in(session, ref)
            self._record_prompts(session, is_stored=True)
            try:
                context = self._context.news(session) if event.injects else ""
            except CtxlsError as error:
                self._problem, context = error, ""
            if context:
                session.told_at = time.time()
            deliver(Reply(context, output, warning=self._intake.warning))
            stores.sessions.save(session)
        if missed:
            missed.drop_compaction()
        for kind, label, tokens, detail in (*self._records, *self._context.injections):
            stores.timeline.record(self._agent_key, kind, label, tokens, **detail)
        if problem := self._problem or self._intake.problem:
            raise problem

    def _take_in(self, session: Session, ref: str | None) -> None:
        stores, event = self._stores, self._event
        if event.kind not in ("before_tool", "tool"):  # a call that was refused has no second event
            Holdings(stores.sessions).drop_claims(self._agent_key)
        if event.forked_from is not None and not session.prompts:
            session.forked_from = event.forked_from
        if event.compacted_at and session.has_missed(event.compacted_at):
            self._compacted(session)
            session.compacted = max(session.compacted, event.compacted_at)
        if event.kind == "prompt":
            self._prompted(session)
        elif event.tool:
            self._called(session, event.tool, ref)
        if event.kind == "compacted" or event.compacting:
            self._compacted(session)
        if event.kind == "compacted" and event.injects:
            session.recorded_by = session.compacted + _RECORDING_SECONDS

    def _compacted(self, session: Session) -> None:
        from ctxls.activity.activity_log import compact

        self._records += [(COMPACTION, "", 0, {})] * (not session.owed)
        compact(self._stores.sessions, session, self._stores.root)

    def _without_session(self) -> Reply:
        """What the agent has been told cannot be known. Prompts are still recorded, and still follow a compaction."""
        event, session = self._event, Session(self._agent_key)
        session.owed = event.kind == "compacted" or event.compacting
        session.needs_prompts = bool(event.agent)
        if session.owed and self._intake.spool:
            self._intake.spool.put_compaction()
        self._record_prompts(session, is_stored=False)
        if self._intake.warning:
            return Reply(warning=self._intake.warning)
        if not event.injects or not (session.owed or event.kind == "start"):
            return Reply()
        return Reply(self._context.without_session(session))

    def _session(self) -> Session:
        event = self._event
        session = self._stores.sessions.find(self._agent_key) or Session(self._agent_key)
        session.needs_prompts |= bool(event.agent) and not session.seen
        was_paused = session.seen and session.seen < resumed_at() <= time.time()  # it may have compacted unseen
        went_back = session.transcript and event.transcript not in ("", session.transcript)
        if was_paused or went_back or event.kind == "pruned":
            session.forget_told()
            Holdings(self._stores.sessions).lose(self._agent_key)
        session.needs_prompts |= bool(was_paused or went_back)
        session.missed_prompts |= bool(was_paused) and not event.agent
        is_told_lost = event.unheard
        if event.undone_since:
            Holdings(self._stores.sessions).take_back(self._agent_key, event.undone_since)
            is_told_lost |= session.told_at >= event.undone_since
        if is_told_lost:
            session.forget_told()
            session.owed = bool(session.compacted)
            session.needs_prompts |= bool(event.agent)
        session.seen = time.time()
        session.transcript, session.model = event.transcript or session.transcript, event.model or session.model
        session.window, session.title = event.window or session.window, session.title or event.title
        session.compacts_at = event.compacts_at if event.window else session.compacts_at
        return session

    # Prompts

    def _prompted(self, session: Session) -> None:
        session.prompts += 1
        if not session.title:
            from ctxls.base.secrets import mask_typed

            title = " ".join(mask_typed(self._event.prompt[:_LONGEST_TITLE_SOURCE]).split())
            session.title = title[:_LONGEST_TITLE].encode(errors="replace").decode()

    def _record_prompts(self, session: Session, *, is_stored: bool) -> None:
        session.needs_prompts |= session.owed
        try:
            self._intake.take_in(session, is_stored=is_stored)
        except CtxlsError as error:
            self._problem = error

    # Tools

    def _trimmed(self, tool: ToolUse) -> tuple[str | None, str | None]:
        if not tool.replaceable or tool.kind not in ("shell", "mcp") or len(tool.output) <= _SHORT_OUTPUT:
            return None, None
        from ctxls.attach.hook_output import trimmed

        try:
            result = trimmed(self._stores, self._agent_key, tool)
        except CtxlsError as error:
            self._problem, result = error, None
        if result is None:
            return None, None
        self._records.append((TRIM, result.label, result.saved, {"ref": result.ref, "shown": result.shown}))
        return result.text, result.ref

    def _called(self, session: Session, tool: ToolUse, ref: str | None) -> None:
        sessions, agent_key = self._stores.sessions, self._agent_key
        if tool.schedules:
            session.scheduled = [*session.scheduled, fingerprint(tool.schedules)][-_MOST_SCHEDULED:]
        if self._event.kind == "before_tool":
            if tool.kind == "own":
                Holdings(sessions).claim(agent_key, tool.name, tool.arguments)
        elif tool.kind == "own":
            Holdings(sessions).arrived(agent_key, tool.name, tool.arguments, tool.output)
            if tool.name == "update_task" and (text := task_text.progress(self._intake.task())) in tool.output:
                session.task = text
        elif tool.plan:
            if not tool.failed:
                self._follow(session, tool.plan)
        else:
            from ctxls.activity.activity_log import noted

            sessions.add_call(agent_key, tool.name, noted(tool), tool.failed, ref)

    def _follow(self, session: Session, plan: TodoList) -> None:
        """The agent knows its own plan, so this alone is no news to it."""
        from ctxls.attach.todo_lists import followed

        up_to_date = session.task == task_text.progress(self._intake.task())
        task = self._stores.tasks.change(self._agent_key, lambda task: followed(task, plan, session.plan), "agent")
        session.task = task_text.progress(task) if up_to_date else session.task
