"""The tool with which an agent records its goal, steps and decisions, and reads them back."""

from ctxls.task import task_text
from ctxls.task.editor import TaskEditor
from ctxls.task.edits import TaskUpdate
from ctxls.task.state import PHASES
from ctxls.tools.calling.arguments import object_of
from ctxls.tools.calling.tool import Arguments, Caller, EditorListing, Tool, text_argument


def update_task(arguments: Arguments, caller: Caller, task_editor: TaskEditor) -> str:
    update = TaskUpdate(**arguments)
    if caller.task_source:
        task = caller.task_source.change(update.apply, "agent")
    else:
        task = task_editor.update(update, caller.agent_key)
    return "\n".join([*update.refusals(task), task_text.full_text(task) or "No task is recorded."])


TOOL = Tool(
    "Record the task's state, which the user sees and which outlasts this conversation's memory. Call it when "
    "you plan, finish a step, decide something or give up an approach. Give only what changed. With no "
    "arguments it returns the state and the user's constraints, which only the user can change.",
    object_of(
        task=text_argument("The goal"),
        current_step={"type": "string"},
        completed={"type": "array", "items": {"type": "string"}, "description": "Steps to mark as done"},
        pending={"type": "array", "items": {"type": "string"}, "description": "All the remaining steps, in order"},
        decision={"type": "string"},
        rejected=text_argument("An approach not to try again"),
        why=text_argument("The reason for rejected, or for decision"),
        phase={"type": "string", "enum": list(PHASES)},
    ),
    update_task,
    read_only=False,
    editor=EditorListing(
        "Update Task",
        "Record the goal, steps and decisions in the Task panel",
        reference="updateTask",
        icon="checklist",
    ),
    position=3,
)
