"""Finds and removes the calls of tools that Anthropic runs on its own servers.

A call is open from its block until its result, which may come in a later reply. Until then the API takes nothing in
the user's role but the results of the caller's own tools. It takes no result without its call.
"""

from collections.abc import Collection
from dataclasses import replace

from ctxls.memory.message import Json, Message, server_call_id
from ctxls.memory.providers.message_building import blocks_of


def open_calls(messages: list[Message]) -> list[Json]:
    """Return the blocks of the calls that have no result yet."""
    calls: dict[str, Json] = {}
    for block in (block for message in messages for block in message.attachments):
        if "tool_use_id" in block:
            calls.pop(block["tool_use_id"], None)
        elif identifier := server_call_id(block):
            calls[identifier] = block
    return list(calls.values())


def broken_calls(messages: list[Message]) -> set[str]:
    """Return the ids of the calls that something has interrupted, and of the results that have no call."""
    waiting: set[str] = set()
    broken: set[str] = set()
    for message in messages:
        if message.role in ("user", "system"):
            broken |= waiting
        for block in filter(server_call_id, message.attachments):
            if "tool_use_id" not in block:
                waiting.add(block["id"])
            elif block["tool_use_id"] in waiting:
                waiting.remove(block["tool_use_id"])
            else:
                broken.add(block["tool_use_id"])
    return broken


def call_ids(messages: list[Message]) -> set[str]:
    """Return the ids of the calls and of the results."""
    return {identifier for each in messages for block in each.attachments if (identifier := server_call_id(block))}


def is_offered(call: Json, tools: Collection[Json]) -> bool:
    """An MCP server's tools are not among a request's, and the API adds code execution to its other tools by itself."""
    name = str(call.get("name"))
    return call["type"] != "server_tool_use" or "code_execution" in name or any(name == t.get("name") for t in tools)


def without_calls(message: Message, ids: Collection[str]) -> Message:
    """Take out those calls and their results. It returns the message itself if they are not in it.

    If one of them called a local tool, that becomes an ordinary call. The tokens must be counted again.
    """
    blocks = []
    for block in blocks_of(message.wire):
        caller = block.get("caller")
        if isinstance(caller, dict) and str(caller.get("tool_id")) in ids:
            block = {name: value for name, value in block.items() if name != "caller"}
        if server_call_id(block) not in ids:
            blocks.append(block)
    if blocks == blocks_of(message.wire):
        return message
    attachments = [block for block in message.attachments if server_call_id(block) not in ids]
    return replace(message, wire=message.wire | {"content": blocks}, attachments=attachments)


def split_results(message: Message) -> tuple[Message, Message | None]:
    """Separate the results in a message from whatever came with them. The tokens must be counted again."""
    results = [block for block in blocks_of(message.wire) if block["type"] == "tool_result"]
    others = [block for block in blocks_of(message.wire) if block["type"] != "tool_result"]
    if not others:
        return message, None
    inside = [block for block in message.attachments if block not in others]
    beside = [block for block in others if block["type"] != "text"]
    first = replace(message, text="", rules=[], from_user=False, fingerprint=None, ref=None)
    second = replace(message, role="user", results=[], kind="dialogue")
    return (
        replace(first, wire=message.wire | {"content": results}, attachments=inside),
        replace(second, wire=message.wire | {"content": others}, attachments=beside),
    )
