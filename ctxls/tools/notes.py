"""The tool with which an agent adds and recalls the project's long-term notes."""

from ctxls.base.errors import CtxlsError
from ctxls.task.note_service import NoteService
from ctxls.tools.calling.arguments import object_of
from ctxls.tools.calling.tool import Arguments, Caller, Tool, text_argument


def notes(arguments: Arguments, caller: Caller, note_service: NoteService) -> str:
    if "add" in arguments:
        return f"Added note {note_service.add(arguments['add'], arguments.get('about', ''), 'agent')}."
    if "recall" not in arguments:
        raise CtxlsError("Give `add` with a conclusion, or `recall` with a subject.")
    recalled = note_service.recall(arguments["recall"])
    return "\n".join(f"- {each}" for each in recalled) or "No note bears on that."


TOOL = Tool(
    "The project's long-term notes. Give `add` to record a conclusion that later tasks will need, or `recall` to "
    "get the few that bear on a subject.",
    object_of(
        add=text_argument("One conclusion"),
        about=text_argument("The scope or ref that it rests on"),
        recall={"type": "string"},
    ),
    notes,
    read_only=False,
    phases=("understand", "plan", "verify"),
    position=6,
)
