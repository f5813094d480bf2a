"""This module finds what the user typed into Claude Code's dialogs. Only the record of the call's result has it all."""

import re

from ctxls.hosts.claude.record import ClaudeRecord
from ctxls.hosts.claude.typed_prompts import typed_text
from ctxls.hosts.hooking import dialog_replies
from ctxls.hosts.hooking.events import PastPrompt
from ctxls.hosts.json_fields import Json, get_dict, get_str, text_of

# The first wording is the terminal's, and the second the editor extension's.
_REFUSAL = re.compile(
    r"The user doesn't want to proceed with this tool use\..{0,200}?"
    r"(?:the user said:|the following reason for the rejection:)(.*?)(?:\n\nNote: The user's next message.*)?",
    re.DOTALL,
)
_PLAN_APPROVED = "User has approved"
_NO_ANSWER = ("[No preference]", "(notes only)")


def dialog_replies_in(record: ClaudeRecord, calls: dict[str, Json]) -> list[PastPrompt]:
    """Return the user's words in a record of a tool's result. `calls` are the calls so far, by their ids."""
    result, *other_blocks = record.blocks
    call = calls.get(get_str(result, "tool_use_id"), {})
    tool, arguments = get_str(call, "name"), get_dict(call, "input")
    if tool == "AskUserQuestion":  # Claude Code words a refusal of this one itself
        return _answers(get_dict(record.fields, "toolUseResult"))
    if words := _reason_for_refusal(record.fields, result, tool):
        if tool == "ExitPlanMode":
            return dialog_replies.for_plan_refusal(words)
        return dialog_replies.for_tool_refusal(tool, arguments, words)
    words = typed_text(text_of(other_blocks)) if _may_be_users_decision(record.fields) else ""
    if tool == "ExitPlanMode" and text_of(result).startswith(_PLAN_APPROVED):
        return dialog_replies.for_plan_approval(words)
    return dialog_replies.for_tool_approval(tool, arguments, words)


def _may_be_users_decision(fields: Json) -> bool:
    """Older versions do not record who decided, and then it may have been the user."""
    return "permissionDecision" not in fields or get_str(fields["permissionDecision"], "source").startswith("user")


def _reason_for_refusal(fields: Json, result: Json, tool: str) -> str:
    if not result.get("is_error") or not _may_be_users_decision(fields) or fields.get("feedbackTyped") is False:
        return ""
    if "userFeedback" in fields:
        return get_str(fields, "userFeedback")
    # A server chooses the whole text of its errors, so it could word one as a refusal.
    if tool.startswith("mcp__") and get_str(fields.get("permissionDecision"), "decision") != "reject":
        return ""
    refusal = _REFUSAL.fullmatch(text_of(result))
    return typed_text(refusal[1]) if refusal else ""


def _answers(outcome: Json) -> list[PastPrompt]:
    if "afkTimeoutMs" in outcome:  # the dialog closed by itself
        return []
    found = []
    for question, chosen in get_dict(outcome, "answers").items():
        remarks = get_dict(get_dict(outcome, "annotations"), question)
        is_answer = isinstance(chosen, str) and chosen not in _NO_ANSWER and "unanswered" not in remarks
        found += dialog_replies.for_answer(question, f"{chosen if is_answer else ''}\n{get_str(remarks, 'notes')}")
    return found + dialog_replies.for_answer("", get_str(outcome, "response"))
