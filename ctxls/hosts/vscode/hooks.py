"""This module translates the hook events of VS Code's agent mode.

Three things set them apart. A sub-agent's prompt and calls are reported as its parent's. Context is added before a
tool runs, since the hook after it is not waited for. And a tool that throws takes that context with it.
"""

import os
import re
import time

from ctxls.base.lazy_patterns import lazy
from ctxls.hosts.hooking.bounded_reads import read_bytes
from ctxls.hosts.hooking.common_payloads import build_event, classify_tool, reply_json, todo_list
from ctxls.hosts.hooking.events import EventKind, HookEvent, HookReply, ToolReport
from ctxls.hosts.json_fields import Json, get_dict, get_dicts, get_str, parse_object
from ctxls.hosts.vscode.chat_history import ChatHistory
from ctxls.hosts.vscode.turn_markers import TurnMarkers
from ctxls.protocol.tool_names import EDITOR_TOOL_NAMES

EVENTS = ("UserPromptSubmit", "PreToolUse", "PostToolUse", "PreCompact", "SubagentStart", "SubagentStop")
_SHELL_TOOL = "run_in_terminal"
_PLAN_TOOL = "manage_todo_list"  # no sub-agent has this tool
_DELEGATING_TOOL = "runSubagent"
_UNANNOUNCED = ("search_subagent", "explore_subagent", "execution_subagent")  # these start no hook of their own
_ASKING_TOOL = "vscode_askQuestions"
# VS Code sends these prompts for a terminal or a button. In another language, only the saved chat shows a button's.
_HOST_PROMPT = lazy(r'\[Terminal \S+ notification:|(?:Continue|Pause): "Continue to iterate\?"\Z|Try Again\Z')
_AUTOMATIC_ANSWER = "The user is not available to respond"
_ASKS_FOR_SECRET = lazy(r"pass(?:word|phrase|code)|\bpin\b|secret|token|api.key|密码|口令|密钥", re.IGNORECASE)
_EXIT_STATUS = re.compile(r"^Command exited with code (\d{1,9})$", re.MULTILINE)
_PROMPT_SECONDS = 60  # a sub-agent's prompt follows its start within this time
_MOST_LOG_BYTES = 2_000_000


def read(payload: Json) -> HookEvent | None:
    if not (get_str(payload, "cwd") and get_str(payload, "session_id")):  # a window with no folder
        return None
    # Copilot CLI runs VS Code's hook files and drops what they reply, so it must not get the draft's task. VS Code
    # names the chat's transcript in every event. Copilot CLI names none, or its own `events.jsonl`.
    if os.path.basename(get_str(payload, "transcript_path")) in ("", "events.jsonl"):
        return None
    markers, agent = TurnMarkers(payload["session_id"]), get_str(payload, "agent_id")
    match get_str(payload, "hook_event_name"):
        case "UserPromptSubmit":
            return _on_prompt(payload, markers)
        case "PreToolUse":
            return _before_tool(payload, markers)
        case "PostToolUse":
            return _after_tool(payload, markers)
        case "PreCompact":
            running = markers.all("running")
            return _event(payload, "compacted", agent=running[-1].id if running else "")
        case "SubagentStart" if agent:
            markers.put("running", agent)
            markers.put("unprompted", agent)
            return _event(payload, "start", can_inject=True)
        case "SubagentStop":
            markers.take("running", agent)
    return None


def write(payload: Json, reply: HookReply) -> Json | None:
    if reply.context and payload["hook_event_name"] == "PreToolUse":
        try:
            logged = os.stat(get_str(payload, "transcript_path")).st_size
        except (OSError, ValueError):
            logged = 0
        TurnMarkers(payload["session_id"]).put("injected", _call_id(payload), logged)
    return reply_json(payload, reply)


def _event(payload: Json, kind: EventKind, **fields: object) -> HookEvent:
    return build_event(payload, kind, root=payload["cwd"], **fields)


def _on_prompt(payload: Json, markers: TurnMarkers) -> HookEvent | None:
    for marker in markers.all("unprompted"):
        if markers.take("unprompted", marker.id) and time.time() - marker.time < _PROMPT_SECONDS:
            return None
    is_lost = _lost_context(payload, markers, turn_is_over=True)
    markers.clear()
    prompt = get_str(payload, "prompt")
    typed = "" if _HOST_PROMPT.match(prompt) else prompt
    event = _event(payload, "prompt", can_inject=True, context_lost=is_lost, prompt=typed)
    return ChatHistory(event.conversation, event.transcript).add_changes(event, prompt)


