"""The hooks of VS Code's agent mode.

Three things set them apart. A sub-agent's prompt and calls are reported as its parent's. Context is added before a
tool runs, since the hook after it is not waited for. And a tool that throws takes that context with it.
"""

import json
import os
import re
import time
from contextlib import suppress

from ctxls.base.lazy_patterns import lazy
from ctxls.hosts.events import HookEvent, Kind, Reply, ToolUse, own_name
from ctxls.hosts.fields import Json, mapping, string
from ctxls.hosts.hook_shape import event_of, plan_of, reply_of
from ctxls.hosts.vscode.chat_history import ChatHistory
from ctxls.hosts.vscode.hook_notes import HookNotes

EVENTS = ("UserPromptSubmit", "PreToolUse", "PostToolUse", "PreCompact", "SubagentStart", "SubagentStop")
EXTENSION_TOOLS = ("get_project_context", "search_code", "update_task", "read_ref")

_PLAN_TOOL = "manage_todo_list"  # which no sub-agent has
_DELEGATING_TOOL = "runSubagent"
_UNANNOUNCED = ("search_subagent", "explore_subagent", "execution_subagent")  # they start with no hook of their own
_ASKING_TOOL = "vscode_askQuestions"
# What VS Code sends as a prompt for a terminal or a button. In another language, only the saved chat tells a button.
_HOSTS_PROMPT = lazy(r'\[Terminal \S+ notification:|(?:Continue|Pause): "Continue to iterate\?"\Z|Try Again\Z')
_AUTOMATIC_ANSWER = "The user is not available to respond"
_ASKS_FOR_SECRET = lazy(r"pass(?:word|phrase|code)|\bpin\b|secret|token|api.key|密码|口令|密钥", re.IGNORECASE)
_EXIT_STATUS = re.compile(r"^Command exited with code (\d{1,9})$", re.MULTILINE)
_PROMPT_SECONDS = 60  # within which a sub-agent's prompt follows its start
_MOST_LOG_BYTES = 2_000_000


def read(payload: Json) -> HookEvent | None:
    if not (string(payload, "cwd") and string(payload, "session_id")):  # a window with no folder
        return None
    if _is_from_copilot_cli(payload):
        return None
    marks, agent = HookNotes(payload["session_id"]), string(payload, "agent_id")
    match string(payload, "hook_event_name"):
        case "UserPromptSubmit":
            return _prompt(payload, marks)
        case "PreToolUse":
            return _before_tool(payload, marks)
        case "PostToolUse":
            return _after_tool(payload, marks)
        case "PreCompact":
            running = marks.all("running")
            return _event(payload, "compacted", agent=running[-1].id if running else "")
        case "SubagentStart" if agent:
            marks.put("running", agent)
            marks.put("unprompted", agent)
            return _event(payload, "start", injects=True)
        case "SubagentStop":
            marks.take("running", agent)
    return None


def write(payload: Json, reply: Reply) -> Json | None:
    if reply.context and payload["hook_event_name"] == "PreToolUse":
        try:
            logged = os.stat(string(payload, "transcript_path")).st_size
        except (OSError, ValueError):
            logged = 0
        HookNotes(payload["session_id"]).put("told", _call_id(payload), str(logged))
    return reply_of(payload, reply)


def _is_from_copilot_cli(payload: Json) -> bool:
    """Copilot CLI runs VS Code's hook files, and drops what these hooks reply. So it must not get the draft's task.

    VS Code names the chat's transcript in every event. Copilot CLI names none, or its own `events.jsonl`.
    """
    return os.path.basename(string(payload, "transcript_path")) in ("", "events.jsonl")


def _event(payload: Json, kind: Kind, **fields: object) -> HookEvent:
    return event_of(payload, kind, root=payload["cwd"], **fields)


def _prompt(payload: Json, marks: HookNotes) -> HookEvent | None:
    for mark in marks.all("unprompted"):
        if marks.take("unprompted", mark.id) and time.time() - mark.time < _PROMPT_SECONDS:
            return None
    unheard = _unheard(payload, marks, turn_is_over=True)
    marks.clear()
    prompt = string(payload, "prompt")
    typed = "" if _HOSTS_PROMPT.match(prompt) else prompt
    return _with_history(_event(payload, "prompt", injects=True, unheard=unheard, prompt=typed), prompt)


