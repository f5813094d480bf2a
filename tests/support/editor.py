"""Stands in for an editor window: a real LSP client, with `ctxls lsp` as its subprocess."""

import asyncio
import os
import time

from lsprotocol import types
from pygls.protocol import JsonRPCNotification, JsonRPCResponseMessage, default_converter
from pytest_lsp import LanguageClient, client_capabilities
from pytest_lsp.client import DEFAULT_CLIENT_FEATURES, register_lsp_features

from tests.support.project import CTXLS, PATIENCE
from tests.support.wire_types import assert_as_declared

PUSHES = ("Budget", "Context", "Task", "Status", "Conversations", "Held")


def _plain_json():
    converter = default_converter()
    for message in (JsonRPCResponseMessage, JsonRPCNotification):
        converter.register_structure_hook(message, lambda fields, kind: kind(**fields))
    return converter


class Window:
    def __init__(self, *projects):
        self.projects = projects
        self.client = LanguageClient(converter_factory=_plain_json)
        self.pushes = {name: [] for name in PUSHES}
        self._version = 0
        register_lsp_features(self.client, DEFAULT_CLIENT_FEATURES)
        for name in PUSHES:
            self.client.feature(f"ctxls/didChange{name}")(self._recorder(name))

    def _recorder(self, name):
        return lambda params: self.pushes[name].append(params)

    async def start(self):
        await self.client.start_io(*CTXLS, "lsp", env=dict(os.environ))
        folders = [types.WorkspaceFolder(each.uri(), each.root.name) for each in self.projects]
        params = types.InitializeParams(client_capabilities("visual-studio-code"), workspace_folders=folders)
        self.capabilities = (await self.client.initialize_session(params)).capabilities
        return self

    @property
    def process(self):
        return self.client._server

    async def stop(self):
        if self.process.returncode is None:
            await self.client.shutdown_session()
        await asyncio.wait_for(self.client.stop(), PATIENCE)

    async def ask(self, name, /, **params):
        result = await asyncio.wait_for(self.client.protocol.send_request_async(f"ctxls/{name}", params), PATIENCE)
        assert_as_declared(f"ctxls/{name}", result)
        return result

    async def text(self, scope, **params):
        return (await self.ask("pack", scope=scope, **params))["text"]

    async def pushed(self, name, condition=lambda value: True):
        """Wait until the latest push meets the condition, and return it."""
        deadline = time.monotonic() + PATIENCE
        while not (self.pushes[name] and condition(self.pushes[name][-1])):
            assert time.monotonic() < deadline, self.pushes[name][-1:]
            await asyncio.sleep(0.01)
        assert_as_declared(f"ctxls/didChange{name}", self.pushes[name][-1])
        return self.pushes[name][-1]

    async def ready(self):
        await self.pushed("Status", lambda status: status["state"] == "ready")
        return self

    def open(self, path, text=None):
        project = self.projects[0]
        item = types.TextDocumentItem(project.uri(path), "python", 0, project.read(path) if text is None else text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def change(self, path, start, end, text):
        """`start` and `end` are LSP positions: (line, UTF-16 offset), from 0."""
        self._version += 1
        span = types.Range(types.Position(*start), types.Position(*end))
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(self._version, self.projects[0].uri(path)),
                [types.TextDocumentContentChangePartial(span, text)],
            )
        )

    def type_above(self, path, saved_line, text):
        at = (self.projects[0].line(path, saved_line) - 1, 0)
        self.change(path, at, at, text)

    def close(self, path):
        document = types.TextDocumentIdentifier(self.projects[0].uri(path))
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(document))

    def put_cursor(self, path, saved_line, tabs=()):
        project = self.projects[0]
        position = {"line": project.line(path, saved_line) - 1, "character": 0}
        self.client.protocol.notify(
            "ctxls/didChangeEditors",
            {
                "open": [project.uri(each) for each in (path, *tabs)],
                "visible": [project.uri(path)],
                "cursor": {"uri": project.uri(path), "position": position},
            },
        )