def _before_tool(payload: Json, markers: TurnMarkers) -> HookEvent:
    name, agents = get_str(payload, "tool_name"), _agents_that_may_call(payload, markers)
    if name in _UNANNOUNCED:
        markers.put("running", _call_id(payload))
    certain = len(agents) <= 1
    is_lost = certain and _lost_context(payload, markers, in_sub_agent=bool(agents))
    agent = agents[-1] if agents else ""
    event = _event(payload, "before_tool", agent=agent, can_inject=certain, context_lost=is_lost, tool=_tool(payload))
    return event if agents else ChatHistory(event.conversation, event.transcript).add_changes(event)


def _after_tool(payload: Json, markers: TurnMarkers) -> HookEvent:
    markers.take("injected", _call_id(payload))
    markers.take("running", _call_id(payload))
    agents = _agents_that_may_call(payload, markers)
    # The parent's other calls of that round run beside a sub-agent, so nothing is known to have reached either.
    tool = _tool(payload)._replace(output="") if agents else _tool(payload)
    event = _event(payload, "tool", agent=agents[-1] if agents else "", tool=tool)
    if tool.name == _ASKING_TOOL and not agents and (answers := _typed_answers(payload)):
        return event._replace(prompt="\n".join(answers.values()), reply_to=f"answering {' / '.join(answers)}")
    return event


def _typed_answers(payload: Json) -> dict[str, str]:
    """Return what the user typed, by its question. An option that was only chosen is in the model's words.

    The tool also relays a terminal's questions, and a bare password cannot be known by its shape.
    """
    typed = {}
    answers = get_dict(parse_object(get_str(payload, "tool_response"), {}), "answers")
    for asked in get_dicts(payload.get("tool_input"), "questions"):
        question, text = get_str(asked, "question"), get_str(answers.get(get_str(asked, "header")), "freeText")
        may_be_secret = len(text.split()) == 1 and text.isascii() and _ASKS_FOR_SECRET.search(question)
        if text and not may_be_secret and not text.startswith(_AUTOMATIC_ANSWER):
            typed[question] = text
    return typed


def _agents_that_may_call(payload: Json, markers: TurnMarkers) -> list[str]:
    """Return the sub-agents that may have made the call, and none if it is the parent's."""
    if get_str(payload, "tool_name") in (_PLAN_TOOL, _DELEGATING_TOOL, *_UNANNOUNCED):
        return []
    return [each.id for each in markers.all("running")]


def _call_id(payload: Json) -> str:
    """Return the id that the model gave the call, which is also the id of a sub-agent that the call starts."""
    return get_str(payload, "tool_use_id").partition("__vscode")[0]


def _tool(payload: Json) -> ToolReport:
    name, arguments = get_str(payload, "tool_name"), get_dict(payload, "tool_input")
    output = get_str(payload, "tool_response")
    if name in EDITOR_TOOL_NAMES:
        return ToolReport(name, arguments, "own", output)
    tool = classify_tool(name, arguments, _SHELL_TOOL)
    if tool.kind == "own":
        return tool._replace(output=output)
    if tool.kind == "shell":
        status = int(found[-1]) if (found := _EXIT_STATUS.findall(output)) else None
        return tool._replace(output=output, failed=bool(status), exit_status=status)
    if isinstance(edits := arguments.get("replacements"), list):  # the ledger reads a patch's headings
        return ToolReport(name, {"input": "".join(f"\n*** Update File: {get_str(each, 'filePath')}" for each in edits)})
    return tool._replace(plan=todo_list(arguments.get("todoList"), "title") if name == _PLAN_TOOL else None)


def _lost_context(
    payload: Json, markers: TurnMarkers, *, turn_is_over: bool = False, in_sub_agent: bool = False
) -> bool:
    """Say whether a call that carried context has failed. No hook says so, but the lines logged since the call do."""
    is_lost = False
    starts = [each.time for each in markers.all("running")] if in_sub_agent else []
    for marker in markers.all("injected"):
        if starts and marker.time < starts[0]:  # that call is the parent's
            continue
        ending = rf'"toolCallId":"{re.escape(marker.id)}","success":(true|false)'
        log = read_bytes(get_str(payload, "transcript_path"), _MOST_LOG_BYTES, start=marker.log_offset)
        outcome = re.search(ending, log.decode(errors="replace"))
        if (outcome or turn_is_over) and markers.take("injected", marker.id):
            is_lost |= not outcome or outcome[1] == "false"
    return is_lost
