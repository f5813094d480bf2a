"""Copies a host's own to-do list into the task state."""

from ctxls.base.secrets import mask_typed
from ctxls.hosts.hooking.events import TodoList
from ctxls.task.state import TaskState

_LONGEST_STEP = 300
_MOST_STEPS = 200


def apply_todo_list(task: TaskState, todos: TodoList, steps_by_id: dict[str, str]) -> TaskState:
    """Return the task with the list's steps. `steps_by_id` is of the earlier list, and is brought up to date.

    The user's own steps stay. So does a completed step that the list has dropped, so that it is not done again.
    """
    status = dict.fromkeys(task.steps, "pending") | dict.fromkeys(task.completed, "done")
    if task.current_step:
        status[task.current_step] = "active"
    earlier = dict(steps_by_id)
    if todos.whole:
        planned = {text for text in steps_by_id.values() if not task.was_written_by_user(text)}
        status = {text: each for text, each in status.items() if each == "done" or text not in planned}
        steps_by_id.clear()
    for step in todos.steps[:_MOST_STEPS]:
        old = earlier.get(step.id, "")
        text = mask_typed(" ".join(step.text.encode(errors="replace").decode().split()))[:_LONGEST_STEP] or old
        if not text:
            continue
        if old != text and not todos.whole and not task.was_written_by_user(old):
            status.pop(old, None)
        if step.status == "active":
            status = {name: "pending" if each == "active" else each for name, each in status.items()}
        if step.status != "dropped" or text not in task.steps or not task.was_written_by_user(text):
            status[text] = step.status
        steps_by_id[step.id or text] = text
    by_status = {kind: tuple(text for text, each in status.items() if each == kind) for kind in status.values()}
    return task._replace(
        completed=by_status.get("done", ()),
        current_step="".join(by_status.get("active", ())),
        pending=by_status.get("pending", ()),
    ).as_agents_change_of(task)
