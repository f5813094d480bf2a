"""This module translates Gemini CLI's hook events.

No output is replaced: the only way is to deny the result, which tells the model that the tool failed. And nothing
counts as held, since old results are shortened without an event.
"""

import re
from pathlib import Path

from ctxls.hosts.gemini.chat_records import LatestRequest, read_latest_request
from ctxls.hosts.gemini.user_settings import compacts_after
from ctxls.hosts.hooking.bounded_reads import modified_files
from ctxls.hosts.hooking.common_payloads import build_event, classify_tool, reply_json, todo_list, with_past_prompts
from ctxls.hosts.hooking.events import HookEvent, HookReply, ToolReport
from ctxls.hosts.json_fields import Json, get_dict, get_str, text_of

_EXIT_CODE = re.compile(r"^Exit Code: -?[1-9]", re.MULTILINE)
_DIALOGS = ("ask_user", "exit_plan_mode")
_MOST_AGENTS = 8
_LONG_RESULT = 30_000  # characters. Gemini CLI has been seen to hang when a hook added to a long one


def read(payload: Json) -> HookEvent | None:
    if (event := _read_event(payload)) is None:
        return None
    has_reply = event.kind == "tool" and not event.agent and payload.get("tool_name") in _DIALOGS
    return with_past_prompts(event._replace(rewound=event.rewound or has_reply), "gemini", payload)


def _read_event(payload: Json) -> HookEvent | None:
    match get_str(payload, "hook_event_name"):
        case "BeforeAgent":
            from ctxls.hosts.gemini.user_words import CustomCommands, logged_command, typed_text

            event = build_event(payload, "prompt", can_inject=True)
            command = logged_command(event.transcript, event.conversation)
            prompt = command or typed_text(get_str(payload, "prompt"), CustomCommands(event.folder))
            return _with_latest(event._replace(prompt=prompt), read_latest_request(event.transcript))
        case "PreCompress" if payload.get("trigger") == "manual":  # the other kind comes before every request
            return build_event(payload, "compacted")
        case "BeforeTool":
            return _assign_to_caller(payload, build_event(payload, "before_tool", tool=_tool(payload)))
        case "AfterTool":
            can_inject = len(_output(payload)) < _LONG_RESULT
            return _assign_to_caller(payload, build_event(payload, "tool", can_inject=can_inject, tool=_tool(payload)))
    return None


def _with_latest(event: HookEvent, last: LatestRequest) -> HookEvent:
    """Add what the latest request shows. A hook's context joins the history after a due compaction, and outlasts it."""
    if event.kind == "before_tool":
        return event
    compacting = compacts_after(last.tokens, last.model, event.folder)
    # A prompt follows the reply that ended a turn, and a tool's result any other, so each loss is reported once.
    return event._replace(model=last.model, compacting=compacting, context_lost=last.lost_history, rewound=last.rewound)


def _assign_to_caller(payload: Json, event: HookEvent) -> HookEvent | None:
    """Assign the event to the agent that made the call, or return None if that is unclear. The payload never says."""
    call, main = (get_str(payload, "tool_name"), get_dict(payload, "tool_input")), read_latest_request(event.transcript)
    if not any(each.get("name") == "invoke_agent" for each in main.running_calls):
        return _with_latest(event, main)
    folder = Path(event.transcript).parent / Path(event.conversation).name  # it has a file for each sub-agent
    callers = [
        _with_latest(event._replace(agent=file.stem, transcript=str(file)), latest)
        for file in modified_files(folder, "*.jsonl")[:_MOST_AGENTS]
        if (latest := read_latest_request(file)).is_calling(*call)
    ]
    if call[0] == "invoke_agent" or main.is_calling(*call):
        callers.append(_with_latest(event, main))
    return callers[0] if len(callers) == 1 else None


def _output(payload: Json) -> str:
    return text_of(get_dict(payload, "tool_response").get("llmContent"))


def _tool(payload: Json) -> ToolReport:
    tool = classify_tool(get_str(payload, "tool_name"), get_dict(payload, "tool_input"), "run_shell_command")
    failed = bool(get_dict(payload, "tool_response").get("error"))
    failed |= tool.kind == "shell" and bool(_EXIT_CODE.search(_output(payload)[-300:]))
    plan = todo_list(tool.arguments.get("todos"), "description") if tool.name == "write_todos" else None
    return tool._replace(failed=failed, plan=plan)


def write(payload: Json, reply: HookReply) -> Json | None:
    return reply_json(payload, reply)
