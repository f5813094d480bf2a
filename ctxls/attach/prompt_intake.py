"""Taking an attached agent's prompts into the record of its task."""

import time
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from ctxls.activity.sessions import Session
from ctxls.attach.prompt_spool import Spool
from ctxls.base.agent_key import AgentKey
from ctxls.base.errors import CtxlsError, loggable
from ctxls.hosts.events import HookEvent
from ctxls.stores import Stores
from ctxls.task.prompt_record import Prompt
from ctxls.task.state import TaskState

if TYPE_CHECKING:
    from ctxls.attach.past_prompts import PromptHistory

_LONGEST_QUOTE = 80
_PROMPTS_TO_FIND_ORIGIN = 3


class PromptIntake:
    """A prompt goes into the spool before any database is tried, and leaves it once the record has it."""

    def __init__(self, stores: Stores, agent_key: AgentKey, event: HookEvent) -> None:
        self._stores, self._agent_key, self._event = stores, agent_key, event
        self.spool: Spool | None = None
        self.warning = ""  # of a rule that neither the spool nor the record would take
        self.problem: CtxlsError | None = None  # one that did not stop the hook
        self._waiting: list[Prompt] = []  # what the record would not take, which counts all the same
        self._unspooled: Prompt | None = None
        self._new = self._read(event.prompt, event.reply_to) if event.prompt and not agent_key.agent else None
        try:
            self.spool = Spool(stores.folder, agent_key)
            if self._new:
                self.spool.put(self._new)
        except (CtxlsError, OSError):
            self._unspooled = self._new

    @property
    def is_on(self) -> bool:
        """If not, what was recorded earlier is not retold either, as its later prompts are unknown."""
        with suppress(CtxlsError):  # a mistake in the settings must lose no prompt
            return self._stores.settings().pin_prompts
        return True

    def _read(self, text: str, reply_to: str) -> Prompt | None:
        from ctxls.task.prompts.from_message import prompt_from

        if not self.is_on:
            return None
        return prompt_from(text, None, lambda whole: self._stores.outputs.of(self._agent_key).put(whole), reply_to)

    @cached_property
    def _history(self) -> "PromptHistory":
        from ctxls.attach.past_prompts import PromptHistory

        try:
            return PromptHistory(self._event.past_prompts() if self._event.past_prompts else [])
        except Exception as error:  # whatever a host has written, the prompts must still be retold
            self.problem = CtxlsError(f"The host's history could not be read: {loggable(error)}")
            return PromptHistory([])

    def take_in(self, session: Session, *, is_stored: bool) -> None:
        """`is_stored` is false for a session that stands in for one that cannot be read."""
        spooled = filter(None, [*(self.spool.read() if self.spool else ()), self._unspooled])
        typed = [each for each in spooled if each.fingerprint not in session.scheduled]
        if self._new and self._new in typed:
            session.rules |= dict.fromkeys(self._new.confirmed, time.time())
            session.suggestions |= dict.fromkeys(self._new.suggested, time.time())
        try:
            if self._event.kind != "start":  # an agent that is opened and closed must not take the draft
                self._stores.tasks.adopt(self._agent_key)
            if is_stored:
                self._inherit(session)
            self._record(session, typed)
        except CtxlsError as error:  # the task is locked, perhaps
            self._waiting = typed
            if self._unspooled and self._unspooled.rules and self._unspooled in typed:
                self.warning = _not_kept(self._unspooled.rules, error)
            raise
        if self.spool:
            self.spool.drop()

    def _record(self, session: Session, typed: list[Prompt]) -> None:
        tasks, agent_key = self._stores.tasks, self._agent_key
        earlier = [each for each in typed if each != self._new]
        if session.missed_prompts and any(each.kind != "gap" for each in tasks.prompts(agent_key)[-1:]):
            earlier.append(Prompt(kind="gap", time=time.time()))
        if earlier:
            tasks.add_prompts(agent_key, earlier)
        session.missed_prompts = False
        if self._event.past_prompts and (self._event.rewound or session.needs_prompts):
            self._follow_history(session)
        if self._new and self._new in typed:
            tasks.add_prompts(agent_key, [self._new._replace(turn=session.prompts)])

    def _follow_history(self, session: Session) -> None:
        """The agent has lost an undone turn too, so it is not told that the rules of that turn are withdrawn."""
        tasks, history = self._stores.tasks, self._history
        before = tasks.read(self._agent_key).constraints
        tasks.rewrite_prompts(self._agent_key, lambda record: history.applied_to(record, self._read))
        after = (*tasks.read(self._agent_key).constraints, *(self._new.rules if self._new else ()))
        session.never_told({rule for rule in before if rule not in after})

    def _inherit(self, session: Session) -> None:
        """A fork takes over its original's prompts and constraints. They are older than any of its own."""
        stores, event, main = self._stores, self._event, self._agent_key.main
        fork = stores.sessions.find(main) if self._agent_key.agent and event.kind == "start" else session
        if fork is None or fork.forked_from is None:
            return
        origin = fork.forked_from or (event.origin() if event.origin else "")
        if origin:
            original = AgentKey(main.host, origin)
            task, record = stores.tasks.read(original), stores.tasks.prompts(original, undone_too=True)
            shared = self._history.inherited(record)
            older, own = task.without_rules_of(record, unless_in=shared), stores.tasks.read(main)
            stores.tasks.rewrite_prompts(main, lambda prompts: _after(shared, prompts))
            stores.tasks.change(main, lambda now: _with_older(now, older, own), "prompt")
            fork.needs_prompts = True
            if older.own_constraints:  # they are all told, in their order
                fork.rules = {rule: at for rule, at in fork.rules.items() if rule not in own.own_constraints}
        if origin or fork.prompts > _PROMPTS_TO_FIND_ORIGIN:
            fork.forked_from = None
            stores.sessions.save(fork)

    # What the agent is told

    def task(self) -> TaskState:
        task = self._stores.tasks.read(self._agent_key)
        for prompt in self._waiting:
            task = task.with_rules(prompt.confirmed, prompt.suggested)
        return task

    def with_lost_rules(self, session: Session) -> TaskState:
        """Return the task, after putting back the rules that no one retired: their file was damaged or deleted."""
        task, tasks = self.task(), self._stores.tasks
        missing = {*session.rules, *session.suggestions}.difference(task.constraints)
        if not missing or not (lost := missing - tasks.ever_pinned(self._agent_key)):
            return task
        confirmed = [rule for rule in session.rules if rule in lost]
        excerpts = [Prompt(rule, kind="excerpt", suggested=(rule,)) for rule in session.suggestions if rule in lost]
        tasks.rewrite_prompts(self._agent_key, lambda record: excerpts + record)
        return tasks.change(self._agent_key, lambda task: task.with_rules(confirmed), "prompt")

    def record(self) -> tuple[list[Prompt], int]:
        """Return the prompts, and how many of the newest the agent still has."""
        stored = [*self._stores.tasks.prompts(self._agent_key, undone_too=True), *self._waiting]
        record = [each for each in stored if each.kind != "undone"]
        has_new = bool(self._new and record and record[-1].time == self._new.time)
        return record, self._history.held(stored[:-1]) + 1 if has_new else self._history.held(stored)


def _after(older: list[Prompt], own: list[Prompt]) -> list[Prompt]:
    turns = max((each.turn or 0 for each in older), default=0)
    return [*older, *(each._replace(turn=turns + (each.turn or 0)) for each in own)]


def _with_older(now: TaskState, older: TaskState, own: TaskState) -> TaskState:
    """Return it with just the constraints of those two, so that what the original retired stays retired."""
    bare = now._replace(own_constraints=(), suggested_constraints=())
    both = bare.with_rules(older.own_constraints, older.suggested_constraints)
    return both.with_rules(own.own_constraints, own.suggested_constraints)


def _not_kept(rules: tuple[str, ...], error: CtxlsError) -> str:
    quoted = rules[0] if len(rules[0]) <= _LONGEST_QUOTE else f"{rules[0][:_LONGEST_QUOTE]}…"
    more = f" and {len(rules) - 1} more" if len(rules) > 1 else ""
    return f"ctxls could not keep “{quoted}”{more}, which a compaction may lose. {error} Then say it again."
