"""This module translates Claude Code's hook events, and two that ctxls's mod adds: `ModFailure` and `ModCompact`."""

import os
from functools import partial

from ctxls.hosts.claude import shell_output, user_words
from ctxls.hosts.hooking import common_payloads
from ctxls.hosts.hooking.bounded_reads import last_records
from ctxls.hosts.hooking.common_payloads import build_event, reply_json, todo_list
from ctxls.hosts.hooking.events import HookEvent, HookReply, TodoList, ToolReport
from ctxls.hosts.json_fields import Json, get_dict, get_str, text_of

# Other hosts also run the hooks in Claude Code's settings. These keys show such an event, which is ignored.
_OTHER_HOSTS_KEYS = ("timestamp", "hookEventName", "conversation_id", "cursor_version", "turn_id")
_SHELLS = ("Bash", "PowerShell")
_SCHEDULERS = ("CronCreate", "ScheduleWakeup")
_LONGEST_RESULT = 50_000  # the host shows an MCP tool's result whole up to this many characters
_FORK_BYTES = 8_000_000  # this much of a transcript's end holds all that a first request records


def read(payload: Json) -> HookEvent | None:
    has_other_hosts_keys = any(key in payload for key in _OTHER_HOSTS_KEYS)
    if has_other_hosts_keys and payload.get("session_id") != os.getenv("CLAUDE_CODE_SESSION_ID"):
        return None
    if (event := _read_event(payload)) is None:
        return None
    event = event._replace(
        # The shell's own folder changes, and the MCP server's does not.
        folder=os.getenv("CLAUDE_PROJECT_DIR") or event.folder,
        window=common_payloads.window_size(payload),
        forked_from="" if payload.get("source") == "fork" else None,
        find_origin=partial(_find_fork_origin, event.transcript, event.conversation),
    )
    return common_payloads.with_past_prompts(event, "claude", payload) if event.transcript else event


def _find_fork_origin(transcript: str, conversation: str) -> str:
    """Return the conversation that a fork was copied from, as each copied reply names the one that asked for it.

    A fork's transcript is written only after its first prompt, so until then this finds nothing.
    """
    askers = (get_str(each, "requestSessionId") for each in last_records(transcript, _FORK_BYTES, "requestSessionId"))
    return next((each for each in askers if each not in ("", conversation)), "")


def _read_event(payload: Json) -> HookEvent | None:
    match get_str(payload, "hook_event_name"):
        case "SessionStart" | "SubagentStart":
            return build_event(payload, "compacted" if payload.get("source") == "compact" else "start", can_inject=True)
        case "UserPromptSubmit" if user_words.is_automatic(payload):
            return build_event(payload, "request", can_inject=True)
        case "UserPromptSubmit":
            typed = user_words.typed_text(get_str(payload, "prompt"))
            return build_event(payload, "prompt", can_inject=True, prompt=typed)
        case "PreToolUse":
            return build_event(payload, "before_tool", tool=_call(payload))
        case "PostToolUse":
            tool = _with_response(_call(payload), payload.get("tool_response"))
            return build_event(payload, "tool", can_inject=True, tool=tool)
        case "PostToolUseFailure":
            tool = shell_output.with_error(_call(payload), get_str(payload, "error"))
            if shell_output.was_trimmed_by_mod(tool):  # the mod has already reported this call
                return build_event(payload, "request", can_inject=True)
            return build_event(payload, "tool", can_inject=True, tool=tool)
        case "Stop":  # no other event gives the window's size in a turn without tools
            from ctxls.hosts.claude.past_prompts import check_ending_turn

            return check_ending_turn(build_event(payload, "request"))
        case "ModFailure":
            whole = shell_output.with_uncut_error(_call(payload), get_str(payload, "error"), get_str(payload, "output"))
            return build_event(payload, "tool", tool=whole) if whole else None
        case "ModCompact":
            from ctxls.hosts.claude.mod_compaction import offered_history

            return build_event(payload, "history", history=offered_history(payload))
    return None


def _call(payload: Json) -> ToolReport:
    return common_payloads.classify_tool(get_str(payload, "tool_name"), get_dict(payload, "tool_input"), *_SHELLS)


def _with_response(tool: ToolReport, response: object) -> ToolReport:
    if tool.kind == "shell":
        return shell_output.with_result(tool, response) if isinstance(response, dict) else tool
    if tool.kind == "other":
        scheduled = get_str(tool.arguments, "prompt") if tool.name in _SCHEDULERS else ""
        return tool._replace(plan=_read_todos(tool, response), schedules=scheduled)
    only_text = isinstance(response, list) and all(get_str(block, "type") == "text" for block in response)
    output = text_of(response)
    shown = shell_output.PREVIEW_CHARACTERS if len(output) > _LONGEST_RESULT else None
    return tool._replace(output=output, replaceable=only_text or isinstance(response, str), shown=shown)


def _read_todos(tool: ToolReport, response: object) -> TodoList | None:
    if tool.name == "TodoWrite":
        return todo_list(tool.arguments.get("todos"), "content")
    if tool.name == "TaskCreate":
        created = tool.arguments | {"status": "pending", "id": get_str(get_dict(response, "task"), "id")}
        return todo_list([created], "subject", id_key="id", whole=False)
    if not isinstance(response, dict):
        return None
    if tool.name == "TaskUpdate" and "status" in tool.arguments and response.get("success"):
        return todo_list([tool.arguments], "subject", id_key="taskId", whole=False)
    return todo_list(response.get("tasks"), "subject", id_key="id") if tool.name == "TaskList" else None


def write(payload: Json, reply: HookReply) -> Json | None:
    match payload["hook_event_name"]:
        case "ModCompact" if reply.history:
            from ctxls.hosts.claude.mod_compaction import replacement_messages

            return {"messages": replacement_messages(payload, reply.history)}
        case "ModFailure" if reply.output is not None:
            exit_line = payload["error"].partition("\n")[0]
            return {"error": f"{exit_line}\n{reply.output}"}
        case "PostToolUseFailure" if payload.get("tool_name") in _SHELLS:
            context = "\n\n".join(filter(None, [reply.context, shell_output.advice_on_cut(get_str(payload, "error"))]))
            return reply_json(payload, HookReply(context))
        case "PostToolUse" if reply.output is not None and payload["tool_name"] in _SHELLS:
            # If the path of a saved output stayed in the response, the host would show a preview of that file.
            response = payload["tool_response"]
            kept = {key: each for key, each in response.items() if not key.startswith("persistedOutput")}
            return reply_json(payload, reply, updatedToolOutput=kept | {"stdout": reply.output})
        case "PostToolUse" if reply.output is not None:
            return reply_json(payload, reply, updatedToolOutput=[{"type": "text", "text": reply.output}])
    return reply_json(payload, reply)
