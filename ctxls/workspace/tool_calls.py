"""Running the agent's tools."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ctxls.errors import CtxlsError
from ctxls.files.text import read
from ctxls.hosts import inline_bytes
from ctxls.identity import DRAFT, Speaker
from ctxls.tasks import wording
from ctxls.tasks.edits import Update
from ctxls.tasks.state import TaskState
from ctxls.window.desk import Desk
from ctxls.workspace import notes
from ctxls.workspace.search import DEFAULT_LIMIT, search
from ctxls.workspace.tools import arguments_for
from ctxls.workspace.workspace import Workspace

Arguments = dict[str, Any]

_PAGE_CHARACTERS = 20_000


class Caller(NamedTuple):
    speaker: Speaker = DRAFT
    client: str = ""  # an MCP client's name
    # Of a window that ctxls keeps itself. It already holds the task, and counts what it is given.
    desk: Desk | None = None
    most_tokens: int | None = None


def _pack(workspace: Workspace, given: Arguments, caller: Caller) -> str:
    mode = given.get("mode", "scoped")
    cap = int(given["max_tokens"]) if "max_tokens" in given else getattr(workspace.settings(), f"{mode}_tokens")
    pack = workspace.pack(
        mode,
        given.get("scope_name", ""),
        min(cap, caller.most_tokens or cap),
        speaker=caller.speaker,
        task=TaskState(phase=caller.desk.task().phase) if caller.desk else None,
        inline_bytes=inline_bytes(caller.client),
        refresh=given.get("refresh", False),
    )
    if caller.desk is None:
        workspace.record_sent(pack, "tool", caller.speaker)
    return pack.text


def _search(workspace: Workspace, given: Arguments, caller: Caller) -> str:
    found = search(workspace, given["query"], int(given.get("limit", DEFAULT_LIMIT)))
    return found.for_agent(via=None if caller.desk else "tool", speaker=caller.speaker)


def _update_task(workspace: Workspace, given: Arguments, caller: Caller) -> str:
    update = Update(**given)
    task = caller.desk.change(update.apply, "agent") if caller.desk else workspace.update_task(update, caller.speaker)
    return wording.whole(task) or "No task is recorded."


def _page(workspace: Workspace, given: Arguments) -> tuple[int, int]:
    offset, limit = int(given.get("offset", 1)), int(given.get("limit", workspace.settings().page_lines))
    if offset < 1 or limit < 1:
        raise CtxlsError(f"offset and limit must be 1 or more, not {offset} and {limit}.")
    return offset, limit


def _read_file(workspace: Workspace, given: Arguments, caller: Caller) -> str:
    """The file on disk, which is what the agent edits. A page ends at a line's end."""
    from ctxls.context.scopes import path_in

    offset, limit = _page(workspace, given)
    text = read(workspace.root, path_in(given["path"], workspace.root), workspace.settings())
    if offset > max(1, len(text.lines)):
        raise CtxlsError(f"{text.path} has {len(text.lines):,} lines, so there is none at offset {offset}.")
    room = min(_PAGE_CHARACTERS, inline_bytes(caller.client) or _PAGE_CHARACTERS) - 200
    shown: list[str] = []
    for number, line in enumerate(text.between(offset, offset + limit - 1), offset):
        if (room := room - len(line.encode()) - 8) < 0 and shown:
            break
        shown.append(f"{number}\t{line}")
    end = offset + len(shown) - 1
    more = f" More: offset {end + 1}." if end < len(text.lines) else ""
    return "\n".join(
        [*shown, f"[{text.path}:{offset}-{end} of {len(text.lines)}.{more}]" if shown else "[It is empty.]"]
    )


def _read_ref(workspace: Workspace, given: Arguments, caller: Caller) -> str:
    text = workspace.outputs.page(given["ref"], *_page(workspace, given), given.get("pattern"))
    workspace.record_fetch(given["ref"], len(text), caller.speaker)
    return text


def _notes(workspace: Workspace, given: Arguments, caller: Caller) -> str:
    if "add" in given:
        return f"Added note {notes.add_note(workspace, given['add'], given.get('about', ''), 'agent')}."
    if "recall" not in given:
        raise CtxlsError("Give `add` with a conclusion, or `recall` with a subject.")
    return "\n".join(f"- {each}" for each in notes.recall(workspace, given["recall"])) or "No note bears on that."


_RUNNERS: dict[str, Callable[[Workspace, Arguments, Caller], str]] = {
    "get_project_context": _pack,
    "search_code": _search,
    "update_task": _update_task,
    "read_file": _read_file,
    "read_ref": _read_ref,
    "notes": _notes,
}


def call_tool(workspace: Workspace, name: str, arguments: object, caller: Caller | None = None) -> str:
    given = arguments_for(name, arguments)
    return _RUNNERS[name](workspace, given, caller or Caller())
