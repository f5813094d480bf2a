"""The records about a conversation's task and the project's notes."""

from typing import Literal, NamedTuple, TypedDict

Phase = Literal["understand", "plan", "execute", "verify"]
TaskAction = Literal[
    "goal", "step", "start", "done", "reopen", "rename", "move", "drop", "constrain", "confirm", "reword", "retire",
    "promote", "decide", "reject", "phase", "end",
]  # fmt: skip


class RejectedApproach(TypedDict):
    approach: str
    why: str


class TaskFields(TypedDict):
    """What `ctxls task show --json` prints."""

    task: str  # the goal; "" when there is none
    current_step: str
    completed: list[str]
    pending: list[str]
    constraints: list[str]  # verbatim: the project's, the other confirmed ones, then the suggested
    suggested_constraints: list[str]  # those of `constraints` that the user has not confirmed, which bind nobody
    project_constraints: list[str]  # those of `constraints` that outlive the task
    decisions: list[str]
    rejected: list[RejectedApproach]
    phase: Phase


class ConstraintDetail(NamedTuple):
    origin: str  # "prompt", "panel", "cli" or "library"
    turn: int | None
    created: float
    told: float | None  # when an attached agent last got the constraint


class NoteRecord(TypedDict):
    id: int
    text: str
    reference: str
    pinned: bool
    stale: bool  # the code that it is about has changed
    score: float | None  # null unless the note was recalled for a subject


class TaskResult(TaskFields):
    conversation: str
    attached: bool  # hooks tell the agent of changes
    origins: dict[str, ConstraintDetail]  # by constraint
    notes: list[NoteRecord]
