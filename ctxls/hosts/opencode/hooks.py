"""The events that `plugin.js` sends from OpenCode, and the answers that it applies."""

from functools import partial
from pathlib import Path

from ctxls.hosts.events import HookEvent, PastPrompt, Reply, ToolUse, own_name
from ctxls.hosts.fields import Json, count, mapping, objects, string
from ctxls.hosts.hook_shape import plan_of
from ctxls.hosts.hooking.bounded_reads import read_saved_output
from ctxls.hosts.opencode import HOST
from ctxls.hosts.opencode.database import database_file
from ctxls.hosts.opencode.limits import compaction_size, shown_of, window_of
from ctxls.hosts.opencode.message_parts import typed_in

_OVERLAP = 1_000  # characters
_SHELL_NOTES = "\n\n<shell_metadata>\n"


def read(payload: Json) -> HookEvent | None:
    line, model = payload.get("sessions") or [""], mapping(payload, "model")
    limit, database = mapping(model, "limit"), database_file()
    event = HookEvent(
        "request",
        conversation=line[-1],
        agent=line[0] if len(line) > 1 else "",
        folder=string(payload, "directory"),
        transcript=str(database),
        past_prompts=partial(_past_prompts, payload, database),
        model=string(model, "id"),
        window=window_of(limit),
        compacts_at=compaction_size(limit, mapping(payload, "compaction")),
    )
    match payload.get("event"):
        case "fork":
            return event._replace(kind="start", forked_from=string(payload, "original"))
        case "message" if event.agent:
            return event._replace(kind="start", injects=True, title=string(payload, "agent"))
        case "message":
            return event._replace(
                kind="prompt", injects=True, prompt=_typed(payload), rewound=bool(payload.get("undone"))
            )
        case "before_tool":
            return event._replace(kind="before_tool", tool=_tool(payload))
        case "tool":
            injects = not _is_scripted(payload) and _fits(payload, spare=HOST.context_bytes)
            return event._replace(kind="tool", injects=injects, tool=_tool(payload))
        case "summary" | "compacted":
            return event._replace(kind="compacted", injects=payload["event"] == "summary")
        case "pruned":
            return event._replace(kind="pruned")
        case "replied":
            return event._replace(rewound=True)
        case "history":
            from ctxls.hosts.opencode.history_translation import Translation

            return event._replace(kind="history", history=Translation(payload["messages"]).history)
    return None


def write(payload: Json, reply: Reply) -> Json | None:
    if payload["event"] == "history":
        from ctxls.hosts.opencode.history_translation import Translation

        return {"messages": reply.history and Translation(payload["messages"]).entries(reply.history)}
    if payload["event"] in ("message", "summary"):  # the plugin must know that these were heard
        relayed = reply.warning and f"[ctxls] Tell the user: {reply.warning}"
        return {"context": "\n\n".join(filter(None, [reply.context, relayed]))}
    if not reply.context and reply.output is None:
        return None
    output = _shown(payload) if reply.output is None else reply.output + _shell_notes(payload)
    return {"output": "\n\n".join(filter(None, [output, reply.context]))}


def _typed(payload: Json) -> str:
    is_command = "command" in payload
    command = {"name": payload.get("commandName"), "arguments": payload["command"]} if is_command else {}
    return typed_in(payload["parts"], command)


def _past_prompts(payload: Json, database: Path) -> list[PastPrompt]:
    from ctxls.hosts.opencode.past_prompts import past_prompts

    *agents, session = payload["sessions"]
    summarised = string(payload, "summarised") if payload["event"] == "summary" and not agents else None
    return past_prompts(database, session, [] if agents else objects(payload, "undone"), summarised)


def _is_mcp(payload: Json) -> bool:
    return "content" in payload and "output" not in payload


def _is_scripted(payload: Json) -> bool:
    """In OpenCode's code mode a script gets the result, and the model need never see it."""
    return _is_mcp(payload) and "/" in string(payload, "callID")


def _shown(payload: Json) -> str:
    if _is_mcp(payload):
        return "\n\n".join(string(each, "text") for each in payload["content"] if each["type"] == "text")
    return string(payload, "output")


def _fits(payload: Json, spare: int = 0) -> bool:
    """OpenCode cuts an MCP tool's result after the hook, and its own tools' before."""
    return not _is_mcp(payload) or shown_of(_shown(payload), mapping(payload, "limits"), spare) is None


def _shell_notes(payload: Json) -> str:
    """What OpenCode says of a command that it had to stop."""
    _, mark, notes = _shown(payload).rpartition(_SHELL_NOTES)
    return mark + notes if mark and payload["tool"] == "bash" and payload.get("exit") is None else ""


def _whole(payload: Json) -> str:
    """A command's output. Where OpenCode has cut it, it shows the end and keeps a file, which may stop too soon."""
    shown, path = _shown(payload).removesuffix(_shell_notes(payload)), string(payload, "outputPath")
    if (kept := read_saved_output(path)) is None:
        return shown
    end = shown.partition(f"{path}\n\n")[2] or shown
    if kept.endswith(end):
        return kept
    _, overlap, rest = end.partition(kept[-_OVERLAP:]) if kept else ("", "", "")
    return kept + rest if overlap else f"{kept}\n[OpenCode may have lost some output here.]\n{end}"


def _tool(payload: Json) -> ToolUse:
    name, arguments = string(payload, "tool"), mapping(payload, "args")
    size, lines = (count(mapping(payload, "limits"), key) or None for key in ("max_bytes", "max_lines"))
    tool = ToolUse(name, arguments, replaceable=not _is_scripted(payload), inline_bytes=size, inline_lines=lines)
    if own := own_name(name):
        return tool._replace(name=own, kind="own", output=_shown(payload) * (tool.replaceable and _fits(payload)))
    if name == "bash":
        status = payload.get("exit") if type(payload.get("exit")) is int else None
        command = string(arguments, "command")
        tool = tool._replace(shown=len(_shown(payload)) if payload.get("outputPath") else None)
        return tool._replace(
            kind="shell", command=command, output=_whole(payload), exit_status=status, failed=status != 0
        )
    if _is_mcp(payload):
        text = _shown(payload)
        return tool._replace(kind="mcp", output=text, shown=shown_of(text, mapping(payload, "limits")))
    return tool._replace(plan=plan_of(arguments.get("todos"), "content") if name == "todowrite" else None)
