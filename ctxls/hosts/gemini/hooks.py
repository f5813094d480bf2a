"""Gemini CLI's hooks.

No output is replaced: the only way is to deny the result, which tells the model that the tool failed. And nothing
counts as held, since old results are shortened without an event.
"""

import re
from functools import partial

from ctxls.hosts.events import HookEvent, PastPrompt, Reply, ToolUse, own_name
from ctxls.hosts.fields import Json, mapping, string, text_of
from ctxls.hosts.gemini.latest_request import Latest, is_calling, latest, sub_agents
from ctxls.hosts.gemini.user_settings import compacts_after
from ctxls.hosts.hook_shape import event_of, plan_of, reply_of

_EXIT_CODE = re.compile(r"^Exit Code: -?[1-9]", re.MULTILINE)
_DIALOGS = ("ask_user", "exit_plan_mode")
_LONG_RESULT = 30_000  # characters. Gemini CLI has been seen to hang when a hook added to a long one


def read(payload: Json) -> HookEvent | None:
    event = _event(payload)
    if event is None:
        return None
    has_reply = event.kind == "tool" and not event.agent and payload.get("tool_name") in _DIALOGS
    listing = partial(_past_prompts, event, payload, has_reply=has_reply)
    return event._replace(past_prompts=listing, rewound=event.rewound or has_reply)


def _past_prompts(event: HookEvent, payload: Json, *, has_reply: bool) -> list[PastPrompt]:
    from ctxls.hosts.gemini.past_prompts import past_prompts, replies_in

    compacting = not event.agent and (event.compacting or event.kind == "compacted")
    main = string(payload, "transcript_path")
    found = past_prompts(main, event.folder, compacting=compacting, in_turn=event.kind == "tool")
    if has_reply and event.tool:  # the record gets it only after this hook
        found += replies_in(event.tool.name, event.tool.arguments, _output(payload))
    return found


def _event(payload: Json) -> HookEvent | None:
    match string(payload, "hook_event_name"):
        case "BeforeAgent":
            from ctxls.hosts.gemini.typed_prompts import Commands, logged_command, typed

            event = event_of(payload, "prompt", injects=True)
            command = logged_command(event.transcript, event.conversation)
            prompt = command or typed(string(payload, "prompt"), Commands(event.folder))
            return _ahead(event._replace(prompt=prompt), latest(event.transcript))
        case "PreCompress" if payload.get("trigger") == "manual":  # the other kind comes before every request
            return event_of(payload, "compacted")
        case "BeforeTool":
            return _by_caller(payload, event_of(payload, "before_tool", tool=_tool(payload)))
        case "AfterTool":
            injects = len(_output(payload)) < _LONG_RESULT
            return _by_caller(payload, event_of(payload, "tool", injects=injects, tool=_tool(payload)))
    return None


def _ahead(event: HookEvent, last: Latest) -> HookEvent:
    """What a hook adds joins the history only after the compaction that is due, and so outlasts it."""
    if event.kind == "before_tool":
        return event
    compacting = compacts_after(last.tokens, last.model, event.folder)
    # A prompt follows the reply that ended a turn, and a tool's result any other, so each loss is told once.
    return event._replace(model=last.model, compacting=compacting, unheard=last.lost, rewound=last.rewound)


def _by_caller(payload: Json, event: HookEvent) -> HookEvent | None:
    """A sub-agent's events look like its parent's. None unless it is clear whose call this is."""
    call, main = (string(payload, "tool_name"), mapping(payload, "tool_input")), latest(event.transcript)
    if not any(each.get("name") == "invoke_agent" for each in main.running):
        return _ahead(event, main)
    agents = {file: latest(file) for file in sub_agents(event.transcript, event.conversation)}
    callers = [
        _ahead(event._replace(agent=file.stem, transcript=str(file)), each)
        for file, each in agents.items()
        if is_calling(each, *call)
    ]
    callers += [_ahead(event, main)] if call[0] == "invoke_agent" or is_calling(main, *call) else []
    return callers[0] if len(callers) == 1 else None


def _output(payload: Json) -> str:
    return text_of(mapping(payload, "tool_response").get("llmContent"))


def _tool(payload: Json) -> ToolUse:
    name, arguments = string(payload, "tool_name"), mapping(payload, "tool_input")
    tool = ToolUse(name, arguments, failed=bool(mapping(payload, "tool_response").get("error")))
    if own := own_name(name):
        return tool._replace(name=own, kind="own")
    if name == "run_shell_command":
        failed = tool.failed or bool(_EXIT_CODE.search(_output(payload)[-300:]))
        return tool._replace(kind="shell", command=string(arguments, "command"), failed=failed)
    return tool._replace(plan=plan_of(arguments.get("todos"), "description") if name == "write_todos" else None)


def write(payload: Json, reply: Reply) -> Json | None:
    return reply_of(payload, reply)
