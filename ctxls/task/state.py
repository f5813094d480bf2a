"""Defines the state of a task: its goal, steps, decisions and constraints."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, cast

from ctxls.task.prompt_record import Prompt

if TYPE_CHECKING:
    from ctxls.protocol.task_records import Phase, TaskFields

PHASES = ("understand", "plan", "execute", "verify")


class Rejected(NamedTuple):
    approach: str
    why: str

    def __str__(self) -> str:
        return f"{self.approach} ({self.why})" if self.why else self.approach


class TaskState(NamedTuple):
    goal: str = ""
    current_step: str = ""
    completed: tuple[str, ...] = ()
    pending: tuple[str, ...] = ()
    decisions: tuple[str, ...] = ()
    rejected: tuple[Rejected, ...] = ()
    phase: str = PHASES[0]
    project_constraints: tuple[str, ...] = ()
    inherited_constraints: tuple[str, ...] = ()  # a sub-agent inherits those of its conversation
    own_constraints: tuple[str, ...] = ()
    suggested_constraints: tuple[str, ...] = ()  # they bind nobody until the user confirms them
    written_by_agent: tuple[str, ...] = ()  # the goal and steps that an agent wrote, and so may remove

    @property
    def confirmed_constraints(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.project_constraints + self.inherited_constraints + self.own_constraints))

    @property
    def constraints(self) -> tuple[str, ...]:
        """Return the confirmed constraints, and then the suggested ones."""
        return self.confirmed_constraints + self.suggested_constraints

    @property
    def steps(self) -> tuple[str, ...]:
        """Return all the steps, in the order in which they are numbered."""
        return (*self.completed, *([self.current_step] if self.current_step else []), *self.pending)

    def was_written_by_user(self, goal_or_step: str) -> bool:
        return bool(goal_or_step) and goal_or_step not in self.written_by_agent

    def as_agents_change_of(self, before: "TaskState") -> "TaskState":
        """Return this state with what is new in it marked as the agent's."""
        users = {each for each in (before.goal, *before.steps) if before.was_written_by_user(each)}
        return self._replace(written_by_agent=tuple(each for each in (self.goal, *self.steps) if each not in users))

    def without_constraints(self) -> "TaskState":
        return self._replace(
            project_constraints=(), inherited_constraints=(), own_constraints=(), suggested_constraints=()
        )

    def with_rules(self, confirmed: Sequence[str], suggested: Sequence[str] = ()) -> "TaskState":
        """Return the state with these rules added. A rule that the user repeats moves to the end."""
        outer = self.project_constraints + self.inherited_constraints
        own = _appended(self.own_constraints, confirmed, outer)
        suggestions = _appended(self.suggested_constraints, suggested, outer + own)
        return self._replace(own_constraints=own, suggested_constraints=suggestions)

    def deduplicated(self) -> "TaskState":
        """Return the state without the suggestions that are confirmed already."""
        confirmed = self.confirmed_constraints
        return self._replace(suggested_constraints=_appended(self.suggested_constraints, (), confirmed))

    def without_rules_of(self, prompts: Sequence[Prompt], *, unless_in: Sequence[Prompt]) -> "TaskState":
        """Drop the rules that only those prompts gave. A suggestion that the user has since confirmed stays."""
        confirmed = {rule for each in prompts for rule in each.confirmed}
        confirmed -= {rule for each in unless_in for rule in each.confirmed}
        suggested = {rule for each in prompts for rule in each.suggested}
        suggested -= {rule for each in unless_in for rule in each.suggested}
        return self._replace(
            own_constraints=tuple(rule for rule in self.own_constraints if rule not in confirmed),
            suggested_constraints=tuple(rule for rule in self.suggested_constraints if rule not in suggested),
        )

    def restored_over(self, now: "TaskState") -> "TaskState":
        """Return this saved state as the replacement of `now`, with the constraints of both."""
        bare = self.without_constraints()._replace(
            project_constraints=now.project_constraints, inherited_constraints=now.inherited_constraints
        )
        return bare.with_rules(
            self.confirmed_constraints + now.own_constraints, self.suggested_constraints + now.suggested_constraints
        )

    def as_json(self) -> "TaskFields":
        return {
            "task": self.goal,
            "current_step": self.current_step,
            "completed": list(self.completed),
            "pending": list(self.pending),
            "constraints": list(self.constraints),
            "suggested_constraints": list(self.suggested_constraints),
            "project_constraints": list(self.project_constraints),
            "decisions": list(self.decisions),
            "rejected": [{"approach": approach, "why": why} for approach, why in self.rejected],
            "phase": cast("Phase", self.phase),
        }


def _appended(rules: Sequence[str], later: Sequence[str], excluded: Sequence[str]) -> tuple[str, ...]:
    earlier = (rule for rule in rules if rule not in later)
    return tuple(rule for rule in dict.fromkeys([*earlier, *later]) if rule not in excluded)
