"""Running the agent's tools."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ctxls.activity.holdings import Holdings
from ctxls.base.agent_key import DRAFT, AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.base.pausing import is_paused
from ctxls.budget.timeline import SPARED
from ctxls.budget.transcript_tail import reader_of
from ctxls.code.files.text import encoding_notice, read
from ctxls.code.service.search import DEFAULT_LIMIT, search
from ctxls.hosts import host_named, host_of_client
from ctxls.memory.task_source import TaskSource
from ctxls.outputs.paging import PAGE_CHARACTERS, check_page
from ctxls.task import note_service, task_text
from ctxls.task.edits import Update
from ctxls.task.state import TaskState
from ctxls.tools.definitions import arguments_for
from ctxls.workspace import Workspace

Arguments = dict[str, Any]


class Caller(NamedTuple):
    agent_key: AgentKey = DRAFT
    host: str = ""
    # Of a window that ctxls keeps itself. It already holds the task, and counts what it is given.
    task_source: TaskSource | None = None
    most_tokens: int | None = None
    most_bytes: int | None = None  # what its host shows inline
    in_editor: bool = False  # it edits the buffers, not the files on disk
    hooked: bool = False  # its hooks tell it the task, and tell us what arrives

    @classmethod
    def through_mcp(cls, agent_key: AgentKey, client_name: str) -> "Caller":
        host = host_of_client(client_name)
        return cls(agent_key, host, most_bytes=host_named(host).inline_bytes) if host else cls(agent_key)


def _pack(workspace: Workspace, given: Arguments, caller: Caller) -> str:
    mode = given.get("mode", "scoped")
    cap = given.get("max_tokens", getattr(workspace.settings(), f"{mode}_tokens"))
    task = caller.task_source.task() if caller.task_source else workspace.task(caller.agent_key)
    pack = workspace.pack(
        mode,
        given.get("scope_name", ""),
        min(cap, caller.most_tokens or cap),
        agent_key=caller.agent_key,
        task=TaskState(phase=task.phase) if caller.task_source or caller.hooked else None,
        inline_bytes=caller.most_bytes,
        in_editor=caller.in_editor,
        refresh=given.get("refresh", False),
    )
    text = _unless_held(workspace, caller, "get_project_context", given, pack.label, pack.text, pack.paths)
    if caller.task_source is None and text == pack.text:
        workspace.record_sent(pack, "tool", caller.agent_key)
    return text


def _unless_held(
    workspace: Workspace, caller: Caller, name: str, given: Arguments, label: str, text: str, paths: list[str]
) -> str:
    if not caller.hooked:
        return text
    holdings, session = Holdings(workspace.sessions), workspace.sessions.find(caller.agent_key)
    if session:
        workspace.follower.tally(session)  # which notices a compaction that no hook told of
    if session and (has_shown := getattr(reader_of(session), "has_shown", None)):
        holdings.confirm(caller.agent_key, label, partial(has_shown, Path(session.transcript)))
    answer = holdings.serve(caller.agent_key, name, given, label, text, paths)
    if answer != text:
        count = workspace.vocabulary.counter().count
        workspace.timeline.record(caller.agent_key, SPARED, label, count(text) - count(answer))
    return answer


def _search(workspace: Workspace, given: Arguments, caller: Caller) -> str:
    found = search(workspace, given["query"], given.get("limit", DEFAULT_LIMIT))
    return found.for_agent(via=None if caller.task_source else "tool", agent_key=caller.agent_key)


def _update_task(workspace: Workspace, given: Arguments, caller: Caller) -> str:
    update = Update(**given)
    task = (
        caller.task_source.change(update.apply, "agent")
        if caller.task_source
        else workspace.update_task(update, caller.agent_key)
    )
    return "\n".join([*update.refusals(task), task_text.whole(task) or "No task is recorded."])


def _page(workspace: Workspace, given: Arguments) -> tuple[int, int]:
    offset, limit = given.get("offset", 1), given.get("limit", workspace.settings().page_lines)
    check_page(offset, limit)
    return offset, limit


def _room(caller: Caller) -> int:
    """For a page, less its last line."""
    return max(1, min(PAGE_CHARACTERS, caller.most_bytes or PAGE_CHARACTERS) - 200)


def _read_file(workspace: Workspace, given: Arguments, caller: Caller) -> str:
    """The file on disk, which is what the agent edits. A page ends at a line's end."""
    from ctxls.code.files.listing import require_folder
    from ctxls.code.packs.scopes import path_in

    require_folder(workspace.root)
    offset, limit = _page(workspace, given)
    text = read(workspace.root, path_in(given["path"], workspace.root), workspace.settings())
    if offset > max(1, len(text.lines)):
        raise CtxlsError(f"{text.path} has {len(text.lines):,} lines, so there is none at offset {offset}.")
    room = _room(caller)
    shown: list[str] = []
    for number, line in enumerate(text.between(offset, offset + limit - 1), offset):
        if (room := room - len(line.encode()) - 8) < 0 and shown:
            break
        shown.append(f"{number}\t{line}")
    end = offset + len(shown) - 1
    more = f" More: offset {end + 1}." if end < len(text.lines) else ""
    label = f"{text.path}:{offset}-{end}"
    page = "\n".join([*shown, f"[{label} of {len(text.lines)}.{more}]" if shown else "[It is empty.]"])
    if notice := encoding_notice([text]):
        page = f"{page}\n{notice}"
    return _unless_held(workspace, caller, "read_file", given, label, page, [text.path])


def _read_ref(workspace: Workspace, given: Arguments, caller: Caller) -> str:
    room = _room(caller) if caller.most_bytes else None
    text = workspace.outputs.page(given["ref"], *_page(workspace, given), given.get("pattern"), room)
    workspace.record_fetch(given["ref"], len(text), caller.agent_key)
    return text


def _notes(workspace: Workspace, given: Arguments, caller: Caller) -> str:
    if "add" in given:
        return f"Added note {note_service.add_note(workspace, given['add'], given.get('about', ''), 'agent')}."
    if "recall" not in given:
        raise CtxlsError("Give `add` with a conclusion, or `recall` with a subject.")
    return (
        "\n".join(f"- {each}" for each in note_service.recall(workspace, given["recall"])) or "No note bears on that."
    )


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
    workspace.follow_project()
    caller = caller or Caller()
    claimable = caller.host and caller.agent_key == DRAFT and not is_paused()
    agent_keys = Holdings(workspace.sessions).claimants(caller.host, name, given) if claimable else []
    if len(agent_keys) == 1:
        caller = caller._replace(agent_key=agent_keys[0], hooked=True)
    elif agent_keys and name == "update_task":
        raise CtxlsError("Another agent is making the same call, so it is not clear whose task this is. Call again.")
    return _RUNNERS[name](workspace, given, caller)
