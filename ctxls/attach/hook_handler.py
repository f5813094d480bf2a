"""Handles one event from an attached agent's hook: it updates the agent's session, and puts the reply together.

Most hooks have nothing to say, and one runs on every tool call, so what only the others need is imported there.
A hook must do what it can even if some of the stores cannot be opened.
"""

import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from ctxls.activity.held_answers import HeldAnswers
from ctxls.activity.sessions import Session, Sessions
from ctxls.attach.hook_notices import NoticeWriter
from ctxls.attach.prompt_intake import PromptIntake
from ctxls.base.errors import CtxlsError
from ctxls.base.pausing import resumed_at
from ctxls.budget.timeline import COMPACTION, Timeline, TimelineEvent
from ctxls.hosts.hooking.events import HookReply, TodoList, ToolReport
from ctxls.task import task_text
from ctxls.task.prompt_record import fingerprint

_LONGEST_TITLE = 80
_LONGEST_TITLE_SOURCE = 10_000  # characters that are masked first, as half a secret is not recognised
_MOST_SCHEDULED = 100
_COMPACTION_LOGGING_SECONDS = 3
_SHORT_OUTPUT = 1_000  # characters: not worth loading the settings for


class HookHandler:
    def __init__(
        self, root: Path, intake: PromptIntake, notices: NoticeWriter, sessions: Sessions, timeline: Timeline
    ) -> None:
        self._intake, self._notices, self._agent_key, self._event = intake, notices, intake.agent_key, intake.event
        self._root, self._sessions, self._timeline = root, sessions, timeline
        self._held = HeldAnswers(sessions)
        self._events: list[TimelineEvent] = []
        self._problem: CtxlsError | None = None  # one that does not stop the hook, and is raised at its end

    def run(self, deliver: Callable[[HookReply], None]) -> None:
        """Pass the reply to `deliver`. Nothing counts as told unless that returns."""
        event, spool = self._event, self._intake.spool
        output, ref = self._trim(event.tool) if event.tool and event.kind == "tool" else (None, None)
        with ExitStack() as transaction:
            try:
                transaction.enter_context(self._sessions.writing())
                session = self._load_session()
            except CtxlsError:
                deliver(self._reply_without_session()._replace(output=output))
                raise
            missed_compaction = spool is not None and spool.has_compaction()
            if missed_compaction:
                self._on_compaction(session)
            self._apply_event(session, ref)
            self._record_prompts(session, self._sessions)
            try:
                context = self._notices.write(self._sessions, session) if event.can_inject else ""
            except CtxlsError as error:
                self._problem, context = error, ""
            if context:
                session.injected_at = time.time()
            deliver(HookReply(context, output, warning=self._intake.warning))
            self._sessions.save(session)
        if spool and missed_compaction:
            spool.drop_compaction()
        if events := self._events + self._notices.injections:
            self._timeline.record_all(self._agent_key, events)
        if problem := self._problem or self._intake.problem:
            raise problem

    def _load_session(self) -> Session:
        event = self._event
        session = self._sessions.find(self._agent_key) or Session(self._agent_key)
        session.needs_prompts |= bool(event.agent) and not session.seen
        self._mark_losses(session)
        session.seen = time.time()
        session.transcript, session.model = event.transcript or session.transcript, event.model or session.model
        session.window, session.title = event.window or session.window, session.title or event.title
        if event.window:
            session.compacts_at = event.compacts_at
        return session

    def _mark_losses(self, session: Session) -> None:
        """Note what the agent may have lost since its last hook, other than by a compaction that was reported."""
        event = self._event
        was_paused = 0 < session.seen < resumed_at() <= time.time()  # it may have compacted unseen
        has_other_transcript = bool(session.transcript) and event.transcript not in ("", session.transcript)
        if was_paused or has_other_transcript or event.kind == "pruned":
            session.mark_task_uncertain()
            self._held.mark_all_evicted(self._agent_key)
        session.needs_prompts |= was_paused or has_other_transcript
        session.has_unrecorded_pause |= was_paused and not event.agent
        if event.undone_since:
            self._held.forget_since(self._agent_key, event.undone_since)
        if event.context_lost or 0 < event.undone_since <= session.injected_at:
            session.mark_task_uncertain()
            session.needs_recap = bool(session.compacted_at)
            session.needs_prompts |= bool(event.agent)

    def _apply_event(self, session: Session, ref: str | None) -> None:
        event = self._event
        if event.kind not in ("before_tool", "tool"):  # a call that was refused has no second event
            self._held.drop_claims(self._agent_key)
        if event.forked_from is not None and not session.prompts:
            session.forked_from = event.forked_from
        if event.compacted_at and session.has_missed(event.compacted_at):
            self._on_compaction(session)
            session.compacted_at = max(session.compacted_at, event.compacted_at)
        if event.kind == "prompt":
            self._on_prompt(session)
        elif event.tool:
            self._on_tool(session, event.tool, ref)
        if event.kind == "compacted" or event.compacting:
            self._on_compaction(session)
        if event.kind == "compacted" and event.can_inject:
            session.compaction_logged_by = session.compacted_at + _COMPACTION_LOGGING_SECONDS

    def _on_compaction(self, session: Session) -> None:
        from ctxls.activity.activity_log import record_compaction

        if record_compaction(self._sessions, session, self._root):
            self._events.append(TimelineEvent(time.time(), COMPACTION, "", 0, {}))

    def _reply_without_session(self) -> HookReply:
        """Record the prompts, and retell them after a compaction, though what the agent was told is not known."""
        event, session = self._event, Session(self._agent_key)
        session.needs_recap = event.kind == "compacted" or event.compacting
        session.needs_prompts = bool(event.agent)
        if session.needs_recap and self._intake.spool:
            self._intake.spool.put_compaction()
        self._record_prompts(session, None)
        if self._intake.warning:
            return HookReply(warning=self._intake.warning)
        if not event.can_inject or not (session.needs_recap or event.kind == "start"):
            return HookReply()
        session.mark_task_uncertain()
        return HookReply(self._notices.write_notice(session, self._intake.task(), [], [], []))

    def _on_prompt(self, session: Session) -> None:
        session.prompts += 1
        if not session.title:
            from ctxls.base.secrets import mask_typed

            title = " ".join(mask_typed(self._event.prompt[:_LONGEST_TITLE_SOURCE]).split())
            session.title = title[:_LONGEST_TITLE].encode(errors="replace").decode()

    def _record_prompts(self, session: Session, sessions: Sessions | None) -> None:
        session.needs_prompts |= session.needs_recap
        try:
            self._intake.record(session, sessions)
        except CtxlsError as error:
            self._problem = error

    def _trim(self, tool: ToolReport) -> tuple[str | None, str | None]:
        """Return what replaces the tool's output and the reference of the original, if it is to be replaced."""
        if not tool.replaceable or tool.kind not in ("shell", "mcp") or len(tool.output) <= _SHORT_OUTPUT:
            return None, None
        from ctxls.attach.hook_trimming import trim_tool_output

        try:
            if trimmed := trim_tool_output(tool, self._agent_key.host, self._intake.settings(), self._intake.outputs()):
                text, event = trimmed
                self._events.append(event)
                return text, event.detail["ref"]
        except CtxlsError as error:
            self._problem = error
        return None, None

    def _on_tool(self, session: Session, tool: ToolReport, ref: str | None) -> None:
        if tool.schedules:
            session.scheduled_prompts = [*session.scheduled_prompts, fingerprint(tool.schedules)][-_MOST_SCHEDULED:]
        if self._event.kind == "before_tool":
            if tool.kind == "own":
                self._held.claim(self._agent_key, tool.call)
        elif tool.kind == "own":
            self._held.confirm_by_output(self._agent_key, tool.call, tool.output)
            if tool.name == "update_task" and (text := task_text.progress_text(self._intake.task())) in tool.output:
                session.known = session.known._replace(progress=text)
        elif tool.plan:
            if not tool.failed:
                self._on_todo_list(session, tool.plan)
        else:
            from ctxls.activity.activity_log import strip_for_log

            self._sessions.add_call(self._agent_key, strip_for_log(tool.call), tool.failed, ref)

    def _on_todo_list(self, session: Session, todos: TodoList) -> None:
        """Copy the list into the task. The agent knows its own list, so this change alone is not told to it."""
        from ctxls.attach.todo_lists import apply_todo_list

        was_up_to_date = session.known.progress == task_text.progress_text(self._intake.task())
        tasks = self._intake.tasks
        task = tasks.change(self._agent_key, lambda task: apply_todo_list(task, todos, session.todo_steps), "agent")
        if was_up_to_date:
            session.known = session.known._replace(progress=task_text.progress_text(task))
