"""The agent's tools, the same through every door. The extension's manifest repeats them, and a test compares."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ctxls.errors import CtxlsError
from ctxls.hosts import inline_bytes
from ctxls.identity import DRAFT, Speaker
from ctxls.tasks import wording
from ctxls.tasks.edits import Update
from ctxls.tasks.state import PHASES
from ctxls.workspace.search import DEFAULT_LIMIT, search
from ctxls.workspace.workspace import Workspace


class BadArguments(CtxlsError):
    pass


class Tool(NamedTuple):
    description: str
    schema: dict[str, Any]
    read_only: bool


def object_of(*required: str, **properties: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties} | ({"required": list(required)} if required else {})


def checked(arguments: object, schema: Mapping[str, Any]) -> dict[str, Any]:
    """A null stands for an argument that is left out."""
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    given: Any = {} if arguments is None else arguments
    if isinstance(given, dict):
        given = {name: value for name, value in given.items() if value is not None}
    if error := best_match(Draft202012Validator(schema).iter_errors(given)):
        where = ".".join(map(str, error.absolute_path))
        raise BadArguments(f"{where}: {error.message[-300:]}." if where else f"{error.message[-300:]}.")
    return dict(given)


def _text(description: str) -> dict[str, Any]:
    return {"type": "string", "description": description}


def _steps(description: str) -> dict[str, Any]:
    return {"type": "array", "items": {"type": "string"}, "description": description}


TOOLS = {
    "get_project_context": Tool(
        "Call this before you read or change code, instead of opening files or grepping for callers. "
        "Prefer mode scoped: the source of one function, class or file, with its callers, callees, tests, recent "
        "changes and the user's constraints. Use brief once, for an overview of the project, and full only when "
        "the user asks for a survey of a folder. Do not ask twice for code that has not changed.",
        object_of(
            mode={"type": "string", "enum": ["brief", "scoped", "full"], "default": "scoped"},
            scope_name=_text("name, Class.method, dotted.module, file, folder, path:line or path:start-end"),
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
}


def call_tool(
    workspace: Workspace,
    name: str,
    arguments: object,
    *,
    speaker: Speaker = DRAFT,
    client: str = "",
) -> str:
    if name not in TOOLS:
        raise BadArguments(f"There is no tool {name[:100]!r}. The tools are: {', '.join(TOOLS)}.")
    given = checked(arguments, TOOLS[name].schema)
    known = TOOLS[name].schema["properties"]
    if unknown := sorted(given.keys() - known.keys()):
        rule = " Only the user can change constraints." if "constraint" in unknown[0] else ""
        raise BadArguments(f"{name} has no argument {unknown[0][:100]!r}.{rule} It takes: {', '.join(known)}.")
    if name == "update_task":
        return wording.whole(workspace.update_task(Update(**given), speaker)) or "No task is recorded."
    if name == "search_code":
        found = search(workspace, given["query"], int(given.get("limit", DEFAULT_LIMIT)))
        return found.for_agent(via="tool", speaker=speaker)
    pack = workspace.pack(
        given.get("mode", "scoped"),
        given.get("scope_name", ""),
        int(given["max_tokens"]) if "max_tokens" in given else None,
        speaker=speaker,
        inline_bytes=inline_bytes(client),
        refresh=given.get("refresh", False),
    )
    workspace.record_sent(pack, "tool", speaker)
    return pack.text
