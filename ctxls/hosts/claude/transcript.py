"""Claude Code's transcripts: which records are an agent's, and what they say of its requests and compactions."""

import json
import re
from collections.abc import Iterator
from functools import partial
from glob import escape
from pathlib import Path

from ctxls.base.agent_key import AgentKey
from ctxls.hosts.claude import window_items
from ctxls.hosts.entries import Cleared, Compaction, Cursor, Entry, ModelRequest, TranscriptItem, TranscriptMark
from ctxls.hosts.fields import Json, count, mapping, string, text_of
from ctxls.hosts.transcripts.file_encodings import open_lines
from ctxls.hosts.transcripts.following import MOST_LINE_BYTES, follow_lines, seconds_of

_OURS = re.compile(
    r'"(?:parentUuid|leafUuid)": ?[n"]|"type": ?"(?:file-history-snapshot|queue-operation|api-request-route)"'
    r'|"type": ?"(?:user|assistant)",\s*"message": ?\{'
)
_UUID = re.compile(rb'"uuid": ?"([\w-]{1,64})"')
_USUAL_WINDOW, _LONG_WINDOW = 200_000, 1_000_000
_LONG_ON_REQUEST = re.compile(r"claude-(?:opus|sonnet)-4-6")  # Claude Code gives these less than their maker does
_LONGEST_UNCOMPACTED, _RESERVED = 400_000, 33_000
_CLEARED = "[Old tool result content cleared]"
_MOST_RESULTS = 1_000
_INPUT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_NOT_INPUT = re.compile(r"output|total|cost|server_tool_use|iterations")


def recognises(head: str) -> bool:
    return bool(_OURS.search(head))


def compacts_at(window: int) -> int | None:
    return min(window, _LONGEST_UNCOMPACTED) - _RESERVED if window > _RESERVED else None


def entries(file: Path, agent_key: AgentKey, cursor: Cursor) -> Iterator[Entry]:
    file = _file_of(file, agent_key.agent)
    return follow_lines(file, cursor, partial(_read, file, agent_key.agent, cursor))


def _file_of(file: Path, agent: str) -> Path:
    """Hooks name the conversation's. Older versions put a sub-agent's beside that, or its records in it."""
    name, folder = f"agent-{agent}.jsonl", file.with_suffix("") / "subagents"
    if not agent or file.name == name:
        return file
    usual = next((each for each in (folder / name, file.parent / name) if each.is_file()), None)
    return usual or next(folder.glob(f"*/*/{escape(name)}"), file)


def _read(file: Path, agent: str, cursor: Cursor, record: Json) -> Iterator[Entry]:
    if "parentUuid" in record:
        if "sidechain" not in cursor and (not agent or record.get("agentId") == agent):
            cursor["sidechain"] = bool(record.get("isSidechain"))  # a sub-agent's file may be named by itself
            if record["parentUuid"] is None and record.get("subtype") != "compact_boundary":
                yield TranscriptMark.OPENING
        if bool(record.get("isSidechain")) != cursor.get("sidechain") or (agent and record.get("agentId") != agent):
            return
    elif agent and file.name != f"agent-{agent}.jsonl":
        return
    time = seconds_of(record.get("timestamp"))
    match record["type"], record.get("subtype"):
        case "assistant", _:
            yield from _request(record, cursor, time)
        case "api-request-shape", _:
            yield from _shape(record["shape"], cursor, time)
        case "api-request", _:
            cursor["long"] = any(each.startswith("context-1m") for each in record["params"].get("betas") or ())
        case "system", "compact_boundary":
            cursor["results"], cursor["server_cleared"] = [], 0
            about = mapping(record, "compactMetadata")
            if about.get("trigger") == "auto":
                cursor["short"] = _USUAL_WINDOW - 2 * _RESERVED < count(about, "preTokens") <= _USUAL_WINDOW
            yield Compaction(time)
            _note_kept(file, record, cursor)
    items = list(window_items.items(record, time))
    rewinds = _rewinds(record, items, cursor)
    if cursor.get("anchor") and record.get("uuid") == cursor["anchor"]:
        del cursor["anchor"]
        items += _kept(file, cursor["kept"])
    if rewinds and cursor.get("results"):
        yield Cleared(tuple(cursor.pop("results")), time)
    if results := [each.id for each in items if each.kind == "result"]:
        cursor["results"] = [*cursor.get("results", ()), *results][-_MOST_RESULTS:]
    yield from items
    if ids := _cleared(record):
        yield Cleared(ids, time)


def _rewinds(record: Json, items: list[TranscriptItem], cursor: Cursor) -> bool:
    """A prompt that follows neither the last reply nor anything since has undone some turns."""
    if record["type"] == "assistant" or record.get("subtype") == "compact_boundary":
        cursor["ends"] = []
    ends, parent = cursor.get("ends"), record.get("parentUuid")
    rewinds = bool(ends and parent and parent not in ends and any(each.kind == "user" for each in items))
    if ends is not None and "uuid" in record:
        cursor["ends"] = [] if rewinds else ends[-_MOST_RESULTS:]
        cursor["ends"].append(record["uuid"])
    return rewinds


