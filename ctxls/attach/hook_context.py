"""Gathers the context that a hook adds for an attached agent. What few hooks need is imported where it is used."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from ctxls.activity.holdings import Holdings
from ctxls.activity.sessions import QueuedPack, Session, Sessions
from ctxls.attach.notices import NoticeContent, write_notice
from ctxls.attach.prompt_intake import PromptIntake
from ctxls.budget.timeline import INJECT
from ctxls.hosts import host_named
from ctxls.task.notice_mark import as_notice

if TYPE_CHECKING:
    from ctxls.outputs.store import OutputStore
    from ctxls.task.note_service import NoteService
    from ctxls.task.notes import NoteStore

TimelineEntry = tuple[str, str, int, dict[str, object]]  # its kind, label, tokens and detail

_LATER_PROMPT_BYTES = 30_000  # of prompts that do not fit one hook's reply, and go with the next ones


class HookContext:
    def __init__(
        self,
        intake: PromptIntake,
        notes: "Callable[[], NoteStore]",
        note_service: "Callable[[], NoteService]",
        outputs: "Callable[[], OutputStore]",
    ) -> None:
        self._intake, self._agent_key, self._event = intake, intake.agent_key, intake.event
        self._notes, self._note_service, self._outputs = notes, note_service, outputs
        self._most_bytes = host_named(self._agent_key.host).context_bytes
        self.injections: list[TimelineEntry] = []

    def write(self, sessions: Sessions, session: Session) -> str:
        """Return what the agent does not know yet, and note in `session` that it was told."""
        if self._event.kind == "start" and not (session.prompts or self._agent_key.agent):
            return ""  # its first prompt is in the same request
        task, notes = self._intake.restore_lost_rules(session), self._notes().all()
        content = NoticeContent(task, [note.text for note in notes if note.pinned])
        content = self._with_prompts(content, session, _LATER_PROMPT_BYTES)
        if any(not note.pinned for note in notes) and (session.needs_recap or session.known.phase != task.phase):
            subject = "\n".join([task.goal, task.current_step, session.title, self._event.prompt[:2_000]])
            content = content._replace(recalled=list(map(str, self._note_service().recall(subject, pinned_too=False))))
        if session.needs_recap:
            served = Holdings(sessions).all(self._agent_key)
            content = content._replace(lost_packs=[each.label for each in served if each.state == "gone"])
        label = "The task's record, after a compaction" if session.needs_recap else "The task's record, on change"
        rules_before = set(session.rule_times)
        if text := write_notice(session, content, self._most_bytes, self._how_to_show_task):
            self._record_injection(label, text, [rule for rule in session.rule_times if rule not in rules_before])
        if self._event.kind == "prompt":
            for pack in sessions.queued_packs(self._agent_key):
                pack_text = self._deliver_pack(sessions, pack, self._most_bytes - len(text.encode()))
                text = f"{text}\n\n{pack_text}" if text else pack_text
        return text

    def write_without_session(self, stand_in: Session) -> str:
        """Return the task and the prompts for an agent whose session cannot be read."""
        stand_in.mark_task_uncertain()
        content = self._with_prompts(NoticeContent(self._intake.task(), []), stand_in, later_bytes=0)
        return write_notice(stand_in, content, self._most_bytes, self._how_to_show_task)

    def _with_prompts(self, content: NoticeContent, session: Session, later_bytes: int) -> NoticeContent:
        """Add the user's prompts, if the agent needs any. Up to `later_bytes` of them may be left for later hooks."""
        suggested = content.task.suggested_constraints
        if session.compacted_at and any(rule in session.known.rules for rule in suggested):
            session.needs_prompts = True  # a suggestion was told as binding, before a migration
        if not (session.needs_prompts or session.unsent_prompts):
            return content
        if not self._intake.is_on:
            session.needs_prompts, session.unsent_prompts = False, []
            return content
        from ctxls.task.prompts import rendering

        if not session.needs_prompts:
            unsent = set(session.unsent_prompts)
            rest = [prompt for prompt in self._intake.tasks().prompts(self._agent_key) if prompt.key in unsent]
            return content._replace(retell=partial(rendering.render_deferred_prompts, rest))
        if self._agent_key.agent:
            record = self._intake.tasks().prompts(self._agent_key)
            return content._replace(retell=partial(rendering.render_for_sub_agent, record, suggested))
        record, held = self._intake.prompts_and_held_count()
        originals = rendering.Originals(self._outputs().put, self._outputs().program)
        retell = partial(rendering.render_prompts, record, originals=originals, held=held, later=later_bytes)
        return content._replace(prompts=record, retell=retell)

    def _deliver_pack(self, sessions: Sessions, pack: QueuedPack, free_bytes: int) -> str:
        answer, text = pack.answer, pack.answer.text
        sessions.dequeue_pack(self._agent_key, answer.label)
        if len(text.encode()) + 2 > free_bytes and (ref := self._outputs().put(text)):
            answer = answer._replace(sections=[])  # it may go unread, so the agent is never told that it has it
            text = as_notice(
                f"The user sent {answer.label} with this prompt. "
                f"Read it first, with read_ref or `{self._outputs().program()} ref {ref} --all`."
            )
        Holdings(sessions).add_injected(self._agent_key, answer, pack.scopes)
        self._record_injection(answer.label, text, [])
        return text

    def _record_injection(self, label: str, text: str, rules: list[str]) -> None:
        from ctxls.base.tokens.estimate import estimate

        self.injections.append((INJECT, label, estimate(text), {"constraints": rules}))

    def _how_to_show_task(self) -> str:
        program = self._outputs().program()
        return f"call update_task with no arguments, or run `{program} task show --conversation {self._agent_key}`"
