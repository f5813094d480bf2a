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
        question=arguments.get("question", ""),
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
    "Answers in one call what takes several greps and reads, with numbered lines. One name gives its source, "
    "callers, callees and tests; `A, B, C` only the source of each; `A -> B` the call paths, and `A ->` or `-> B` "
    "a few levels. With no name to go on, pass question. Ask for @changes to review a diff or before you finish "
    "an edit: it adds the callers and tests affected. The graph misses dynamic uses: before a rename or a removal, "
    "ask for @uses:NAME. Grep is better for a regex or one line. Mode brief is a project overview, full a survey "
    "of a folder. Do not ask twice for unchanged code.",
    object_of(
        mode={"type": "string", "enum": ["brief", "scoped", "full"], "default": "scoped"},
        scope_name=text_argument(
            "name, Class.method, dotted.module, file, folder, path:line, path:start-end, a commit or A..B"
        ),
        question=text_argument("In the code's likely words. A scope narrows it"),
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
