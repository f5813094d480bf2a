"""This module translates Codex's hook events.

Most of its models call tools from a script. There the result goes to the script, which may or may not print it, and no
hook can replace it.
"""

import os
import re

from ctxls.hosts.codex import HOST
from ctxls.hosts.codex.user_words import ANSWERS_TAG, PLAN_APPROVALS, typed_text
from ctxls.hosts.hooking.bounded_reads import last_records, read_bytes
from ctxls.hosts.hooking.common_payloads import build_event, classify_tool, reply_json, todo_list, with_past_prompts
from ctxls.hosts.hooking.events import HookEvent, HookReply, ToolReport
from ctxls.hosts.json_fields import Json, get_dict, get_str, is_only_text, text_of

_THREAD = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_CUT_NOTE = "\n[Codex had cut out the middle, so the original lacks it too. `ctxls run` and read_file lose nothing.]"
_TAIL_BYTES = 256_000  # a command's record holds up to 64 KB of its output


def read(payload: Json) -> HookEvent | None:
    event = _read_event(payload)
    return event and _with_history(event, payload)


def _read_event(payload: Json) -> HookEvent | None:
    agent = _agent_id(payload)
    match get_str(payload, "hook_event_name"):
        case "SessionStart" | "SubagentStart":
            source = payload.get("source")
            event = build_event(payload, "compacted" if source == "compact" else "start", agent=agent, can_inject=True)
            return event._replace(forked_from=_fork_origin(event.transcript)) if source == "fork" else event
        case "PostCompact":  # a sub-agent gets no other event for a compaction
            return build_event(payload, "compacted", agent=agent)
        case "UserPromptSubmit":
            typed = "" if agent else typed_text(get_str(payload, "prompt"))
            return build_event(payload, "prompt", agent=agent, can_inject=True, prompt=typed)
        case "PreToolUse":
            return build_event(payload, "before_tool", agent=agent, tool=_call(payload))
        case "PostToolUse":
            return build_event(payload, "tool", agent=agent, can_inject=True, tool=_finished_call(payload))
    return None


def _agent_id(payload: Json) -> str:
    """Return a sub-agent's id. The agent of `/review` has none, so the name of its rollout is used."""
    threads = _THREAD.findall(os.path.basename(get_str(payload, "transcript_path")))
    is_own_thread = threads and get_str(payload, "session_id") not in threads
    return get_str(payload, "agent_id") or (threads[0] if is_own_thread else "")


def _fork_origin(rollout: str) -> str:
    """Return the thread that a fork was made from, which its rollout names among its first fields."""
    found = re.search(rb'"forked_from_id": ?"([\w-]+)"', read_bytes(rollout, 2_000, start=0))
    return found[1].decode() if found else ""


def _exit_status(rollout: str, call: str) -> int | None:
    """Return a command's exit status, which the rollout has and the hook's payload lacks."""
    for record in last_records(rollout, _TAIL_BYTES, call) if call else ():
        item = get_dict(record.get("payload"), "item")
        if item.get("id") == call and type(status := item.get("exit_code")) is int:
            return status
    return None


def _has_rolled_back(rollout: str) -> bool:
    """Say whether an older version of Codex has gone back since the last turn ended."""
    last = next(last_records(rollout, _TAIL_BYTES, "thread_rolled_back", "task_complete"), {})
    return get_str(last.get("payload"), "type") == "thread_rolled_back"


def _with_history(event: HookEvent, payload: Json) -> HookEvent:
    """Add the means to list past prompts. A sub-agent's rollout is its own, and has none of the user's words."""
    if event.agent or not event.transcript:
        return event
    has_reply = get_str(payload, "prompt").lstrip().startswith((ANSWERS_TAG, *PLAN_APPROVALS))
    has_reply |= event.kind == "tool" and payload.get("tool_name") == "request_user_input"
    # Codex resumes a thread to go back in it. Its older versions only leave a record.
    went_back = payload.get("source") == "resume" or (event.kind == "prompt" and _has_rolled_back(event.transcript))
    return with_past_prompts(event._replace(rewound=has_reply or went_back), "codex", payload if has_reply else {})


def _call(payload: Json) -> ToolReport:
    name, arguments = get_str(payload, "tool_name"), get_dict(payload, "tool_input")
    if name == "apply_patch":  # its `command` is a patch, and not a shell's
        return ToolReport(name, {"patch": get_str(arguments, "command")})
    plan = todo_list(arguments.get("plan"), "step") if name == "update_plan" else None
    return classify_tool(name, arguments, "Bash")._replace(plan=plan)


def _finished_call(payload: Json) -> ToolReport:
    tool, response = _call(payload), payload.get("tool_response")
    call, output = get_str(payload, "tool_use_id"), text_of(response)
    direct = bool(call) and not call.startswith("exec-")  # the model made the call, and not a script
    if tool.kind == "shell":
        status = _exit_status(get_str(payload, "transcript_path"), call)
        # A replacement takes the place of Codex's own line on the status too.
        replaceable = direct and status is not None
        return tool._replace(output=output, failed=bool(status), exit_status=status, replaceable=replaceable)
    if not isinstance(response, dict):
        return tool
    tool = tool._replace(failed=response.get("isError") is True)
    if tool.kind == "own":
        whole = direct and len(output.encode(errors="replace")) <= (HOST.inline_bytes or 0)
        return tool._replace(output=output if whole else "")
    return tool._replace(output=output, replaceable=direct and is_only_text(response))


def write(payload: Json, reply: HookReply) -> Json | None:
    answer = reply_json(payload, reply)
    if (output := reply.output) is None:
        return answer
    if "Warning: truncated output" in text_of(payload.get("tool_response"))[:200]:
        output += _CUT_NOTE
    # After a tool this ends only the handling of its result, not the turn. `decision: block` would abort a script.
    return {"continue": False, "stopReason": "ctxls trimmed the output.", "reason": output, **(answer or {})}
