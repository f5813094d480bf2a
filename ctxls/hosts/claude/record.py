"""This module reads one record of Claude Code's transcript: its place, its content and who wrote that.

The budget (`transcript`, `window_items`) and the hooks (`past_prompts`) both build on it.
"""

import re

from ctxls.hosts.claude.user_words import typed_text
from ctxls.hosts.json_fields import Json, get_dict, get_str, parse_time, text_of

COMPACTION = "compact_boundary"
TURN_END = "stop_hook_summary"

# A command that Claude Code runs itself is recorded with its name first, and reaches no hook.
_COMMAND = (
    r"(?s)<command-message>[^\n]*\s*<command-name>([^<]*)</command-name>(?:\s*<command-args>(.*)</command-args>)?"
)
_USER_ORIGINS = ("", "human")


class ClaudeRecord:
    def __init__(self, fields: Json) -> None:
        self.fields = fields
        self.kind = get_str(fields, "type")
        if self.kind == "system":
            self.kind = get_str(fields, "subtype") or self.kind
        self.time = parse_time(fields.get("timestamp"))
        self.uuid = get_str(fields, "uuid")
        self.parent_uuid = get_str(fields, "parentUuid")
        self.has_no_parent = fields.get("parentUuid", "") is None  # it opens the conversation, or is a compaction
        self.is_sub_agents = bool(fields.get("isSidechain"))
        self.compaction_details = get_dict(fields, "compactMetadata")
        self.is_summary = bool(fields.get("isCompactSummary"))
        self.is_from_mod = fields.get("rowSource") == "hook"  # it is part of a history that a mod's compaction gave

    @property
    def blocks(self) -> list[Json]:
        """Return the content of a user's or an assistant's message. A damaged one raises one of `SHAPE_ERRORS`."""
        if self.kind not in ("user", "assistant") or self.fields.get("isApiErrorMessage"):
            return []
        content = self.fields["message"]["content"]
        return [{"type": "text", "text": content}] if isinstance(content, str) else content

    @property
    def is_from_user(self) -> bool:
        """Say whether the user sent it, as a prompt or in mid-turn, and not the host, a schedule or another agent."""
        if not (message := self.fields if self.kind == "user" else self._queued_prompt()):
            return False
        is_added = self.is_summary or message.get("isMeta") or message.get("promptSource") == "system"
        return not is_added and get_str(message.get("origin"), "kind") in _USER_ORIGINS

    @property
    def typed_prompt(self) -> str:
        """Return the words that this prompt's hook took for the user's, or nothing if it is no prompt."""
        if not self.is_from_user or self.is_from_mod:
            return ""
        text = text_of(self.fields.get("message") if self.kind == "user" else self._queued_prompt().get("prompt"))
        if command := re.match(_COMMAND, text):
            return f"{command[1]} {command[2] or ''}".strip()
        return typed_text(text).strip()

    def _queued_prompt(self) -> Json:
        attachment = get_dict(self.fields, "attachment")
        is_prompt = attachment.get("type") == "queued_command" and attachment.get("commandMode", "prompt") == "prompt"
        return attachment if is_prompt else {}
