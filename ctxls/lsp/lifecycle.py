"""Adds the rules of a server's life cycle that the LSP specification has and pygls leaves out."""

import asyncio
import logging
from typing import Any, BinaryIO

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.io_ import StdoutWriter
from pygls.protocol import LanguageServerProtocol

from ctxls.base.errors import describe_for_log
from ctxls.lsp.message_reader import UnreadableMessage, read_message

log = logging.getLogger(__name__)


class StrictProtocol(LanguageServerProtocol):
    """Answers every request, even one that is out of turn or unreadable: its client would wait for ever."""

    async def run(self, stdin: BinaryIO, stdout: BinaryIO) -> int:
        """Serve until the client says exit or stdin closes, and return the exit status."""
        self.set_writer(StdoutWriter(stdout))
        while (message := await asyncio.to_thread(read_message, stdin)) is not None:
            try:
                if isinstance(message, UnreadableMessage):
                    self._skip(message)
                elif message.get("method") == types.EXIT:
                    return 0 if self._shutdown else 1
                else:
                    self._receive(message)
            except Exception as error:
                log.error("%s", describe_for_log(error))
        return 0

    def on_missed(self, method: object, uri: object) -> None:
        """Called when a notification could not be read. `uri` is its document's, if that is known."""

    def _skip(self, unread: UnreadableMessage) -> None:
        request, method = unread.members.get((1, "id")), unread.members.get((1, "method"))
        log.warning("%s", unread.why)
        if method and request is None:
            self.on_missed(method, unread.members.get((3, "uri")))
        else:
            self._refuse(request, unread.code, unread.why)

    def _receive(self, data: dict[str, Any]) -> None:
        method, request = data.get("method"), data.get("id")
        if method is not None and (refusal := self._refusal(method)):
            if request is not None:
                self._refuse(request, *refusal)
            return
        try:
            message = self.structure_message(data)
        except JsonRpcException:
            if method is not None and request is not None:
                self._refuse(request, types.ErrorCodes.InvalidParams, "The parameters do not fit the method.")
                return
            self.on_missed(method, _uri_in(data))
            raise
        if request is not None and not hasattr(message, "id"):
            self._refuse(request, types.ErrorCodes.MethodNotFound, f"{method} is a notification.")
        else:
            self.handle_message(message)

    def _refusal(self, method: str) -> tuple[types.ErrorCodes, str] | None:
        if self._shutdown:
            return types.ErrorCodes.InvalidRequest, "The server has been shut down."
        if self._workspace is None and method != types.INITIALIZE:
            return types.ErrorCodes.ServerNotInitialized, "Send initialize first."
        if self._workspace is not None and method == types.INITIALIZE:
            return types.ErrorCodes.InvalidRequest, "The server is initialized already."
        return None

    def _refuse(self, request: object, code: types.ErrorCodes, why: str) -> None:
        self._send_data({"jsonrpc": self.VERSION, "id": request, "error": {"code": code.value, "message": why}})


def _uri_in(data: dict[str, Any]) -> object:
    match data:
        case {"params": {"textDocument": {"uri": uri}}}:
            return uri
    return None
