"""This module tells the user's own words from the other text that Codex puts in the user's role."""

import re

_EDITOR_CONTEXT = r"(?sm)\s*# (?:Context from my IDE|Files mentioned by).*?^## My request[^:\n]*:"
_HOST_MESSAGE = r"\s*<(?:heartbeat|hook_prompt|codex_\w+|subagent_notification|send_user_message_question_reply)[ >]"
_INIT_COMMAND = "Generate a file named AGENTS.md that serves as"

ANSWERS_TAG = "<send_user_message_question_reply>"  # opens the answers to questions that did not stop the turn
PLAN_APPROVALS = ("A previous agent produced the plan below", "PLEASE IMPLEMENT THIS PLAN:")


def typed_text(prompt: str) -> str:
    if attached := re.match(_EDITOR_CONTEXT, prompt):
        return prompt[attached.end() :].lstrip()
    return "" if prompt.startswith((_INIT_COMMAND, *PLAN_APPROVALS)) or re.match(_HOST_MESSAGE, prompt) else prompt
