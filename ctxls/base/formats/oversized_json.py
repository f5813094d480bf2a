"""Sets the size limit for a JSON message, and reads what can be learnt from the two ends of a larger one."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress

MOST_BYTES = 64_000_000
BLOCK_BYTES = 1 << 16
TOO_LARGE = f"The message is larger than {MOST_BYTES // 1_000_000} MB."

_END_BYTES = 20_000
_TOKEN = re.compile(rb'"(?:[^"\\]|\\.)*+"?|[\[\]{}:,]|[^\s"\[\]{}:,]+')
_REVERSED_TOKEN = re.compile(rb'"(?:[^"]|"\\)*+"?|[\[\]{}:,]|[^\s"\[\]{}:,]+')
_DEPTH_CHANGE = {b"{": 1, b"[": 1, b"}": -1, b"]": -1}

Members = dict[tuple[int, str], str | int]


def members_at_ends(blocks: Iterable[bytes]) -> Members:
    """Return the strings and integers near either end of a JSON object, by depth (1 for its own members) and name.

    It consumes all the blocks, but keeps only the ends. Senders differ in the order of members, so both are read.
    """
    head = tail = b""
    for block in blocks:
        head, tail = head + block[: _END_BYTES - len(head)], (tail + block[-_END_BYTES:])[-_END_BYTES:]
    last = [token[::-1] for token in reversed(_REVERSED_TOKEN.findall(tail[::-1]))]
    return _members(last, -sum(_DEPTH_CHANGE.get(token, 0) for token in last)) | _members(_TOKEN.findall(head), 0)


def _members(tokens: list[bytes], depth: int) -> Members:
    found: Members = {}
    for name, colon, value, _ in zip(tokens, tokens[1:], tokens[2:], tokens[3:], strict=False):  # the last may be cut
        depth += _DEPTH_CHANGE.get(name, 0)
        with suppress(ValueError):
            if colon == b":" and type(scalar := json.loads(value)) in (str, int):
                found[depth, json.loads(name)] = scalar
    return found
