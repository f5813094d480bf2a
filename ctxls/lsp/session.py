"""Keeps the folders of one editor window, and decides which of them a request is for."""

import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from ctxls.base.errors import CtxlsError
from ctxls.base.tokens.counter import Vocabulary
from ctxls.budget.window_size import ModelInfo
from ctxls.lsp.editor_state import EditorTracker, file_of, path_of
from ctxls.lsp.folder import WorkspaceFolder
from ctxls.lsp.panel_updates import PanelUpdater


class EditorSession:
    def __init__(self, server: LanguageServer) -> None:
        self.editor = EditorTracker(on_change=self.wake)
        self.folders: dict[Path, WorkspaceFolder] = {}
        self._model: ModelInfo | None = None
        self._server = server
        self._vocabulary = Vocabulary()
        self._updaters: dict[Path, PanelUpdater] = {}

    def add(self, uri: str) -> None:
        if (base := path_of(uri)) and base.resolve() not in self.folders:
            folder = WorkspaceFolder(uri, base, self.editor, self._vocabulary, self._warn)
            self.folders[folder.root] = folder
            if self._model is not None:
                folder.set_model(self._model)

    def remove(self, uri: str) -> None:
        if (base := path_of(uri)) and (folder := self.folders.pop(base.resolve(), None)):
            if updater := self._updaters.pop(folder.root, None):
                updater.stop()
            threading.Thread(target=folder.close).start()

    def start_pushing(self) -> None:
        for root, folder in self.folders.items():
            if root not in self._updaters:
                self._updaters[root] = PanelUpdater(self._server, folder)

    def wake(self) -> None:
        for updater in self._updaters.values():
            updater.wake()

    def stop_pushing(self) -> None:
        while self._updaters:
            self._updaters.popitem()[1].stop()

    def set_model(self, model: ModelInfo) -> None:
        self._model = model
        for folder in self.folders.values():
            folder.set_model(model)
        self.wake()

    def _warn(self, message: str) -> None:
        self._server.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))

    def _folder_holding(self, file: Path | None) -> WorkspaceFolder | None:
        """Return the folder that holds the file: the innermost, where folders are nested."""
        return next((self.folders[each] for each in file.parents if each in self.folders), None) if file else None

    def folder_for(self, params: Mapping[str, Any]) -> WorkspaceFolder:
        if uri := params.get("folder"):
            if (base := path_of(uri)) and base.resolve() in self.folders:
                return self.folders[base.resolve()]
            raise CtxlsError(f"{uri} is not a workspace folder.")
        if document := params.get("textDocument"):
            if folder := self._folder_holding(file_of(document["uri"])):
                return folder
            raise CtxlsError("That document is not a file in a workspace folder.")
        if not self.folders:
            raise CtxlsError("No folder is open.")
        cursor = self.editor.view.cursor
        return self._folder_holding(cursor[0] if cursor else None) or next(iter(self.folders.values()))

    def close(self) -> None:
        while self.folders:
            self.folders.popitem()[1].close()
