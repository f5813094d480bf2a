"""Codex's hooks.

Most of its models call tools from a script. There the result goes to the script, which may or may not print it, and no
hook can replace it.
"""

import os
import re
from contextlib import suppress
from functools import partial

from ctxls.hosts.codex import HOST
from ctxls.hosts.codex.latest import exit_status, has_rolled_back
from ctxls.hosts.codex.typed_prompts import ANSWERS, PLAN_APPROVALS, typed_in
from ctxls.hosts.events import HookEvent, PastPrompt, Reply, ToolUse, own_name
from ctxls.hosts.fields import Json, is_only_text, mapping, string, text_of
from ctxls.hosts.hook_shape import event_of, plan_of, reply_of

_THREAD = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_CUT_BEFORE = "\n[Codex had cut out the middle, so the original lacks it too. `ctxls run` and read_file lose nothing.]"


def read(payload: Json) -> HookEvent | None:
    event = _event(payload)
    return event and _with_history(event, payload)


def _event(payload: Json) -> HookEvent | None:
    agent = _agent(payload)
    match string(payload, "hook_event_name"):
        case "SessionStart" | "SubagentStart":
            source = payload.get("source")
            event = event_of(payload, "compacted" if source == "compact" else "start", agent=agent, injects=True)
            return event._replace(forked_from=_origin(event.transcript)) if source == "fork" else event
        case "PostCompact":  # all that a sub-agent gets
            return event_of(payload, "compacted", agent=agent)
        case "UserPromptSubmit":
            typed = "" if agent else typed_in(string(payload, "prompt"))
            return event_of(payload, "prompt", agent=agent, injects=True, prompt=typed)
        case "PreToolUse":
            return event_of(payload, "before_tool", agent=agent, tool=_call(payload))
        case "PostToolUse":
            return event_of(payload, "tool", agent=agent, injects=True, tool=_finished(payload))
    return None


def _agent(payload: Json) -> str:
    """The agent of `/review` has no id, but it has a rollout of its own."""
    threads = _THREAD.findall(os.path.basename(string(payload, "transcript_path")))
    apart = threads and string(payload, "session_id") not in threads
    return string(payload, "agent_id") or (threads[0] if apart else "")


def _origin(rollout: str) -> str:
    """Of a fork. Its rollout names it among the first fields."""
    with suppress(OSError, ValueError), open(rollout, encoding="utf-8", errors="replace") as stream:
        if found := re.search(r'"forked_from_id": ?"([\w-]+)"', stream.read(2_000)):
            return found[1]
    return ""


def _with_history(event: HookEvent, payload: Json) -> HookEvent:
    """A sub-agent's rollout is its own, and has none of the user's words."""
    if event.agent or not event.transcript:
        return event
    has_reply = string(payload, "prompt").lstrip().startswith((ANSWERS, *PLAN_APPROVALS))
    has_reply |= event.kind == "tool" and payload.get("tool_name") == "request_user_input"
    # Codex resumes a thread to go back in it. Its older versions only leave a record.
    went_back = payload.get("source") == "resume" or (event.kind == "prompt" and has_rolled_back(event.transcript))
    listing = partial(_past_prompts, event, payload if has_reply else {})
    return event._replace(past_prompts=listing, rewound=has_reply or went_back)


def _past_prompts(event: HookEvent, reply: Json) -> list[PastPrompt]:
    """`reply` is the payload, if it has words from a dialog."""
    from ctxls.hosts.codex.past_prompts import answers_in, past_prompts, said_in

    answers = answers_in(mapping(reply, "tool_input"), text_of(reply.get("tool_response")))
    earlier = past_prompts(event.transcript, event.conversation, compacted=event.kind == "compacted")
    return [*earlier, *answers, *said_in(string(reply, "prompt"))]


def _call(payload: Json) -> ToolUse:
    name, arguments = string(payload, "tool_name"), mapping(payload, "tool_input")
    if own := own_name(name):
        return ToolUse(own, arguments, "own")
    if name == "Bash":
        return ToolUse(name, arguments, "shell", command=string(arguments, "command"))
    if name == "apply_patch":  # its `command` is no shell's
        return ToolUse(name, {"patch": string(arguments, "command")})
    plan = plan_of(arguments.get("plan"), "step") if name == "update_plan" else None
    return ToolUse(name, arguments, "mcp" if name.startswith("mcp__") else "other", plan=plan)


def _finished(payload: Json) -> ToolUse:
    tool, response = _call(payload), payload.get("tool_response")
    call, output = string(payload, "tool_use_id"), text_of(response)
    direct = bool(call) and not call.startswith("exec-")
    if tool.kind == "shell":
        status = exit_status(string(payload, "transcript_path"), call)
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


def write(payload: Json, reply: Reply) -> Json | None:
    said = reply_of(payload, reply)
    if reply.output is None:
        return said
    output = reply.output + _CUT_BEFORE * ("Warning: truncated output" in text_of(payload.get("tool_response"))[:200])
    # After a tool this ends only the handling of its result, not the turn. `decision: block` would abort a script.
    return {"continue": False, "stopReason": "ctxls trimmed the output.", "reason": output, **(said or {})}
