"""What the user said in Claude Code's dialogs. No hook gets all of it, but the record of the call's result does."""

import re

from ctxls.hosts.claude.typed_prompts import typed_in
from ctxls.hosts.events import PastPrompt
from ctxls.hosts.fields import Json, mapping, objects, string, text_of
from ctxls.hosts.hooking import dialog_replies

# The first wording is the terminal's, and the second the editor extension's.
_REFUSAL = re.compile(
    r"The user doesn't want to proceed with this tool use\..{0,200}?"
    r"(?:the user said:|the following reason for the rejection:)(.*?)(?:\n\nNote: The user's next message.*)?",
    re.DOTALL,
)
_PLAN_APPROVED = "User has approved"
_NO_ANSWER = ("[No preference]", "(notes only)")


def replies_in(record: Json, calls: dict[str, Json]) -> list[PastPrompt]:
    """Return the user's words in a record of a tool's result. `calls` are the calls so far, by their ids."""
    result, *beside = objects(mapping(record, "message"), "content")
    call = calls.get(string(result, "tool_use_id"), {})
    tool, arguments = string(call, "name"), mapping(call, "input")
    if tool == "AskUserQuestion":  # Claude Code words a refusal of this one itself
        return _answers(mapping(record, "toolUseResult"))
    if words := _refusal(record, result, tool):
        return (
            dialog_replies.plan_refusal(words)
            if tool == "ExitPlanMode"
            else dialog_replies.tool_refusal(tool, arguments, words)
        )
    words = typed_in(text_of(beside)) if _may_be_users_decision(record) else ""
    if tool == "ExitPlanMode" and text_of(result).startswith(_PLAN_APPROVED):
        return dialog_replies.plan_approval(words)
    return dialog_replies.tool_approval(tool, arguments, words)


def _may_be_users_decision(record: Json) -> bool:
    """Older versions do not record who decided."""
    return "permissionDecision" not in record or string(record["permissionDecision"], "source").startswith("user")


def _refusal(record: Json, result: Json, tool: str) -> str:
    if not result.get("is_error") or not _may_be_users_decision(record) or record.get("feedbackTyped") is False:
        return ""
    if "userFeedback" in record:
        return string(record, "userFeedback")
    # A server chooses the whole text of its errors, so it could word one as a refusal.
    if tool.startswith("mcp__") and string(record.get("permissionDecision"), "decision") != "reject":
        return ""
    found = _REFUSAL.fullmatch(text_of(result))
    return typed_in(found[1]) if found else ""


def _answers(outcome: Json) -> list[PastPrompt]:
    if "afkTimeoutMs" in outcome:  # the dialog closed by itself
        return []
    found = []
    for question, chosen in mapping(outcome, "answers").items():
        remarks = mapping(mapping(outcome, "annotations"), question)
        is_answer = isinstance(chosen, str) and chosen not in _NO_ANSWER and "unanswered" not in remarks
        found += dialog_replies.answer(question, f"{chosen if is_answer else ''}\n{string(remarks, 'notes')}")
    return found + dialog_replies.answer("", string(outcome, "response"))
