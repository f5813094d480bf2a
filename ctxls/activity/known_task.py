"""Records what an agent has been told of its task, so that only the changes need to be sent.

Every hook imports this module, so it imports nothing slow.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from ctxls.task.state import TaskState
from ctxls.task.task_text import progress_text

_UNCERTAIN_PROGRESS = "?"  # differs from the text of every task, even an empty one


class TaskNews(NamedTuple):
    """How a task differs from what an agent knows of it."""

    rules: list[str]  # confirmed constraints that it lacks
    facts: list[str]  # pinned notes that it lacks
    withdrawn: list[str]  # constraints and facts that it was told, and that no longer hold
    unconfirmed: list[str]  # constraints that it was told are binding, and that are now only suggestions
    progress: str | None  # the goal, steps and decisions, or None if they have not changed


class KnownTask(NamedTuple):
    rules: tuple[str, ...] = ()  # the constraints that it was told are binding
    suggested: tuple[str, ...] = ()  # the suggested constraints, which it gets only within the user's prompts
    facts: tuple[str, ...] = ()
    uncertain: tuple[str, ...] = ()  # the rules and facts that it may have lost since
    progress: str = ""
    phase: str = ""  # empty before the task's first request

    @classmethod
    def of(cls, task: TaskState, facts: Iterable[str]) -> "KnownTask":
        """Return the knowledge of an agent that is up to date."""
        return cls(
            task.confirmed_constraints, task.suggested_constraints, tuple(facts), (), progress_text(task), task.phase
        )

    def news(self, task: TaskState, facts: Sequence[str]) -> TaskNews:
        ever_told, current = dict.fromkeys((*self.rules, *self.suggested, *self.facts)), {*task.constraints, *facts}
        text = progress_text(task)
        return TaskNews(
            rules=[rule for rule in task.confirmed_constraints if rule not in self.rules or rule in self.uncertain],
            facts=[fact for fact in facts if fact not in self.facts or fact in self.uncertain],
            withdrawn=[each for each in ever_told if each not in current],
            unconfirmed=[rule for rule in self.rules if rule in task.suggested_constraints],
            progress=None if text == self.progress else text,
        )

    def with_rules(self, confirmed: Collection[str], suggested: Collection[str] = ()) -> "KnownTask":
        return self._replace(
            rules=tuple(dict.fromkeys((*self.rules, *confirmed))),
            suggested=tuple(dict.fromkeys((*self.suggested, *suggested))),
            uncertain=_without(self.uncertain, confirmed),
        )

    def without_rules(self, rules: Collection[str]) -> "KnownTask":
        return self._replace(rules=_without(self.rules, rules), suggested=_without(self.suggested, rules))

    def with_facts(self, facts: Iterable[str]) -> "KnownTask":
        """Return it with these facts in place of the earlier ones."""
        still_uncertain = tuple(each for each in self.uncertain if each in self.rules)
        return self._replace(facts=tuple(facts), uncertain=still_uncertain)

    def as_uncertain(self) -> "KnownTask":
        """Return it with everything to be told again. Nothing is dropped, as the agent may still obey any of it."""
        text = _UNCERTAIN_PROGRESS if self.progress else ""
        return self._replace(uncertain=(*self.rules, *self.facts), progress=text)


def _without(items: tuple[str, ...], unwanted: Collection[str]) -> tuple[str, ...]:
    return tuple(each for each in items if each not in unwanted)
