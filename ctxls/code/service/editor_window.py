"""Works out which documents of one editor window are unsaved, and publishes that to the other processes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from ctxls.base.errors import CtxlsError
from ctxls.code.files.editor_state import EditorActivity, EditorState
from ctxls.code.files.file_text import Text, read, reason_to_refuse
from ctxls.code.service.code_service import CodeService

_MAX_EDITED_FILES = 30


class Buffer(NamedTuple):
    text: str
    revision: int  # rises when the text changes or is saved
    typed: bool  # changed since it was opened


class EditorWindow:
    def __init__(self, code: CodeService) -> None:
        self._code = code
        self._compared_revisions: dict[str, int] = {}
        self._edited_revisions: dict[str, int] = {}

    def show(self, buffers: Mapping[str, Buffer], activity: EditorActivity) -> None:
        """Publish the window's state if it has changed."""
        unsaved = {path: text for path, buffer in buffers.items() if (text := self._compare(path, buffer))}
        revisions = self._edited_revisions
        edited = sorted(revisions, key=revisions.__getitem__, reverse=True)[:_MAX_EDITED_FILES]
        self._edited_revisions = {path: revisions[path] for path in edited}
        self._code.windows.publish(EditorState(replace(activity, edited=tuple(edited)), unsaved))
        self._compared_revisions = {path: buffer.revision for path, buffer in buffers.items()}

    def _compare(self, path: str, buffer: Buffer) -> Text | None:
        """Only a changed buffer is compared with the disk: if the disk changes under a clean one, the disk is right."""
        if self._compared_revisions.get(path) == buffer.revision:
            return self._code.windows.published.unsaved.get(path)
        unsaved = self._unsaved_text(path, buffer.text)
        if (unsaved or buffer.typed) and not reason_to_refuse(self._code.root, path):
            self._edited_revisions[path] = buffer.revision
            if unsaved is None:  # it has just been saved
                self._code.freshness.hint(path)
        return unsaved

    def _unsaved_text(self, path: str, raw: str) -> Text | None:
        """Return None if the buffer reads as the file on disk does, or is not served."""
        root, settings = self._code.root, self._code.settings()
        if len(raw) > settings.max_file_bytes or reason_to_refuse(root, path):
            return None
        text = Text.of(path, raw, unsaved=True)
        try:
            return None if read(root, path, settings).content == text.content else text
        except CtxlsError:
            return text
