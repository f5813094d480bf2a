"""Reads messages from stdin and refuses oversized ones, which the SDK would hold in memory whole."""

import logging
import sys
from collections.abc import Awaitable, Callable, Iterator

import anyio
import anyio.to_thread
from mcp import types
from mcp.shared.message import SessionMessage

from ctxls.base.formats.oversized_json import BLOCK_BYTES, MOST_BYTES, TOO_LARGE, Members, members_at_ends


class LimitedStdin(anyio.AsyncFile[str]):
    """Yields the lines that are within the limit. A request past it gets an error through `send`."""

    def __init__(self, send: Callable[[SessionMessage], Awaitable[None]]) -> None:
        super().__init__(sys.stdin)
        self._send = send

    async def readline(self) -> str:
        while not isinstance(line := await anyio.to_thread.run_sync(_read), str):
            logging.getLogger(__name__).warning("%s", TOO_LARGE)
            request = line.get((1, "id"))
            if request is not None or (1, "method") not in line:  # a notification gets no answer
                request = request if str(request).isprintable() else None  # a lone surrogate would end the transport
                error = types.ErrorData(code=types.INVALID_REQUEST, message=TOO_LARGE)
                await self._send(SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=request, error=error)))
        return line


def _read() -> str | Members:
    start = sys.stdin.buffer.readline(MOST_BYTES + 1)
    if len(start) <= MOST_BYTES or start.endswith(b"\n"):
        return start.decode(errors="replace")
    return members_at_ends(_rest_of_line(start))


def _rest_of_line(block: bytes) -> Iterator[bytes]:
    while block:
        yield block
        block = b"" if block.endswith(b"\n") else sys.stdin.buffer.readline(BLOCK_BYTES)
