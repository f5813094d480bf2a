"""Following a host's own to-do list into the task state."""

from ctxls.base.secrets import mask_typed
from ctxls.hosts.events import TodoList
from ctxls.task.state import TaskState

_LONGEST_STEP = 300
_MOST_STEPS = 200


def followed(task: TaskState, plan: TodoList, known: dict[str, str]) -> TaskState:
    """`known` has the earlier plan's steps by id, and is brought up to date.

    The user's own steps stay. So does a completed step that the plan has dropped, lest it be done again.
    """
    status = dict.fromkeys(task.steps, "pending") | dict.fromkeys(task.completed, "done")
    status |= {task.current_step: "active"} if task.current_step else {}
    earlier = dict(known)
    if plan.whole:
        planned = {text for text in known.values() if not task.is_users(text)}
        status = {text: each for text, each in status.items() if each == "done" or text not in planned}
        known.clear()
    for step in plan.steps[:_MOST_STEPS]:
        old = earlier.get(step.id, "")
        text = mask_typed(" ".join(step.text.encode(errors="replace").decode().split()))[:_LONGEST_STEP] or old
        if not text:
            continue
        if old != text and not plan.whole and not task.is_users(old):
            status.pop(old, None)
        if step.status == "active":
            status = {name: "pending" if each == "active" else each for name, each in status.items()}
        if step.status != "dropped" or text not in task.steps or not task.is_users(text):
            status[text] = step.status
        known[step.id or text] = text
    by_status = {kind: tuple(text for text, each in status.items() if each == kind) for kind in status.values()}
    return task._replace(
        completed=by_status.get("done", ()),
        current_step="".join(by_status.get("active", ())),
        pending=by_status.get("pending", ()),
    ).as_agents_change_of(task)
