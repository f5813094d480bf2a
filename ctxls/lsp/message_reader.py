"""Reads LSP's framed messages, because pygls would hold one of any size, and knows one spelling of each header."""

import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

from lsprotocol.types import ErrorCodes

from ctxls.base.formats.oversized_json import BLOCK_BYTES, MOST_BYTES, TOO_LARGE, Members, members_at_ends

_LENGTH = re.compile(rb"content-length:[ \t]*(\d{1,18})\s*$")
_CHARSET = re.compile(rb'content-type:.*charset="?([\w-]+)')


class UnreadableMessage(NamedTuple):
    code: ErrorCodes
    why: str
    members: Members


def read_message(stream: BinaryIO) -> dict[str, Any] | UnreadableMessage | None:
    """Return the next message, or None at the end of the stream."""
    length, charset = None, b"utf-8"
    while (line := stream.readline(BLOCK_BYTES).lower()).strip() or length is None:
        if not line:
            return None
        if found := _LENGTH.search(line):
            length = int(found[1])
        elif found := _CHARSET.match(line):
            charset = found[1]
    if length > MOST_BYTES or charset not in (b"utf-8", b"utf8"):
        why = TOO_LARGE if length > MOST_BYTES else "The charset must be utf-8."
        return UnreadableMessage(ErrorCodes.InvalidRequest, why, members_at_ends(_blocks(stream, length)))
    body = stream.read(length)
    return _parse(body) if len(body) == length else None


def _blocks(stream: BinaryIO, length: int) -> Iterator[bytes]:
    while block := stream.read(min(length, BLOCK_BYTES)):
        length -= len(block)
        yield block


def _parse(body: bytes) -> dict[str, Any] | UnreadableMessage:
    try:
        data = json.loads(body)
    except (ValueError, RecursionError) as error:
        return UnreadableMessage(
            ErrorCodes.ParseError, f"The message cannot be read as JSON: {error}", members_at_ends([body])
        )
    match data:
        case {"jsonrpc": "2.0", "method": str()} if type(data.get("id", 0)) in (int, str):
            return dict(data)
        case {"jsonrpc": "2.0", "id": _} if "method" not in data:
            return dict(data)
    request = data.get("id") if isinstance(data, dict) else None
    members: Members = {(1, "id"): request} if isinstance(request, int | str) else {}
    return UnreadableMessage(ErrorCodes.InvalidRequest, "The message is not JSON-RPC 2.0.", members)
