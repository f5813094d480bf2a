"""Builds the pygls server: its life cycle, document synchronisation and the routing of `ctxls/...` messages."""

import asyncio
import inspect
import logging
import os
import sys
from collections.abc import Awaitable, Callable
from contextlib import closing
from enum import EnumType
from functools import partial
from typing import Any

from cattrs import Converter
from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.protocol import JsonRPCNotification, JsonRPCRequestMessage, default_converter, lsp_method

from ctxls import __version__
from ctxls.base.errors import CtxlsError, describe_for_log
from ctxls.base.git_root import find_root
from ctxls.base.secrets import mask_secrets
from ctxls.budget.window_size import ModelInfo
from ctxls.lsp.lifecycle import StrictProtocol
from ctxls.lsp.params import read_params
from ctxls.lsp.requests import REQUESTS
from ctxls.lsp.session import EditorSession
from ctxls.protocol import to_json
from ctxls.protocol.lsp_records import CLIENT_NOTIFICATIONS, EditorsParams, ModelParams
from ctxls.tools.calling.arguments import BadArguments

log = logging.getLogger(__name__)

EndWith = Callable[[int, Callable[[], None]], None]  # takes a process, and what to do before ending with it
RawParams = dict[str, Any] | None  # not `object`, for which pygls would pass the server itself


class _Protocol(StrictProtocol):
    """Keeps documents in the session instead of pygls's workspace."""

    _server: "Server"

    @lsp_method(types.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        self._server.session.editor.open(params.text_document.uri, params.text_document.text)

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        encoding = types.PositionEncodingKind(self.workspace.position_encoding).value
        self._server.session.editor.change(params.text_document.uri, params.content_changes, encoding)

    @lsp_method(types.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        self._server.session.editor.close(params.text_document.uri)

    def on_missed(self, method: object, uri: object) -> None:
        """Drop our copy of the document, as later changes to it would land in the wrong places."""
        if method in (types.TEXT_DOCUMENT_DID_OPEN, types.TEXT_DOCUMENT_DID_CHANGE):
            if isinstance(uri, str):
                self._server.session.editor.close(uri)
            else:
                self._server.session.editor.close_all()


def _converter() -> Converter:
    """Make a converter that leaves as JSON the parameters of our own messages, and unknown members of enumerations."""
    converter: Converter = default_converter()  # type: ignore[no-untyped-call]
    for message in (JsonRPCRequestMessage, JsonRPCNotification):
        converter.register_structure_hook(message, lambda fields, kind: kind(**{"params": None} | fields))
    for enumeration in (each for each in vars(types).values() if isinstance(each, EnumType)):
        converter.register_structure_hook(enumeration, lambda value, kind: {e.value: e for e in kind}.get(value, value))
    return converter


class Server(LanguageServer):
    protocol: _Protocol

    def __init__(self) -> None:
        super().__init__("ctxls", __version__, protocol_cls=_Protocol, converter_factory=_converter)
        self.session = EditorSession(self)

    def report_server_error(self, error: Exception, source: Any) -> None:
        """Log the error instead of showing a message box. A caller's mistake has been answered already."""
        mistakes = (types.LSPErrorCodes.RequestFailed, types.ErrorCodes.InvalidParams)
        if not (isinstance(error, JsonRpcException) and error.code in mistakes):
            trace = (getattr(error, "data", None) or {}).get("traceback", ())
            log.error("%s%s", "".join(trace), describe_for_log(error))


def _make_handler(session: EditorSession, handler: Callable[..., Any]) -> Callable[[RawParams], Awaitable[Any]]:
    async def answer(raw: RawParams) -> Any:
        try:
            arguments = read_params(raw, handler)
            folder = session.folder_for(raw or {})
            work = partial(handler, folder, **arguments)
            result = await (work() if inspect.iscoroutinefunction(handler) else folder.reading(work))
        except BadArguments as error:
            raise JsonRpcInvalidParams(mask_secrets(str(error))) from None
        except CtxlsError as error:
            raise JsonRpcException(mask_secrets(str(error)), types.LSPErrorCodes.RequestFailed.value) from None
        session.wake()
        return to_json(result) | {"folder": folder.uri}

    return answer


def create_server(root: str | None, end_with: EndWith) -> Server:
    """`root` is the workspace for a client that names no folder."""
    server = Server()
    session = server.session

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        named = [each.uri for each in params.workspace_folders or ()] or [server.workspace.root_uri]
        for uri in filter(None, named):
            session.add(uri)
        if not session.folders and (root or "PROJECT_ROOT" in os.environ):
            session.add(find_root(root).as_uri())
        if params.process_id:  # the editor need not be our parent
            end_with(params.process_id, session.close)

    @server.feature(types.INITIALIZED)
    def initialized(params: types.InitializedParams) -> None:
        session.start_pushing()

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def change_folders(params: types.DidChangeWorkspaceFoldersParams) -> None:
        for folder in params.event.removed:
            session.remove(folder.uri)
        for folder in params.event.added:
            session.add(folder.uri)
        session.start_pushing()

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def save(params: types.DidSaveTextDocumentParams) -> None:
        session.editor.save(params.text_document.uri)

    @server.feature(CLIENT_NOTIFICATIONS[EditorsParams])
    def change_editors(raw: RawParams) -> None:
        session.editor.show(EditorsParams(**read_params(raw, EditorsParams)))

    @server.feature(CLIENT_NOTIFICATIONS[ModelParams])
    def change_model(raw: RawParams) -> None:
        session.set_model(ModelInfo(**read_params(raw, ModelParams)))

    @server.feature(types.SHUTDOWN)
    def shutdown(params: None) -> None:
        session.stop_pushing()

    for method, handler in REQUESTS.items():
        server.feature(method)(_make_handler(session, handler))
    return server


def serve(root: str | None, end_with: EndWith) -> None:
    """Serve until the client says exit, its process ends, or stdin closes."""
    logging.getLogger("pygls").setLevel(logging.CRITICAL)  # it logs a user's mistake with a traceback, and source
    server = create_server(root, end_with)
    with closing(server.session):
        sys.exit(asyncio.run(server.protocol.run(sys.stdin.buffer, sys.stdout.buffer)))
