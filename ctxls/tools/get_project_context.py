"""The tool that gives a pack: some code with its callers, callees and tests, within a token cap."""

from collections.abc import Callable

from ctxls.activity.repeated_answers import Answer
from ctxls.activity.tool_calls import ToolCall
from ctxls.base.settings import Settings
from ctxls.budget.accounting import Accounting
from ctxls.task.pack_service import PackService
from ctxls.task.state import TaskState
from ctxls.task.store import TaskStore
from ctxls.tools.calling.arguments import object_of
from ctxls.tools.calling.repeats import RepeatFilter
from ctxls.tools.calling.tool import Arguments, Caller, EditorListing, Tool, text_argument


def get_project_context(
    arguments: Arguments,
    caller: Caller,
    packs: PackService,
    tasks: TaskStore,
    settings: Callable[[], Settings],
    repeats: RepeatFilter,
    accounting: Accounting,
) -> str:
    mode = arguments.get("mode", "scoped")
    cap = arguments.get("max_tokens", getattr(settings(), f"{mode}_tokens"))
    task = caller.task_source.task() if caller.task_source else tasks.read(caller.agent_key)
    already_has_task = caller.task_source or caller.has_hooks
    pack = packs.pack(
        mode,
        arguments.get("scope_name", ""),
        min(cap, caller.max_tokens or cap),
        agent_key=caller.agent_key,
        task=TaskState(phase=task.phase) if already_has_task else None,
        inline_bytes=caller.max_bytes,
        in_editor=caller.in_editor,
        refresh=arguments.get("refresh", False),
    )
    answer = Answer(pack.label, pack.sections, pack.paths)
    text = repeats.shorten(caller, ToolCall("get_project_context", arguments), answer)
    if caller.task_source is None and text == pack.text:
        accounting.record_pack(pack, "tool", caller.agent_key)
    return text


TOOL = Tool(
    "Call this before you read or change code. "
    "Prefer mode scoped: the source of one function, class or file, with its callers, callees, tests, recent "
    "changes and the user's constraints. The call graph misses dynamic uses: before a rename or a removal, ask "
    "for @uses:NAME, or grep. Use brief once, for an overview of the project, and full only when "
    "the user asks for a survey of a folder. Do not ask twice for code that has not changed.",
    object_of(
        mode={"type": "string", "enum": ["brief", "scoped", "full"], "default": "scoped"},
        scope_name=text_argument(
            "name, Class.method, dotted.module, file, folder, path:line, path:start-end, @uses:NAME, @changes, "
            "a commit or A..B. `A, B, C` gives the source of several. `A -> B`, `A ->` and `-> B` give call paths"
        ),
        max_tokens={"type": "integer", "description": "A hard cap. The default suits most requests"},
        refresh={"type": "boolean", "description": "Rescan the files and bypass the cache"},
    ),
    get_project_context,
    read_only=True,
    editor=EditorListing(
        "Get Project Context",
        "A function, class, file or folder with its callers, callees and tests, within a token cap",
        reference="projectContext",
        icon="package",
    ),
    position=1,
)
