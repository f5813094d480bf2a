"""The context that a hook adds for an attached agent. What few hooks need is imported where it is used."""

from functools import partial

from ctxls.activity.holdings import Holdings
from ctxls.activity.sessions import Posted, Session
from ctxls.attach import notices
from ctxls.attach.prompt_intake import PromptIntake
from ctxls.base.agent_key import AgentKey
from ctxls.budget.timeline import INJECT
from ctxls.hosts import host_named
from ctxls.hosts.events import HookEvent
from ctxls.stores import Stores
from ctxls.task.notice_mark import NOTICE_MARK

TimelineEntry = tuple[str, str, int, dict[str, object]]  # its kind, label, tokens and detail

_MORE_PROMPT_BYTES = 30_000  # of prompts that do not fit one hook, and go with the next ones


class HookContext:
    def __init__(self, stores: Stores, agent_key: AgentKey, event: HookEvent, intake: PromptIntake) -> None:
        self._stores, self._agent_key, self._event, self._intake = stores, agent_key, event, intake
        self._room = host_named(agent_key.host).context_bytes
        self.injections: list[TimelineEntry] = []

    def news(self, session: Session) -> str:
        """Return what the agent does not know yet, and note in `session` that it was told."""
        stores, agent_key = self._stores, self._agent_key
        if self._event.kind == "start" and not (session.prompts or agent_key.agent):
            return ""  # its first prompt is in the same request
        task = self._intake.with_lost_rules(session)
        known = stores.notes.all()
        facts = notices.NoticeFacts(task, [note.text for note in known if note.pinned])
        facts = self._with_prompts(facts, session, is_stored=True)
        if any(not note.pinned for note in known) and (session.owed or session.phase != task.phase):
            subject = "\n".join([task.goal, task.current_step, session.title, self._event.prompt[:2_000]])
            facts = facts._replace(recalled=list(map(str, stores.note_service.recall(subject, pinned_too=False))))
        session.phase, label = task.phase, "after a compaction" if session.owed else "on change"
        if session.owed:
            gone = (each.label for each in Holdings(stores.sessions).all(agent_key) if each.state == "gone")
            facts = facts._replace(gone=list(gone))
        before = session.rules | session.suggestions
        text = notices.tell(session, facts, self._room, self._show_task)
        if text:
            rules = [rule for rule, at in (session.rules | session.suggestions).items() if at and not before.get(rule)]
            self._note_injected(f"The task's record, {label}", text, rules)
        for posted in stores.sessions.waiting(agent_key) if self._event.kind == "prompt" else ():
            text = "\n\n".join(filter(None, [text, self._posted(posted, self._room - len(text.encode()))]))
        return text

    def without_session(self, stand_in: Session) -> str:
        """Return the task and the prompts for an agent of which it is not known what it was told."""
        stand_in.forget_told()
        facts = self._with_prompts(notices.NoticeFacts(self._intake.task(), []), stand_in, is_stored=False)
        return notices.tell(stand_in, facts, self._room, self._show_task)

    def _with_prompts(self, facts: notices.NoticeFacts, session: Session, *, is_stored: bool) -> notices.NoticeFacts:
        if any(rule in session.rules for rule in facts.task.suggested_constraints) and session.compacted:
            session.needs_prompts = True  # it was told as binding, before a migration
        if not (session.needs_prompts or session.untold_prompts):
            return facts
        if not self._intake.is_on:
            session.needs_prompts, session.untold_prompts = False, []
            return facts
        from ctxls.task.prompts.rendering import (
            Originals,
            render_deferred_prompts,
            render_for_sub_agent,
            render_prompts,
        )

        if not session.needs_prompts:
            untold = set(session.untold_prompts)
            rest = [prompt for prompt in self._stores.tasks.prompts(self._agent_key) if prompt.key in untold]
            return facts._replace(retell=partial(render_deferred_prompts, rest))
        if self._agent_key.agent:
            record = self._stores.tasks.prompts(self._agent_key)
            return facts._replace(retell=partial(render_for_sub_agent, record, facts.task.suggested_constraints))
        record, held = self._intake.record()
        outputs = self._stores.outputs.of(self._agent_key)
        originals = Originals(outputs.put, outputs.program)
        retell = partial(
            render_prompts, record, originals=originals, held=held, later=_MORE_PROMPT_BYTES if is_stored else 0
        )
        return facts._replace(prompts=record, retell=retell)

    def _posted(self, posted: Posted, room: int) -> str:
        from ctxls.code.packs.pack_parser import parse_source

        label, pack, paths = posted.label, posted.text, list(parse_source(posted.text))
        self._stores.sessions.unpost(self._agent_key, label)
        if len(pack.encode()) + 2 > room and (ref := self._stores.outputs.of(self._agent_key).put(pack)):
            posted = posted._replace(text="")  # it may go unread, so the agent is never told that it has it
            pack = (
                f"{NOTICE_MARK} The user sent {label} with this prompt. "
                f"Read it first, with read_ref or `{self._stores.outputs.program()} ref {ref} --all`."
            )
        Holdings(self._stores.sessions).hand_over(self._agent_key, posted, paths)
        self._note_injected(label, pack, [])
        return pack

    def _note_injected(self, label: str, text: str, rules: list[str]) -> None:
        from ctxls.base.tokens.estimate import estimate

        self.injections.append((INJECT, label, estimate(text), {"constraints": rules}))

    def _show_task(self) -> str:
        program = self._stores.outputs.program()
        return f"call update_task with no arguments, or run `{program} task show --conversation {self._agent_key}`"
