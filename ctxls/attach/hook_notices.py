"""Writes what a hook adds for an attached agent: only what it does not know, constraints first, within a size limit.

What few hooks need is imported where it is used.
"""

import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ctxls.activity.held_answers import HeldAnswers
from ctxls.activity.sessions import QueuedPack, Session, Sessions
from ctxls.attach.prompt_intake import PromptIntake
from ctxls.base.secrets import mask_secrets
from ctxls.budget.timeline import INJECT, TimelineEvent
from ctxls.hosts import host_named
from ctxls.task import task_text
from ctxls.task.notes import NoteStore
from ctxls.task.notice_mark import as_notice
from ctxls.task.prompt_record import retired_rules
from ctxls.task.state import TaskState

if TYPE_CHECKING:
    from ctxls.task.note_service import NoteService

_RECAP = as_notice("The history was compacted. This is from the task's record, and is not a new request.")
_RESERVED_BYTES = 400  # to say what was left out
_LIST_BYTES = 1_500
_LEDGER_SHARE = 0.2  # of the host's limit, which the user's prompts leave for what the agent did
_LATER_PROMPT_BYTES = 30_000  # of prompts that do not fit one hook's reply, and go with the next ones


class _BoundedText:
    """Collects lines for as long as they fit a number of bytes."""

    def __init__(self, free_bytes: int) -> None:
        self.lines: list[str] = []
        self.free_bytes = free_bytes

    def add(self, text: str) -> bool:
        text = mask_secrets(text)  # format 1 stored rules unmasked
        if (size := len(text.encode(errors="replace")) + 1) > self.free_bytes:
            return False
        self.lines.append(text)
        self.free_bytes -= size
        return True

    def add_list(self, heading: str, items: Sequence[str], most_bytes: int = _LIST_BYTES) -> None:
        """Add the items that fit, and say how many do not."""
        part = _BoundedText(min(most_bytes, self.free_bytes) - 30)
        if items and part.add(heading) and (taken := sum(part.add(f"- {each}") for each in items)):
            if taken < len(items):
                part.lines.append(f"- and {len(items) - taken:,} more")
            self.add("\n".join(part.lines))


