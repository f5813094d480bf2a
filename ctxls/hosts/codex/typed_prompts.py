"""Telling the user's own words from the other text that Codex puts in the user's role."""

import re

_FROM_AN_EDITOR = r"(?sm)\s*# (?:Context from my IDE|Files mentioned by).*?^## My request[^:\n]*:"
_WRAPPED = r"\s*<(?:heartbeat|hook_prompt|codex_\w+|subagent_notification|send_user_message_question_reply)[ >]"
_INIT = "Generate a file named AGENTS.md that serves as"

ANSWERS = "<send_user_message_question_reply>"  # opens the answers to questions that did not stop the turn
PLAN_APPROVALS = ("A previous agent produced the plan below", "PLEASE IMPLEMENT THIS PLAN:")


def typed_in(prompt: str) -> str:
    if attached := re.match(_FROM_AN_EDITOR, prompt):
        return prompt[attached.end() :].lstrip()
    return "" if prompt.startswith((_INIT, *PLAN_APPROVALS)) or re.match(_WRAPPED, prompt) else prompt
