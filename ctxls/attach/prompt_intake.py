"""Adds an attached agent's prompts to the record of its task, and keeps that record true after forks and rewinds."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ctxls.activity.sessions import Session, Sessions
from ctxls.attach.prompt_spool import PromptSpool
from ctxls.base.agent_key import AgentKey
from ctxls.base.errors import CtxlsError, describe_for_log
from ctxls.hosts.hooking.events import HookEvent
from ctxls.task.prompt_record import Prompt
from ctxls.task.state import TaskState
from ctxls.task.store import TaskStore

if TYPE_CHECKING:
    from ctxls.attach.prompt_history_matching import PromptHistory
    from ctxls.base.settings import Settings
    from ctxls.outputs.store import OutputStore

_LONGEST_QUOTE = 80
_PROMPTS_TO_FIND_ORIGIN = 3


class PromptIntake:
    """A prompt goes into the spool before any database is tried, and leaves it once the record has it."""

    def __init__(
        self,
        agent_key: AgentKey,
        event: HookEvent,
        folder: Callable[[], Path],
        settings: "Callable[[], Settings]",
        tasks: TaskStore,
        outputs: "Callable[[], OutputStore]",
    ) -> None:
        self.agent_key, self.event, self.settings, self.tasks, self.outputs = agent_key, event, settings, tasks, outputs
        self.spool: PromptSpool | None = None
        self.warning = ""  # for the user, about a rule that neither the spool nor the record would take
        self.problem: CtxlsError | None = None  # one that did not stop the hook
        self._unrecorded: list[Prompt] = []  # the prompts that the record would not take, which count all the same
        self._unspooled: Prompt | None = None
        self._new = self._parse(event.prompt, event.reply_to) if event.prompt and not agent_key.agent else None
        try:
            self.spool = PromptSpool(folder(), agent_key)
            if self._new:
                self.spool.put(self._new)
        except (CtxlsError, OSError):
            self._unspooled = self._new

    @property
    def is_on(self) -> bool:
        """Say whether prompts are recorded. If not, earlier ones are not retold either, as later ones may undo them."""
        with suppress(CtxlsError):  # a mistake in the settings must lose no prompt
            return self.settings().pin_prompts
        return True

    def _parse(self, text: str, reply_to: str) -> Prompt | None:
        from ctxls.task.prompts.from_message import prompt_from

        if not self.is_on:
            return None
        return prompt_from(text, None, lambda whole: self.outputs().put(whole), reply_to)

    @cached_property
    def _history(self) -> "PromptHistory":
        from ctxls.attach.prompt_history_matching import PromptHistory

        try:
            return PromptHistory(self.event.past_prompts() if self.event.past_prompts else [])
        except Exception as error:  # whatever a host has written, the prompts must still be retold
            self.problem = CtxlsError(f"The host's history could not be read: {describe_for_log(error)}")
            return PromptHistory([])

    def record(self, session: Session, sessions: Sessions | None) -> None:
        """Move the spooled prompts into the record. `sessions` is None if `session` is only a stand-in."""
        spooled = filter(None, [*(self.spool.read() if self.spool else ()), self._unspooled])
        typed = [each for each in spooled if each.fingerprint not in session.scheduled_prompts]
        if self._new and self._new in typed:
            session.mark_rules_sent(self._new.confirmed, self._new.suggested)
        try:
            if self.event.kind != "start":  # an agent that is opened and closed must not take the draft
                self.tasks.adopt(self.agent_key)
            if sessions:
                self._inherit_from_original(session, sessions)
            self._add_to_record(session, typed)
        except CtxlsError as error:  # the task is locked, perhaps
            self._unrecorded = typed
            if self._unspooled and self._unspooled.rules and self._unspooled in typed:
                self.warning = _lost_rule_warning(self._unspooled.rules, error)
            raise
        if self.spool:
            self.spool.drop()

    def _add_to_record(self, session: Session, typed: list[Prompt]) -> None:
        tasks, agent_key = self.tasks, self.agent_key
        earlier = [each for each in typed if each != self._new]
        if session.has_unrecorded_pause and any(each.kind != "gap" for each in tasks.prompts(agent_key)[-1:]):
            earlier.append(Prompt(kind="gap", time=time.time()))
        if earlier:
            tasks.add_prompts(agent_key, earlier)
        session.has_unrecorded_pause = False
        if self.event.past_prompts and (self.event.rewound or session.needs_prompts):
            self._follow_history(session)
        if self._new and self._new in typed:
            tasks.add_prompts(agent_key, [self._new._replace(turn=session.prompts)])

    def _follow_history(self, session: Session) -> None:
        """Drop undone turns from the record. The agent has lost them too, so is not told that their rules are gone."""
        tasks, history = self.tasks, self._history
        before = tasks.read(self.agent_key).constraints
        tasks.rewrite_prompts(self.agent_key, lambda record: history.update(record, self._parse))
        after = (*tasks.read(self.agent_key).constraints, *(self._new.rules if self._new else ()))
        session.forget_rules({rule for rule in before if rule not in after})

    def _inherit_from_original(self, session: Session, sessions: Sessions) -> None:
        """Give a fork its original's prompts and constraints, which go before any of its own."""
        tasks, event, main = self.tasks, self.event, self.agent_key.main
        fork = sessions.find(main) if self.agent_key.agent and event.kind == "start" else session
        if fork is None or fork.forked_from is None:
            return
        origin = fork.forked_from or (event.find_origin() if event.find_origin else "")
        if origin:
            original = AgentKey(main.host, origin)
            task, record = tasks.read(original), tasks.prompts(original, undone_too=True)
            shared = self._history.shared_part(record)
            older, own = task.without_rules_of(record, unless_in=shared), tasks.read(main)
            tasks.rewrite_prompts(main, lambda prompts: _concatenate(shared, prompts))
            tasks.change(main, lambda now: _merge_constraints(now, older, own), "prompt")
            fork.needs_prompts = True
            if older.own_constraints:  # its own are then told again, so that all come in their order
                fork.forget_rules(own.own_constraints)
        if origin or fork.prompts > _PROMPTS_TO_FIND_ORIGIN:
            fork.forked_from = None
            sessions.save(fork)

    def task(self) -> TaskState:
        """Return the task, with the rules of any prompts that could not be recorded."""
        task = self.tasks.read(self.agent_key)
        for prompt in self._unrecorded:
            task = task.with_rules(prompt.confirmed, prompt.suggested)
        return task

    def restore_lost_rules(self, session: Session) -> TaskState:
        """Return the task, after putting back the rules that no one retired: their file was damaged or deleted."""
        task, tasks = self.task(), self.tasks
        missing = {*session.known.rules, *session.known.suggested}.difference(task.constraints)
        if not missing or not (lost := missing - tasks.constraints_ever_given(self.agent_key)):
            return task
        confirmed = [rule for rule in session.known.rules if rule in lost]
        excerpts = [Prompt(rule, kind="excerpt", suggested=(rule,)) for rule in session.known.suggested if rule in lost]
        tasks.rewrite_prompts(self.agent_key, lambda record: excerpts + record)
        return tasks.change(self.agent_key, lambda task: task.with_rules(confirmed), "prompt")

    def prompts(self) -> list[Prompt]:
        return [*self.tasks.prompts(self.agent_key), *self._unrecorded]

    def count_held(self) -> int:
        """Return how many of the newest prompts the agent still has."""
        stored = [*self.tasks.prompts(self.agent_key, undone_too=True), *self._unrecorded]
        kept = [each for each in stored if each.kind != "undone"]
        has_new = self._new and kept and kept[-1].time == self._new.time  # the host's history does not show it yet
        return self._history.count_held(stored[:-1]) + 1 if has_new else self._history.count_held(stored)


def _concatenate(older: list[Prompt], own: list[Prompt]) -> list[Prompt]:
    turns = max((each.turn or 0 for each in older), default=0)
    return [*older, *(each._replace(turn=turns + (each.turn or 0)) for each in own)]


def _merge_constraints(now: TaskState, older: TaskState, own: TaskState) -> TaskState:
    """Return `now` with just the constraints of the other two, so that what the original retired stays retired."""
    bare = now._replace(own_constraints=(), suggested_constraints=())
    both = bare.with_rules(older.own_constraints, older.suggested_constraints)
    return both.with_rules(own.own_constraints, own.suggested_constraints)


def _lost_rule_warning(rules: tuple[str, ...], error: CtxlsError) -> str:
    quoted = rules[0] if len(rules[0]) <= _LONGEST_QUOTE else f"{rules[0][:_LONGEST_QUOTE]}…"
    more = f" and {len(rules) - 1} more" if len(rules) > 1 else ""
    return f"ctxls could not keep “{quoted}”{more}, which a compaction may lose. {error} Then say it again."