def _with_history(event: HookEvent, prompt: str | None = None) -> HookEvent:
    """Add what has become of the main agent's history. `prompt` is given if it begins a turn now."""
    history = ChatHistory(event.conversation, event.transcript)
    news = history.look(prompt)
    return event._replace(
        compacted_at=news.compacted_at,
        undone_since=news.undone_since,
        rewound=news.rewound,
        past_prompts=history.past_prompts,
    )


def _before_tool(payload: Json, marks: HookNotes) -> HookEvent:
    name, agents = string(payload, "tool_name"), _agents_that_may_call(payload, marks)
    if name in _UNANNOUNCED:
        marks.put("running", _call_id(payload))
    certain = len(agents) <= 1
    unheard = certain and _unheard(payload, marks, in_sub_agent=bool(agents))
    agent = agents[-1] if agents else ""
    event = _event(payload, "before_tool", agent=agent, injects=certain, unheard=unheard, tool=_tool(payload))
    return event if agents else _with_history(event)


def _after_tool(payload: Json, marks: HookNotes) -> HookEvent:
    marks.take("told", _call_id(payload))
    marks.take("running", _call_id(payload))
    agents = _agents_that_may_call(payload, marks)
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
    with suppress(ValueError, TypeError, RecursionError):
        answers = mapping(json.loads(string(payload, "tool_response")), "answers")
        for asked in mapping(payload, "tool_input").get("questions", ()):
            question, text = string(asked, "question"), string(answers.get(string(asked, "header")), "freeText")
            may_be_secret = len(text.split()) == 1 and text.isascii() and _ASKS_FOR_SECRET.search(question)
            if text and not may_be_secret and not text.startswith(_AUTOMATIC_ANSWER):
                typed[question] = text
    return typed


def _agents_that_may_call(payload: Json, marks: HookNotes) -> list[str]:
    """Empty if the call is the parent's."""
    if string(payload, "tool_name") in (_PLAN_TOOL, _DELEGATING_TOOL, *_UNANNOUNCED):
        return []
    return [each.id for each in marks.all("running")]


def _call_id(payload: Json) -> str:
    """As the model gave it, which is also the id of a sub-agent that the call starts."""
    return string(payload, "tool_use_id").partition("__vscode")[0]


def _tool(payload: Json) -> ToolUse:
    name, arguments = string(payload, "tool_name"), mapping(payload, "tool_input")
    output = string(payload, "tool_response")
    if own := name if name in EXTENSION_TOOLS else own_name(name):
        return ToolUse(own, arguments, "own", output)
    if name == "run_in_terminal":
        status = int(found[-1]) if (found := _EXIT_STATUS.findall(output)) else None
        return ToolUse(name, arguments, "shell", output, string(arguments, "command"), bool(status), status)
    if isinstance(edits := arguments.get("replacements"), list):  # the ledger reads a patch's headings
        return ToolUse(name, {"input": "".join(f"\n*** Update File: {string(each, 'filePath')}" for each in edits)})
    return ToolUse(name, arguments, plan=plan_of(arguments.get("todoList"), "title") if name == _PLAN_TOOL else None)


def _unheard(payload: Json, marks: HookNotes, *, turn_is_over: bool = False, in_sub_agent: bool = False) -> bool:
    """Whether a call that carried context has failed. No hook says so; the few lines logged since the call do."""
    unheard = False
    starts = [each.time for each in marks.all("running")] if in_sub_agent else []
    for mark in marks.all("told"):
        if starts and mark.time < starts[0]:  # the parent's
            continue
        ending = rf'"toolCallId":"{re.escape(mark.id)}","success":(true|false)'
        outcome = re.search(ending, _logged_since(string(payload, "transcript_path"), mark.note))
        if (outcome or turn_is_over) and marks.take("told", mark.id):
            unheard |= not outcome or outcome[1] == "false"
    return unheard


def _logged_since(transcript: str, offset: str) -> str:
    try:
        with open(transcript, "rb") as stream:
            stream.seek(int(offset))
            return stream.read(_MOST_LOG_BYTES).decode(errors="replace")
    except (OSError, ValueError):
        return ""
