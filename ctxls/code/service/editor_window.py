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


class _ComparedBuffer(NamedTuple):
    revision: int
    unsaved: Text | None  # None if it reads as the file on disk does, or is not served


class EditorWindow:
    def __init__(self, code: CodeService) -> None:
        self._code = code
        self._compared: dict[str, _ComparedBuffer] = {}
        self._edited_revisions: dict[str, int] = {}
        self._published = EditorState()

    def show(self, buffers: Mapping[str, Buffer], activity: EditorActivity) -> None:
        """Publish the window's state if it has changed."""
        self._compared = {path: self._compare(path, buffer) for path, buffer in buffers.items()}
        revisions = self._edited_revisions
        edited = sorted(revisions, key=revisions.__getitem__, reverse=True)[:_MAX_EDITED_FILES]
        self._edited_revisions = {path: revisions[path] for path in edited}
        unsaved = {path: each.unsaved for path, each in self._compared.items() if each.unsaved}
        state = EditorState(replace(activity, edited=tuple(edited)), unsaved)
        if state != self._published:
            self._code.windows.publish(state)
            self._published = state

    def _compare(self, path: str, buffer: Buffer) -> _ComparedBuffer:
        """Only a changed buffer is compared with the disk: if the disk changes under a clean one, the disk is right."""
        if (earlier := self._compared.get(path)) and earlier.revision == buffer.revision:
            return earlier
        unsaved = self._unsaved_text(path, buffer.text)
        if (unsaved or buffer.typed) and not reason_to_refuse(self._code.root, path):
            self._edited_revisions[path] = buffer.revision
            if unsaved is None:  # it has just been saved
                self._code.freshness.hint(path)
        return _ComparedBuffer(buffer.revision, unsaved)

    def _unsaved_text(self, path: str, raw: str) -> Text | None:
        root, settings = self._code.root, self._code.settings()
        if len(raw) > settings.max_file_bytes or reason_to_refuse(root, path):
            return None
        text = Text.of(path, raw, unsaved=True)
        try:
            return None if read(root, path, settings).content == text.content else text
        except CtxlsError:
            return text