def _request(record: Json, cursor: Cursor, time: float) -> Iterator[Entry]:
    """Each block of a reply repeats its usage. An error or a message of the host's own has none."""
    message = record["message"]
    usage, model = mapping(message, "usage"), string(message, "model")
    # Where the provider ran tools itself, the usage is the sum over several requests.
    usage = next((each for each in reversed(usage.get("iterations") or ()) if each["type"] == "message"), usage)
    if model == "<synthetic>" or record.get("isApiErrorMessage"):
        return
    if (total := _input_of(usage)) is None:
        yield TranscriptMark.UNCOUNTED
        return
    if not total or cursor.get("request") == [message["id"], total]:
        return
    cursor["request"] = [message["id"], total]
    edits = mapping(message, "context_management").get("applied_edits") or ()
    if (cleared := sum(each.get("cleared_tool_uses", 0) for each in edits)) > (
        before := cursor.get("server_cleared", 0)
    ):
        cursor["server_cleared"] = cleared  # the provider clears the oldest
        yield Cleared(tuple(cursor.get("results", ())[before:cleared]), time)
    yield ModelRequest(message["id"], total, usage.get(_INPUT[2]), model, _window(record, model, total, cursor), time)


def _window(record: Json, model: str, total: int, cursor: Cursor) -> int | None:
    """Return the window that Claude Code gave the model, if the transcript shows it.

    Only newer versions record which model was asked for. In older ones, an automatic compaction shows the usual window.
    """
    asked = string(record, "requestedModel")
    if cursor.get("long") or "[1m]" in asked + model or (total > _USUAL_WINDOW and "claude" in model):
        return _LONG_WINDOW
    return _USUAL_WINDOW if _LONG_ON_REQUEST.search(model) and (asked or cursor.get("short")) else None


def _input_of(usage: Json) -> int | None:
    """A gateway may leave out the cache's counts. But one that is missing beside a strange count has been renamed."""
    counts = [usage.get(name) or 0 for name in _INPUT]
    if usage.get(_INPUT[0]) is None or any(type(each) is not int or each < 0 for each in counts):
        return None
    known = (*_INPUT, "cache_creation") if _INPUT[1] in usage else _INPUT  # which divides that count
    strange = {name: each for name, each in usage.items() if name not in known and not _NOT_INPUT.search(name)}
    return None if any(usage.get(name) is None for name in _INPUT) and _has_count(strange) else sum(counts)


def _has_count(value: object) -> bool:
    return any(map(_has_count, value.values())) if isinstance(value, dict) else type(value) is int and value > 0


def _shape(shape: Json, cursor: Cursor, time: float) -> Iterator[TranscriptItem]:
    tools = {each["name"]: json.dumps(each, ensure_ascii=False) for each in shape.get("tools") or ()}
    if cursor.get("tools") and not tools:
        return  # a question on the side
    gone = dict.fromkeys(cursor.get("tools", ()), "")
    cursor["tools"] = list(tools)
    yield TranscriptItem("system", text_of(shape.get("system")), "system prompt", time=time)
    yield from (TranscriptItem("definition", text, name, time=time) for name, text in (gone | tools).items())


def _cleared(record: Json) -> tuple[str, ...]:
    if record.get("subtype") == "microcompact_boundary":
        return tuple(record["microcompactMetadata"].get("compactedToolIds") or ())
    if record["type"] == "content-replacement":
        return tuple(each["toolUseId"] for each in record["replacements"] if "toolUseId" in each)
    if record["type"] == "api-request-blob" and isinstance(blocks := record["message"]["content"], list):
        return tuple(
            each["tool_use_id"] for each in blocks if "tool_use_id" in each and _CLEARED in text_of(each)[:100]
        )
    return ()


def _note_kept(file: Path, boundary: Json, cursor: Cursor) -> None:
    """A compaction may keep some records, which it names and does not write again. They follow its `anchor`."""
    about = mapping(boundary, "compactMetadata")
    listed, segment = mapping(about, "preservedMessages"), mapping(about, "preservedSegment")
    places: dict[str, int] = cursor.pop("kept", {})
    cursor.pop("anchor", None)
    if not listed and not segment:
        return
    with open_lines(file) as stream:
        offset = stream.seek(cursor.get("searched", 0))
        while boundary["uuid"] not in places and (line := stream.readline(MOST_LINE_BYTES)):
            places.update((each.decode(), offset) for each in _UUID.findall(line))
            offset += len(line)
    order = list(places)
    if listed:
        wanted = [each for each in listed["uuids"] if each in places]
    else:
        wanted = order[order.index(segment["headUuid"]) : order.index(segment["tailUuid"]) + 1]
    cursor.update(
        searched=offset, anchor=(listed or segment)["anchorUuid"], kept={each: places[each] for each in wanted}
    )


def _kept(file: Path, places: dict[str, int]) -> Iterator[TranscriptItem]:
    with open_lines(file) as stream:
        for uuid, offset in places.items():
            stream.seek(offset)
            if (record := json.loads(stream.readline(MOST_LINE_BYTES))).get("uuid") == uuid:
                yield from window_items.items(record, seconds_of(record.get("timestamp")))
