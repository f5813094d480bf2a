"""Claude Code's hooks, and the two events that ctxls's own mod sends the same way: `ModFailure` and `ModCompact`."""

import os
from functools import partial

from ctxls.hosts.claude import shell_output, typed_prompts
from ctxls.hosts.events import HookEvent, PastPrompt, Reply, TodoList, ToolUse, own_name
from ctxls.hosts.fields import Json, count, mapping, string, text_of
from ctxls.hosts.hook_shape import event_of, plan_of, reply_of, step_of

# Keys of the hosts that also run the hooks in Claude Code's settings. They have hooks of their own.
_FOREIGN = ("timestamp", "hookEventName", "conversation_id", "cursor_version", "turn_id")
_SHELLS = ("Bash", "PowerShell")
_SCHEDULERS = ("CronCreate", "ScheduleWakeup")
_LONGEST_RESULT = 50_000  # characters of an MCP tool's that the host shows whole


def read(payload: Json) -> HookEvent | None:
    if any(key in payload for key in _FOREIGN) and payload.get("session_id") != os.getenv("CLAUDE_CODE_SESSION_ID"):
        return None
    event = _event(payload)
    return event and event._replace(
        # The shell's own folder wanders, and the MCP server's does not.
        folder=os.getenv("CLAUDE_PROJECT_DIR") or event.folder,
        window=count(mapping(payload, "context_window"), "context_window_size") or None,
        forked_from="" if payload.get("source") == "fork" else None,
        origin=partial(_origin, event),
        past_prompts=partial(_past_prompts, event) if event.transcript else None,
    )


def _origin(event: HookEvent) -> str:
    from ctxls.hosts.claude.past_prompts import origin

    return origin(event.transcript, event.conversation)


def _past_prompts(event: HookEvent) -> list[PastPrompt]:
    from ctxls.hosts.claude.past_prompts import past_prompts

    compacted = event.kind == "compacted" and not event.agent
    last_message = os.getenv("CTXLS_LAST_MESSAGE", "") if compacted else ""  # which the mod sets
    return past_prompts(event.transcript, event.conversation, compacted=compacted, last_message=last_message)


def _event(payload: Json) -> HookEvent | None:
    match string(payload, "hook_event_name"):
        case "SessionStart" | "SubagentStart":
            return event_of(payload, "compacted" if payload.get("source") == "compact" else "start", injects=True)
        case "UserPromptSubmit" if typed_prompts.is_delivered(payload):
            return event_of(payload, "request", injects=True)
        case "UserPromptSubmit":
            return event_of(payload, "prompt", injects=True, prompt=typed_prompts.typed_in(string(payload, "prompt")))
        case "PreToolUse":
            return event_of(payload, "before_tool", tool=_call(payload))
        case "PostToolUse":
            return event_of(payload, "tool", injects=True, tool=_answered(_call(payload), payload.get("tool_response")))
        case "PostToolUseFailure":
            tool = shell_output.failed(_call(payload), string(payload, "error"))
            if shell_output.is_trimmed(tool):  # so the mod has told of this call
                return event_of(payload, "request", injects=True)
            return event_of(payload, "tool", injects=True, tool=tool)
        case "Stop":  # the only event that gives the window's size in a turn without tools
            from ctxls.hosts.claude.past_prompts import has_changed, undone_since

            event = event_of(payload, "request")
            if has_changed(event.transcript):
                return event._replace(rewound=True, undone_since=undone_since(event.transcript))
            return event
        case "ModFailure":
            whole = shell_output.recovered(_call(payload), string(payload, "error"), string(payload, "output"))
            return event_of(payload, "tool", tool=whole) if whole else None
        case "ModCompact":
            from ctxls.hosts.claude.mod_compaction import offered

            return event_of(payload, "history", history=offered(payload))
    return None


def _call(payload: Json) -> ToolUse:
    name, arguments = string(payload, "tool_name"), mapping(payload, "tool_input")
    if name in _SHELLS:
        return ToolUse(name, arguments, "shell", command=string(arguments, "command"))
    if not name.startswith("mcp__"):
        return ToolUse(name, arguments)
    own = own_name(name)
    return ToolUse(own, arguments, "own") if own else ToolUse(name, arguments, "mcp")


def _answered(tool: ToolUse, response: object) -> ToolUse:
    if tool.kind == "shell":
        return shell_output.finished(tool, response) if isinstance(response, dict) else tool
    if tool.kind == "other":
        later = string(tool.arguments, "prompt") if tool.name in _SCHEDULERS else ""
        return tool._replace(plan=_plan(tool, response), schedules=later)
    only_text = isinstance(response, list) and all(string(block, "type") == "text" for block in response)
    output = text_of(response)
    shown = shell_output.PREVIEW if len(output) > _LONGEST_RESULT else None
    return tool._replace(output=output, replaceable=only_text or isinstance(response, str), shown=shown)


def _plan(tool: ToolUse, response: object) -> TodoList | None:
    given = tool.arguments
    if tool.name == "TodoWrite":
        return plan_of(given.get("todos"), "content")
    if tool.name == "TaskCreate":
        step = step_of(string(given, "subject"), "pending", string(mapping(response, "task"), "id"))
        return TodoList((step,), whole=False)
    if tool.name == "TaskUpdate" and "status" in given and isinstance(response, dict) and response.get("success"):
        return TodoList(
            (step_of(string(given, "subject"), string(given, "status"), string(given, "taskId")),), whole=False
        )
    if tool.name == "TaskList" and isinstance(response, dict) and isinstance(tasks := response.get("tasks"), list):
        return TodoList(tuple(step_of(*(string(each, key) for key in ("subject", "status", "id"))) for each in tasks))
    return None


def write(payload: Json, reply: Reply) -> Json | None:
    match payload["hook_event_name"]:
        case "ModCompact" if reply.history:
            from ctxls.hosts.claude.mod_compaction import installed

            return {"messages": installed(payload, reply.history)}
        case "ModFailure" if reply.output is not None:
            return {"error": shell_output.error_with(payload["error"], reply.output)}
        case "PostToolUseFailure" if payload.get("tool_name") in _SHELLS:
            context = "\n\n".join(filter(None, [reply.context, shell_output.advice(string(payload, "error"))]))
            return reply_of(payload, Reply(context))
        case "PostToolUse" if reply.output is not None:
            if payload["tool_name"] in _SHELLS:
                output = shell_output.response_with(payload["tool_response"], reply.output)
                return reply_of(payload, reply, updatedToolOutput=output)
            return reply_of(payload, reply, updatedToolOutput=[{"type": "text", "text": reply.output}])
    return reply_of(payload, reply)