class NoticeWriter:
    def __init__(self, intake: PromptIntake, notes: NoteStore, recall: "Callable[[], NoteService]"):
        self._intake, self._agent_key, self._notes, self._recall = intake, intake.agent_key, notes, recall
        self._most_bytes = host_named(self._agent_key.host).context_bytes
        self.injections: list[TimelineEvent] = []

    def write(self, sessions: Sessions, session: Session) -> str:
        """Return what the agent does not know yet, and note in `session` that it was told."""
        event, recalled = self._intake.event, []
        if event.kind == "start" and not (session.prompts or event.agent):
            return ""  # its first prompt is in the same request
        task, notes = self._intake.restore_lost_rules(session), self._notes.all()
        if any(not note.pinned for note in notes) and (session.needs_recap or session.known.phase != task.phase):
            subject = "\n".join([task.goal, task.current_step, session.title, event.prompt[:2_000]])
            recalled = list(map(str, self._recall().recall(subject, pinned_too=False)))
        served = HeldAnswers(sessions).all(self._agent_key) if session.needs_recap else []
        lost_packs = [each.label for each in served if each.state == "gone"]
        label = "The task's record, after a compaction" if session.needs_recap else "The task's record, on change"
        rules_before, facts = set(session.rule_times), [note.text for note in notes if note.pinned]
        if text := self.write_notice(session, task, facts, recalled, lost_packs):
            self._record_injection(label, text, [rule for rule in session.rule_times if rule not in rules_before])
        for pack in sessions.queued_packs(self._agent_key) if event.kind == "prompt" else ():
            pack_text = self._deliver_pack(sessions, pack, self._most_bytes - len(text.encode()))
            text = f"{text}\n\n{pack_text}" if text else pack_text
        return text

    def write_notice(
        self, session: Session, task: TaskState, facts: list[str], recalled: list[str], lost_packs: list[str]
    ) -> str:
        """Return the notice, and note in `session` that it was told. Rules that do not fit go with the next hook."""
        most_bytes, news = self._most_bytes, session.known.news(task, facts)
        notice = _BoundedText(most_bytes - _RESERVED_BYTES)
        if news.unconfirmed and session.compacted_at:
            session.needs_prompts = True  # by which to judge the suggestions that were told as binding
        if (session.needs_prompts or session.unsent_prompts) and not self._intake.is_on:
            session.needs_prompts, session.unsent_prompts = False, []
        record = self._intake.prompts() if session.needs_prompts and not self._agent_key.agent else []
        is_complete = _add_constraints(notice, session, news.rules)
        withdrawn = dict.fromkeys(news.withdrawn + retired_rules(record, task.constraints))
        notice.add_list(task_text.WITHDRAWN, list(withdrawn), most_bytes)
        if session.compacted_at:
            notice.add_list(task_text.UNCONFIRMED, news.unconfirmed, most_bytes)
        if news.progress is not None and not notice.add(news.progress or task_text.NO_PROGRESS):
            notice.add(task_text.short_text(task.without_constraints()))
            is_complete = False
        notice.add_list("Project facts:", news.facts, most_bytes)
        session.forget_rules(news.withdrawn)
        known = session.known.without_rules(news.unconfirmed).with_rules((), news.unconfirmed).with_facts(facts)
        session.known = known._replace(progress=task_text.progress_text(task), phase=task.phase)
        # If the rest has taken most of the limit, the prompts go with the next hook.
        if (session.needs_prompts or session.unsent_prompts) and notice.free_bytes >= most_bytes / 2:
            ledger = _BoundedText(ledger_limit := int(most_bytes * _LEDGER_SHARE))
            _add_ledger(ledger, session, lost_packs)
            self._add_prompts(notice, session, task, notice.free_bytes - (ledger_limit - ledger.free_bytes) - 2)
        _add_ledger(notice, session, lost_packs)
        notice.add_list("Notes from earlier work:", recalled, most_bytes)
        heading, session.needs_recap = _RECAP if session.needs_recap else task_text.NEWS, False
        if (lines := list(filter(None, notice.lines))) and not is_complete:
            command = f"{self._intake.outputs().program()} task show --conversation {self._agent_key}"
            how = f"call update_task with no arguments, or run `{command}`"
            lines.append(f"There is more than fits here. Before you go on, read it all: {how}")
        return "\n".join([heading, *lines]).rstrip() if lines else ""

    def _add_prompts(self, notice: _BoundedText, session: Session, task: TaskState, most_bytes: int) -> None:
        from ctxls.task.prompts import rendering

        record, store = self._intake.prompts(), self._intake.outputs()
        if not session.needs_prompts:
            deferred = [prompt for prompt in record if prompt.key in session.unsent_prompts]
            text, unsent = rendering.render_deferred_prompts(deferred, most_bytes)
        elif self._agent_key.agent:
            text, unsent = rendering.render_for_sub_agent(record, task.suggested_constraints, most_bytes)
        else:
            later = _LATER_PROMPT_BYTES if session.seen else 0  # a stand-in session is not saved for later hooks
            originals, held = rendering.Originals(store.put, store.program), self._intake.count_held()
            text, unsent = rendering.render_prompts(record, most_bytes, originals, held=held, later=later)
        if text:
            notice.add(f"{text}\n")
        session.mark_rules_sent((), [rule for rule in task.suggested_constraints if rule in text])
        session.needs_prompts, session.unsent_prompts = False, [prompt.key for prompt in unsent]

    def _deliver_pack(self, sessions: Sessions, pack: QueuedPack, free_bytes: int) -> str:
        answer, text = pack.answer, pack.answer.text
        sessions.dequeue_pack(self._agent_key, answer.label)
        if len(text.encode()) + 2 > free_bytes and (ref := self._intake.outputs().put(text)):
            answer = answer._replace(sections=[])  # it may go unread, so the agent is never told that it has it
            how = f"with read_ref or `{self._intake.outputs().program()} ref {ref} --all`"
            text = as_notice(f"The user sent {answer.label} with this prompt. Read it first, {how}.")
        HeldAnswers(sessions).add_injected(self._agent_key, answer, pack.scopes)
        self._record_injection(answer.label, text, [])
        return text

    def _record_injection(self, label: str, text: str, rules: list[str]) -> None:
        from ctxls.base.tokens.estimate import estimate

        self.injections.append(TimelineEvent(time.time(), INJECT, label, estimate(text), {"constraints": rules}))


def _add_constraints(notice: _BoundedText, session: Session, rules: list[str]) -> bool:
    """Add them in order, up to the first that does not fit. Return whether they all fitted."""
    if rules:
        notice.add(task_text.RULES)
    all_fit, most_bytes, sent = True, notice.free_bytes, []
    for rule in rules:
        all_fit = all_fit and notice.add(f"- {rule}")
        if all_fit or len(rule.encode()) + 3 > most_bytes:  # one that will never fit is pointed to, once
            sent.append(rule)
    session.mark_rules_sent(sent)
    return all_fit


def _add_ledger(notice: _BoundedText, session: Session, lost_packs: list[str]) -> None:
    """Add what the agent did before a compaction, if it needs a recap."""
    if not session.needs_recap:
        return
    changed = [f"{path} ({times} times)" if times > 1 else path for path, times in session.changed.items()]
    lost = [*(read.label for read in session.lost_reads), *lost_packs]
    for heading, names in (
        ("Files that you have changed:", changed),
        ("You no longer hold this code. Before you rely on it, get it again with get_project_context or a read:", lost),
    ):
        # Without line breaks, nothing that an agent writes can pose as a constraint.
        notice.add_list(heading, [" ".join(name.splitlines()) for name in reversed(names)])
    commands = [f"{line} → {outcome}" if outcome else line for line, outcome in reversed(session.commands.items())]
    notice.add_list("Commands that you have run, the latest first:", commands)
