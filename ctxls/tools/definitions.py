"""The agent's tools, the same through every door. The extension's manifest repeats some, and a test compares."""

from typing import Any, NamedTuple

from ctxls.code.service.search import DEFAULT_LIMIT
from ctxls.task.state import PHASES
from ctxls.tools.arguments import BadArguments, checked, object_of


class Tool(NamedTuple):
    description: str
    schema: dict[str, Any]
    read_only: bool
    phases: tuple[str, ...] = PHASES  # in which ChatMemory offers it
    in_editor: bool = True


def _text(description: str) -> dict[str, Any]:
    return {"type": "string", "description": description}


def _steps(description: str) -> dict[str, Any]:
    return {"type": "array", "items": {"type": "string"}, "description": description}


_PAGING = {"offset": {"type": "integer", "description": "The first line, from 1"}, "limit": {"type": "integer"}}
_AGAIN = {"type": "boolean", "description": "Even if you already have it"}

TOOLS = {
    "get_project_context": Tool(
        "Call this before you read or change code. "
        "Prefer mode scoped: the source of one function, class or file, with its callers, callees, tests, recent "
        "changes and the user's constraints. The call graph misses dynamic uses: before a rename or a removal, ask "
        "for @uses:NAME, or grep. Use brief once, for an overview of the project, and full only when "
        "the user asks for a survey of a folder. Do not ask twice for code that has not changed.",
        object_of(
            mode={"type": "string", "enum": ["brief", "scoped", "full"], "default": "scoped"},
            scope_name=_text(
                "name, Class.method, dotted.module, file, folder, path:line, path:start-end, "
                "@uses:NAME, @changes or A..B"
            ),
            max_tokens={"type": "integer", "description": "A hard cap. The default suits most requests"},
            refresh={"type": "boolean", "description": "Rescan the files and bypass the cache"},
        ),
        read_only=True,
    ),
    "search_code": Tool(
        "Find where something is when you do not know its exact name or file. Returns ranked symbols with "
        "path:start-end, to pass to get_project_context.",
        object_of(
            "query",
            query=_text("A name, a phrase, an error message, a traceback or a whole bug report"),
            limit={"type": "integer", "default": DEFAULT_LIMIT},
        ),
        read_only=True,
        phases=("understand", "plan", "execute"),
    ),
    "update_task": Tool(
        "Record the task's state, which the user sees and which outlasts this conversation's memory. Call it when "
        "you plan, finish a step, decide something or give up an approach. Give only what changed. With no "
        "arguments it returns the state and the user's constraints, which only the user can change.",
        object_of(
            task=_text("The goal"),
            current_step={"type": "string"},
            completed=_steps("Steps to mark as done"),
            pending=_steps("All the remaining steps, in order"),
            decision={"type": "string"},
            rejected=_text("An approach not to try again"),
            why=_text("The reason for rejected, or for decision"),
            phase={"type": "string", "enum": list(PHASES)},
        ),
        read_only=False,
    ),
    "read_file": Tool(
        "Read a page of a file, with line numbers. For a function or a class, get_project_context costs less.",
        object_of("path", path={"type": "string"}, **_PAGING, refresh=_AGAIN),
        read_only=True,
        in_editor=False,
    ),
    "read_ref": Tool(
        "Read what a `ref:` stands for: output that was trimmed, or turns that were compressed.",
        object_of("ref", ref={"type": "string"}, pattern=_text("Only the lines that match"), **_PAGING, refresh=_AGAIN),
        read_only=True,
    ),
    "notes": Tool(
        "The project's long-term notes. Give `add` to record a conclusion that later tasks will need, or `recall` to "
        "get the few that bear on a subject.",
        object_of(
            add=_text("One conclusion"), about=_text("The scope or ref that it rests on"), recall={"type": "string"}
        ),
        read_only=False,
        phases=("understand", "plan", "verify"),
        in_editor=False,
    ),
}


def tool_named(name: str) -> Tool:
    if name not in TOOLS:
        raise BadArguments(f"There is no tool {name[:100]!r}. The tools are: {', '.join(TOOLS)}.")
    return TOOLS[name]


def arguments_for(name: str, arguments: object) -> dict[str, Any]:
    schema = tool_named(name).schema
    given, known = checked(arguments, schema), schema["properties"]
    if unknown := sorted(given.keys() - known.keys()):
        rule = " Only the user can change constraints." if "constraint" in unknown[0] else ""
        raise BadArguments(f"{name} has no argument {unknown[0][:100]!r}.{rule} It takes: {', '.join(known)}.")
    return given
