"""This module translates OpenCode's history into Anthropic's format, and what ctxls keeps of it into edits.

The edits name OpenCode's own messages and parts by index, so that what a provider needs of them is never rebuilt.
"""

from collections import Counter
from itertools import groupby

from ctxls.hosts.hooking.offered_history import HostHistory, KeptMessage, OfferedMessage
from ctxls.hosts.json_fields import Json, get_dict, text_of
from ctxls.hosts.opencode.message_parts import call_result, input_tokens, is_reply_sent, is_typed, part_text, unquote

Blocks = list[tuple[int, Json]]  # each block comes with the index of its part

_PLAIN_FILES = ("text/plain", "application/x-directory")  # their text follows as a part of its own


def _is_reminder(part: Json) -> bool:
    """OpenCode adds reminders to the latest prompt alone, and so removes them from a prompt that it sent before."""
    return bool(part.get("synthetic")) and part_text(part).lstrip().startswith("<system-reminder>")


def _attachment_block(place: int) -> Json:
    return {"type": "image", "source": {"type": "left with OpenCode", "place": place}}


def _result_block(part: Json) -> Json:
    text, failed = call_result(part["state"])
    attached = [_attachment_block(place) for place, _ in enumerate(part["state"].get("attachments") or ())]
    content = [{"type": "text", "text": text}, *attached] if attached else text
    return {"type": "tool_result", "tool_use_id": part["callID"], "content": content, "is_error": failed}


def _translate_prompt(parts: list[Json]) -> list[tuple[str, bool, Blocks]]:
    """Return the messages for a prompt, each as its role, whether the user typed it, and its blocks."""
    typed: Blocks = []
    added: Blocks = []
    for at, part in enumerate(parts):
        if (text := part_text(part)).strip() and is_typed(part):
            typed.append((at, {"type": "text", "text": unquote(text)}))
        elif text.strip() and not _is_reminder(part):
            added.append((at, {"type": "text", "text": text}))
        elif part["type"] == "file" and part.get("mime") not in _PLAIN_FILES:
            added.append((at, _attachment_block(at)))
    return [("user", True, typed), ("user", False, added)]


def _translate_reply(parts: list[Json]) -> list[tuple[str, bool, Blocks]]:
    content: Blocks = []
    results: Blocks = []
    for at, part in enumerate(parts):
        if part["type"] == "reasoning":
            thinking = {"type": "thinking", "thinking": part.get("text") or "(hidden)", "signature": str(at)}
            content.append((at, thinking))
        elif part["type"] == "tool":
            arguments = get_dict(part["state"], "input")
            content.append((at, {"type": "tool_use", "id": part["callID"], "name": part["tool"], "input": arguments}))
            results.append((at, _result_block(part)))
        elif (text := part_text(part)).strip():
            content.append((at, {"type": "text", "text": text}))
    return [("assistant", False, content), ("user", False, results)]


class HistoryTranslation:
    def __init__(self, messages: list[Json]) -> None:
        self._messages = messages
        self._sources: list[tuple[int, Blocks]] = []  # for each offered message, the index of OpenCode's
        offered, reported, newest = [], 0, 0
        for at, message in enumerate(messages):
            info, parts = message["info"], message["parts"]
            if info["role"] != "user" and not is_reply_sent(info, parts):
                continue
            for role, typed, blocks in _translate_prompt(parts) if info["role"] == "user" else _translate_reply(parts):
                if blocks:
                    offered.append(OfferedMessage({"role": role, "content": [block for _, block in blocks]}, typed))
                    self._sources.append((at, blocks))
            # The turns that a compaction keeps follow its summary, and their counts are from before it.
            if info["role"] == "assistant" and (created := info["time"]["created"]) >= newest:
                reported, newest = 0 if info.get("summary") else input_tokens(info)[0], created
        self.history = HostHistory(offered, reported=reported)

    def edits_for(self, view: list[KeptMessage]) -> list[int | Json]:
        """Return the kept messages as the entries that `rebuildMessage` in `plugin.js` takes."""
        offered_counts = Counter(at for at, _ in self._sources)
        found: list[tuple[int, int | Json]] = []
        for at, group in groupby(view, lambda each: -1 if each.origin is None else self._sources[each.origin][0]):
            kept = list(group)
            if at < 0:
                found.append((at, {"parts": [{"text": text_of(each.message)} for each in kept]}))
            elif sum(each.whole for each in kept) == offered_counts[at]:
                found.append((at, at))
            else:
                found.append((at, {"at": at, "parts": self._edited_parts(kept)}))
        return self._with_reminders(found)

    def _edited_parts(self, kept: list[KeptMessage]) -> list[Json]:
        parts: list[Json] = []
        calls: dict[str, Json] = {}
        for each in kept:
            offered = self._sources[each.origin or 0][1]
            for block in each.message["content"]:
                unchanged = next((at for at, original in offered if original == block), None)
                if block["type"] == "tool_use":
                    at = next(at for at, original in offered if original.get("id") == block["id"])
                    calls[block["id"]] = {"at": at, "state": {"input": block["input"]} if unchanged is None else {}}
                    parts.append(calls[block["id"]])
                elif block["type"] != "tool_result":
                    parts.append({"text": block["text"]} if unchanged is None else {"at": unchanged})
                elif unchanged is None:
                    calls[block["tool_use_id"]]["state"] |= _changed_result(block)
        return parts

    def _with_reminders(self, found: list[tuple[int, int | Json]]) -> list[int | Json]:
        """Keep the latest prompt's reminders, such as that of plan mode, even if the prompt itself is not kept."""
        latest = max((at for at, each in enumerate(self._messages) if each["info"]["role"] == "user"), default=-1)
        parts = self._messages[latest]["parts"]
        reminders = [{"at": at} for at, part in enumerate(parts) if _is_reminder(part)]
        entries = [entry for _, entry in found]
        if reminders and latest not in entries:
            index = next((index for index, (at, _) in enumerate(found) if at > latest), len(found))
            entries.insert(index, {"at": latest, "parts": reminders})
        return entries


def _changed_result(block: Json) -> Json:
    text, content = text_of(block), block["content"]
    state = {"status": "error", "error": text} if block["is_error"] else {"status": "completed", "output": text}
    attached = isinstance(content, list) and any(each["type"] != "text" for each in content)
    return state if attached else state | {"attachments": []}
