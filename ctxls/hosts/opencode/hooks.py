"""This module translates the events that `plugin.js` sends from OpenCode, and the answers that it applies."""

from ctxls.hosts.hooking.bounded_reads import read_saved_output
from ctxls.hosts.hooking.common_payloads import classify_tool, todo_list, with_past_prompts
from ctxls.hosts.hooking.events import HookEvent, HookReply, ToolReport
from ctxls.hosts.json_fields import Json, get_count, get_dict, get_str
from ctxls.hosts.opencode import HOST
from ctxls.hosts.opencode.database import find_database
from ctxls.hosts.opencode.limits import compaction_size, length_after_cut
from ctxls.hosts.opencode.message_parts import typed_text
from ctxls.task.notice_mark import as_notice

_OVERLAP_CHARACTERS = 1_000
_SHELL_NOTES = "\n\n<shell_metadata>\n"


def read(payload: Json) -> HookEvent | None:
    sessions = payload.get("sessions") or [""]  # from this agent's session up to the conversation's
    model = get_dict(payload, "model")
    limit = get_dict(model, "limit")
    event = HookEvent(
        "request",
        conversation=sessions[-1],
        agent=sessions[0] if len(sessions) > 1 else "",
        folder=get_str(payload, "directory"),
        transcript=str(find_database()),
        model=get_str(model, "id"),
        window=get_count(limit, "input") or get_count(limit, "context") or None,
        compacts_at=compaction_size(limit, get_dict(payload, "compaction")),
    )
    event = with_past_prompts(event, "opencode", payload)
    match payload.get("event"):
        case "fork":
            return event._replace(kind="start", forked_from=get_str(payload, "original"))
        case "message" if event.agent:
            return event._replace(kind="start", can_inject=True, title=get_str(payload, "agent"))
        case "message":
            command = {"name": payload.get("commandName"), "arguments": payload.get("command")}
            typed = typed_text(payload["parts"], command if "command" in payload else {})
            return event._replace(kind="prompt", can_inject=True, prompt=typed, rewound=bool(payload.get("undone")))
        case "before_tool":
            return event._replace(kind="before_tool", tool=_tool(payload))
        case "tool":
            can_inject = not _is_scripted(payload) and _fits(payload, spare=HOST.context_bytes)
            return event._replace(kind="tool", can_inject=can_inject, tool=_tool(payload))
        case "summary" | "compacted":
            return event._replace(kind="compacted", can_inject=payload["event"] == "summary")
        case "pruned":
            return event._replace(kind="pruned")
        case "replied":
            return event._replace(rewound=True)
        case "history":
            from ctxls.hosts.opencode.history_translation import HistoryTranslation

            return event._replace(kind="history", history=HistoryTranslation(payload["messages"]).history)
    return None


def write(payload: Json, reply: HookReply) -> Json | None:
    if payload["event"] == "history":
        from ctxls.hosts.opencode.history_translation import HistoryTranslation

        return {"messages": reply.history and HistoryTranslation(payload["messages"]).edits_for(reply.history)}
    if payload["event"] in ("message", "summary"):  # the plugin needs an answer to know that these were handled
        relayed = as_notice(f"Tell the user: {reply.warning}") if reply.warning else ""
        return {"context": "\n\n".join(filter(None, [reply.context, relayed]))}
    if not reply.context and reply.output is None:
        return None
    output = _result_text(payload) if reply.output is None else reply.output + _shell_notes(payload)
    return {"output": "\n\n".join(filter(None, [output, reply.context]))}


def _is_mcp(payload: Json) -> bool:
    return "content" in payload and "output" not in payload


def _is_scripted(payload: Json) -> bool:
    """In OpenCode's code mode a script gets the result, and the model need never see it."""
    return _is_mcp(payload) and "/" in get_str(payload, "callID")


def _result_text(payload: Json) -> str:
    if _is_mcp(payload):
        return "\n\n".join(get_str(each, "text") for each in payload["content"] if each["type"] == "text")
    return get_str(payload, "output")


def _fits(payload: Json, spare: int = 0) -> bool:
    """OpenCode cuts an MCP tool's result after the hook, and its own tools' before."""
    return not _is_mcp(payload) or length_after_cut(_result_text(payload), get_dict(payload, "limits"), spare) is None


def _shell_notes(payload: Json) -> str:
    """Return what OpenCode says of a command that it had to stop."""
    _, mark, notes = _result_text(payload).rpartition(_SHELL_NOTES)
    return mark + notes if mark and payload["tool"] == "bash" and payload.get("exit") is None else ""


def _whole_output(payload: Json) -> str:
    """Return a command's output. Where OpenCode has cut it, it shows the end and keeps a file, which may stop early."""
    shown, path = _result_text(payload).removesuffix(_shell_notes(payload)), get_str(payload, "outputPath")
    if (saved := read_saved_output(path)) is None:
        return shown
    end = shown.partition(f"{path}\n\n")[2] or shown
    if saved.endswith(end):
        return saved
    _, overlap, rest = end.partition(saved[-_OVERLAP_CHARACTERS:]) if saved else ("", "", "")
    return saved + rest if overlap else f"{saved}\n[OpenCode may have lost some output here.]\n{end}"


def _tool(payload: Json) -> ToolReport:
    tool = classify_tool(get_str(payload, "tool"), get_dict(payload, "args"), "bash")
    limits, shown = get_dict(payload, "limits"), _result_text(payload)
    size, lines = get_count(limits, "max_bytes") or None, get_count(limits, "max_lines") or None
    tool = tool._replace(replaceable=not _is_scripted(payload), inline_bytes=size, inline_lines=lines)
    if tool.kind == "own":
        return tool._replace(output=shown if tool.replaceable and _fits(payload) else "")
    if tool.kind == "shell":
        status = payload.get("exit") if type(payload.get("exit")) is int else None
        tool = tool._replace(output=_whole_output(payload), exit_status=status, failed=status != 0)
        return tool._replace(shown=len(shown) if payload.get("outputPath") else None)
    if _is_mcp(payload):
        return tool._replace(kind="mcp", output=shown, shown=length_after_cut(shown, limits))
    return tool._replace(plan=todo_list(tool.arguments.get("todos"), "content") if tool.name == "todowrite" else None)
