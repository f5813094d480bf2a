"""OpenCode's history in Anthropic's format, and a view of that as the plugin applies it.

A view names OpenCode's own messages and parts, so that what a provider needs of them is never rebuilt.
"""

from itertools import groupby

from ctxls.hosts.fields import Json, mapping, text_of
from ctxls.hosts.history import HostHistory, Kept, Offered
from ctxls.hosts.opencode.message_parts import input_of, is_sent, is_typed, result_of, text_in, unquoted

Blocks = list[tuple[int, Json]]  # each with the index of its part

_PLAIN_FILES = ("text/plain", "application/x-directory")  # their text follows as a part of its own


def _is_reminder(part: Json) -> bool:
    """OpenCode adds these to the latest prompt alone, and so takes them from one that was sent before."""
    return bool(part.get("synthetic")) and text_in(part).lstrip().startswith("<system-reminder>")


def _attachment(place: int) -> Json:
    return {"type": "image", "source": {"type": "left with OpenCode", "place": place}}


def _result(part: Json) -> Json:
    text, failed = result_of(part["state"])
    attached = [_attachment(place) for place, _ in enumerate(part["state"].get("attachments") or ())]
    content = [{"type": "text", "text": text}, *attached] if attached else text
    return {"type": "tool_result", "tool_use_id": part["callID"], "content": content, "is_error": failed}


def _prompt(parts: list[Json]) -> list[tuple[str, bool, Blocks]]:
    typed: Blocks = []
    added: Blocks = []
    for at, part in enumerate(parts):
        if (text := text_in(part)).strip() and is_typed(part):
            typed.append((at, {"type": "text", "text": unquoted(text)}))
        elif text.strip() and not _is_reminder(part):
            added.append((at, {"type": "text", "text": text}))
        elif part["type"] == "file" and part.get("mime") not in _PLAIN_FILES:
            added.append((at, _attachment(at)))
    return [("user", True, typed), ("user", False, added)]


def _reply(parts: list[Json]) -> list[tuple[str, bool, Blocks]]:
    said: Blocks = []
    results: Blocks = []
    for at, part in enumerate(parts):
        if part["type"] == "reasoning":
            thinking = {"type": "thinking", "thinking": part.get("text") or "(hidden)", "signature": str(at)}
            said.append((at, thinking))
        elif part["type"] == "tool":
            arguments = mapping(part["state"], "input")
            said.append((at, {"type": "tool_use", "id": part["callID"], "name": part["tool"], "input": arguments}))
            results.append((at, _result(part)))
        elif (text := text_in(part)).strip():
            said.append((at, {"type": "text", "text": text}))
    return [("assistant", False, said), ("user", False, results)]


class Translation:
    def __init__(self, messages: list[Json]) -> None:
        self._messages = messages
        self._sources: list[tuple[int, Blocks]] = []  # of each offered message: the index of OpenCode's
        offered, reported, newest = [], 0, 0
        for at, message in enumerate(messages):
            info, parts = message["info"], message["parts"]
            if info["role"] != "user" and not is_sent(info, parts):
                continue
            for role, typed, blocks in _prompt(parts) if info["role"] == "user" else _reply(parts):
                if blocks:
                    offered.append(Offered({"role": role, "content": [block for _, block in blocks]}, typed))
                    self._sources.append((at, blocks))
            # The turns that a compaction keeps follow its summary, and their counts are from before it.
            if info["role"] == "assistant" and (created := info["time"]["created"]) >= newest:
                reported, newest = 0 if info.get("summary") else input_of(info)[0], created
        self.history = HostHistory(offered, reported=reported)

    def entries(self, view: list[Kept]) -> list[int | Json]:
        """For `rebuilt` in the plugin."""
        wholes = {at: len(list(group)) for at, group in groupby(at for at, _ in self._sources)}
        found: list[tuple[int, int | Json]] = []
        for at, group in groupby(view, lambda each: -1 if each.origin is None else self._sources[each.origin][0]):
            kept = list(group)
            if at < 0:
                found.append((at, {"parts": [{"text": text_of(each.message)} for each in kept]}))
            elif sum(each.whole for each in kept) == wholes[at]:
                found.append((at, at))
            else:
                found.append((at, {"at": at, "parts": self._parts(kept)}))
        return self._reminded(found)

    def _parts(self, kept: list[Kept]) -> list[Json]:
        parts: list[Json] = []
        calls: dict[str, Json] = {}
        for each in kept:
            own = self._sources[each.origin or 0][1]
            for block in each.message["content"]:
                same = next((at for at, known in own if known == block), None)
                if block["type"] == "tool_use":
                    at = next(at for at, known in own if known.get("id") == block["id"])
                    calls[block["id"]] = {"at": at, "state": {"input": block["input"]} if same is None else {}}
                    parts.append(calls[block["id"]])
                elif block["type"] != "tool_result":
                    parts.append({"text": block["text"]} if same is None else {"at": same})
                elif same is None:
                    calls[block["tool_use_id"]]["state"] |= _changed_result(block)
        return parts

    def _reminded(self, found: list[tuple[int, int | Json]]) -> list[int | Json]:
        """The latest prompt's reminders, such as that of plan mode, stay even when the prompt has left."""
        latest = max((at for at, each in enumerate(self._messages) if each["info"]["role"] == "user"), default=-1)
        parts = self._messages[latest]["parts"]
        reminders = [{"at": at} for at, part in enumerate(parts) if _is_reminder(part)]
        entries = [entry for _, entry in found]
        if reminders and latest not in entries:
            place = next((place for place, (at, _) in enumerate(found) if at > latest), len(found))
            entries.insert(place, {"at": latest, "parts": reminders})
        return entries


def _changed_result(block: Json) -> Json:
    text, content = text_of(block), block["content"]
    state = {"status": "error", "error": text} if block["is_error"] else {"status": "completed", "output": text}
    attached = isinstance(content, list) and any(each["type"] != "text" for each in content)
    return state if attached else state | {"attachments": []}
